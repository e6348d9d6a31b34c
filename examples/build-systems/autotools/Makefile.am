lib_LTLIBRARIES = libgreet.la
libgreet_la_SOURCES = greet.c greet.h
libgreet_la_CPPFLAGS = $(RTS_LIB_CFLAGS)
libgreet_la_LIBADD = $(RTS_LIB_LIBS)

bin_PROGRAMS = hello
hello_SOURCES = hello.c
hello_LDADD = libgreet.la $(RTS_PROGRAM_LIBS)

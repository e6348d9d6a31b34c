# autoreconf -i && ./configure PKG_CONFIG_PATH="$(soflav path)/pkgconfig" FLAVOUR=debug
AC_INIT([hello], [1.0])
AM_INIT_AUTOMAKE([foreign no-dependencies])
AC_PROG_CC
LT_INIT([disable-static])

AC_ARG_VAR([FLAVOUR], [the flavour that hello runs on (thr)])
PKG_CHECK_MODULES([RTS_LIB], [HSrts-lib])
PKG_CHECK_MODULES([RTS_PROGRAM], [HSrts-${FLAVOUR:-thr}])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT

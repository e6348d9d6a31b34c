# PKG_CONFIG_PATH=$(soflav path)/pkgconfig make FLAVOUR=debug
FLAVOUR = thr
PREFIX = /usr/local
RPATH = $$ORIGIN:$$ORIGIN/../lib

hello: hello.o libgreet.so
	$(CC) $(LDFLAGS) $< -L. -lgreet $(shell pkg-config --libs HSrts-$(FLAVOUR)) -Wl,-rpath,'$(RPATH)' -o $@

libgreet.so: greet.o
	$(CC) $(LDFLAGS) -shared $< $(shell pkg-config --libs HSrts-lib) -o $@

greet.o: override CFLAGS += -fPIC $(shell pkg-config --cflags HSrts-lib)
greet.o hello.o: greet.h

.PHONY: install
install: hello
	install -D hello '$(DESTDIR)$(PREFIX)/bin/hello'
	install -D libgreet.so '$(DESTDIR)$(PREFIX)/lib/libgreet.so'

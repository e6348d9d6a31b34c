# One library in two flavours, and a program for each. docs/families.md explains it.

SOFLAV ?= soflav
# The first is the default.
FLAVOURS := fast checked

.PHONY: all clean
.DELETE_ON_ERROR:

all: app app-checked

libtally-%.so: %.c tally.h tally.map
	$(CC) $(CFLAGS) -shared -fPIC $< -Wl,-soname,libtally.so.1,--version-script=tally.map -o $@

layout/family.ini: $(FLAVOURS:%=libtally-%.so)
	$(SOFLAV) adopt libs --headers tally.h layout $(foreach f,$(FLAVOURS),$f=libtally-$f.so)
	$(SOFLAV) --layout layout abi --strict

app: app.c layout/family.ini
	layout/bin/cc $< -ltally -o $@

app-checked: app.c layout/family.ini
	layout/bin/cc $< -Wl,--flavour=checked -o $@

clean:
	rm -rf app app-checked layout libtally-*.so

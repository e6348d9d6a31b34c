# Installing, the source archive and the Debian package. See docs/packaging.md.

PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
DIST := soflav-$(VERSION)

.PHONY: install uninstall dist deb test-package

# The places reach the shell through its environment, so they need no quoting.
install uninstall: export PREFIX := $(PREFIX)
install uninstall: export LIBDIR := $(LIBDIR)
install uninstall: export DESTDIR := $(DESTDIR)

# The layout is adopted afresh, since it records its final place. For an unusual LIBDIR, soflav is
# linked again outside the build tree: `sudo make install` must leave nothing of root's there.
install: all
	@packaging/install check
	umask 022 && $(call adopt_bundled,"$$DESTDIR$$LIBDIR/soflav/rts" \
		--final-dir "$$(realpath -ms "$$LIBDIR/soflav/rts")") >/dev/null
	@set -e; own=$$(realpath -ms --relative-to="$$PREFIX/" "$$LIBDIR/soflav"); program=$(SOFLAV); \
	if [ "$$own" != lib/soflav ]; then \
		scratch=$$(mktemp -d); trap 'rm -rf "$$scratch"' EXIT; program=$$scratch/soflav; \
		$(COMPILE) -DSOFLAV_OWN_DIRECTORY="\"$$own\"" -c cli/cli.c -o "$$scratch/cli.o"; \
		$(LINK) $(STATIC) "$$scratch/cli.o" $(filter-out %/cli/cli.o,$(SOFLAV_PARTS)) \
			$(SOFLAV_LIBS) -o "$$program"; \
	fi; \
	packaging/install add "$$program" $(BUILD)/share $(WRAPPER) $(HOSTS)

uninstall:
	@packaging/install remove

dist:
	packaging/dist $(DIST) $(BUILD)

# Built from the archive, so the package also proves that the archive is whole.
deb: dist
	scripts/install-packages build package
	rm -rf $(BUILD)/deb
	mkdir -p $(BUILD)/deb
	tar -xf $(BUILD)/$(DIST).tar.gz -C $(BUILD)/deb
	cd $(BUILD)/deb/$(DIST) && cp -R packaging/debian debian && \
		env -u MAKEFLAGS -u MAKELEVEL -u BUILD dpkg-buildpackage --build=binary --no-sign

test-package: deb
	scripts/install-packages test
	SOFLAV_BUILD='$(abspath $(BUILD))' tests/run tests/package/*.bats

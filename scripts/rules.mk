# Lint, and the packages that other targets need. A target that installs packages builds in a
# second make, so that under -j nothing is compiled before its headers are there.

.PHONY: lint lint-flags strict

lint:
	scripts/install-packages build test lint
	$(MAKE) strict BUILD=$(BUILD)/strict WERROR=-Werror
	+scripts/lint

strict: all unit-tests

lint-flags: $(BUILD)/include/hsrts_stubs.h
	@echo $(PROJECT_CPPFLAGS) $(PROJECT_CFLAGS)

# Lint, and the packages that other targets need. A target that installs packages builds in a
# second make, so that under -j nothing is compiled before its headers are there.

.PHONY: lint lint-flags strict

lint:
	scripts/install-packages build test lint
	$(MAKE) strict BUILD=$(BUILD)/strict WERROR=-Werror
	scripts/check-includes
	+scripts/lint

strict: all unit-tests

lint-flags: $(BUILD)/include/hsrts_stubs.h
	@echo $(PROJECT_CPPFLAGS) $(PROJECT_CFLAGS)

# Line coverage of the wrapper and the loader model, from the tests that are about them. gcc saves
# the counts before an exec only in its GNU dialect, and only where that call is instrumented too.
COVERED := ldwrap elf/loader
$(call objects,$(COVERED)) $(BUILD)/obj/base/process.o: PROJECT_CFLAGS += $(COVERAGE)

.PHONY: coverage run-coverage
coverage:
	scripts/install-packages build test
	$(MAKE) run-coverage BUILD=$(BUILD)/coverage COVERAGE='--coverage -std=gnu11' \
		LDFLAGS='$(LDFLAGS) --coverage'

run-coverage: all unit-tests
	find $(BUILD) -name '*.gcda' -delete
	SOFLAV_BUILD='$(abspath $(BUILD))' tests/run $(CORE_TESTS) \
		$(wildcard $(patsubst %,tests/%*.bats,link loader explain abi ghc order))
	scripts/report-coverage $(BUILD)/obj $(COVERED)

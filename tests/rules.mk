# Unit tests are tests/unit/NAME_test.c; behaviour tests are tests/*.bats.

.PHONY: test unit-tests

CORE_TESTS := $(patsubst tests/unit/%.c,$(BUILD)/tests/%,\
	$(filter-out tests/unit/rts_%,$(wildcard tests/unit/*_test.c)))
UNIT_TESTS += $(CORE_TESTS)

$(CORE_TESTS): $(BUILD)/tests/%: $(BUILD)/obj/tests/unit/%.o $(WRAPPER_PARTS) $(CORE)
	@mkdir -p $(@D)
	$(LINK) $(filter %.o,$^) $(CORE) -lcmocka $(CORE_LIBS) -o $@

unit-tests: $(UNIT_TESTS)

test:
	scripts/install-packages build test
	$(MAKE) all unit-tests
	SOFLAV_BUILD='$(abspath $(BUILD))' tests/run $(UNIT_TESTS) tests/*.bats

# The loader model's tests stamp their files out with these. `make test-loader` is the long run.
LOADER_TOOLS := $(BUILD)/tests/loader-stamp $(BUILD)/tests/loader-graph

$(LOADER_TOOLS): $(BUILD)/tests/loader-%: $(BUILD)/obj/tests/loader/%_main.o \
		$(BUILD)/obj/tests/loader/stamp.o $(CORE)
	@mkdir -p $(@D)
	$(LINK) $^ $(CORE_LIBS) -o $@

unit-tests: $(LOADER_TOOLS)

.PHONY: test-loader
test-loader: all $(LOADER_TOOLS)
	LOADER_GRAPHS=1000 LOADER_PROGRAMS=100000 SOFLAV_BUILD='$(abspath $(BUILD))' \
		tests/run tests/loader-differential.bats

.PHONY: abi-baseline
abi-baseline: $(BUILD)/rts/thr_debug/$(RTS_SONAME)
	abidw --no-corpus-path --no-comp-dir-path --no-show-locs --no-elf-needed --no-parameter-names \
		--exported-interfaces-only --type-id-style hash --out-file rts/baseline.abi $<

.PHONY: test-faults
test-faults: all
	SOFLAV_BUILD='$(abspath $(BUILD))' tests/long/run-faults

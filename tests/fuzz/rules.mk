# `make fuzz` runs each tests/fuzz/NAME_fuzz.c under libFuzzer, ASan and UBSan for FUZZ_SECONDS of
# processor time. FUZZ picks some by name, and -j runs them side by side.

FUZZ_NAMES := $(patsubst tests/fuzz/%_fuzz.c,%,$(wildcard tests/fuzz/*_fuzz.c))
FUZZ ?= $(FUZZ_NAMES)
FUZZ_SECONDS ?= 600
FUZZ_HOME := $(BUILD)/fuzz
# The fuser gets a canvas of 4 MiB, which its seeds must fit: ASan would spend its time on 2 GiB.
FUZZ_CFLAGS := -O1 -gline-tables-only -fsanitize=fuzzer-no-link,address,undefined \
	-fno-sanitize-recover=all -fsanitize-ignorelist=tests/fuzz/ignored.txt -DCANVAS_LIMIT=0x400000

.PHONY: fuzz fuzzers $(FUZZ_NAMES:%=fuzz-%)

fuzz:
	scripts/install-packages build test
	$(MAKE) $(FUZZ:%=fuzz-%)

$(FUZZ_NAMES:%=fuzz-%): fuzz-%: fuzzers $(FUZZ_HOME)/seeded
	@tests/fuzz/run $(FUZZ_HOME) $* $(FUZZ_SECONDS)

$(FUZZ_HOME)/seeded: tests/fuzz/seeds $(RTS_STUBS) | $(BUNDLED)/family.ini
	$< $(BUILD) $(@D)
	touch $@

fuzzers:
	$(MAKE) BUILD=$(FUZZ_HOME) CC=clang CFLAGS='$(FUZZ_CFLAGS)' $(FUZZ:%=$(FUZZ_HOME)/bin/%)

# An archive, so that each target takes only what it uses.
FUZZ_PARTS := $(BUILD)/obj/tests/fuzz/parts.a
FUZZ_LIBS = $(FUZZ_WRAPS_$*:%=-Wl,--wrap=%) -pthread $(CORE_LIBS)
# What would run other code or leave the scratch directory, a target replaces.
FUZZ_WRAPS_fuse := helper_build_library
FUZZ_WRAPS_ghc := process_run ghc_packages_read
FUZZ_WRAPS_link := process_replace
FUZZ_WRAPS_module := dlopen

$(FUZZ_PARTS): $(BUILD)/obj/tests/fuzz/input.o $(BUILD)/obj/tests/fuzz/damage.o \
		$(WRAPPER_PARTS) $(call objects,layouts/fuse) \
		$(addprefix $(BUILD)/obj/,layouts/fuse.o layouts/helper.o layouts/ghc_install.o \
			layouts/ghc_packages.o host/module/signature.o rts/module/windows_file.o \
			host/real.o $(addprefix host/repl/,declare.o scope.o syntax.o tokens.o value.o)) \
		$(call rts_objects,vanilla)
	rm -f $@
	$(AR) qcs $@ $^

$(FUZZ_NAMES:%=$(BUILD)/bin/%): $(BUILD)/bin/%: $(BUILD)/obj/tests/fuzz/%_fuzz.o $(FUZZ_PARTS) $(CORE)
	@mkdir -p $(@D)
	$(LINK) -fsanitize=fuzzer $(filter %.o,$^) $(filter %.a,$^) $(FUZZ_LIBS) -o $@

$(addprefix $(BUILD)/bin/,cache dynamic edit fuse module): $(BUILD)/obj/tests/fuzz/mutator.o

# For `make test`: the same targets, built with the usual compiler.
FUZZ_REPLAYS := $(FUZZ_NAMES:%=$(BUILD)/tests/replay-%)

$(FUZZ_REPLAYS): $(BUILD)/tests/replay-%: $(BUILD)/obj/tests/fuzz/%_fuzz.o \
		$(BUILD)/obj/tests/fuzz/replay.o $(FUZZ_PARTS) $(CORE)
	@mkdir -p $(@D)
	$(LINK) $^ $(FUZZ_LIBS) -o $@

unit-tests: $(FUZZ_REPLAYS)
$(BUILD)/tests/link_property_test: $(addprefix $(BUILD)/obj/tests/fuzz/,link_fuzz.o input.o)

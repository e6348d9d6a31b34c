# `make windows` builds the vanilla runtime with MinGW, and `make test-cross` runs it under Wine.
# `make cross-layout CROSS_CC=...` builds the bundled layout for another machine or C library.

WINDOWS_CC ?= x86_64-w64-mingw32-gcc
WINDOWS_CFLAGS ?= -O2
WINDOWS_RTS := $(BUILD)/windows/libHSrts-1.0.dll
WINDOWS_OBJECTS := $(patsubst $(BUILD)/obj/%,$(BUILD)/obj/windows/%,\
	$(filter $(BUILD)/obj/rts/module/windows%,$(call objects,rts/module)) \
	$(filter-out $(addprefix $(BUILD)/obj/rts/,system.o cpus.o module/posix%),\
	$(call rts_objects,vanilla)))

# gcc checks formats against Microsoft's printf, but _GNU_SOURCE selects MinGW's own. And no
# function is optional here, so the tests for one are always true.
$(BUILD)/obj/windows/%.o: %.c Makefile | $(RTS_STUBS)
	@mkdir -p $(@D)
	$(WINDOWS_CC) $(PROJECT_CPPFLAGS) $(PROJECT_CFLAGS) -Wformat=0 -Wno-address \
		$(WINDOWS_CFLAGS) -MMD -MP -c $< -o $@

$(WINDOWS_RTS): $(WINDOWS_OBJECTS) $(RTS_EXPORTS)
	@mkdir -p $(@D)
	$(WINDOWS_CC) -shared -static -pthread -Wl,--version-script=$(RTS_EXPORTS) $(WINDOWS_OBJECTS) -o $@

CROSS_NAME ?= $(patsubst %-gcc,%,$(subst $() ,_,$(subst =,-,$(notdir $(CROSS_CC)))))
CROSS_BUILD = $(BUILD)/cross/$(CROSS_NAME)
CROSS_LAYOUT ?= $(CROSS_BUILD)/layout
CROSS_CFLAGS ?= -O2 -g

# Only the runtime is built for the target. soflav and the wrapper run where the compiler does.
cross-layout: $(SOFLAV) $(WRAPPER)
	$(if $(CROSS_CC),,$(error name the target's compiler, as in CROSS_CC=aarch64-linux-gnu-gcc))
	$(MAKE) cross-adopt BUILD='$(CROSS_BUILD)' CC='$(CROSS_CC)' CFLAGS='$(CROSS_CFLAGS)' \
		CPPFLAGS= LDFLAGS='$(CROSS_LDFLAGS)' HOST_SOFLAV='$(SOFLAV)' CROSS_LAYOUT='$(CROSS_LAYOUT)'

cross-adopt: SOFLAV = $(HOST_SOFLAV)
cross-adopt: $(RTS_LIBS) $(RTS_ARCHIVES) $(RTS_STUBS)
	$(call adopt_bundled,'$(CROSS_LAYOUT)')

.PHONY: windows test-cross cross-layout cross-adopt
windows: $(WINDOWS_RTS)

test-cross:
	scripts/install-packages build cross
	$(MAKE) all windows
	$(MAKE) cross-layout CROSS_CC=aarch64-linux-gnu-gcc
	$(MAKE) cross-layout CROSS_CC=musl-gcc
	SOFLAV_BUILD='$(abspath $(BUILD))' tests/run tests/cross/*.bats

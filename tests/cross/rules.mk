# `make windows` builds the vanilla runtime with MinGW, and `make test-cross` runs it under Wine.

WINDOWS_CC ?= x86_64-w64-mingw32-gcc
WINDOWS_CFLAGS ?= -O2
WINDOWS_RTS := $(BUILD)/windows/libHSrts-1.0.dll
WINDOWS_OBJECTS := $(patsubst $(BUILD)/obj/%,$(BUILD)/obj/windows/%,$(BUILD)/obj/rts/module/windows.o \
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

.PHONY: windows test-cross
windows: $(WINDOWS_RTS)

test-cross:
	scripts/install-packages build cross
	$(MAKE) windows
	SOFLAV_BUILD='$(abspath $(BUILD))' tests/run tests/cross/*.bats

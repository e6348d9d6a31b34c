# Programs that link the bundled runtime, which soflav itself never does. The folder host/NAME/
# becomes lib/soflav/soflav-NAME, and cli/NAME.c describes its commands: see cli/hosted.h.
# host/NAME/rules.mk may set HOST_LIBS_NAME, the program's other libraries. The files
# beside this one go into every program.

include $(wildcard host/*/rules.mk)

HOST_NAMES := $(patsubst host/%/main.c,%,$(wildcard host/*/main.c))
HOSTS := $(HOST_NAMES:%=$(BUILD)/lib/soflav/soflav-%)
HOST_FLAVOUR := $(firstword $(FLAVOURS))

$(foreach name,$(HOST_NAMES),$(eval $(BUILD)/lib/soflav/soflav-$(name): \
	$(call objects,host host/$(name)) $(BUILD)/obj/cli/$(name).o))

$(call objects,host/*): | $(RTS_STUBS)

# RUNPATH, not RPATH, so that `soflav run` can choose another flavour.
$(HOSTS): $(BUILD)/lib/soflav/soflav-%: $(BUILD)/obj/cli/cli.o $(BUILD)/obj/cli/hosted.o $(CORE) \
		$(BUILD)/rts/$(HOST_FLAVOUR)/$(RTS_SONAME) | $(BUNDLED)/family.ini
	$(LINK) $(filter %.o,$^) $(CORE) $(filter %.so,$^) \
		-Wl,--as-needed,--enable-new-dtags,-rpath,'$$ORIGIN/rts' \
		$(HOST_LIBS_$*) -ljansson $(CORE_LIBS) -o $@

all: $(HOSTS)

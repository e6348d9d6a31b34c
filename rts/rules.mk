# The bundled runtime: one library a row of flavours/table.def. Every source is compiled once;
# a flavour is the common objects and one implementation each of tasks, heap and trace.

RTS_SONAME := libHSrts-1.0.so
RTS_LIBS := $(FLAVOURS:%=$(BUILD)/rts/%/$(RTS_SONAME))
RTS_ARCHIVES := $(FLAVOURS:%=$(BUILD)/rts/%/libHSrts.a)
OBJCOPY ?= $(shell $(CC) -print-prog-name=objcopy)
RTS_EXPORTS := $(BUILD)/obj/rts/exports.map
RTS_STUBS := $(BUILD)/include/hsrts_stubs.h
RTS_MODULE_SOURCES := $(filter-out rts/module/windows%,$(wildcard rts/module/*.c))

# An implementation is the file rts/INTERFACE/NAME.c and its parts, rts/INTERFACE/NAME_*.c.
rts_part = $(wildcard rts/$1/$2.c rts/$1/$2_*.c)
rts_objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard rts/*.c) $(RTS_MODULE_SOURCES) \
	$(call rts_part,tasks,$(call flavour_column,$1,2)) \
	$(call rts_part,heap,$(call flavour_column,$1,3)) \
	$(call rts_part,trace,$(call flavour_column,$1,4)))

all: $(RTS_LIBS)

# Thread-local variables keep the dynamic model that -fPIC gives: initial-exec breaks dlopen.
$(BUILD)/obj/rts/%.o: rts/%.c
	@mkdir -p $(@D)
	$(COMPILE) -fPIC -fno-semantic-interposition -pthread -c $< -o $@

$(RTS_EXPORTS): rts/abi.def
	@mkdir -p $(@D)
	{ echo '{ global:'; sed -n 's/^HSRTS_ABI([0-9]*, *\([a-z_0-9]*\),.*/    hsrts_\1;/p' $<; \
	  echo 'local: *; };'; } > $@

$(RTS_STUBS): rts/abi.def
	@mkdir -p $(@D)
	{ echo '/* Sends a module'"'"'s calls through its slots. Made from abi.def; see hsrts_module.h. */'; \
	  sed -n 's/^HSRTS_ABI(\([0-9]*\), *\([a-z_0-9]*\), *\([^,]*\), *\(.*\))$$/#define hsrts_\2 HSRTS_STUB(\1, hsrts_\2, "\3 \4")/p' $<; } > $@

$(foreach f,$(FLAVOURS),$(eval $(BUILD)/rts/$f/$(RTS_SONAME) $(BUILD)/rts/$f/libHSrts.a: \
	 $(call rts_objects,$f)))

# nodelete: dlclose must neither reset the runtime's state nor unmap code under its threads.
$(RTS_LIBS): $(RTS_EXPORTS) flavours/table.def
	@mkdir -p $(@D)
	$(LINK) -shared -pthread -Wl,-soname,$(RTS_SONAME) -Wl,--version-script=$(RTS_EXPORTS) \
		-Wl,-z,nodelete,-z,noexecstack,-z,relro,-z,now -Wl,-Bsymbolic-functions \
		$(filter %.o,$^) -o $@

# One member, in which only the interface is global, so that no private name meets a host's.
$(RTS_ARCHIVES): flavours/table.def
	@mkdir -p $(@D)
	$(CC) -r -nostdlib $(if $(findstring -flto,$(CFLAGS)),-flinker-output=nolto-rel) \
		$(filter %.o,$^) -o $(@D)/hsrts.o
	$(OBJCOPY) --wildcard --keep-global-symbol='hsrts_*' $(@D)/hsrts.o
	rm -f $@
	$(AR) qcs $@ $(@D)/hsrts.o

# Unit tests reach private functions, so they link the fullest flavour's objects, not its library.
RTS_TESTS := $(patsubst tests/unit/%.c,$(BUILD)/tests/%,$(wildcard tests/unit/rts_*_test.c))
UNIT_TESTS += $(RTS_TESTS)

$(RTS_TESTS): $(BUILD)/tests/%: $(BUILD)/obj/tests/unit/%.o $(call rts_objects,thr_debug)
	@mkdir -p $(@D)
	$(LINK) -pthread $^ -lcmocka -o $@

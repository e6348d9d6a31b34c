WRAPPER_PARTS := $(filter-out %/main.o,$(call objects,ldwrap))

$(WRAPPER): $(BUILD)/obj/ldwrap/main.o $(WRAPPER_PARTS) $(CORE)
	@mkdir -p $(@D)
	$(LINK) $(STATIC) $^ $(CORE_LIBS) -o $@

all: $(WRAPPER)

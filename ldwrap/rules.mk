# The wrapper runs twice in every link, so it is static: that halves its start-up, and no flavour
# override in the environment can reach it. Sanitizers need a dynamic program.
WRAPPER_LDFLAGS ?= $(if $(findstring -fsanitize,$(CFLAGS) $(LDFLAGS)),,-static)

WRAPPER_PARTS := $(filter-out %/main.o,$(call objects,ldwrap))

$(WRAPPER): $(BUILD)/obj/ldwrap/main.o $(WRAPPER_PARTS) $(CORE)
	@mkdir -p $(@D)
	$(LINK) $(WRAPPER_LDFLAGS) $^ $(CORE_LIBS) -o $@

all: $(WRAPPER)

$(SOFLAV): $(call objects,cli layouts layouts/*) $(CORE)
	@mkdir -p $(@D)
	$(LINK) $(STATIC) $^ -ljansson $(CORE_LIBS) -o $@

all: $(SOFLAV)

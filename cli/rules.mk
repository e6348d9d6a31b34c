SOFLAV_PARTS := $(call objects,cli layouts layouts/*) $(CORE)
SOFLAV_LIBS := -ljansson $(CORE_LIBS)

$(SOFLAV): $(SOFLAV_PARTS)
	@mkdir -p $(@D)
	$(LINK) $(STATIC) $^ $(SOFLAV_LIBS) -o $@

all: $(SOFLAV)

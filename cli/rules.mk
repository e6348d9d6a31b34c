# soflav starts before every `soflav cc` and `soflav run`, so it takes its libraries as archives.
SOFLAV_LIBS ?= -Wl,-Bstatic -ljansson $(CORE_LIBS) -Wl,-Bdynamic

$(SOFLAV): $(call objects,cli layouts layouts/*) $(CORE)
	@mkdir -p $(@D)
	$(LINK) $^ $(SOFLAV_LIBS) -o $@

all: $(SOFLAV)

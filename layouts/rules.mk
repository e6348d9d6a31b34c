# The bundled layout is made as any other is: by `soflav adopt libs`.

$(BUILD)/obj/layouts/pkgconfig.o: $(wildcard pkgconfig/*.in) layouts/helpers/choice.c

# $(call adopt_bundled,DIR AND OPTIONS)
adopt_bundled = $(SOFLAV) adopt libs --cc '$(CC)' --headers rts/include --headers $(RTS_STUBS) --witness hsrts_init $1 \
	--fingerprint 'hsrts_exit without a matching hsrts_init' --modules --static-libs -pthread \
	$(join $(FLAVOURS:%=--static=%=),$(RTS_ARCHIVES)) \
	$(join $(FLAVOURS:%=%=),$(RTS_LIBS))

$(BUNDLED)/family.ini: $(SOFLAV) $(WRAPPER) $(RTS_LIBS) $(RTS_ARCHIVES) $(RTS_STUBS) $(wildcard rts/include/*)
	$(call adopt_bundled,$(BUNDLED))

all: $(BUNDLED)/family.ini

$(BUILD)/obj/layouts/ghc_guard.o: layouts/helpers/ghc/guard.c
$(BUILD)/obj/layouts/fuse/starter.o: $(wildcard layouts/helpers/fuse/*)

# `make bench` runs every bench/NAME.sh; `make bench BENCH=link` runs one.

BENCH ?= $(basename $(notdir $(sort $(wildcard bench/*.sh))))

.PHONY: bench
bench:
	scripts/install-packages build bench $(addprefix bench-,$(BENCH))
	$(MAKE) all
	@for name in $(BENCH); do SOFLAV_BUILD='$(abspath $(BUILD))' bench/$$name.sh || exit; done

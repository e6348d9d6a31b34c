# Man pages and shell completion, under $(BUILD)/share as they are installed.
MAN_PAGES := $(foreach page,$(basename $(notdir $(wildcard docs/man/*.scd))), \
	$(BUILD)/share/man/man$(subst .,,$(suffix $(page)))/$(page))
COMPLETIONS := $(BUILD)/share/bash-completion/completions/soflav \
	$(BUILD)/share/zsh/vendor-completions/_soflav

# The command reference is the programs' own --help.
$(BUILD)/obj/man/commands.scd: docs/man/commands.sh $(SOFLAV) $(HOSTS)
	@mkdir -p $(@D)
	$< $(SOFLAV) >$@

define man_rule
$(BUILD)/share/man/man$1/%.$1: docs/man/%.$1.scd $(BUILD)/obj/man/commands.scd
	@mkdir -p $$(@D)
	sed -e 's/@VERSION@/$(VERSION)/' -e '/^@COMMANDS@/{r $$(word 2,$$^)' -e 'd;}' $$< | scdoc >$$@
endef
$(foreach section,1 3 5,$(eval $(call man_rule,$(section))))

# Each shell's file is its own part around the logic that both share.
$(word 1,$(COMPLETIONS)): packaging/completion/soflav.bash
$(word 2,$(COMPLETIONS)): packaging/completion/soflav.zsh
$(COMPLETIONS): packaging/completion/next.sh
	@mkdir -p $(@D)
	sed -e '/^# @NEXT@/{r $<' -e 'd;}' $(filter-out $<,$^) >$@

all: $(MAN_PAGES) $(COMPLETIONS)

# One non-recursive build. Each folder keeps its rules in a rules.mk, included below.
# CC, CFLAGS, CPPFLAGS and LDFLAGS are the user's; what the project needs is added beside them.

VERSION := 0.1.0
BUILD ?= build
CFLAGS ?= -O2 -g

WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 \
	-Wundef -Wwrite-strings -Wvla -Wpointer-arith
PROJECT_CPPFLAGS := -I. -Irts/include -I$(BUILD)/include -D_GNU_SOURCE -DSOFLAV_VERSION='"$(VERSION)"'
PROJECT_CFLAGS := -std=c11 $(WARNINGS) $(WERROR)
# No product names the place where it was built. The compiler takes that from the shell's PWD.
PATH_MAP = -ffile-prefix-map="$$PWD"=. $(if $(filter /%,$(BUILD)),-ffile-prefix-map=$(BUILD)=build)
COMPILE = $(CC) $(PROJECT_CPPFLAGS) $(CPPFLAGS) $(PROJECT_CFLAGS) $(PATH_MAP) $(CFLAGS) -MMD -MP
LINK = $(CC) $(PATH_MAP) $(CFLAGS) $(LDFLAGS)

# One word a flavour, NAME:TASKS:HEAP:TRACE. $(call flavour_column,thr,2) is `threaded`.
FLAVOUR_ROWS := $(shell sed -n 's/^FLAVOUR(\(.*\))$$/\1/p' flavours/table.def | tr -d ' ' | tr , :)
FLAVOURS := $(foreach row,$(FLAVOUR_ROWS),$(firstword $(subst :, ,$(row))))
flavour_column = $(word $2,$(subst :, ,$(filter $1:%,$(FLAVOUR_ROWS))))

.DELETE_ON_ERROR:
.SUFFIXES:
.PHONY: all clean

# The build tree has the shape of an installed one, so the programs find their files either way.
SOFLAV := $(BUILD)/bin/soflav
WRAPPER := $(BUILD)/lib/soflav/soflav-wrapper
BUNDLED := $(BUILD)/lib/soflav/rts

# $(call objects,FOLDER...): the objects of every source in those folders.
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(sort $(wildcard $(addsuffix /*.c,$1))))

# What both programs are built on. As an archive, so that each takes only what it uses.
CORE := $(BUILD)/obj/core.a
# Newer libelf.a needs libzstd, and has an xmalloc of its own, which must not be met first.
PKG_CONFIG ?= pkg-config
CORE_LIBS := -linih -liberty $(shell $(PKG_CONFIG) --static --libs libelf)

# Both programs are static: they start inside every link and launch, and no flavour override in the
# environment may reach them. Sanitizers need dynamic programs. Fewer segments start sooner.
STATIC ?= $(if $(findstring -fsanitize,$(CFLAGS) $(LDFLAGS)),,-static -Wl,--gc-sections,-z,noseparate-code)

all:

$(BUILD)/obj/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(COMPILE) -c $< -o $@

$(CORE): $(call objects,base elf elf/* flavours flavours/*)
	rm -f $@
	$(AR) qcs $@ $^

include $(wildcard $(addsuffix /rules.mk,scripts rts ldwrap cli layouts host docs examples tests tests/cross tests/fuzz bench packaging))

clean:
	rm -rf $(BUILD)

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)

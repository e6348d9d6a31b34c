/* What all of a family's builds export, side by side. A `struct abi` keeps the builds open until
 * abi_close, and everything it hands out borrows from it. It borrows the family. */
#ifndef SOFLAV_FLAVOURS_ABI_EXPORTS_H
#define SOFLAV_FLAVOURS_ABI_EXPORTS_H

#include "elf/symbols.h"
#include "flavours/family.h"

struct abi_build {
    struct dso dso;
    struct symbols symbols;
    bool symbolic; /* linked with -Bsymbolic */
};

struct abi_export {
    struct symbol symbol;
    size_t flavour; /* an index into the family's flavours, and into the builds */
};

/* Every definition of one name, in the order of the flavours. */
struct abi_name {
    const struct abi_export *exports;
    size_t count;
};

struct abi {
    const struct family *family;
    struct abi_build *builds;
    struct abi_export *exports;
    struct abi_name *names; /* sorted by strcmp */
    size_t name_count;
};

#define AUTO_ABI __attribute__((cleanup(abi_close)))

/* `files` has one for each flavour; if it is NULL they are the layout's. Fails unless all are
 * shared libraries for one machine. */
bool abi_open(struct abi *abi, const struct family *family, char *const *files,
              struct error *error);
void abi_close(struct abi *abi);

/* False for an import whose version ties it to some other library. */
bool abi_may_supply(const struct family *family, const struct symbol *import);
/* NULL if no flavour exports it. */
const struct abi_name *abi_find(const struct abi *abi, const char *name);
/* The definition in a flavour that a reference to `version` binds to, or NULL. With no version,
 * the one that a new link would take. */
const struct symbol *abi_definition(const struct abi_name *name, size_t flavour,
                                    const char *version);
/* Adds the names of the flavours in which a new link finds the symbol. */
void abi_holders(const struct abi *abi, const struct abi_name *name, struct strlist *flavours);

#endif

/* A file's dynamic symbols. The table borrows from its dso, which must stay attached; so do the
 * names it hands out. AUTO_SYMBOLS frees a zeroed or read local at the end of its scope. */
#ifndef SOFLAV_ELF_SYMBOLS_H
#define SOFLAV_ELF_SYMBOLS_H

#include "elf/dso.h"
#include "elf/versions.h"

struct symbols {
    size_t count; /* including the null symbol at index 0 */
    struct versions versions;
    Elf_Data *table, *strings, *version_indexes;

    /* The GNU hash table, if there is one. chain[i] is for symbol first_hashed + i, and holds its
     * hash but for the lowest bit. */
    const GElf_Word *buckets, *chain;
    GElf_Word bucket_count, first_hashed;
    /* Otherwise one that is made here: `count` buckets, then each symbol's next in its bucket. */
    GElf_Word *made_table;
};

struct symbol {
    const char *name;
    const char *version;      /* NULL if it has none */
    const char *version_file; /* for an import with a version: the library that must define it */
    bool hidden_version;      /* NAME@VERSION and not NAME@@VERSION */
    bool defined;
    unsigned char type, binding, visibility;
    GElf_Section section;
    GElf_Addr value;
    GElf_Xword size;
};

#define AUTO_SYMBOLS __attribute__((cleanup(symbols_free)))

/* A file with no dynamic symbols gives an empty table. */
bool symbols_read(struct symbols *symbols, const struct dso *dso, struct error *error);
void symbols_free(struct symbols *symbols);

struct symbol symbols_at(const struct symbols *symbols, size_t index);
/* Whether other files can bind to it. */
bool symbol_is_export(const struct symbol *symbol);
/* Whether it is one of the marks, such as _end, that linkers define in every file. */
bool symbol_name_is_mark(const char *name);

GElf_Word symbols_hash(const char *name);
/* The index of the first export called `name` after index `after`, or 0. Start with 0, and pass
 * the last answer to get the name's other versions. */
size_t symbols_find(const struct symbols *symbols, const char *name, size_t after);

#endif

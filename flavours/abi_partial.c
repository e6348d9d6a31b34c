#include "flavours/abi_partial.h"

#include <errno.h>
#include <string.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/path.h"

#define PARTIAL_NAME "partial-symbols.txt"

enum {
    NAMED_LIMIT = 8
};

bool abi_partial_write(const struct abi *abi, const char *directory, struct error *error)
{
    AUTO_STRLIST struct strlist lines = {0};
    for (size_t i = 0; i < abi->name_count; i++) {
        AUTO_STRLIST struct strlist holders = {0};
        abi_holders(abi, &abi->names[i], &holders);
        if (holders.count == 0 || holders.count == abi->family->flavour_count)
            continue;
        const char *name = abi->names[i].exports->symbol.name;
        if (strpbrk(name, "\t\n"))
            return fail(error, "the symbol '%s' has a tab or a line break in its name; hide it",
                        name);
        AUTO_FREE char *flavours = strlist_join(&holders, ", ");
        strlist_take(&lines, concat(name, "\t", flavours, "\n", NULL));
    }
    AUTO_FREE char *text = strlist_join(&lines, "");
    AUTO_FREE char *path = path_join(directory, PARTIAL_NAME);
    return !lines.count || file_write_text(path, text, error);
}

struct entry {
    const char *name, *flavours;
};

struct partial {
    char *text;
    struct entry *entries; /* these point into `text` */
    size_t count;
};

static void partial_free(struct partial *partial)
{
    free(partial->text);
    free(partial->entries);
}

static bool partial_read(struct partial *partial, const struct family *family, struct error *error)
{
    AUTO_FREE char *path = path_join(family->directory, PARTIAL_NAME);
    FILE *file = fopen(path, "re");
    if (!file)
        return errno == ENOENT || fail_errno(error, "cannot read %s", path);
    size_t capacity = 0;
    bool whole = getdelim(&partial->text, &capacity, '\0', file) > 0 && feof(file);
    (void)fclose(file);
    for (char *rest = partial->text; whole && *rest;) {
        char *flavours = strsep(&rest, "\n");
        const char *name = strsep(&flavours, "\t");
        whole = rest && flavours;
        partial->entries = array_grow(partial->entries, partial->count, sizeof(struct entry));
        partial->entries[partial->count++] = (struct entry){name, flavours};
    }
    return whole || fail(error, "%s is damaged; make the layout again", path);
}

static int compare_entry(const void *key, const void *item)
{
    return strcmp(key, ((const struct entry *)item)->name);
}

static bool is_held_by(const struct entry *entry, const struct flavour *flavour)
{
    AUTO_STRLIST struct strlist holders = {0};
    strlist_add_words(&holders, entry->flavours, ", ");
    return strlist_contains(&holders, flavour->name);
}

bool abi_partial_check(const struct family *family, const char *library,
                       const struct flavour *chosen, struct error *error)
{
    __attribute__((cleanup(partial_free))) struct partial partial = {0};
    if (!partial_read(&partial, family, error))
        return false;
    if (!partial.count)
        return true;
    AUTO_DSO struct dso dso = {0};
    AUTO_SYMBOLS struct symbols symbols = {0};
    if (!dso_open(&dso, library, DSO_MAPPED, error) || !symbols_read(&symbols, &dso, error))
        return false;
    AUTO_STRLIST struct strlist uses = {0};
    size_t count = 0;
    for (size_t i = 1; i < symbols.count; i++) {
        struct symbol use = symbols_at(&symbols, i);
        if (use.defined || use.binding == STB_WEAK || !abi_may_supply(family, &use))
            continue;
        const struct entry *entry =
            bsearch(use.name, partial.entries, partial.count, sizeof *entry, compare_entry);
        if (entry && !(chosen && is_held_by(entry, chosen)) && count++ < NAMED_LIMIT)
            strlist_take(&uses, xasprintf("%s (only in %s)", use.name, entry->flavours));
    }
    if (count > NAMED_LIMIT)
        strlist_take(&uses, xasprintf("and %zu more", count - NAMED_LIMIT));
    AUTO_FREE char *named = strlist_join(&uses, ", ");
    return !count || fail(error,
                          "%s is linked for %s flavour%s%s, but uses %s; choose a flavour that has "
                          "it with -Wl,--flavour=NAME, or declare it weak and test for it",
                          library, chosen ? "the" : "every", chosen ? " " : "",
                          chosen ? chosen->name : "", named);
}

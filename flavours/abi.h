/* Whether builds can stand in for each other: for any user, or for one file. A `struct abi` keeps
 * the builds open and borrows the family; a report owns its strings. A zeroed one of either is
 * empty. docs/abi.md gives the rules. */
#ifndef SOFLAV_FLAVOURS_ABI_H
#define SOFLAV_FLAVOURS_ABI_H

#include "flavours/abi_exports.h"

enum abi_kind {
    ABI_TYPE,
    ABI_VERSION,
    ABI_MISSING,
    ABI_SIZE,
    ABI_SYMBOLIC,
    ABI_STATIC_TLS,
    ABI_KIND_COUNT
};

enum abi_severity {
    ABI_NOTE,    /* harmless until a binary goes out of its way */
    ABI_PROBLEM, /* breaks some ordinary users */
    ABI_CONFLICT /* breaks every user of the symbol, so the builds are no family */
};

struct abi_difference {
    enum abi_kind kind;
    enum abi_severity severity;
    char *subject; /* a symbol; for ABI_STATIC_TLS, a flavour */
    char *detail;  /* what each flavour has */
};

struct abi_report {
    struct abi_difference *items;
    size_t count;
};

#define AUTO_ABI_REPORT __attribute__((cleanup(abi_report_free)))

/* Adds every difference between the builds, in the order of the symbols' names. */
void abi_compare(const struct abi *abi, struct abi_report *report);
/* Adds the differences that would break the program or library at `path`. `*imports` gets the
 * number of the family's symbols that it uses. */
bool abi_compare_for(const struct abi *abi, const char *path, struct abi_report *report,
                     size_t *imports, struct error *error);

/* Fails, naming the first few, if the report holds a conflict. */
bool abi_report_check(const struct abi_report *report, struct error *error);
/* Adds a line for each kind of difference of this severity, with a count and a few names. */
void abi_report_summarise(const struct abi_report *report, enum abi_severity severity,
                          struct strlist *lines);
void abi_report_free(struct abi_report *report);

/* A stable word, such as "size". */
const char *abi_kind_name(enum abi_kind kind);
/* What to do about it. */
const char *abi_kind_fix(enum abi_kind kind);

#endif

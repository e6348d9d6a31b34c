#include "base/alloc.h"
#include "flavours/abi.h"

enum {
    EXAMPLE_LIMIT = 3
};

static const struct {
    const char *name, *summary, *fix;
} kinds[ABI_KIND_COUNT] = {
    [ABI_TYPE] = {"type", "symbols whose type differs",
                  "declare each symbol the same way in every build"},
    [ABI_VERSION] = {"version", "symbols whose version differs",
                     "link every build with the same version script"},
    [ABI_MISSING] = {"missing", "symbols that only some flavours have",
                     "export each symbol from every build, or have its users declare it weak"},
    [ABI_SIZE] =
        {"size", "variables whose size differs",
         "compile programs with -fPIC, so that they copy no variable, or give it one size"},
    [ABI_SYMBOLIC] = {"symbolic", "variables that -Bsymbolic or protected visibility would split",
                      "compile programs with -fPIC, so that they copy no variable, or link the "
                      "builds with -Bsymbolic-functions and default visibility"},
    [ABI_STATIC_TLS] = {"static-tls", "flavours with too much initial-exec TLS for dlopen",
                        "compile the build with -ftls-model=global-dynamic"},
};

const char *abi_kind_name(enum abi_kind kind)
{
    return kinds[kind].name;
}

const char *abi_kind_fix(enum abi_kind kind)
{
    return kinds[kind].fix;
}

bool abi_report_check(const struct abi_report *report, struct error *error)
{
    AUTO_STRLIST struct strlist examples = {0}, fixes = {0};
    size_t count = 0;
    for (size_t i = 0; i < report->count; i++) {
        const struct abi_difference *item = &report->items[i];
        if (item->severity != ABI_CONFLICT)
            continue;
        if (count++ < EXAMPLE_LIMIT)
            strlist_take(&examples, xasprintf("%s (%s)", item->subject, item->detail));
        strlist_add_unique(&fixes, abi_kind_fix(item->kind));
    }
    if (count > EXAMPLE_LIMIT)
        strlist_take(&examples, xasprintf("and %zu more", count - EXAMPLE_LIMIT));
    AUTO_FREE char *named = strlist_join(&examples, ", ");
    AUTO_FREE char *fix = strlist_join(&fixes, ", and ");
    return !count || fail(error, "the builds cannot stand in for each other: %s; %s", named, fix);
}

void abi_report_summarise(const struct abi_report *report, enum abi_severity severity,
                          struct strlist *lines)
{
    for (enum abi_kind kind = 0; kind < ABI_KIND_COUNT; kind++) {
        AUTO_STRLIST struct strlist examples = {0};
        size_t count = 0;
        for (size_t i = 0; i < report->count; i++) {
            const struct abi_difference *item = &report->items[i];
            if (item->kind == kind && item->severity == severity && count++ < EXAMPLE_LIMIT)
                strlist_add(&examples, item->subject);
        }
        AUTO_FREE char *named = strlist_join(&examples, ", ");
        AUTO_FREE char *total = xasprintf("%zu", count);
        if (count)
            strlist_take(lines, concat(kinds[kind].summary, ": ",
                                       count > EXAMPLE_LIMIT ? total : named, NULL));
    }
}

void abi_report_free(struct abi_report *report)
{
    for (size_t i = 0; i < report->count; i++) {
        free(report->items[i].subject);
        free(report->items[i].detail);
    }
    free(report->items);
    *report = (struct abi_report){0};
}

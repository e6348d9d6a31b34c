/* What a file takes from the runtime, judged by its symbols. */
#include "base/alloc.h"
#include "elf/bindings.h"
#include "flavours/abi_exports.h"
#include "layouts/retarget/subject.h"

struct search {
    const struct subject *subject;
    const struct mapped **flavours; /* one for each; NULL where that is missing */
};

static struct search search_begin(const struct subject *subject)
{
    const struct family *family = subject->family;
    struct search search = {.subject = subject,
                            .flavours = XCNEWVEC(const struct mapped *, family->flavour_count)};
    for (size_t i = 0; i < family->flavour_count; i++) {
        AUTO_FREE char *file = family_flavour_file(family, &family->flavours[i]);
        search.flavours[i] = bindings_path(subject->bindings, file);
    }
    return search;
}

#define AUTO_SEARCH __attribute__((cleanup(search_end)))

static void search_end(struct search *search)
{
    free(search->flavours);
}

static bool flavour_supplies(const struct search *search, const struct flavour *flavour,
                             const struct mapped *user, struct import import)
{
    const struct mapped *file = search->flavours[flavour - search->subject->family->flavours];
    return file && bindings_match(file, user, import, true);
}

static bool another_file_supplies(const struct search *search, const struct mapped *user,
                                  struct import import)
{
    const struct subject *subject = search->subject;
    for (size_t i = 0; i < subject->map.count; i++) {
        const struct loaded *object = subject->map.objects[i];
        if (!object->dso || needed_is_runtime(subject->family, object->name))
            continue;
        const struct mapped *file = bindings_file(subject->bindings, object->dso);
        if (file != user && bindings_match(file, user, import, true))
            return true;
    }
    return false;
}

/* The first flavour that has an import which only the runtime can supply, or NULL. */
static const struct flavour *find_supplier(const struct search *search, const struct mapped *user,
                                           struct import import)
{
    const struct family *family = search->subject->family;
    struct symbol symbol = symbols_at(&user->symbols, import.index);
    for (size_t i = 0; abi_may_supply(family, &symbol) && i < family->flavour_count; i++)
        if (flavour_supplies(search, &family->flavours[i], user, import))
            return another_file_supplies(search, user, import) ? NULL : &family->flavours[i];
    return NULL;
}

bool imports_use_runtime(const struct subject *subject)
{
    AUTO_SEARCH struct search search = search_begin(subject);
    const struct mapped *user = bindings_file(subject->bindings, &subject->dso);
    struct imports imports = bindings_imports(user);
    bool uses = false;
    for (size_t i = 0; !uses && i < imports.count; i++)
        uses = find_supplier(&search, user, imports.items[i]);
    free(imports.items);
    return uses;
}

static bool check_import(const struct search *search, const struct mapped *user,
                         struct import import, struct error *error)
{
    const struct subject *subject = search->subject;
    if (flavour_supplies(search, subject->flavour, user, import))
        return true;
    struct symbol symbol = symbols_at(&user->symbols, import.index);
    const struct flavour *other = find_supplier(search, user, import);
    if (!other && !family_has_name(subject->family, symbol.version_file))
        return true;
    return fail(error, "%s uses %s%s%s, which the flavour %s lacks; %s%s", user->dso.path,
                symbol.name, symbol.version ? "@" : "", symbol.version ? symbol.version : "",
                subject->flavour->name, other ? "choose one that has it, such as " : "rebuild it",
                other ? other->name : "");
}

bool imports_check(const struct subject *subject, struct error *error)
{
    AUTO_SEARCH struct search search = search_begin(subject);
    bool good = true;
    for (size_t i = 0; good && i < subject->map.count; i++) {
        const struct dso *dso = subject->map.objects[i]->dso;
        if (!dso || (i > 0 && !strlist_contains(&dso->needed, subject->family->soname)))
            continue;
        const struct mapped *user = bindings_file(subject->bindings, dso);
        struct imports imports = bindings_imports(user);
        for (size_t j = 0; good && j < imports.count; j++)
            good = check_import(&search, user, imports.items[j], error);
        free(imports.items);
    }
    return good;
}

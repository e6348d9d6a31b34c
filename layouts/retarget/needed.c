/* The new NEEDED list: sanitizers, the runtime and its helpers, then the rest in their order. */
#include "base/alloc.h"
#include "base/path.h"
#include "base/text.h"
#include "flavours/record.h"
#include "layouts/retarget/subject.h"

bool needed_is_runtime(const struct family *family, const char *name)
{
    return family_has_name(family, lbasename(name));
}

static bool layout_supplies(const struct subject *subject, const char *name)
{
    AUTO_FREE char *directory = family_flavour_directory(subject->family, subject->flavour);
    AUTO_FREE char *file = path_join(directory, name);
    return needed_is_runtime(subject->family, name) ||
           text_equal(name, subject->family->needs_threads) || path_exists(file);
}

/* DT_RPATH also serves a file's dependencies, and RUNPATH does not. What they found that way the
 * file now loads itself, and the loader reuses it by name. */
static bool keep_found(const struct subject *subject, const struct loaded *object,
                       struct strlist *needed, struct error *error)
{
    const struct loaded *self = subject->map.objects[0];
    if (layout_supplies(subject, object->name))
        return true;
    if (!object->path && object->needed_by == self && !subject->dso.runpath &&
        !dso_is_program(&subject->dso))
        return fail(error,
                    "it does not find %s by itself, and once it has a RUNPATH it no longer "
                    "inherits a program's DT_RPATH; relink it with that directory in -rpath, or "
                    "set LD_LIBRARY_PATH if that is how it is found",
                    object->name);
    if (!object->path || object->path_owner != self)
        return true;
    AUTO_FREE char *directory = path_parent(object->path);
    /* What an old flavour needs for itself is the new one's business. */
    if (object->needed_by != self && needed_is_runtime(subject->family, object->needed_by->name))
        return true;
    if (runpath_drops(subject, directory))
        return fail(error,
                    "it finds %s in %s, which has to leave its search path because it holds a "
                    "runtime; move that library to a directory of its own",
                    object->name, directory);
    strlist_add_unique(needed, object->name);
    return true;
}

bool needed_plan(const struct subject *subject, struct strlist *needed, struct strlist *renamed,
                 struct error *error)
{
    const struct family *family = subject->family;
    const struct strlist *old = &subject->dso.needed;
    for (size_t i = 0; i < old->count; i++)
        if (record_precedes_runtime(lbasename(old->items[i])))
            strlist_add_unique(needed, old->items[i]);
    strlist_add(needed, family->soname);
    if (!dso_is_program(&subject->dso) && record_needs_threads(family, subject->flavour))
        strlist_add(needed, family->needs_threads);
    for (size_t i = 0; i < old->count; i++) {
        if (needed_is_runtime(family, old->items[i]))
            strlist_add_each(renamed, old->items[i], family->soname, NULL);
        else if (!text_equal(old->items[i], family->needs_threads))
            strlist_add_unique(needed, old->items[i]);
    }
    if (family->fallback_block)
        strlist_add_unique(needed, family->fallback_block);
    for (size_t i = 1; i < subject->map.count; i++)
        if (!keep_found(subject, subject->map.objects[i], needed, error))
            return false;
    return true;
}

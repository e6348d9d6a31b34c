#include "layouts/retarget.h"

#include "base/alloc.h"
#include "base/attributes.h"
#include "base/path.h"
#include "base/stage.h"
#include "base/text.h"
#include "elf/edit.h"
#include "flavours/order.h"
#include "layouts/retarget/subject.h"
#include "layouts/threads.h"

static bool subject_load(struct subject *subject, struct loader *loader, struct error *error)
{
    struct dso *dso = &subject->dso;
    char *real = path_resolve(dso->path);
    free(dso->path);
    dso->path = real;
    if (!dso->dynamic_count || (dso_is_program(dso) && !dso->interpreter))
        return fail(error, "it is %s, so it loads no flavour; link it dynamically",
                    dso_is_program(dso) ? "a static program" : "not a program or shared library");
    subject->origin = path_parent(real);
    return loader_start(loader, real, &subject->map, error);
}

/* Of the layouts in the file's search path, the one that has the flavour. */
static bool find_own_family(struct subject *subject, const char *name, struct error *error)
{
    AUTO_STRLIST struct strlist directories = {0};
    runpath_directories(subject, &directories);
    for (size_t i = 0; i < directories.count; i++) {
        const struct family *family = runpath_layout(subject->catalogue, directories.items[i]);
        const struct family *held = subject->family;
        if (!family || (held && text_equal(held->soname, family->soname)))
            continue;
        if (!held || !family_find(held, name, error))
            subject->family = family;
        else if (family_find(family, name, error))
            return fail(error,
                        "it uses two layouts with a flavour %s, %s and %s; choose one "
                        "with --layout",
                        name, held->directory, family->directory);
    }
    return true;
}

static bool choose_flavour(struct subject *subject, const struct retarget_request *request,
                           struct error *error)
{
    if (!request->family_is_forced && !find_own_family(subject, request->flavour, error))
        return false;
    if (!subject->family)
        subject->family = request->family;
    subject->flavour = family_find(subject->family, request->flavour, error);
    return subject->flavour;
}

static bool is_recorded(const struct dso *dso, const struct edit *edit)
{
    bool same = !dso->rpath && text_equal(dso->runpath, edit->runpath) &&
                dso->needed.count == edit->needed->count;
    for (size_t i = 0; same && i < dso->needed.count; i++)
        same = text_equal(dso->needed.items[i], edit->needed->items[i]);
    return same;
}

static bool replace(const char *path, const struct edit *edit, struct error *error)
{
    AUTO_STAGE struct stage stage = {0};
    return stage_begin(&stage, path, error) && edit_copy(path, stage.path, edit, error) &&
           attributes_copy(stage.target, stage.path, error) && stage_commit(&stage, error);
}

static bool subject_retarget(const struct subject *subject, struct retarget_result *result,
                             struct error *error)
{
    AUTO_STRLIST struct strlist needed = {0}, renamed = {0};
    if (!fitness_check_file(subject, error) || !needed_plan(subject, &needed, &renamed, error))
        return false;
    result->waits = !fitness_check_dependencies(subject, error);
    if (result->waits)
        return false;
    AUTO_FREE char *runpath = runpath_plan(subject);
    struct edit edit = {.needed = &needed, .renamed = &renamed, .runpath = runpath};
    /* A library linked with pkg-config's flags holds on to the needs-threads one by a symbol. */
    AUTO_THREADS struct threads threads = threads_of_family(subject->family);
    if (threads.needs_library && !strlist_contains(&needed, threads.needs_library))
        edit.weakened = threads.needs_symbol;
    if (is_recorded(&subject->dso, &edit)) {
        stage_sweep(subject->dso.path);
        return true;
    }
    result->changed = replace(subject->dso.path, &edit, error);
    return result->changed;
}

static bool subject_order(const struct subject *subject, const struct retarget_request *request,
                          struct retarget_result *result, struct error *error)
{
    struct order_request order = {
        .family = subject->family, .loader = request->loader, .databases = request->databases};
    return !request->order || order_file(&order, subject->dso.path, &result->ordered, error) ||
           fail_within(error, "it has flavour %s, but its libraries could not be ordered",
                       subject->flavour->name);
}

bool retarget_file(const struct retarget_request *request, const char *path,
                   struct retarget_result *result, struct error *error)
{
    struct subject subject = {.catalogue = request->catalogue, .bindings = request->bindings};
    *result = (struct retarget_result){0};
    if (!dso_open(&subject.dso, path, DSO_MAPPED, error))
        return false;
    bool done = subject_load(&subject, request->loader, error) &&
                choose_flavour(&subject, request, error) &&
                subject_retarget(&subject, result, error);
    if (result->changed)
        loader_forget(request->loader, &subject.dso);
    bindings_forget(request->bindings, &subject.dso);
    done = done && subject_order(&subject, request, result, error);
    result->family = subject.family;
    result->flavour = subject.flavour;
    link_map_free(&subject.map);
    free(subject.origin);
    dso_close(&subject.dso);
    return done || fail_within(error, "cannot retarget %s", path);
}

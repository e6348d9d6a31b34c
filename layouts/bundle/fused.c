/* --fuse: hands the runtime's clients to the fuser, and points the other files at its result. */
#include "base/alloc.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "layouts/bundle/plan.h"

static bool needs_any(const struct member *member, const struct strlist *names)
{
    for (size_t i = 0; i < member->needed.count; i++)
        if (strlist_contains(names, member->needed.items[i]))
            return true;
    return false;
}

/* The libraries that use the runtime, directly or through one another. */
static void find_clients(const struct bundle *bundle, struct strlist *names)
{
    size_t before;
    do {
        before = names->count;
        for (size_t i = 0; i < bundle->count; i++) {
            const struct member *member = bundle->members[i];
            if (member->role == ROLE_LIBRARY && !text_after(member->name, HELPER_PREFIX) &&
                !strlist_contains(names, member->name) &&
                (member->flavour || needs_any(member, names)))
                strlist_add(names, member->name);
        }
    } while (names->count > before);
}

/* A library that chose a flavour keeps its file, as that is where the choice is recorded. */
static void choose_candidates(const struct bundle *bundle, struct strlist *candidates,
                              struct strlist *choosers)
{
    AUTO_STRLIST struct strlist names = {0};
    find_clients(bundle, &names);
    for (size_t i = 0; i < names.count; i++) {
        const struct member *member = members_find(bundle, names.items[i]);
        bool chose = (member->flavour && member->flavour != family_default(bundle->family)) ||
                     (bundle->family->needs_threads &&
                      strlist_contains(&member->needed, bundle->family->needs_threads));
        strlist_take(chose ? choosers : candidates, member_path(bundle, member));
    }
}

static void keep_file_names(struct strlist *paths)
{
    for (size_t i = 0; i < paths->count; i++) {
        char *path = paths->items[i];
        paths->items[i] = xstrdup(lbasename(path));
        free(path);
    }
}

static bool fuse_clients(const struct bundle *bundle, struct fuse_result *result,
                         struct error *error)
{
    AUTO_STRLIST struct strlist candidates = {0}, choosers = {0};
    AUTO_WORLD struct world world = {0};
    choose_candidates(bundle, &candidates, &choosers);
    if (!world_load(&world, bundle, error))
        return false;
    struct fuse_request request = {.maps = world.maps,
                                   .map_count = world.count,
                                   .candidates = &candidates,
                                   .runtime = bundle->family->soname,
                                   .clients = bundle->family->clients,
                                   .directory = bundle->lib,
                                   .runpath = "$ORIGIN/" BUNDLE_LAYOUT ":$ORIGIN",
                                   .compiler = bundle->compiler,
                                   .form = bundle->request->form};
    if (candidates.count && !fuse(&request, result, error))
        return false;
    for (size_t i = 0; i < choosers.count; i++) {
        strlist_add(&result->kept, choosers.items[i]);
        strlist_add(&result->reasons, "it chooses a flavour of its own");
    }
    keep_file_names(&result->members);
    keep_file_names(&result->kept);
    return true;
}

/* The fused object takes the place of the first of its members, and the others go. */
static void redirect(struct member *member, const struct fuse_result *fused)
{
    for (size_t i = 1; i < member->renamed.count; i += 2)
        if (strlist_contains(&fused->members, member->renamed.items[i])) {
            free(member->renamed.items[i]);
            member->renamed.items[i] = xstrdup(fused->name);
        }
    struct strlist needed = {0};
    for (size_t i = 0; i < member->needed.count; i++) {
        const char *name = member->needed.items[i];
        bool is_fused = strlist_contains(&fused->members, name);
        strlist_add_unique(&needed, is_fused ? fused->name : name);
        if (is_fused)
            strlist_add_each(&member->renamed, name, fused->name, NULL);
    }
    strlist_free(&member->needed);
    member->needed = needed;
}

bool fused_convert(struct bundle *bundle, struct error *error)
{
    struct fuse_result *fused = &bundle->result->fused;
    if (!bundle->family)
        return true;
    bundle_progress(bundle, "fusing", 0, 0);
    bool done = fuse_clients(bundle, fused, error);
    for (size_t i = 0; done && fused->name && i < bundle->count; i++) {
        struct member *member = bundle->members[i];
        AUTO_FREE char *path = member_path(bundle, member);
        member->is_fused =
            member->role == ROLE_LIBRARY && strlist_contains(&fused->members, member->name);
        if (member->is_fused) {
            done = file_remove_tree(path, error);
        } else if (needs_any(member, &fused->members)) {
            redirect(member, fused);
            done = write_member(bundle, member, error);
        }
    }
    return done;
}

/* Follows each NEEDED entry to its file, and plans what the copies will record instead. */
#include "base/alloc.h"
#include "base/path.h"
#include "base/text.h"
#include "flavours/adopted.h"
#include "flavours/embedded.h"
#include "flavours/record.h"
#include "layouts/bundle/plan.h"

/* One link map's objects, in the order in which they are reached. */
struct walk {
    const struct link_map *map;
    struct member **member_of; /* by an object's index */
    const struct loaded **queue;
    size_t count;
};

static bool is_runtime(const struct bundle *bundle, const char *name)
{
    return bundle->family && family_has_name(bundle->family, lbasename(name));
}

/* Whether it is a helper that comes with the flavours. */
static bool is_layout_helper(const struct bundle *bundle, const char *name)
{
    const struct family *family = bundle->family;
    for (size_t i = 0; family && text_after(name, HELPER_PREFIX) && i < family->flavour_count;
         i++) {
        AUTO_FREE char *directory = family_flavour_directory(family, &family->flavours[i]);
        AUTO_FREE char *file = path_join(directory, name);
        if (path_exists(file))
            return true;
    }
    return false;
}

static void note_outside(struct bundle *bundle, const char *name, const struct loaded *need)
{
    bool excluded = name_is_excluded(bundle, name);
    if (excluded)
        strlist_add_unique(&bundle->result->excluded, name);
    if (need && need->path && (excluded || need->found_by == FOUND_LIBRARY_PATH)) {
        AUTO_FREE char *directory = path_parent(need->path);
        strlist_add_unique(&bundle->outside, directory);
    }
}

/* A given library may stand in for one that the others do not find by themselves. */
static const char *find_given(const struct bundle *bundle, const char *name)
{
    for (size_t i = 0; i < bundle->root_count; i++) {
        const struct member *root = bundle->members[i];
        if (root->role == ROLE_FOREIGN &&
            (text_equal(root->name, name) || text_equal(root->source->soname, name)))
            return root->name;
    }
    return NULL;
}

/* What a copy must ask for to get `need`, which the original asks for as `name`; NULL on failure.
 */
static const char *follow(struct bundle *bundle, struct walk *walk, const struct loaded *object,
                          const char *name, const struct loaded *need, struct error *error)
{
    if (need && walk->member_of[need->index])
        return walk->member_of[need->index]->name;
    if (is_runtime(bundle, name))
        return bundle->family->soname;
    if (is_layout_helper(bundle, name))
        return name;
    if (name_is_outside(bundle, name) && !find_given(bundle, name)) {
        note_outside(bundle, name, need);
        return name;
    }
    if (!need || !need->dso) {
        if (!find_given(bundle, name))
            error_format(error, 0,
                         "%s needs %s, which is not found; set LD_LIBRARY_PATH to find it, or "
                         "leave it to the destination with --exclude",
                         object->path, name);
        return find_given(bundle, name);
    }
    struct member *member = members_add(bundle, ROLE_LIBRARY, lbasename(name), need->dso, error);
    if (!member)
        return NULL;
    walk->member_of[need->index] = member;
    walk->queue[walk->count++] = need;
    return member->name;
}

/* The flavour that a file linked without the layout names, or else the default. */
static const struct flavour *stock_choice(const struct family *family, const struct dso *dso)
{
    const struct flavour *chosen = family_default(family);
    for (size_t i = 0; i < dso->needed.count; i++) {
        const char *name = lbasename(dso->needed.items[i]);
        for (size_t j = 0; !text_equal(chosen->stock_name, name) && j < family->flavour_count; j++)
            if (text_equal(family->flavours[j].stock_name, name))
                chosen = &family->flavours[j];
    }
    return chosen;
}

/* Gives a file that uses the runtime what the wrapper would have, if it has not got it. */
static void plan_runtime(struct bundle *bundle, struct member *member, const struct loaded *object)
{
    const struct family *family = bundle->family;
    struct strlist *needed = &member->needed;
    bool uses = name_is_client(bundle, member->name);
    for (size_t i = 0; !uses && i < needed->count; i++)
        uses = is_runtime(bundle, needed->items[i]) || name_is_client(bundle, needed->items[i]);
    if (!uses)
        return;
    member->flavour = catalogue_choice(&bundle->catalogue, object, family);
    if (member->flavour && strlist_contains(needed, family->soname))
        return;
    if (!member->flavour)
        member->flavour = stock_choice(family, member->source);

    /* A library's dependencies keep their places, so that none of its look-ups changes. */
    struct strlist planned = {0};
    for (size_t i = 0; i < needed->count; i++)
        if (member->role == ROLE_LIBRARY || record_precedes_runtime(needed->items[i]))
            strlist_add(&planned, needed->items[i]);
    strlist_add_unique(&planned, family->soname);
    if (member->role != ROLE_PROGRAM && member->flavour != family_default(family) &&
        record_needs_threads(family, member->flavour))
        strlist_add_unique(&planned, family->needs_threads);
    for (size_t i = 0; member->role != ROLE_LIBRARY && i < needed->count; i++)
        strlist_add_unique(&planned, needed->items[i]);
    strlist_free(needed);
    *needed = planned;
}

static bool visit(struct bundle *bundle, struct walk *walk, const struct loaded *object,
                  struct error *error)
{
    struct member *member = walk->member_of[object->index];
    const struct dso *dso = object->dso;
    for (size_t i = 0; i < dso->needed.count; i++) {
        const char *old = dso->needed.items[i];
        /* A file from a plain bundle gets the check that suits this one instead. */
        if (text_after(old, CHECKER_PREFIX CHECKER_PLAIN "-"))
            continue;
        const char *name =
            follow(bundle, walk, object, old, object->needs ? object->needs[i] : NULL, error);
        if (!name)
            return false;
        if (member->is_planned)
            continue;
        strlist_add_unique(&member->needed, name);
        if (!text_equal(name, old))
            strlist_add_each(&member->renamed, old, name, NULL);
    }
    for (size_t i = 1; (dso->filters.count || dso->auxiliaries.count) && i < walk->map->count;
         i++) {
        const struct loaded *other = walk->map->objects[i];
        if (other->needed_by == object && other->dso &&
            !follow(bundle, walk, object, other->name, other, error))
            return false;
    }
    if (!member->is_planned && member->role != ROLE_RUNTIME)
        plan_runtime(bundle, member, object);
    member->is_planned = true;
    return true;
}

static bool gather_map(struct bundle *bundle, const struct link_map *map, struct member *first,
                       struct error *error)
{
    AUTO_FREE struct member **member_of = XCNEWVEC(struct member *, map->count);
    AUTO_FREE const struct loaded **queue = XCNEWVEC(const struct loaded *, map->count);
    struct walk walk = {map, member_of, queue, 1};
    member_of[0] = first;
    queue[0] = map->objects[0];
    catalogue_learn(&bundle->catalogue, map);
    for (size_t i = 0; i < walk.count; i++)
        if (!visit(bundle, &walk, queue[i], error))
            return false;
    return true;
}

static bool is_wanted(const struct bundle *bundle, const struct flavour *flavour)
{
    const struct strlist *named = &bundle->request->flavours;
    bool wanted = !named->count || flavour == family_default(bundle->family);
    struct error ignored;
    for (size_t i = 0; i < named->count; i++)
        wanted |= family_find(bundle->family, named->items[i], &ignored) == flavour;
    for (size_t i = 0; i < bundle->count; i++)
        wanted |= bundle->members[i]->flavour == flavour;
    return wanted;
}

static bool gather_flavour(struct bundle *bundle, const struct flavour *flavour,
                           struct error *error)
{
    AUTO_FREE char *file = family_flavour_file(bundle->family, flavour);
    AUTO_LINK_MAP struct link_map map = {0};
    if (!loader_start(bundle->loader, file, &map, error))
        return false;
    struct member *member =
        members_add(bundle, ROLE_RUNTIME, bundle->family->soname, map.objects[0]->dso, error);
    if (!member)
        return false;
    member->flavour = flavour;
    bundle->layout.flavours[bundle->layout.flavour_count++] = *flavour;
    if (flavour->traits & TRAIT_THREADED)
        bundle->layout.needs_threads = bundle->family->needs_threads;
    strlist_add(&bundle->result->flavours, flavour->name);
    return gather_map(bundle, &map, member, error);
}

/* The manifest keeps nothing that tells of this machine. */
static void describe_layout(struct bundle *bundle)
{
    const struct family *family = bundle->family;
    struct family *layout = &bundle->layout;
    *layout = *family;
    layout->directory = layout->stock_directory = layout->needs_threads = NULL;
    layout->flavours = XCNEWVEC(struct flavour, family->flavour_count);
    layout->settings = XCNEWVEC(struct setting, family->setting_count + 1);
    layout->flavour_count = layout->setting_count = 0;
    for (size_t i = 0; i < family->setting_count; i++) {
        const struct setting *setting = &family->settings[i];
        if (text_equal(setting->section, LAYOUT_FINGERPRINT_SECTION) ||
            (text_equal(setting->section, ADOPTED_SECTION) && text_equal(setting->key, "guard")))
            layout->settings[layout->setting_count++] = *setting;
    }
}

static bool gather_flavours(struct bundle *bundle, struct error *error)
{
    const struct family *family = bundle->family;
    const struct strlist *named = &bundle->request->flavours;
    if (!family)
        return !named->count ||
               fail(error, "the files use no layout, so there is no flavour %s", named->items[0]);
    for (size_t i = 0; i < named->count; i++)
        if (!family_find(family, named->items[i], error))
            return false;
    if (name_is_excluded(bundle, family->soname))
        return fail(error, "--exclude matches %s, but the runtime is always bundled; narrow it",
                    family->soname);
    if (!adopted_check(family, error))
        return false;
    describe_layout(bundle);
    for (size_t i = 0; i < family->flavour_count; i++)
        if (is_wanted(bundle, &family->flavours[i]) &&
            !gather_flavour(bundle, &family->flavours[i], error))
            return false;
    return true;
}

bool gather_members(struct bundle *bundle, struct error *error)
{
    for (size_t i = 0; i < bundle->root_count; i++)
        if (!gather_map(bundle, &bundle->maps[i], bundle->members[i], error))
            return false;
    bool is_used = false;
    for (size_t i = 0; i < bundle->count; i++)
        is_used |= bundle->members[i]->flavour != NULL;
    if (!is_used)
        bundle->family = NULL;
    return gather_flavours(bundle, error);
}

/* The breadth-first walk over dependencies, and the reuse of what is already loaded. */
#include <string.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/text.h"
#include "elf/loader/rules.h"

static struct node *node_new(const char *name, const char *path, const struct dso *dso,
                             enum found_by found_by)
{
    struct node *node = XCNEW(struct node);
    node->loaded = (struct loaded){
        .name = xstrdup(name), .path = text_copy(path), .dso = dso, .found_by = found_by};
    if (dso) {
        node->loaded.need_count = dso->needed.count + dso->filters.count + dso->auxiliaries.count;
        node->loaded.needs = XCNEWVEC(const struct loaded *, node->loaded.need_count);
    }
    return node;
}

static void node_free(struct node *node)
{
    free(node->loaded.name);
    free(node->loaded.path);
    free(node->loaded.needs);
    free(node->loaded.problem);
    strlist_free(&node->loaded.searched);
    strlist_free(&node->directories);
    free(node->origin);
    free(node);
}

/* Gives a node its place in the load order, unless it has one. */
static struct node *node_list(struct link_map *map, struct node *node, struct node *needed_by)
{
    if (node->is_listed)
        return node;
    node->is_listed = true;
    node->loaded.index = map->count;
    node->loaded.group = map->group_count - 1;
    node->loaded.needed_by = needed_by ? &needed_by->loaded : NULL;
    map->objects = array_grow(map->objects, map->count, sizeof(struct loaded *));
    map->objects[map->count++] = &node->loaded;
    return node;
}

static struct node *node_find(const struct table *table, const char *key)
{
    struct node *node = table_get(table, key);
    return node && !node->loaded.is_unloaded ? node : NULL;
}

/* The first to answer to a key keeps it. */
static void node_register(struct table *table, const char *key, struct node *node)
{
    void **slot = key ? table_slot(table, key) : NULL;
    if (slot && (!*slot || ((struct loaded *)*slot)->is_unloaded))
        *slot = node;
}

/* glibc knows an object by its path, its SONAME and every name that led to it; musl only by the
 * last part of its path, once a search has led to it. */
static void node_name(struct link_map *map, struct node *node, const char *name)
{
    struct table *names = &map->state->by_name;
    if (!map->is_musl) {
        node_register(names, name, node);
        node_register(names, node->loaded.path, node);
        node_register(names, node->loaded.dso ? node->loaded.dso->soname : NULL, node);
    } else if (!node->has_short_name && !strchr(name, '/')) {
        node->has_short_name = true;
        node_register(names, lbasename(node->loaded.path), node);
    }
}

static void search_run(struct search *search)
{
    (search->state->interpreter->is_musl ? musl_search : glibc_search)(search);
}

static struct node *node_of_found(struct link_map *map, const struct search *search)
{
    struct link_state *state = map->state;
    const struct dso *dso = &search->file->dso;
    /* musl answers a request for any other C library with itself. */
    if (map->is_musl && text_equal(dso->soname, "libc.so.6"))
        return state->interpreter_node;
    struct node *node = node_find(&state->by_identity, search->file->identity);
    if (!node) {
        node = node_new(search->name, search->path, dso,
                        search->is_preload ? FOUND_PRELOAD : search->found_by);
        node->loaded.path_owner = search->path_owner ? &search->path_owner->loaded : NULL;
        const struct dso *asker = search->asker ? search->asker->loaded.dso : NULL;
        /* What is opened inherits from the program alone, not from a library that opens it. */
        if (asker && (state->is_program || !search->is_dlopen || search->asker != state->given))
            node->ancestor = (asker->runpath ? map->is_musl : asker->rpath != NULL)
                                 ? search->asker
                                 : search->asker->ancestor;
        node_register(&state->by_identity, search->file->identity, node);
    }
    node_name(map, node, search->name);
    return node;
}

/* A name that several objects miss is listed once. */
static struct node *node_of_missing(struct link_map *map, const struct search *failed)
{
    void **slot = table_slot(&map->state->missing, failed->name);
    struct node *node = *slot;
    if (node && node->loaded.group == map->group_count - 1)
        return node;
    node = node_new(failed->name, NULL, NULL, FOUND_NOWHERE);
    /* Noting each place would slow the searches that succeed, so this one is repeated. */
    struct search again = *failed;
    again.problem = NULL;
    again.searched = &node->loaded.searched;
    search_run(&again);
    node->loaded.problem = again.problem;
    if (!failed->is_preload)
        *slot = node;
    return node;
}

enum need {
    NEED_REQUIRED,
    NEED_PRELOAD,
    NEED_OPTIONAL
};

/* NULL only for an optional name that is not found. */
static struct node *request(struct link_map *map, struct node *asker, const char *name,
                            enum need need)
{
    struct link_state *state = map->state;
    struct node *node = map->is_musl && musl_provides(name) ? state->interpreter_node
                                                            : node_find(&state->by_name, name);
    if (!node) {
        /* musl's dlopen searches as the program does, whoever calls it. */
        bool for_host =
            map->is_musl && map->group_count > 1 && asker == state->given && !state->is_program;
        struct search search = {.state = state,
                                .asker = for_host ? NULL : asker,
                                .name = name,
                                .is_preload = need == NEED_PRELOAD,
                                .is_dlopen = map->group_count > 1};
        search_run(&search);
        if (search.file)
            node = node_of_found(map, &search);
        else if (need != NEED_OPTIONAL)
            node = node_of_missing(map, &search);
        if (node || asker)
            (node ? node : asker)->loaded.failed_opens += search.failed_opens;
        free(search.path);
        free(search.problem);
    }
    return node ? node_list(map, node, need == NEED_PRELOAD ? NULL : asker) : NULL;
}

/* For a name in the asker's dynamic section. */
static struct node *request_recorded(struct link_map *map, struct node *asker, const char *name,
                                     enum need need)
{
    AUTO_FREE char *expanded =
        !map->is_musl && strchr(name, '$') ? glibc_expand_needed(map->state, asker, name) : NULL;
    return request(map, asker, expanded ? expanded : name, need);
}

/* What a filter stands for goes ahead of it, though never ahead of the given file. */
static void load_filtees(struct link_map *map, struct node *filter, const struct strlist *names,
                         enum need need, const struct loaded **answers)
{
    for (size_t i = 0; i < names->count && !map->is_musl; i++) {
        struct node *node = request_recorded(map, filter, names->items[i], need);
        answers[i] = node ? &node->loaded : NULL;
        while (node && filter != map->state->given && node->loaded.index > filter->loaded.index) {
            struct loaded *passed = map->objects[node->loaded.index - 1];
            map->objects[++passed->index] = passed;
            map->objects[--node->loaded.index] = &node->loaded;
        }
    }
}

static void load_needs(struct link_map *map, struct node *node)
{
    const struct dso *dso = node->loaded.dso;
    node->has_needs = true;
    if (!dso)
        return;
    if (map->group_count == 1 && glibc_wants_executable_stack(dso))
        map->state->has_executable_stack = true;
    for (size_t i = 0; i < dso->needed.count; i++)
        node->loaded.needs[i] =
            &request_recorded(map, node, dso->needed.items[i], NEED_REQUIRED)->loaded;
    const struct loaded **filtees = node->loaded.needs + dso->needed.count;
    load_filtees(map, node, &dso->filters, NEED_REQUIRED, filtees);
    load_filtees(map, node, &dso->auxiliaries, NEED_OPTIONAL, filtees + dso->filters.count);
}

static void load_from(struct link_map *map, size_t first)
{
    for (size_t i = first; i < map->count; i++)
        while (!((struct node *)map->objects[i])->has_needs)
            load_needs(map, (struct node *)map->objects[i]);
}

static void load_preloads(struct link_map *map)
{
    struct link_state *state = map->state;
    /* Under glibc the program asks for them, and a given library's host has no search path. */
    struct node *asker = map->is_musl || !state->is_program ? NULL : state->given;
    AUTO_STRLIST struct strlist names = {0};
    strlist_add_words(&names, state->loader->preload, map->is_musl ? ": \t\n\v\f\r" : ": ");
    for (size_t i = 0; i < names.count; i++)
        if (!map->is_secure || (!map->is_musl && !strchr(names.items[i], '/')))
            request(map, asker, names.items[i], NEED_PRELOAD);
    for (size_t i = 0; i < state->interpreter->preloads.count; i++)
        request(map, asker, state->interpreter->preloads.items[i], NEED_PRELOAD);
}

/* The loader is in memory from the start, but takes its place when it is first asked for. */
static void add_interpreter(struct link_map *map)
{
    struct link_state *state = map->state;
    const char *path = state->interpreter->path;
    const struct file *file = state->interpreter->file;
    bool is_foreign = file->dso.header.e_machine != state->interpreter->kind.e_machine;
    const char *name = file->dso.soname ? file->dso.soname : path;
    struct node *node = file->damage || is_foreign
                            ? node_new(path, NULL, NULL, FOUND_NOWHERE)
                            : node_new(name, path, &file->dso, FOUND_INTERPRETER);
    state->interpreter_node = node;
    if (!node->loaded.dso) {
        strlist_add(&node->loaded.searched, path);
        node->loaded.problem = concat(file->damage ? file->damage : "built for another machine",
                                      "; this is the program's interpreter", NULL);
    }
    node_register(&state->by_name, path, node);
    if (!map->is_musl)
        node_name(map, node, node->loaded.dso ? name : lbasename(path));
    else if (node->loaded.dso)
        node_register(&state->by_identity, file->identity, node);
}

/* Whether the kernel sets AT_SECURE. A staged tree is judged for a user who owns none of it. */
static bool gains_privileges(const struct link_map *map, const struct dso *dso)
{
    const struct stat *status = &dso->status;
    if (map->state->loader->files.root)
        return map->is_set_id;
    bool gains = ((status->st_mode & S_ISUID) && status->st_uid != getuid()) ||
                 ((status->st_mode & S_ISGID) && (status->st_mode & S_IXGRP) &&
                  status->st_gid != getgid()) ||
                 (!map->state->loader->is_superuser &&
                  getxattr(dso->path, "security.capability", NULL, 0) > 0);
    struct statvfs mount;
    return gains && !(statvfs(dso->path, &mount) == 0 && (mount.f_flag & ST_NOSUID));
}

static void add_given(struct link_map *map, const char *name, const char *path,
                      const struct file *file)
{
    struct link_state *state = map->state;
    const struct dso *dso = &file->dso;
    state->given = node_list(map, node_new(name, path, dso, FOUND_GIVEN), NULL);
    state->is_program = dso_is_program(dso);
    state->interpreter = interpreter_for(&state->loader->interpreters, &state->loader->files, dso);
    if (state->loader->is_baseline)
        hwcaps_keep_baseline(&state->interpreter->hwcaps);
    map->is_musl = state->interpreter->is_musl;
    map->is_set_id = state->is_program && (dso->status.st_mode & (S_ISUID | S_ISGID));
    map->is_secure = state->is_secure = state->is_program && gains_privileges(map, dso);
    if (!map->is_musl)
        node_register(&state->by_name, dso->soname, state->given);
    /* The kernel maps a program, so the loader never learns its inode. */
    if (!state->is_program)
        node_register(&state->by_identity, file->identity, state->given);
    if (!map->is_secure)
        (map->is_musl ? musl_read_library_path : glibc_read_library_path)(state);
}

bool loader_start(struct loader *loader, const char *path, struct link_map *map,
                  struct error *error)
{
    *map = (struct link_map){0};
    AUTO_FREE char *inside = files_name_inside(&loader->files, path);
    const struct file *file = files_open(&loader->files, inside);
    if (file->damage)
        return fail(error, "%s", file->damage);
    struct link_state *state = map->state = XCNEW(struct link_state);
    state->loader = loader;
    map->group_count = 1;
    add_given(map, path, inside, file);
    add_interpreter(map);
    if (!file->dso.dynamic || (state->is_program && !file->dso.interpreter))
        return true;
    load_preloads(map);
    if (state->is_program) {
        load_from(map, 0);
        node_list(map, state->interpreter_node, state->given);
        return true;
    }
    /* A host has loaded its preloads, and all that they need, before it opens a library. */
    load_from(map, 1);
    load_from(map, 0);
    return true;
}

const struct loaded *loader_dlopen(struct loader *loader, struct link_map *map, const char *name)
{
    AUTO_FREE char *inside = files_name_inside(&loader->files, name);
    size_t first = map->count;
    map->group_count++;
    struct node *node = request(map, map->state->given, inside, NEED_REQUIRED);
    load_from(map, first);
    return &node->loaded;
}

void loader_undo_dlopen(struct link_map *map)
{
    size_t group = map->group_count - 1;
    for (size_t i = map->count; group && map->objects[--i]->group == group;) {
        struct node *node = (struct node *)map->objects[i];
        node->loaded.is_unloaded = node != map->state->interpreter_node;
    }
}

bool loader_finds_alone(struct loader *loader, const struct link_map *map,
                        const struct loaded *object, const char *name)
{
    (void)loader;
    struct link_state *state = map->state;
    if (map->is_musl ? musl_provides(name)
                     : node_find(&state->by_name, name) == state->interpreter_node)
        return true;
    struct search search = {
        .state = state, .asker = (struct node *)map->objects[object->index], .name = name};
    search_run(&search);
    free(search.path);
    free(search.problem);
    return search.file != NULL;
}

void link_map_free(struct link_map *map)
{
    struct link_state *state = map->state;
    if (!state)
        return;
    if (!state->interpreter_node->is_listed)
        node_free(state->interpreter_node);
    for (size_t i = 0; i < map->count; i++)
        node_free((struct node *)map->objects[i]);
    free(map->objects);
    strlist_free(&state->library_path);
    table_free(&state->by_name, NULL);
    table_free(&state->by_identity, NULL);
    table_free(&state->missing, NULL);
    table_free(&state->visits, free);
    free(state);
    *map = (struct link_map){0};
}

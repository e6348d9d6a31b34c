/* A model of the dynamic loader, glibc's or musl's: which files a program loads, in what order and
 * by which rule. It only reads files. A loader remembers every file and directory it has looked
 * at, so one serves many programs; it owns the dsos, and must outlive its link maps. */
#ifndef SOFLAV_ELF_LOADER_H
#define SOFLAV_ELF_LOADER_H

#include "elf/dso.h"

/* Each may be NULL. Nothing is taken from the real environment. */
struct loader_environment {
    const char *library_path; /* LD_LIBRARY_PATH */
    const char *preload;      /* LD_PRELOAD */
    const char *root;         /* absolute paths, and links, are taken inside this directory */
    bool is_baseline;         /* copies built for better processors are passed over */
};

enum found_by {
    FOUND_NOWHERE,
    FOUND_GIVEN,       /* the file asked about */
    FOUND_INTERPRETER, /* the loader itself */
    FOUND_PRELOAD,     /* named in LD_PRELOAD or /etc/ld.so.preload */
    FOUND_PATH,        /* the name had a slash */
    FOUND_RPATH,
    FOUND_LIBRARY_PATH,
    FOUND_RUNPATH,
    FOUND_CACHE,
    FOUND_SYSTEM, /* the loader's own directories */
};

struct loaded {
    size_t index;          /* its place in the link map */
    char *name;            /* as it was asked for */
    char *path;            /* as the loader would open it; NULL if it is not found */
    const struct dso *dso; /* detached; NULL if it is not found. dso->path opens it from here */
    enum found_by found_by;
    const struct loaded *needed_by;  /* who asked first; NULL for the given file and preloads */
    const struct loaded *path_owner; /* whose RPATH or RUNPATH supplied it, or NULL */
    const struct loaded **needs;     /* what answers each of dso->needed, then of its filters
                                      * and auxiliaries; NULL where nothing was loaded */
    size_t need_count;
    size_t group;        /* 0 at start-up, N for the Nth dlopen */
    bool is_unloaded;    /* its dlopen was undone */
    size_t failed_opens; /* how many files the loader tries in vain to open for it */

    /* If it is not found: */
    struct strlist searched; /* the places tried, in order */
    char *problem;           /* a candidate that was passed over or stops the loader, or NULL */
};

struct link_map {
    struct loaded **objects; /* in load order; the first is the given file */
    size_t count;
    size_t group_count; /* 1, and one more for each dlopen */
    bool is_musl;
    bool is_set_id; /* the program has a set-id bit */
    bool is_secure; /* it gains privileges when this user starts it: the environment is ignored */
    struct link_state *state; /* the model's own */
};

#define AUTO_LINK_MAP __attribute__((cleanup(link_map_free)))

struct loader;

struct loader *loader_new(const struct loader_environment *environment);
void loader_free(struct loader *loader);
/* Changes LD_LIBRARY_PATH, which may be NULL, for the maps that are started from now on. */
void loader_set_library_path(struct loader *loader, const char *library_path);
/* Says that a file has been replaced. Maps that were made before stay valid. */
void loader_forget(struct loader *loader, const struct dso *dso);

/* What starting a program loads. A library is taken as opened by a host that has nothing else.
 * Fails only if the file itself cannot be read; a missing dependency is an object with no path. */
bool loader_start(struct loader *loader, const char *path, struct link_map *map,
                  struct error *error);
/* Adds what the given file's dlopen(name) loads, and returns the object that answers it. */
const struct loaded *loader_dlopen(struct loader *loader, struct link_map *map, const char *name);
/* Unloads the last dlopen's objects, as the loader does when it fails. They stay in the map, but
 * answer no later request. */
void loader_undo_dlopen(struct link_map *map);
/* Whether `object` would find its dependency `name` by searching, had nobody loaded it before. */
bool loader_finds_alone(struct loader *loader, const struct link_map *map,
                        const struct loaded *object, const char *name);
void link_map_free(struct link_map *map);

/* A stable word for a rule, such as "RUNPATH" or "ld.so.cache". */
const char *found_by_name(enum found_by found_by);

#endif

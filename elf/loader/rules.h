/* What the walk over dependencies (link_map.c) shares with each C library's rules for finding one
 * file (glibc.c, musl.c). A link map owns its state and its nodes. */
#ifndef SOFLAV_ELF_LOADER_RULES_H
#define SOFLAV_ELF_LOADER_RULES_H

#include "elf/loader.h"
#include "elf/loader/interpreter.h"

struct loader {
    char *library_path, *preload;
    bool is_superuser, is_baseline;
    struct files files;
    struct interpreter *interpreters;
};

/* Every `struct loaded` is the start of one of these. */
struct node {
    struct loaded loaded;
    struct node *ancestor;      /* the nearest that led to this one and has a path to pass on */
    char *origin;               /* $ORIGIN, once it is wanted */
    struct strlist directories; /* its RUNPATH or RPATH, expanded once it is wanted */
    bool has_directories;
    bool has_short_name; /* musl remembers one name for a file */
    bool has_needs;      /* its dependencies have been asked for */
    bool is_listed;
};

struct link_state {
    struct loader *loader;
    struct interpreter *interpreter;
    struct node *given, *interpreter_node;
    bool is_program, is_secure;
    bool has_executable_stack; /* by the time that anything calls dlopen */
    struct strlist library_path;
    struct table by_name, by_identity, missing; /* of nodes */
    struct table visits;                        /* directory -> what glibc has learnt of it */
    size_t lists_tried;
};

/* The search for one name. The rules fill in the second half. */
struct search {
    struct link_state *state;
    struct node *asker; /* NULL if no object's search path applies */
    const char *name;
    bool is_preload, is_dlopen;
    struct strlist *searched; /* where to note the places tried, or NULL */

    const struct file *file; /* NULL if nothing loads */
    char *path;
    enum found_by found_by;
    struct node *path_owner;
    char *problem;
    size_t failed_opens;
};

void glibc_read_library_path(struct link_state *state);
/* A NEEDED name with its tokens replaced, for the caller to free. */
char *glibc_expand_needed(struct link_state *state, struct node *asker, const char *name);
bool glibc_wants_executable_stack(const struct dso *dso);
void glibc_search(struct search *search);

void musl_read_library_path(struct link_state *state);
/* Whether musl answers `name` with itself. */
bool musl_provides(const char *name);
void musl_search(struct search *search);

#endif

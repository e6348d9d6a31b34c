/* Where glibc's loader looks for a name, and which files it accepts: elf/dl-load.c there. */
#include <byteswap.h>
#include <errno.h>
#include <string.h>

#include "base/alloc.h"
#include "base/path.h"
#include "base/text.h"
#include "elf/loader/rules.h"
#include "elf/search_path.h"

enum {
    /* Before 2.39, a relative entry that names a file abandons its list: glibc's bug 31035. */
    FIRST_TO_PASS_OVER_FILES = 39,
    /* Before 2.41, dlopen makes the stack executable for a library that asks. */
    FIRST_TO_KEEP_THE_STACK = 41
};

static const char *node_origin(struct link_state *state, struct node *node)
{
    if (node->origin)
        return node->origin;
    struct files *files = &state->loader->files;
    const char *path = node->loaded.path;
    /* The kernel tells where a program really is; a library is where it was opened. */
    if (node == state->given && state->is_program)
        return node->origin = files_real_parent(files, path);
    node->origin = *path == '/' ? xstrdup(path) : path_join(files->cwd, path);
    char *slash = strrchr(node->origin, '/');
    slash[slash == node->origin] = '\0';
    return node->origin;
}

static bool is_below_system(const struct interpreter *interpreter, const char *path)
{
    for (size_t i = 0; i < interpreter->system_directories.count; i++) {
        const char *rest = text_after(path, interpreter->system_directories.items[i]);
        if (rest && (!*rest || *rest == '/'))
            return true;
    }
    return false;
}

/* The loader drops "." and ".." from the text, without following links. */
static bool is_trusted(const struct interpreter *interpreter, const char *path)
{
    AUTO_STRLIST struct strlist parts = {0};
    strlist_add_words(&parts, path, "/");
    AUTO_FREE char *plain = xcalloc(strlen(path) + 2, 1);
    char *end = plain;
    for (size_t i = 0; i < parts.count; i++) {
        if (text_equal(parts.items[i], "..")) {
            while (end > plain && *end != '/')
                end--;
            *end = '\0';
        } else if (!text_equal(parts.items[i], ".")) {
            end += sprintf(end, "/%s", parts.items[i]);
        }
    }
    return is_below_system(interpreter, plain);
}

static bool has_token(const char *text, const char *name)
{
    for (; (text = strchr(text, '$')); text++)
        if (search_path_after_token(text, name))
            return true;
    return false;
}

/* NULL if the loader discards the text. */
static char *expand(struct link_state *state, struct node *owner, const char *text)
{
    if (!strchr(text, '$'))
        return xstrdup(text);
    const struct interpreter *interpreter = state->interpreter;
    bool has_origin = has_token(text, "ORIGIN");
    if (!interpreter->hwcaps.platform && has_token(text, "PLATFORM"))
        return NULL;
    if (has_origin && state->is_secure) {
        const char *rest = search_path_after_token(text, "ORIGIN");
        if (!rest || (*rest && *rest != '/') || has_token(rest, "ORIGIN"))
            return NULL;
    }
    struct search_tokens tokens = {has_origin ? node_origin(state, owner) : NULL, interpreter->lib,
                                   interpreter->hwcaps.platform};
    char *result = search_path_substitute(text, &tokens);
    if (has_origin && state->is_secure && owner == state->given &&
        !is_trusted(interpreter, result)) {
        free(result);
        return NULL;
    }
    return result;
}

/* An empty entry stays empty: it means the working directory. */
static void add_directories(struct link_state *state, struct node *owner, struct strlist *list,
                            const char *text, const char *separators)
{
    AUTO_STRLIST struct strlist entries = {0};
    strlist_add_fields(&entries, text, separators);
    for (size_t i = 0; i < entries.count; i++) {
        char *directory = expand(state, owner, entries.items[i]);
        if (!directory)
            continue;
        for (size_t end = strlen(directory); end > 1 && directory[end - 1] == '/';)
            directory[--end] = '\0';
        strlist_take(list, directory);
    }
}

void glibc_read_library_path(struct link_state *state)
{
    add_directories(state, state->given, &state->library_path, state->loader->library_path, ":;");
}

char *glibc_expand_needed(struct link_state *state, struct node *asker, const char *name)
{
    return state->is_secure ? xstrdup(name) : expand(state, asker, name);
}

static bool is_foreign(const struct interpreter *interpreter, const GElf_Ehdr *header)
{
    const GElf_Ehdr *kind = &interpreter->kind;
    /* The loader reads the field in its own byte order. */
    GElf_Half machine = header->e_ident[EI_DATA] == kind->e_ident[EI_DATA]
                            ? header->e_machine
                            : bswap_16(header->e_machine);
    return memcmp(header->e_ident, ELFMAG, SELFMAG) == 0 &&
           (header->e_ident[EI_CLASS] != kind->e_ident[EI_CLASS] || machine != kind->e_machine);
}

bool glibc_wants_executable_stack(const struct dso *dso)
{
    const GElf_Phdr *stack = dso_segment(dso, PT_GNU_STACK);
    GElf_Half machine = dso->header.e_machine;
    return stack ? stack->p_flags & PF_X
                 : machine != EM_AARCH64 && machine != EM_PPC64 && machine != EM_RISCV;
}

/* Why a well-formed file of the right machine stops the loader, or NULL. */
static const char *refusal(const struct search *search, const struct dso *dso)
{
    const unsigned char *ident = dso->header.e_ident;
    GElf_Xword flags = dso_tag(dso, DT_FLAGS_1);
    if (ident[EI_DATA] != search->state->interpreter->kind.e_ident[EI_DATA])
        return "has the wrong byte order";
    if (ident[EI_OSABI] != ELFOSABI_SYSV && ident[EI_OSABI] != ELFOSABI_GNU &&
        !(dso->header.e_machine == EM_ARM && ident[EI_OSABI] == ELFOSABI_ARM_AEABI))
        return "is for another operating system";
    static const char padding[EI_NIDENT - EI_PAD];
    if (memcmp(ident + EI_PAD, padding, sizeof padding) != 0 ||
        dso->header.e_version != EV_CURRENT ||
        (ident[EI_OSABI] == ELFOSABI_SYSV && ident[EI_ABIVERSION]))
        return "has an invalid ELF header";
    if (dso->header.e_type == ET_EXEC || (flags & DF_1_PIE))
        return "is a program, not a library";
    if (dso->header.e_type != ET_DYN || !dso->dynamic)
        return "is not a shared library";
    if (search->is_dlopen && (flags & DF_1_NOOPEN))
        return "was linked with -z nodlopen";
    if (search->is_dlopen && search->state->interpreter->minor >= FIRST_TO_KEEP_THE_STACK &&
        !search->state->has_executable_stack && glibc_wants_executable_stack(dso))
        return "asks for an executable stack, which dlopen refuses from glibc 2.41";
    return NULL;
}

static void note_passed_over(struct search *search, const char *path, const char *why)
{
    if (!search->problem)
        search->problem = concat(path, ": ", why, NULL);
}

/* Returns 0 if the search ends at this file, well or badly, and otherwise the loader's errno. */
static int try_file(struct search *search, const char *path)
{
    struct link_state *state = search->state;
    const struct file *file = files_open(&state->loader->files, path);
    if (file->open_errno) {
        search->failed_opens++;
        if (file->open_errno != ENOENT)
            note_passed_over(search, path, strerror(file->open_errno));
        return file->open_errno;
    }
    if (is_foreign(state->interpreter, &file->dso.header)) {
        note_passed_over(search, path, "built for another class or machine");
        return ENOENT;
    }
    if (!file->damage && search->is_preload && state->is_secure && !strchr(search->name, '/') &&
        !(file->dso.status.st_mode & S_ISUID)) {
        note_passed_over(search, path, "a set-id program preloads only set-user-ID libraries");
        return ENOENT;
    }
    const char *why = file->damage ? NULL : refusal(search, &file->dso);
    free(search->problem);
    search->problem = why ? concat(path, ": ", why, NULL) : text_copy(file->damage);
    if (!search->problem) {
        search->file = file;
        search->path = xstrdup(path);
    }
    return 0;
}

static char *entry_join(const char *directory, const char *name)
{
    return *directory ? path_join(directory, name) : xstrdup(name);
}

static const struct strlist *hwcaps_directories(struct link_state *state, const char *directory)
{
    void **slot = table_slot(&state->interpreter->subdirectories, directory);
    if (*slot)
        return *slot;
    struct strlist *found = *slot = XCNEW(struct strlist);
    const struct strlist *names = &state->interpreter->hwcaps.subdirectories;
    for (size_t i = 0; i < names->count; i++) {
        /* Most share a first component, which is seldom there. */
        AUTO_FREE char *top_name = xstrndup(names->items[i], strcspn(names->items[i], "/"));
        AUTO_FREE char *top = entry_join(directory, top_name);
        AUTO_FREE char *path = entry_join(directory, names->items[i]);
        if (files_is_directory(&state->loader->files, top) &&
            files_is_directory(&state->loader->files, path))
            strlist_add(found, path);
    }
    return found;
}

struct visit {
    size_t absent; /* how many of the places in a directory are known not to exist */
    size_t list;   /* the last list that led here */
};

/* The loader learns that a place is absent by failing to open a file in it. It remembers that
 * unless the directory is relative. */
static void count_absent(struct search *search, struct visit *visit, const char *directory,
                         size_t absent)
{
    if (absent <= visit->absent)
        return;
    search->failed_opens += absent - visit->absent;
    if (*directory == '/')
        visit->absent = absent;
}

/* How many hwcaps directories come before `place`, whether they exist or not. */
static size_t places_before(const struct strlist *names, const char *directory, const char *place)
{
    for (size_t i = 0; i < names->count; i++) {
        AUTO_FREE char *path = entry_join(directory, names->items[i]);
        if (text_equal(path, place))
            return i;
    }
    return names->count;
}

static int try_directory(struct search *search, const char *directory)
{
    struct link_state *state = search->state;
    void **slot = table_slot(&state->visits, directory);
    struct visit *visit = *slot ? *slot : (*slot = XCNEW(struct visit));
    if (visit->list == state->lists_tried) /* the loader drops a list's repeated entries */
        return ENOENT;
    visit->list = state->lists_tried;
    if (search->searched)
        strlist_add(search->searched, *directory ? directory : ".");
    const struct strlist *names = &state->interpreter->hwcaps.subdirectories;
    if (*directory == '/' && !files_is_directory(&state->loader->files, directory)) {
        count_absent(search, visit, directory, names->count + 1);
        return ENOENT;
    }
    const struct strlist *better = hwcaps_directories(state, directory);
    for (size_t i = 0; i < better->count; i++) {
        AUTO_FREE char *path = entry_join(better->items[i], search->name);
        if (try_file(search, path) != 0)
            continue;
        count_absent(search, visit, directory,
                     places_before(names, directory, better->items[i]) - i);
        return 0;
    }
    count_absent(search, visit, directory, names->count - better->count);
    AUTO_FREE char *path = entry_join(directory, search->name);
    return try_file(search, path);
}

static bool is_passed_over(const struct interpreter *interpreter, int errnum)
{
    return errnum == ENOENT || errnum == EACCES ||
           (errnum == ENOTDIR && interpreter->minor >= FIRST_TO_PASS_OVER_FILES);
}

/* Whether the search ends in this list. An unusual error abandons the rest of the list. */
static bool try_list(struct search *search, const struct strlist *list, enum found_by rule)
{
    search->found_by = rule;
    search->state->lists_tried++;
    int result = ENOENT;
    for (size_t i = 0; i < list->count && is_passed_over(search->state->interpreter, result); i++)
        result = try_directory(search, list->items[i]);
    return result == 0;
}

static bool try_own_path(struct search *search, struct node *owner)
{
    const struct dso *dso = owner->loaded.dso;
    if (!owner->has_directories)
        add_directories(search->state, owner, &owner->directories, dso_search_path(dso), ":");
    owner->has_directories = true;
    if (!try_list(search, &owner->directories, dso->runpath ? FOUND_RUNPATH : FOUND_RPATH))
        return false;
    search->path_owner = owner;
    return true;
}

static bool try_cache(struct search *search, bool avoids_system)
{
    const struct interpreter *interpreter = search->state->interpreter;
    if (search->is_preload && search->state->is_secure)
        return false;
    if (search->searched)
        strlist_add(search->searched, interpreter->cache_path);
    void **answer = table_slot(&search->state->interpreter->cache_answers, search->name);
    if (!*answer)
        *answer = (void *)cache_find(&interpreter->cache, search->name,
                                     interpreter->architecture->cache_flags, &interpreter->hwcaps);
    const char *path = *answer;
    if (path && avoids_system && is_below_system(interpreter, path)) {
        note_passed_over(search, path, "ruled out by -z nodefaultlib");
        return false;
    }
    search->found_by = FOUND_CACHE;
    return path && try_file(search, path) == 0;
}

void glibc_search(struct search *search)
{
    struct link_state *state = search->state;
    const char *name = search->name;
    if (state->is_secure && !search->is_preload && !search->is_dlopen &&
        (has_token(name, "ORIGIN") || has_token(name, "LIB") || has_token(name, "PLATFORM"))) {
        note_passed_over(search, name, "a set-id program allows no token in a NEEDED name");
        return;
    }
    if (strchr(name, '/')) {
        AUTO_FREE char *path = expand(state, search->asker ? search->asker : state->given, name);
        search->found_by = FOUND_PATH;
        if (path && try_file(search, path) != 0 && search->searched)
            strlist_add(search->searched, path);
        return;
    }
    struct node *asker = search->asker;
    bool has_runpath = asker && asker->loaded.dso->runpath;
    for (struct node *owner = asker; owner && !has_runpath; owner = owner->ancestor)
        if (try_own_path(search, owner))
            return;
    if (try_list(search, &state->library_path, FOUND_LIBRARY_PATH) ||
        (has_runpath && try_own_path(search, asker)))
        return;
    bool avoids_system = asker && (dso_tag(asker->loaded.dso, DT_FLAGS_1) & DF_1_NODEFLIB);
    if (!try_cache(search, avoids_system) && !avoids_system)
        try_list(search, &state->interpreter->system_directories, FOUND_SYSTEM);
}

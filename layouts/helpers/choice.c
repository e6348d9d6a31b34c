/* pkgconfig/choice.o, which joins a binary whose RUNPATH is not ours to keep in order: Meson
 * rewrites it at install, and nothing checks a link by pkg-config. It stops the process if a
 * directory ahead of the chosen flavour's has supplied the runtime. The choice is read from the
 * RUNPATH, so it follows `retarget` and `bundle`. When all is well it makes no system call. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <limits.h>
#include <link.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Every adoption compiles this, and optimising it would double that time for nothing. */
#ifndef __clang__
#pragma GCC optimize("O0")
#endif

#ifndef RUNTIME_SONAME
#define RUNTIME_SONAME ""
#define FLAVOUR_ENDINGS "" /* of the flavours' entries, with a colon after each: "/.:/thr:" */
#endif

struct process {
    const char *self, *runpath; /* of the file that this object is in; a program's name is empty */
    const char *runtime;
};

/* Not the C library's: binding its string functions would cost more than the whole check. */
static size_t span(const char *text, char stop)
{
    size_t length = 0;
    while (text[length] && text[length] != stop)
        length++;
    return length;
}

/* `ending` runs to its first colon. */
static bool ends_with(const char *text, size_t length, const char *ending)
{
    size_t size = span(ending, ':');
    while (size && length && text[length - 1] == ending[size - 1])
        size--, length--;
    return !size;
}

static const char *runpath_of(const struct dl_phdr_info *object, const ElfW(Dyn) * entry)
{
    ElfW(Addr) strings = 0, offset = 0;
    for (; entry && entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == DT_STRTAB)
            strings = entry->d_un.d_ptr;
        else if (entry->d_tag == DT_RUNPATH)
            offset = entry->d_un.d_val;
    }
    /* Whether the loader has relocated the entry depends on the processor and the C library. */
    if (strings < object->dlpi_addr)
        strings += object->dlpi_addr;
    return offset ? (const char *)(strings + offset) : "";
}

static int visit(struct dl_phdr_info *object, size_t size, void *context)
{
    (void)size;
    struct process *process = context;
    if (ends_with(object->dlpi_name, span(object->dlpi_name, 0), "/" RUNTIME_SONAME))
        process->runtime = object->dlpi_name;
    const ElfW(Dyn) *dynamic = NULL;
    bool is_self = false;
    for (const ElfW(Phdr) *segment = object->dlpi_phdr;
         !process->self && segment < object->dlpi_phdr + object->dlpi_phnum; segment++) {
        ElfW(Addr) start = object->dlpi_addr + segment->p_vaddr;
        is_self |= segment->p_type == PT_LOAD && (ElfW(Addr))visit - start < segment->p_memsz;
        if (segment->p_type == PT_DYNAMIC)
            dynamic = (const ElfW(Dyn) *)start;
    }
    if (is_self) {
        process->self = object->dlpi_name;
        process->runpath = runpath_of(object, dynamic);
    }
    return process->self && process->runtime;
}

static bool names_flavour(const char *directory, size_t length)
{
    for (const char *ending = FLAVOUR_ENDINGS; *ending; ending += span(ending, ':') + 1)
        if (ends_with(directory, length, ending))
            return true;
    return false;
}

static bool same_bytes(const char *first, const char *second)
{
    FILE *a = fopen(first, "re"), *b = fopen(second, "re");
    bool same = a && b;
    for (int byte = 0; same && byte != EOF;) {
        byte = getc_unlocked(a);
        same = byte == getc_unlocked(b);
    }
    if (a)
        (void)fclose(a);
    if (b)
        (void)fclose(b);
    return same;
}

enum holding {
    HOLDS_NOTHING,
    HOLDS_LOADED, /* the runtime that the process has, or a copy of it */
    HOLDS_OTHER
};

/* Looks for the runtime's file under an entry of a search path. */
static enum holding entry_holds(const struct process *process, const char *entry)
{
    char origin[PATH_MAX] = "", path[2 * PATH_MAX];
    size_t token = strncmp(entry, "$ORIGIN", strlen("$ORIGIN")) == 0       ? strlen("$ORIGIN")
                   : strncmp(entry, "${ORIGIN}", strlen("${ORIGIN}")) == 0 ? strlen("${ORIGIN}")
                                                                           : 0;
    if (token) {
        if (*process->self || readlink("/proc/self/exe", origin, sizeof origin - 1) < 0)
            (void)snprintf(origin, sizeof origin, "%s", process->self);
        char *slash = strrchr(origin, '/');
        if (!slash)
            return HOLDS_NOTHING;
        *slash = '\0';
    }
    (void)snprintf(path, sizeof path, "%s%.*s/%s", origin, (int)span(entry + token, ':'),
                   entry + token, RUNTIME_SONAME);
    struct stat file, loaded;
    if (stat(path, &file) != 0 || stat(process->runtime, &loaded) != 0)
        return HOLDS_NOTHING;
    return (file.st_dev == loaded.st_dev && file.st_ino == loaded.st_ino) ||
                   (file.st_size == loaded.st_size && same_bytes(path, process->runtime))
               ? HOLDS_LOADED
               : HOLDS_OTHER;
}

static const char *entry_next(const char *entry)
{
    entry += span(entry, ':');
    return entry + (*entry == ':');
}

/* The loader heeds these before any RUNPATH, so the user has asked for this build. */
static bool is_override(const struct process *process)
{
    for (const char *entry = getenv("LD_LIBRARY_PATH"); entry && *entry; entry = entry_next(entry))
        if (entry_holds(process, entry) == HOLDS_LOADED)
            return true;
    const char *preload = getenv("LD_PRELOAD");
    return preload && strstr(preload, process->runtime);
}

/* Printable ASCII only, so that a file's name cannot drive the terminal. */
static void entry_print(const char *entry)
{
    for (const unsigned char *at = (const unsigned char *)entry; *at && *at != ':'; at++)
        dprintf(STDERR_FILENO, *at >= ' ' && *at <= '~' ? "%c" : "\\x%02x", *at);
}

static void refuse(const char *shadow, const char *choice)
{
    dprintf(STDERR_FILENO, "soflav: %s was linked for the flavour in ", RUNTIME_SONAME);
    entry_print(choice);
    dprintf(STDERR_FILENO, ", but an earlier RUNPATH entry supplies another build: ");
    entry_print(shadow);
    dprintf(STDERR_FILENO, "; take that out of -rpath or Meson's install_rpath, or use 'soflav "
                           "retarget'\n");
    _exit(127);
}

__attribute__((constructor)) static void soflav_check_choice(void)
{
    struct process process = {0};
    if (!dl_iterate_phdr(visit, &process) ||
        names_flavour(process.runtime, span(process.runtime, 0) - sizeof RUNTIME_SONAME))
        return;
    const char *shadow = NULL;
    for (const char *entry = process.runpath; *entry; entry = entry_next(entry)) {
        enum holding holding = entry_holds(&process, entry);
        if (holding != HOLDS_NOTHING && names_flavour(entry, span(entry, ':'))) {
            if (shadow && holding == HOLDS_OTHER && !is_override(&process))
                refuse(shadow, entry);
            return;
        }
        if (!shadow && holding == HOLDS_LOADED)
            shadow = entry;
    }
}

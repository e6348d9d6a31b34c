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
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#ifndef RUNTIME_SONAME
#define RUNTIME_SONAME ""
#define FLAVOUR_ENDINGS "" /* of the flavours' entries, with a colon after each: "/.:/thr:" */
#endif

struct process {
    const char *self, *runpath; /* of the file that this object is in; a program's name is empty */
    const char *runtime;
};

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
    const char *slash = strrchr(object->dlpi_name, '/');
    if (slash && strcmp(slash + 1, RUNTIME_SONAME) == 0)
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
    for (const char *ending = FLAVOUR_ENDINGS; *ending;) {
        size_t size = strcspn(ending, ":");
        if (size <= length && strncmp(directory + length - size, ending, size) == 0)
            return true;
        ending += size + 1;
    }
    return false;
}

/* Looks for the runtime's file under a RUNPATH entry. */
static bool entry_holds(const struct process *process, const char *entry, struct stat *file)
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
            return false;
        *slash = '\0';
    }
    (void)snprintf(path, sizeof path, "%s%.*s/%s", origin, (int)strcspn(entry + token, ":"),
                   entry + token, RUNTIME_SONAME);
    return stat(path, file) == 0;
}

static bool is_same(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* Printable ASCII only, so that a file's name cannot drive the terminal. */
static void text_print(const char *text, size_t length)
{
    for (const unsigned char *at = (const unsigned char *)text; length--; at++)
        dprintf(STDERR_FILENO, *at >= ' ' && *at <= '~' ? "%c" : "\\x%02x", *at);
}

static void refuse(const char *shadow, const char *choice)
{
    dprintf(STDERR_FILENO, "soflav: %s was linked for the flavour in ", RUNTIME_SONAME);
    text_print(choice, strcspn(choice, ":"));
    dprintf(STDERR_FILENO, ", but an earlier RUNPATH entry supplies another build: ");
    text_print(shadow, strcspn(shadow, ":"));
    dprintf(STDERR_FILENO, "; take that out of -rpath or Meson's install_rpath, or use 'soflav "
                           "retarget'\n");
    _exit(127);
}

__attribute__((constructor)) static void soflav_check_choice(void)
{
    struct process process = {0};
    struct stat loaded, file;
    if (!dl_iterate_phdr(visit, &process) ||
        names_flavour(process.runtime, strlen(process.runtime) - strlen("/" RUNTIME_SONAME)) ||
        stat(process.runtime, &loaded) != 0)
        return;
    const char *shadow = NULL;
    for (const char *entry = process.runpath; *entry; entry += *entry == ':') {
        size_t length = strcspn(entry, ":");
        if (entry_holds(&process, entry, &file)) {
            if (names_flavour(entry, length)) {
                if (shadow && !is_same(&file, &loaded))
                    refuse(shadow, entry);
                return;
            }
            if (!shadow && is_same(&file, &loaded))
                shadow = entry;
        }
        entry += length;
    }
}

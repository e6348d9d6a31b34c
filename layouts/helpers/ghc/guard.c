/* libsoflav-ghcVERSION.so, which every flavour of an adopted GHC needs. It is compiled at adoption,
 * and again for a fused bundle, with the macros that layouts/ghc_guard.c defines. It runs at every
 * start: keep it cheap. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifndef RUNTIME_SUFFIX
#define RUNTIME_SUFFIX ""
#define RUNTIME_SONAME ""
#define DEFAULT_FLAVOUR ""
#define UNCLAIMED_VARIABLE ""
#define FUSED_LIBRARY ""
#endif

/* Weak, so that this library has nothing unresolved when it is looked at alone. */
extern void setKeepCAFs(void) __attribute__((weak));
extern void *rts_lock(void) __attribute__((weak));
extern void *newCAF(void *registers, void *caf) __attribute__((weak));
extern bool keepCAFs __attribute__((weak));

enum {
    /* The stubs under stock names have a page or two of code; a runtime has hundreds of KiB. */
    STUB_CODE_LIMIT = 64 * 1024
};

struct process {
    bool program_seen, haskell_program, opens_libraries;
    const char *runtime, *other_runtime;
};

static const char *file_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static bool strings_hold(const struct dl_phdr_info *object, const char *bytes, size_t length)
{
    ElfW(Addr) strings = 0, size = 0;
    for (const ElfW(Phdr) *segment = object->dlpi_phdr;
         segment < object->dlpi_phdr + object->dlpi_phnum; segment++) {
        if (segment->p_type != PT_DYNAMIC)
            continue;
        const ElfW(Dyn) *entry = (const ElfW(Dyn) *)(object->dlpi_addr + segment->p_vaddr);
        for (; entry->d_tag != DT_NULL; entry++) {
            if (entry->d_tag == DT_STRTAB)
                strings = entry->d_un.d_ptr;
            else if (entry->d_tag == DT_STRSZ)
                size = entry->d_un.d_val;
        }
    }
    /* Whether the loader has relocated the entry depends on the processor and the C library. */
    if (strings < object->dlpi_addr)
        strings += object->dlpi_addr;
    return strings && memmem((const void *)strings, size, bytes, length);
}

/* Whether an object's dynamic string table has this name. */
static bool names_symbol(const struct dl_phdr_info *object, const char *name)
{
    char whole[32] = "";
    size_t length = strnlen(name, sizeof whole - 2);
    memcpy(whole + 1, name, length);
    return strings_hold(object, whole, length + 2);
}

/* A program with the static runtime that only opens libraries exports nothing, but has the
 * runtime's messages. The timer that every runtime imports spares most hosts the search. */
static bool holds_runtime_text(const struct dl_phdr_info *program)
{
    static const char text[] = "Most RTS options"
                               " are disabled";
    if (!names_symbol(program, "timerfd_create") && !names_symbol(program, "timer_create"))
        return false;
    for (const ElfW(Phdr) *segment = program->dlpi_phdr;
         segment < program->dlpi_phdr + program->dlpi_phnum; segment++)
        if (segment->p_type == PT_LOAD && (segment->p_flags & (PF_R | PF_W)) == PF_R &&
            memmem((const void *)(program->dlpi_addr + segment->p_vaddr), segment->p_filesz, text,
                   strlen(text)))
            return true;
    return false;
}

/* A program that is not position-independent lends its PLT entry as an import's address. */
static bool is_definition(ElfW(Addr) address)
{
    Dl_info info;
    const ElfW(Sym) *symbol = NULL;
    return dladdr1((const void *)address, &info, (void **)&symbol, RTLD_DL_SYMENT) && symbol &&
           symbol->st_shndx != SHN_UNDEF;
}

/* A program with the static runtime exports only what the libraries on its link line import:
 * rts_lock for a foreign export, newCAF for nearly any Haskell code. */
static bool holds_runtime_function(ElfW(Addr) start, ElfW(Addr) size)
{
    const ElfW(Addr) probes[] = {(ElfW(Addr))setKeepCAFs, (ElfW(Addr))rts_lock, (ElfW(Addr))newCAF};
    for (size_t i = 0; i < sizeof probes / sizeof *probes; i++)
        if (probes[i] && probes[i] - start < size && is_definition(probes[i]))
            return true;
    return false;
}

/* A runtime that has taken over our symbols, or a stock build of this version, which the boot
 * libraries are already bound to. Another version's, opened locally, has its own boot libraries. */
static bool is_rival(const struct dl_phdr_info *object, const char *name)
{
    bool sibling =
        strncmp(name, "libHSrts", strlen("libHSrts")) == 0 && strstr(name, RUNTIME_SUFFIX);
    for (const ElfW(Phdr) *segment = object->dlpi_phdr;
         segment < object->dlpi_phdr + object->dlpi_phnum; segment++) {
        if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_X))
            continue;
        if (holds_runtime_function(object->dlpi_addr + segment->p_vaddr, segment->p_memsz) ||
            (sibling && segment->p_memsz > STUB_CODE_LIMIT))
            return true;
    }
    return false;
}

/* Objects come in load order, the program first. A runtime after ours is never bound to. */
static int visit(struct dl_phdr_info *object, size_t size, void *context)
{
    (void)size;
    struct process *process = context;
    const char *name = file_name(object->dlpi_name);
    if (!process->program_seen) {
        /* The `main` that GHC generates calls hs_main; a foreign host calls hs_init. */
        process->haskell_program = names_symbol(object, "hs_main");
        /* The C function, or the closure of a Haskell one such as the unix package's. */
        process->opens_libraries = process->haskell_program &&
                                   (strings_hold(object, "dlopen", strlen("dlopen")) ||
                                    strings_hold(object, "DynamicLinker", strlen("DynamicLinker")));
        if (!process->haskell_program && holds_runtime_text(object))
            process->other_runtime = "";
    }
    process->program_seen = true;
    if (strcmp(name, RUNTIME_SONAME) == 0) {
        process->runtime = object->dlpi_name;
        return 1;
    }
    if (is_rival(object, name))
        process->other_runtime = object->dlpi_name;
    return process->other_runtime != NULL;
}

/* Printable ASCII only, so that a file's name cannot drive the terminal. */
static void name_print(const char *name)
{
    for (const unsigned char *at = (const unsigned char *)name; *at; at++)
        fprintf(stderr, *at >= ' ' && *at <= '~' ? "%c" : "\\x%02x", *at);
}

static int is_called(struct dl_phdr_info *object, size_t size, void *name)
{
    (void)size;
    return strcmp(file_name(object->dlpi_name), name) == 0;
}

static bool is_loaded(const char *name)
{
    return dl_iterate_phdr(is_called, (void *)name);
}

#ifdef FUSED_LIBRARY
/* The runtime is bound to the fused copy of FUSED_LIBRARY, so code that loads the file itself
 * cannot share it. The start code of every library calls this hook, if the runtime is in its scope,
 * before any of its constructors. */
void library_starts(void) __asm__("__gmon_start__");
void library_starts(void)
{
    if (!is_loaded(FUSED_LIBRARY))
        return;
    fputs("soflav: a second " FUSED_LIBRARY " is being loaded, but the runtime is bound to the "
          "copy in a fused bundle; give all the Haskell libraries to one 'soflav bundle --fuse', "
          "or leave out --fuse\n",
          stderr);
    _exit(127);
}
#endif

static bool variable_holds(const char *name, const char *text)
{
    const char *value = getenv(name);
    return value && strstr(value, text);
}

/* `soflav run` was given no layout, and saw no use for the bundled one: `unclaimed` is
 * FLAVOUR/SONAME. Unless that runtime has come after all, ours was meant. */
static void check_launch(const char *unclaimed, const char *runtime)
{
    char asked[NAME_MAX], directory[PATH_MAX], manifest[PATH_MAX + NAME_MAX];
    (void)snprintf(asked, sizeof asked, "%.*s", (int)strcspn(unclaimed, "/"), unclaimed);
    (void)snprintf(directory, sizeof directory, "%.*s", (int)(file_name(runtime) - runtime) - 1,
                   runtime);
    (void)snprintf(manifest, sizeof manifest, "%s/family.ini", directory);
    bool is_default = access(manifest, F_OK) == 0;
    const char *flavour = is_default ? DEFAULT_FLAVOUR : file_name(directory);
    if (strcmp(flavour, asked) == 0 || is_loaded(file_name(unclaimed)) ||
        variable_holds("LD_LIBRARY_PATH", directory) || variable_holds("LD_PRELOAD", runtime))
        return;
    name_print("soflav: 'soflav run ");
    name_print(asked);
    name_print("' was given no layout, so it does not reach " RUNTIME_SONAME ", which loads as ");
    name_print(flavour);
    name_print("; use --layout ");
    char *slash = strrchr(directory, '/'), layout[PATH_MAX];
    if (slash && !is_default)
        *slash = '\0';
    name_print(realpath(directory, layout) ? layout : directory);
    fputs(", or --layout \"$(soflav path)\" if you mean soflav's own C runtime\n", stderr);
    _exit(127);
}

__attribute__((constructor)) static void runtime_guard(void)
{
    if (!setKeepCAFs)
        return;
    struct process process = {0};
    dl_iterate_phdr(visit, &process);

    /* Haddock and other stock programs on the GHC API load a package's library to run splices.
     * They keep CAFs, and have bound everything to their own runtime, so ours lies idle. */
    bool interpreter = process.haskell_program && &keepCAFs && keepCAFs;
    if (process.other_runtime && !interpreter) {
        bool library = *process.other_runtime;
        name_print("soflav: two Haskell runtimes in one process: " RUNTIME_SONAME
                   " is being loaded after the one in ");
        name_print(library ? process.other_runtime : "the program itself");
        fprintf(stderr, "; %s\n",
                library ? "take that out of LD_PRELOAD, link its users through the layout, or "
                          "start the program with 'soflav run'"
                        : "link the program through the layout, with -dynamic");
        _exit(127);
    }
    const char *unclaimed = getenv(UNCLAIMED_VARIABLE);
    if (unclaimed && *unclaimed && process.runtime)
        check_launch(unclaimed, process.runtime);
    /* A foreign host may load more Haskell code after a collection, and that code may use any CAF.
     * So may an executable that opens libraries. Any other would only leak if it kept them. */
    if (!process.haskell_program || process.opens_libraries)
        setKeepCAFs();
}

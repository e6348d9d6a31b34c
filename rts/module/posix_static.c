#include "rts/module/posix_static.h"

#include "rts/flavour.h"
#include "rts/module/posix_handle.h"
#include "rts/report.h"

#include <dlfcn.h>
#include <string.h>
#include <sys/auxv.h>

#define RTS_SONAME "libHSrts-" RTS_VERSION ".so"

bool runtime_is_static(void)
{
    return (uintptr_t)&__ehdr_start + __ehdr_start.e_phoff == getauxval(AT_PHDR);
}

/* The first, with a table of names. To read any number of them would take quadratic memory. */
static const ElfW(Shdr) * dynamic_find(const struct image_file *file)
{
    for (const ElfW(Shdr) *at = file->sections; at < file->sections + file->header->e_shnum; at++)
        if (at->sh_type == SHT_DYNAMIC && at->sh_link < file->header->e_shnum)
            return at;
    return NULL;
}

/* How many of the libraries that it names start with `prefix`. */
static size_t needed_count(struct image_file *file, const char *prefix)
{
    const ElfW(Shdr) *dynamic = dynamic_find(file);
    if (!dynamic)
        return 0;
    const ElfW(Shdr) *table = &file->sections[dynamic->sh_link];
    const ElfW(Dyn) *entries = image_read(file, dynamic->sh_offset, dynamic->sh_size);
    const char *names = image_read(file, table->sh_offset, table->sh_size);
    size_t count = 0, length = strlen(prefix);
    for (size_t i = 0; entries && names && i < dynamic->sh_size / sizeof *entries; i++)
        if (entries[i].d_tag == DT_NEEDED && entries[i].d_un.d_val < table->sh_size &&
            table->sh_size - entries[i].d_un.d_val >= length &&
            memcmp(names + entries[i].d_un.d_val, prefix, length) == 0)
            count++;
    return count;
}

static hsrts_status fail_second_runtime(const struct image_file *file)
{
    return report_fail(
        HSRTS_UNSUPPORTED,
        "%s needs the shared " RTS_SONAME ", which would be a second runtime beside "
        "this program's static one; build it with hsrts_module.h and without -lHSrts",
        file->path);
}

/* An empty library with the runtime's SONAME, or NULL. While it is open the loader takes it for the
 * shared runtime, so a library that calls that fails to resolve before its constructors run. */
static void *stand_in_open(void)
{
    struct stand_in {
        ElfW(Ehdr) header;
        ElfW(Phdr) segments[3];
        ElfW(Dyn) dynamic[5];
        ElfW(Sym) symbol;
        char names[1 + sizeof RTS_SONAME];
    } object = {__ehdr_start,
                {{.p_type = PT_LOAD,
                  .p_flags = PF_R | PF_W,
                  .p_filesz = sizeof object,
                  .p_memsz = sizeof object,
                  .p_align = getauxval(AT_PAGESZ)},
                 {.p_type = PT_DYNAMIC,
                  .p_flags = PF_R | PF_W,
                  .p_vaddr = offsetof(struct stand_in, dynamic),
                  .p_filesz = sizeof object.dynamic,
                  .p_memsz = sizeof object.dynamic},
                 {.p_type = PT_GNU_STACK, .p_flags = PF_R | PF_W}},
                {{DT_SONAME, {1}},
                 {DT_STRTAB, {offsetof(struct stand_in, names)}},
                 {DT_STRSZ, {sizeof object.names}},
                 {DT_SYMTAB, {offsetof(struct stand_in, symbol)}}},
                {0},
                "\0" RTS_SONAME};
    object.header.e_type = ET_DYN;
    object.header.e_phoff = offsetof(struct stand_in, segments);
    object.header.e_phnum = 3;
    struct image_file file = {.path = "/" RTS_SONAME,
                              .is_whole = true,
                              .size = sizeof object,
                              .head = (unsigned char *)&object};
    void *handle = NULL;
    handle_open(&handle, &file, RTLD_NOW);
    return handle;
}

static bool libc_is_static(void)
{
    const ElfW(Phdr) *segments = (const ElfW(Phdr) *)getauxval(AT_PHDR);
    for (size_t i = 0; i < __ehdr_start.e_phnum; i++)
        if (segments[i].p_type == PT_INTERP)
            return false;
    return true;
}

static bool symbol_is_named(struct image_file *file, const char *name)
{
    const ElfW(Shdr) *dynamic = dynamic_find(file);
    const ElfW(Shdr) *table = dynamic ? &file->sections[dynamic->sh_link] : NULL;
    const char *names = table ? image_read(file, table->sh_offset, table->sh_size) : NULL;
    const char *found = names ? memmem(names, table->sh_size, name, strlen(name) + 1) : NULL;
    return found && found > names && !found[-1];
}

/* A module there gets a second libc, which crashes in these. */
static const char *static_libc_obstacle(struct image_file *file)
{
    bool has_plain_stack = false;
    for (const ElfW(Phdr) *at = file->segments; at < file->segments + file->header->e_phnum; at++)
        has_plain_stack |= at->p_type == PT_GNU_STACK && !(at->p_flags & PF_X);
    if (!has_plain_stack)
        return "asks for an executable stack, as all that tcc links does";
    if (symbol_is_named(file, "__tls_get_addr"))
        return "has thread-local variables";
    return symbol_is_named(file, "pthread_create") || symbol_is_named(file, "thrd_create")
               ? "starts threads"
               : NULL;
}

hsrts_status handle_open_in_static(void **handle, struct image_file *file, int mode)
{
    if (needed_count(file, RTS_SONAME))
        return fail_second_runtime(file);
    const char *obstacle = libc_is_static() ? static_libc_obstacle(file) : NULL;
    if (obstacle)
        return report_fail(
            HSRTS_UNSUPPORTED,
            "%s %s, which would crash a host with a static libc; link the host without -static",
            file->path, obstacle);
    void *stand_in =
        needed_count(file, "") > needed_count(file, "libc.so") ? stand_in_open() : NULL;
    hsrts_status status = handle_open(handle, file, mode);
    if (stand_in)
        dlclose(stand_in);
    /* A dependency finds the real one only if there is no /proc for the stand-in. */
    bool wants_runtime =
        status ? stand_in && strstr(hsrts_error(), " hsrts_") : !!dlsym(*handle, "hsrts_init");
    return wants_runtime ? fail_second_runtime(file) : status;
}

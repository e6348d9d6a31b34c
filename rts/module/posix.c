/* Modules on ELF systems. A file is checked with plain reads, as the loader would map a truncated
 * one and die of SIGBUS. */
#include "rts/flavour.h"
#include "rts/module/matching.h"
#include "rts/module/module.h"
#include "rts/module/platform.h"
#include "rts/report.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define RTS_SONAME "libHSrts-" RTS_VERSION ".so"

const char platform_extension[] = ".so";
const char platform_list_separator = ':';

/* Most modules fit in the first read. */
enum {
    FIRST_READ = 32 * 1024,
    PIECE_LIMIT = 1 << 30
};

extern const ElfW(Ehdr) __ehdr_start __attribute__((visibility("hidden")));

struct piece {
    struct piece *next;
    _Alignas(16) unsigned char bytes[];
};

struct image_file {
    const char *path;
    char *full_path;
    int fd;
    bool is_whole;
    size_t size, head_size;
    unsigned char *head;
    struct piece *pieces;
    const ElfW(Ehdr) * header;
    const ElfW(Phdr) * segments, *home; /* `home` holds the descriptor */
    const ElfW(Shdr) * sections, *descriptor;
};

/* Aligned bytes of the file, kept until image_close; NULL if it does not have them. */
static void *file_read(struct image_file *file, uint64_t offset, uint64_t size)
{
    if (offset > file->size || size > file->size - offset || size > PIECE_LIMIT)
        return NULL;
    bool in_head = file->head && offset + size <= file->head_size;
    if (in_head && offset % 8 == 0)
        return file->head + offset;
    struct piece *piece = malloc(sizeof *piece + size);
    if (!piece)
        return NULL;
    piece->next = file->pieces;
    file->pieces = piece;
    if (in_head)
        return memcpy(piece->bytes, file->head + offset, size);
    return pread(file->fd, piece->bytes, size, (off_t)offset) == (ssize_t)size ? piece->bytes
                                                                               : NULL;
}

static hsrts_status fail_damaged(const struct image_file *file)
{
    return report_fail(HSRTS_DAMAGED,
                       "%s: truncated or damaged, at %zu bytes; build or copy it again", file->path,
                       file->size);
}

static const char *machine_name(const ElfW(Ehdr) * header)
{
    bool is_wide = header->e_ident[EI_CLASS] == ELFCLASS64;
    bool is_swapped = header->e_ident[EI_DATA] != __ehdr_start.e_ident[EI_DATA];
    switch (is_swapped ? __builtin_bswap16(header->e_machine) : header->e_machine) {
    case EM_X86_64:
        return is_wide ? "x86-64" : "x32";
    case EM_386:
        return "i386";
    case EM_AARCH64:
        return "AArch64";
    case EM_ARM:
        return "32-bit Arm";
    case EM_RISCV:
        return "RISC-V";
    case EM_PPC64:
        return "POWER";
    case EM_S390:
        return "s390";
    default:
        return "another processor";
    }
}

static hsrts_status header_check(struct image_file *file)
{
    if (memcmp(file->head, ELFMAG, file->size < SELFMAG ? file->size : SELFMAG) != 0)
        return report_fail(HSRTS_NOT_A_MODULE, "%s: not a module: it is not an ELF file",
                           file->path);
    const ElfW(Ehdr) *header = file->header = file_read(file, 0, sizeof *header);
    if (!header)
        return fail_damaged(file);
    if (memcmp(header->e_ident, __ehdr_start.e_ident, EI_VERSION) != 0 ||
        header->e_machine != __ehdr_start.e_machine)
        return report_fail(HSRTS_WRONG_MACHINE, "%s is built for %s, but this process runs on %s",
                           file->path, machine_name(header), machine_name(&__ehdr_start));
    if (header->e_type != ET_DYN || !header->e_shnum)
        return report_fail(HSRTS_NOT_A_MODULE,
                           "%s: not a module: it is not a shared object with section headers",
                           file->path);
    file->segments = file_read(file, header->e_phoff, header->e_phnum * sizeof *file->segments);
    file->sections = file_read(file, header->e_shoff, header->e_shnum * sizeof *file->sections);
    return file->segments && file->sections && header->e_shstrndx < header->e_shnum
               ? HSRTS_OK
               : fail_damaged(file);
}

static hsrts_status descriptor_find(struct image_file *file, struct span *records)
{
    const ElfW(Shdr) *table = &file->sections[file->header->e_shstrndx], *found = NULL;
    const char *names = file_read(file, table->sh_offset, table->sh_size);
    if (!names || table->sh_type != SHT_STRTAB)
        return fail_damaged(file);
    for (const ElfW(Shdr) *at = file->sections; at < file->sections + file->header->e_shnum; at++)
        if (at->sh_name + sizeof HSRTS_SECTION <= table->sh_size &&
            memcmp(names + at->sh_name, HSRTS_SECTION, sizeof HSRTS_SECTION) == 0)
            found = at;
    for (const ElfW(Phdr) *at = file->segments; at < file->segments + file->header->e_phnum; at++) {
        if (at->p_type != PT_LOAD)
            continue;
        if (at->p_filesz && (at->p_offset > file->size || at->p_filesz > file->size - at->p_offset))
            return fail_damaged(file);
        if (found && found->sh_size <= at->p_filesz &&
            found->sh_addr - at->p_vaddr <= at->p_filesz - found->sh_size &&
            found->sh_addr - at->p_vaddr == found->sh_offset - at->p_offset)
            file->home = at;
    }
    if (!found)
        return report_fail(HSRTS_NOT_A_MODULE, "%s: not a module: it has no HSRTS_MODULE",
                           file->path);
    file->descriptor = found;
    *records = (struct span){file_read(file, found->sh_offset, found->sh_size), found->sh_size};
    return file->home && records->start && found->sh_addr % 8 == 0 ? HSRTS_OK : fail_damaged(file);
}

/* For reloads and pins, which may follow a chdir. Links stay, as a new build may repoint them. */
static char *path_complete(const char *path)
{
    char directory[PATH_MAX], *full;
    path += strncmp(path, "./", 2) == 0 ? 2 : 0;
    return getcwd(directory, sizeof directory) && asprintf(&full, "%s/%s", directory, path) >= 0
               ? full
               : NULL;
}

hsrts_status image_open(struct image *image, const char *path, bool whole)
{
    *image = (struct image){0};
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0 && (errno == ENOENT || errno == ENOTDIR))
        return HSRTS_NOT_FOUND;
    struct stat status;
    struct image_file *file = fd < 0 || fstat(fd, &status) != 0 ? NULL : malloc(sizeof *file);
    if (!file) {
        report_fail(HSRTS_CANNOT_OPEN, "%s: cannot open it: %s", path, strerror(errno));
        if (fd >= 0)
            close(fd);
        return HSRTS_CANNOT_OPEN;
    }
    *file = (struct image_file){
        .path = path, .fd = fd, .is_whole = whole, .size = (size_t)status.st_size};
    image->file = file;
    image->identity =
        (struct identity){status.st_dev, status.st_ino, file->size,
                          (uint64_t)status.st_mtim.tv_sec << 30 ^ (uint64_t)status.st_mtim.tv_nsec};
    if (*path != '/')
        image->full_path = file->full_path = path_complete(path);
    if (!S_ISREG(status.st_mode))
        return report_fail(HSRTS_CANNOT_OPEN, "%s: cannot open it: not a regular file", path);
    file->head_size = whole || file->size < FIRST_READ ? file->size : FIRST_READ;
    if (!(file->head = file_read(file, 0, file->head_size)))
        return report_fail(HSRTS_CANNOT_OPEN, "%s: cannot read it, or it is larger than 1 GiB",
                           path);
    hsrts_status checked = header_check(file);
    return checked ? checked : descriptor_find(file, &image->records);
}

hsrts_status image_digest(struct image *image, uint64_t *digest)
{
    struct image_file *file = image->file;
    size_t unread = file->size; /* sections that overlap would take quadratic time and memory */
    for (const ElfW(Shdr) *at = file->sections; at < file->sections + file->header->e_shnum; at++) {
        /* strip may renumber the sections that dynamic symbols name. */
        if (!(at->sh_flags & SHF_ALLOC) || at->sh_type == SHT_NOBITS || at->sh_type == SHT_DYNSYM)
            continue;
        const void *bytes = file_read(file, at->sh_offset, at->sh_size);
        if (!bytes || at->sh_size > unread)
            return fail_damaged(file);
        unread -= at->sh_size;
        *digest = digest_add(*digest, bytes, at->sh_size);
    }
    return HSRTS_OK;
}

void image_close(struct image *image)
{
    struct image_file *file = image->file;
    if (!file)
        return;
    for (struct piece *piece = file->pieces, *next; piece; piece = next) {
        next = piece->next;
        free(piece);
    }
    close(file->fd);
    free(file->full_path);
    free(file);
    image->file = NULL;
}

/* Whether the runtime is part of the program, and not a shared library. */
static bool runtime_is_static(void)
{
    return (uintptr_t)&__ehdr_start + __ehdr_start.e_phoff == getauxval(AT_PHDR);
}

/* How many of the libraries that it names start with `prefix`. */
static size_t needed_count(struct image_file *file, const char *prefix)
{
    size_t count = 0, length = strlen(prefix);
    for (const ElfW(Shdr) *at = file->sections; at < file->sections + file->header->e_shnum; at++) {
        if (at->sh_type != SHT_DYNAMIC || at->sh_link >= file->header->e_shnum)
            continue;
        const ElfW(Shdr) *table = &file->sections[at->sh_link];
        const ElfW(Dyn) *entries = file_read(file, at->sh_offset, at->sh_size);
        const char *names = file_read(file, table->sh_offset, table->sh_size);
        for (size_t i = 0; entries && names && i < at->sh_size / sizeof *entries; i++)
            if (entries[i].d_tag == DT_NEEDED && entries[i].d_un.d_val < table->sh_size &&
                table->sh_size - entries[i].d_un.d_val >= length &&
                memcmp(names + entries[i].d_un.d_val, prefix, length) == 0)
                count++;
    }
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

/* The loader answers a name that it has seen with the object that it loaded then, whatever is at
 * that path now. So each try gets a spelling of its own: the digits of a count, as "/" and "./". */
static void path_respell(char *spelled, size_t size, const char *path)
{
    static unsigned long count;
    char steps[4 * 8 * sizeof count + 1], *end = steps;
    for (unsigned long bits = ++count; bits; bits >>= 1)
        end = stpcpy(end, bits & 1 ? "./" : "/");
    const char *name = strrchr(path, '/') + 1;
    snprintf(spelled, size, "%.*s%s%s", (int)(name - path), path, steps, name);
}

static int compare_hashes(const void *a, const void *b)
{
    return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

static bool path_is_new(const char *path)
{
    static void *seen;
    void *hash = (void *)(uintptr_t)digest_add(DIGEST_START, path, strlen(path));
    return !tfind(hash, &seen, compare_hashes) && tsearch(hash, &seen, compare_hashes);
}

static hsrts_status handle_open(void **handle, const struct image_file *file, int mode)
{
    char copy[64], spelled[PATH_MAX + 256];
    const char *path = file->path;
    int fd = file->is_whole ? memfd_create(strrchr(path, '/') + 1, MFD_CLOEXEC) : -1;
    if (file->is_whole && (fd < 0 || write(fd, file->head, file->size) != (ssize_t)file->size)) {
        report_fail(HSRTS_FAILED, "%s: cannot make a private copy: %s", path, strerror(errno));
        close(fd);
        return HSRTS_FAILED;
    }
    if (file->is_whole) { /* by process id, as a debugger would read its own /proc/self */
        snprintf(copy, sizeof copy, "/proc/%ld/fd/%d", (long)getpid(), fd);
        path = copy;
    }
    if (file->is_whole || !path_is_new(path)) {
        path_respell(spelled, sizeof spelled, path);
        path = spelled;
    }
    *handle = dlopen(path, mode);
    if (fd >= 0)
        close(fd);
    if (*handle)
        return HSRTS_OK;
    const char *why = dlerror();
    size_t length = strlen(path);
    return report_fail(HSRTS_UNRESOLVED, "%s: %s", file->path,
                       strncmp(why, path, length) == 0 && why[length] == ':' ? why + length + 2
                                                                             : why);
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
    for (const ElfW(Shdr) *at = file->sections; at < file->sections + file->header->e_shnum; at++) {
        bool is_names = at->sh_type == SHT_STRTAB && at->sh_flags & SHF_ALLOC;
        const char *names = is_names ? file_read(file, at->sh_offset, at->sh_size) : NULL;
        const char *found = names ? memmem(names, at->sh_size, name, strlen(name) + 1) : NULL;
        if (found && found > names && !found[-1])
            return true;
    }
    return false;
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

static hsrts_status handle_open_in_static(void **handle, struct image_file *file, int mode)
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

static bool path_would_expand(const char *path)
{
    const char *dollar = strchr(path, '$');
    return dollar &&
           (strstr(dollar, "ORIGIN") || strstr(dollar, "LIB") || strstr(dollar, "PLATFORM"));
}

hsrts_status mapping_open(struct mapping *mapping, struct image *image, bool share_names)
{
    struct image_file *file = image->file;
    if (!file->is_whole && path_would_expand(file->path))
        return report_fail(HSRTS_CANNOT_OPEN,
                           "%s: the loader would expand the $ in this path; rename it", file->path);
    int mode = RTLD_NOW | (share_names ? RTLD_GLOBAL : RTLD_LOCAL);
    hsrts_status status = runtime_is_static() ? handle_open_in_static(&mapping->handle, file, mode)
                                              : handle_open(&mapping->handle, file, mode);
    if (status)
        return status;

    struct link_map *map;
    dlinfo(mapping->handle, RTLD_DI_LINKMAP, &map);
    unsigned char *base = (unsigned char *)map->l_addr;
    for (const ElfW(Phdr) *at = file->segments; at < file->segments + file->header->e_phnum; at++) {
        if (at->p_type == PT_DYNAMIC && base + at->p_vaddr != (unsigned char *)map->l_ld)
            return report_fail(HSRTS_DAMAGED, "%s changed while it was being loaded", file->path);
        if (at->p_type != PT_LOAD)
            continue;
        unsigned char *start = mapping->extent.size ? mapping->extent.start : base + at->p_vaddr;
        mapping->extent = (struct span){start, (size_t)(base + at->p_vaddr + at->p_memsz - start)};
    }
    mapping->records = (struct span){base + file->descriptor->sh_addr, file->descriptor->sh_size};
    if (!(file->home->p_flags & PF_W))
        mapping->protection = PROT_READ | (file->home->p_flags & PF_X ? PROT_EXEC : 0);
    return HSRTS_OK;
}

void mapping_set_writable(const struct mapping *mapping, bool writable)
{
    if (!mapping->protection)
        return;
    size_t skipped = (uintptr_t)mapping->records.start % (size_t)sysconf(_SC_PAGESIZE);
    mprotect(mapping->records.start - skipped, skipped + mapping->records.size,
             writable ? PROT_READ | PROT_WRITE : mapping->protection);
}

bool mapping_close(struct mapping *mapping)
{
    Dl_info info;
    dlclose(mapping->handle);
    return !dladdr(mapping->records.start, &info);
}

struct span platform_keep_records(void *start, void *stop)
{
    Dl_info info;
    if (start != stop && dladdr(start, &info))
        dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
    return (struct span){start, (size_t)((char *)stop - (char *)start)};
}

bool platform_is_path(const char *name)
{
    return strchr(name, '/');
}

const char *platform_getenv(const char *name)
{
    return secure_getenv(name);
}

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local unsigned lock_depth;

static void lock_prepare(void)
{
    pthread_atfork(platform_lock, platform_unlock, platform_unlock);
}

void platform_lock(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, lock_prepare);
    if (!lock_depth++)
        pthread_mutex_lock(&lock);
}

void platform_unlock(void)
{
    if (!--lock_depth)
        pthread_mutex_unlock(&lock);
}

const char *modules_name_at(const void *address)
{
    if (!lock_depth && pthread_mutex_trylock(&lock) != 0)
        return NULL;
    lock_depth++;
    const char *name = hsrts_module_at(address);
    platform_unlock();
    return name;
}

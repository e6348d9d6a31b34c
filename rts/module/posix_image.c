/* Checks a module's file with plain reads, as the loader would map a truncated one and die of
 * SIGBUS. */
#include "rts/module/posix_image.h"

#include "rts/module/matching.h"
#include "rts/report.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Most modules fit in the first read. */
enum {
    FIRST_READ = 32 * 1024,
    PIECE_LIMIT = 1 << 30
};

struct piece {
    struct piece *next;
    _Alignas(16) unsigned char bytes[];
};

void *image_read(struct image_file *file, uint64_t offset, uint64_t size)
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
    const ElfW(Ehdr) *header = file->header = image_read(file, 0, sizeof *header);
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
    file->segments = image_read(file, header->e_phoff, header->e_phnum * sizeof *file->segments);
    file->sections = image_read(file, header->e_shoff, header->e_shnum * sizeof *file->sections);
    return file->segments && file->sections && header->e_shstrndx < header->e_shnum
               ? HSRTS_OK
               : fail_damaged(file);
}

static hsrts_status descriptor_find(struct image_file *file, struct span *records)
{
    const ElfW(Shdr) *table = &file->sections[file->header->e_shstrndx], *found = NULL;
    const char *names = image_read(file, table->sh_offset, table->sh_size);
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
    *records = (struct span){image_read(file, found->sh_offset, found->sh_size), found->sh_size};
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
    if (!(file->head = image_read(file, 0, file->head_size)))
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
        const void *bytes = image_read(file, at->sh_offset, at->sh_size);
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

#include "elf/dso.h"

#include <fcntl.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/text.h"

const GElf_Phdr *dso_segment(const struct dso *dso, GElf_Word type)
{
    for (size_t i = 0; i < dso->segment_count; i++)
        if (dso->segments[i].p_type == type)
            return &dso->segments[i];
    return NULL;
}

GElf_Xword dso_tag(const struct dso *dso, GElf_Sxword tag)
{
    for (size_t i = dso->dynamic_count; i-- > 0;)
        if (dso->dynamic[i].d_tag == tag)
            return dso->dynamic[i].d_un.d_val;
    return 0;
}

bool dso_has_flag(const struct dso *dso, GElf_Xword flag, GElf_Sxword older_tag)
{
    for (size_t i = 0; i < dso->dynamic_count; i++)
        if (dso->dynamic[i].d_tag == older_tag)
            return true;
    return dso_tag(dso, DT_FLAGS) & flag;
}

const char *dso_search_path(const struct dso *dso)
{
    return dso->runpath ? dso->runpath : dso->rpath;
}

bool dso_is_program(const struct dso *dso)
{
    return dso->header.e_type == ET_EXEC || (dso_tag(dso, DT_FLAGS_1) & DF_1_PIE) ||
           (dso->interpreter && !dso->soname);
}

bool dso_needs_musl(const struct dso *dso)
{
    for (size_t i = 0; i < dso->needed.count; i++)
        if (text_equal(dso->needed.items[i], "libc.so") ||
            text_after(dso->needed.items[i], "libc.musl-"))
            return true;
    return false;
}

bool dso_same_machine(const struct dso *a, const struct dso *b)
{
    return a->header.e_machine == b->header.e_machine &&
           a->header.e_ident[EI_CLASS] == b->header.e_ident[EI_CLASS] &&
           a->header.e_ident[EI_DATA] == b->header.e_ident[EI_DATA];
}

const GElf_Phdr *dso_segment_at(const struct dso *dso, GElf_Addr address)
{
    for (size_t i = 0; i < dso->segment_count; i++) {
        const GElf_Phdr *segment = &dso->segments[i];
        if (segment->p_type == PT_LOAD && address >= segment->p_vaddr &&
            address - segment->p_vaddr < segment->p_filesz)
            return segment;
    }
    return NULL;
}

Elf_Data *dso_data(const struct dso *dso, GElf_Addr address, GElf_Xword size, Elf_Type type)
{
    const GElf_Phdr *segment = dso_segment_at(dso, address);
    if (!segment || !size || size > segment->p_filesz - (address - segment->p_vaddr))
        return NULL;
    GElf_Off offset = segment->p_offset + (address - segment->p_vaddr);
    return elf_getdata_rawchunk(dso->elf, (int64_t)offset, size, type);
}

static bool read_segments(struct dso *dso, struct error *error)
{
    /* libelf quietly lowers the count to what the file holds, so take it from the header. */
    size_t count = dso->header.e_phnum;
    GElf_Off size = (GElf_Off)dso->status.st_size;
    dso->segments = XCNEWVEC(GElf_Phdr, count);
    for (size_t i = 0; i < count; i++) {
        GElf_Phdr *segment = &dso->segments[i];
        if (!gelf_getphdr(dso->elf, (int)i, segment))
            return fail(error, "truncated or damaged: its program headers cannot be read");
        if (segment->p_type == PT_LOAD && segment->p_filesz &&
            (segment->p_offset > size || segment->p_filesz > size - segment->p_offset))
            return fail(error, "truncated: a segment ends at byte %ju, but the file has %ju",
                        (uintmax_t)(segment->p_offset + segment->p_filesz), (uintmax_t)size);
    }
    dso->segment_count = count;
    return true;
}

static bool read_interpreter(struct dso *dso, struct error *error)
{
    const GElf_Phdr *segment = dso_segment(dso, PT_INTERP);
    if (!segment || !segment->p_filesz)
        return true;
    Elf_Data *data =
        elf_getdata_rawchunk(dso->elf, (int64_t)segment->p_offset, segment->p_filesz, ELF_T_BYTE);
    if (!data)
        return fail(error, "damaged: its interpreter's name lies outside the file");
    dso->interpreter = xmemdup(data->d_buf, data->d_size, data->d_size + 1);
    return true;
}

static bool read_dynamic(struct dso *dso, struct error *error)
{
    const GElf_Phdr *segment = dso_segment(dso, PT_DYNAMIC);
    if (!segment || !segment->p_filesz)
        return true;
    Elf_Data *data = dso_data(dso, segment->p_vaddr, segment->p_filesz, ELF_T_DYN);
    if (!data)
        return fail(error, "damaged: its dynamic section lies outside the file");
    dso->dynamic = XNEWVEC(GElf_Dyn, data->d_size / gelf_fsize(dso->elf, ELF_T_DYN, 1, EV_CURRENT));
    GElf_Dyn entry;
    while (gelf_getdyn(data, (int)dso->dynamic_count, &entry) && entry.d_tag != DT_NULL)
        dso->dynamic[dso->dynamic_count++] = entry;
    return true;
}

static bool holds_name(const GElf_Dyn *entry)
{
    return entry->d_tag == DT_NEEDED || entry->d_tag == DT_SONAME || entry->d_tag == DT_RPATH ||
           entry->d_tag == DT_RUNPATH || entry->d_tag == DT_FILTER || entry->d_tag == DT_AUXILIARY;
}

/* The part of the string table that was read last. The table can be megabytes long, and the few
 * names that are wanted lie in one or two small clusters. */
struct window {
    GElf_Xword start, length;
    char *bytes;
};

/* The string at an offset in the table, good until the next call; NULL if it does not end there. */
static const char *window_string(struct window *window, const struct dso *dso, GElf_Xword offset)
{
    GElf_Xword skip = offset - window->start, table_size = dso_tag(dso, DT_STRSZ);
    if (offset >= window->start && skip < window->length &&
        memchr(window->bytes + skip, '\0', window->length - skip))
        return window->bytes + skip;
    GElf_Addr address = dso_tag(dso, DT_STRTAB) + offset;
    const GElf_Phdr *segment = offset < table_size ? dso_segment_at(dso, address) : NULL;
    if (!segment)
        return NULL;
    GElf_Xword inside = address - segment->p_vaddr;
    GElf_Xword left = MIN(table_size - offset, segment->p_filesz - inside);
    for (GElf_Xword wanted = 2048;; wanted *= 16) {
        GElf_Xword length = MIN(wanted, left);
        *window = (struct window){offset, length, xrealloc(window->bytes, length)};
        if (pread(dso->fd, window->bytes, length, (off_t)(segment->p_offset + inside)) !=
            (ssize_t)length)
            return NULL;
        if (memchr(window->bytes, '\0', length))
            return window->bytes;
        if (length == left)
            return NULL;
    }
}

static void keep_name(struct dso *dso, GElf_Sxword tag, const char *name)
{
    struct strlist *list = tag == DT_NEEDED      ? &dso->needed
                           : tag == DT_FILTER    ? &dso->filters
                           : tag == DT_AUXILIARY ? &dso->auxiliaries
                                                 : NULL;
    if (list) {
        strlist_add(list, name);
        return;
    }
    char **field = tag == DT_SONAME ? &dso->soname : tag == DT_RPATH ? &dso->rpath : &dso->runpath;
    free(*field);
    *field = xstrdup(name);
}

static bool read_names(struct dso *dso, struct error *error)
{
    struct window window = {0};
    const char *name = "";
    for (size_t i = 0; name && i < dso->dynamic_count; i++) {
        const GElf_Dyn *entry = &dso->dynamic[i];
        if (holds_name(entry) && (name = window_string(&window, dso, entry->d_un.d_val)))
            keep_name(dso, entry->d_tag, name);
    }
    bool complete = name != NULL;
    free(window.bytes);
    return complete ||
           fail(error, "damaged: a name in its dynamic section lies outside the string table");
}

static bool read_file(struct dso *dso, enum dso_access access, struct error *error)
{
    if (fstat(dso->fd, &dso->status) != 0)
        return fail_errno(error, "cannot examine it");
    if (!S_ISREG(dso->status.st_mode))
        return fail(error, S_ISDIR(dso->status.st_mode) ? "is a directory" : "not a regular file");
    elf_version(EV_CURRENT);
    dso->elf = elf_begin(dso->fd, access == DSO_MAPPED ? ELF_C_READ_MMAP : ELF_C_READ, NULL);
    if (!dso->elf || elf_kind(dso->elf) != ELF_K_ELF || !gelf_getehdr(dso->elf, &dso->header)) {
        char magic[SELFMAG];
        bool starts_well =
            pread(dso->fd, magic, SELFMAG, 0) == SELFMAG && memcmp(magic, ELFMAG, SELFMAG) == 0;
        return fail(error, starts_well ? "truncated or damaged: its ELF header cannot be read"
                                       : "not an ELF file");
    }
    return read_segments(dso, error) && read_interpreter(dso, error) && read_dynamic(dso, error) &&
           read_names(dso, error);
}

bool dso_open(struct dso *dso, const char *path, enum dso_access access, struct error *error)
{
    *dso = (struct dso){0};
    /* O_NONBLOCK, so that naming a FIFO is an error and not a hang. */
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return fail_errno(error, "%s", path);
    dso->fd = fd;
    dso->path = xstrdup(path);
    if (read_file(dso, access, error))
        return true;
    dso_close(dso);
    return fail_within(error, "%s", path);
}

void dso_detach(struct dso *dso)
{
    elf_end(dso->elf);
    dso->elf = NULL;
    if (dso->path && dso->fd >= 0)
        close(dso->fd);
    dso->fd = -1;
}

void dso_close(struct dso *dso)
{
    dso_detach(dso);
    free(dso->path);
    free(dso->segments);
    free(dso->dynamic);
    free(dso->interpreter);
    free(dso->soname);
    free(dso->rpath);
    free(dso->runpath);
    strlist_free(&dso->needed);
    strlist_free(&dso->filters);
    strlist_free(&dso->auxiliaries);
    *dso = (struct dso){0};
}

bool dso_is_constant(const struct dso *dso, GElf_Addr address)
{
    const GElf_Phdr *relro = dso_segment(dso, PT_GNU_RELRO);
    const GElf_Phdr *segment = dso_segment_at(dso, address);
    return (segment && !(segment->p_flags & PF_W)) ||
           (relro && address - relro->p_vaddr < relro->p_memsz);
}

#include "elf/edit/room.h"

#include <string.h>

#include "base/alloc.h"

enum {
    LARGEST_PAGE = 1 << 30,
    PIECE_ALIGNMENT = 8, /* enough for every table and note */
    LONGEST_PADDING = 1 << 30
};

/* A run of bytes that moves to the new segment. */
struct piece {
    GElf_Addr address;
    size_t size, extra;
    size_t place; /* from the start of the new segment */
};

struct room {
    struct image *image;
    struct piece *pieces;
    size_t piece_count;
    bool *dropped; /* for each old program header */
    size_t header_count;
    bool headers_move;
    GElf_Phdr segment; /* the new one */
};

static void room_free(struct room *room)
{
    free(room->pieces);
    free(room->dropped);
}

static uint64_t round_up(uint64_t value, uint64_t unit)
{
    return (value + unit - 1) / unit * unit;
}

static bool segment_holds(const GElf_Phdr *segment, GElf_Addr address)
{
    return address - segment->p_vaddr < segment->p_memsz;
}

static bool section_is_in(const GElf_Shdr *section, const GElf_Phdr *segment)
{
    return (section->sh_flags & SHF_ALLOC) && section->sh_size &&
           segment_holds(segment, section->sh_addr);
}

/* Tables are found only through headers and dynamic entries, never by code, so they can move. */
static bool section_is_table(const struct image *image, const GElf_Shdr *section)
{
    const GElf_Phdr *interpreter = dso_segment(&image->dso, PT_INTERP);
    GElf_Word type = section->sh_type;
    return (section->sh_flags & SHF_ALLOC) &&
           image_offset(image, section->sh_addr, section->sh_size) &&
           (type == SHT_NOTE || type == SHT_HASH || type == SHT_GNU_HASH || type == SHT_DYNSYM ||
            type == SHT_STRTAB || type == SHT_GNU_versym || type == SHT_GNU_verdef ||
            type == SHT_GNU_verneed || type == SHT_DYNAMIC ||
            (interpreter && section_is_in(section, interpreter)));
}

static bool has_sections(const struct image *image)
{
    return image_find_section(image, SHT_STRTAB, dso_tag(&image->dso, DT_STRTAB)) &&
           image_find_section(image, SHT_DYNAMIC, dso_segment(&image->dso, PT_DYNAMIC)->p_vaddr);
}

/* patchelf fills what it abandons with X, or in later versions with Z. */
static size_t count_content(const struct image *image, size_t offset, size_t size)
{
    size_t count = 0;
    for (const unsigned char *byte = image->bytes + offset; size--; byte++)
        count += *byte && *byte != 'X' && *byte != 'Z';
    return count;
}

/* Whether a loadable segment could go if its tables did. Counts them in `*tables`. */
static bool holds_only_tables(const struct image *image, const GElf_Phdr *segment, size_t *tables)
{
    if (segment->p_type != PT_LOAD || segment == dso_segment(&image->dso, PT_LOAD) ||
        segment->p_filesz != segment->p_memsz || !has_sections(image))
        return false;
    size_t content = 0;
    *tables = 0;
    for (size_t i = 1; i < image->section_count; i++) {
        const GElf_Shdr *section = &image->sections[i];
        if (!section_is_in(section, segment))
            continue;
        if (!section_is_table(image, section))
            return false;
        ++*tables;
        content += count_content(image, image_offset(image, section->sh_addr, section->sh_size),
                                 section->sh_size);
    }
    return !segment->p_filesz ||
           content == count_content(image, segment->p_offset, segment->p_filesz);
}

bool room_is_as_linked(const struct image *image)
{
    for (size_t i = 0, tables; i < image->dso.segment_count; i++)
        if (holds_only_tables(image, &image->dso.segments[i], &tables))
            return false;
    return has_sections(image) && image->dso.header.e_phoff == IMAGE_SIZEOF(image, Ehdr);
}

bool room_has_empty_segment(const struct image *image)
{
    for (size_t i = 0, tables; i < image->dso.segment_count; i++)
        if (holds_only_tables(image, &image->dso.segments[i], &tables) && !tables)
            return true;
    return false;
}

static const struct piece *piece_at(const struct room *room, GElf_Addr address)
{
    for (size_t i = 0; i < room->piece_count; i++)
        if (address - room->pieces[i].address < room->pieces[i].size)
            return &room->pieces[i];
    return NULL;
}

static void add_piece(struct room *room, GElf_Addr address, size_t size, size_t extra)
{
    if (piece_at(room, address))
        return;
    room->pieces = array_grow(room->pieces, room->piece_count, sizeof *room->pieces);
    room->pieces[room->piece_count++] = (struct piece){address, size, extra, 0};
}

/* The notes of one PT_NOTE stay together. */
static void add_section(struct room *room, const GElf_Shdr *section)
{
    const struct dso *dso = &room->image->dso;
    for (size_t i = 0; i < dso->segment_count; i++)
        if (dso->segments[i].p_type == PT_NOTE && section_is_in(section, &dso->segments[i]))
            add_piece(room, dso->segments[i].p_vaddr, dso->segments[i].p_filesz, 0);
    add_piece(room, section->sh_addr, section->sh_size, 0);
}

static void drop_table_segments(struct room *room)
{
    const struct image *image = room->image;
    const GElf_Phdr *relro = dso_segment(&image->dso, PT_GNU_RELRO);
    bool dynamic_moves = piece_at(room, dso_segment(&image->dso, PT_DYNAMIC)->p_vaddr);
    for (size_t i = 0, tables; i < image->dso.segment_count; i++) {
        const GElf_Phdr *segment = &image->dso.segments[i];
        bool is_relro = relro && segment_holds(segment, relro->p_vaddr);
        if (!holds_only_tables(image, segment, &tables) || (is_relro && tables && !dynamic_moves))
            continue;
        room->dropped[i] = true;
        if (is_relro)
            room->dropped[relro - image->dso.segments] = true;
        for (size_t j = 1; j < image->section_count; j++)
            if (section_is_in(&image->sections[j], segment))
                add_section(room, &image->sections[j]);
    }
}

/* Moves whatever is in the way of a longer program header table. A file that strip has no use for,
 * or whose table has left the front already, gets a new table in the new segment instead. */
static bool clear_way_for_headers(struct room *room, struct error *error)
{
    const struct image *image = room->image;
    room->header_count = 1;
    for (size_t i = 0; i < image->dso.segment_count; i++)
        room->header_count += !room->dropped[i];
    if (room->header_count <= image->dso.segment_count)
        return true;
    room->headers_move =
        !has_sections(image) || image->dso.header.e_phoff != IMAGE_SIZEOF(image, Ehdr);
    if (room->headers_move)
        return true;
    size_t end = image_segment(image, room->header_count);
    const GElf_Phdr *first = dso_segment(&image->dso, PT_LOAD);
    bool clear = first->p_offset == 0 && first->p_filesz >= end;
    for (size_t i = 1; clear && i < image->section_count; i++) {
        const GElf_Shdr *section = &image->sections[i];
        if (section->sh_type == SHT_NOBITS || !section->sh_size || section->sh_offset >= end)
            continue;
        clear = section_is_table(image, section);
        add_section(room, section);
    }
    return clear || fail(error, "there is no room for another program header; link it again "
                                "with the names that it should have");
}

static bool place_pieces(struct room *room, struct error *error)
{
    const GElf_Phdr *dynamic = dso_segment(&room->image->dso, PT_DYNAMIC);
    size_t size = room->headers_move ? room->header_count * IMAGE_SIZEOF(room->image, Phdr) : 0;
    for (size_t i = 0; i < room->piece_count; i++) {
        struct piece *piece = &room->pieces[i];
        if (!image_offset(room->image, piece->address, piece->size))
            return fail(error, "damaged: one of its tables lies outside the file");
        piece->place = round_up(size, PIECE_ALIGNMENT);
        size = piece->place + piece->size + piece->extra;
    }
    const struct piece *moved = piece_at(room, dynamic->p_vaddr);
    if (moved && dynamic->p_filesz > moved->size - (dynamic->p_vaddr - moved->address))
        return fail(error, "damaged: its headers disagree about the size of its dynamic section");
    room->segment = (GElf_Phdr){.p_type = PT_LOAD, .p_filesz = size, .p_memsz = size};
    room->segment.p_flags = PF_R | (moved ? dynamic->p_flags & PF_W : 0);
    return true;
}

static bool place_segment(struct room *room, struct error *error)
{
    const struct dso *dso = &room->image->dso;
    uint64_t file_end = room->image->size, memory_end = 0, page = ROOM_SMALLEST_PAGE;
    for (size_t i = dso->segment_count; i-- > 0;) {
        const GElf_Phdr *old = &dso->segments[i];
        if (old->p_type != PT_LOAD)
            continue;
        page = old->p_align > page ? old->p_align : page;
        if (room->dropped[i] && old->p_offset + old->p_filesz == file_end)
            file_end = old->p_offset;
        if (!room->dropped[i] && old->p_vaddr + old->p_memsz > memory_end)
            memory_end = old->p_vaddr + old->p_memsz;
    }
    GElf_Phdr *segment = &room->segment;
    segment->p_align = page;
    segment->p_offset = round_up(file_end, PIECE_ALIGNMENT);
    segment->p_vaddr = round_up(memory_end, page) + segment->p_offset % page;
    if (room->headers_move && dso->interpreter) {
        /* Linux before 5.18 takes the table's address to be the file's base plus its offset. */
        const GElf_Phdr *first = dso_segment(dso, PT_LOAD);
        uint64_t base = first->p_vaddr - first->p_offset;
        if (segment->p_offset < segment->p_vaddr - base)
            segment->p_offset = segment->p_vaddr - base;
        segment->p_vaddr = base + segment->p_offset;
    }
    segment->p_paddr = segment->p_vaddr;
    if (page > LARGEST_PAGE || segment->p_offset - file_end > LONGEST_PADDING)
        return fail(error, "a new segment would need more than 1 GiB of padding");
    return true;
}

/* Where a moved address ends up, from the start of the new segment. */
static size_t place_of(const struct piece *piece, GElf_Addr address)
{
    return piece->place + (address - piece->address);
}

static bool tag_points_to_table(uint64_t tag)
{
    return tag == DT_STRTAB || tag == DT_SYMTAB || tag == DT_HASH || tag == DT_GNU_HASH ||
           tag == DT_VERSYM || tag == DT_VERDEF || tag == DT_VERNEED;
}

static void update_entries(const struct room *room, size_t at, size_t size)
{
    struct image *image = room->image;
    const struct piece *strings = piece_at(room, dso_tag(&image->dso, DT_STRTAB));
    size_t step = IMAGE_SIZEOF(image, Dyn);
    for (; size >= step; at += step, size -= step) {
        uint64_t tag = IMAGE_GET(image, at, Dyn, d_tag), value = IMAGE_GET(image, at, Dyn, d_un);
        const struct piece *piece = piece_at(room, value);
        if (tag == DT_STRSZ)
            IMAGE_SET(image, at, Dyn, d_un, strings->size + strings->extra);
        else if (piece && tag_points_to_table(tag))
            IMAGE_SET(image, at, Dyn, d_un, room->segment.p_vaddr + place_of(piece, value));
    }
}

static void copy_pieces(const struct room *room)
{
    struct image *image = room->image;
    size_t start = room->segment.p_offset, size = room->segment.p_filesz;
    AUTO_FREE unsigned char *contents = xcalloc(size, 1);
    for (size_t i = 0; i < room->piece_count; i++) {
        const struct piece *piece = &room->pieces[i];
        size_t from = image_offset(image, piece->address, piece->size);
        memcpy(contents + piece->place, image->bytes + from, piece->size);
    }
    image_resize(image, start + size);
    memcpy(image->bytes + start, contents, size);

    const GElf_Phdr *dynamic = dso_segment(&image->dso, PT_DYNAMIC);
    const struct piece *moved = piece_at(room, dynamic->p_vaddr);
    size_t at = moved ? start + place_of(moved, dynamic->p_vaddr)
                      : image_offset(image, dynamic->p_vaddr, dynamic->p_filesz);
    update_entries(room, at, dynamic->p_filesz);
}

static void update_sections(const struct room *room)
{
    struct image *image = room->image;
    for (size_t i = 1; i < image->section_count; i++) {
        const GElf_Shdr *section = &image->sections[i];
        const struct piece *piece = piece_at(room, section->sh_addr);
        if (!piece || !section->sh_size || !section_is_table(image, section))
            continue;
        size_t at = image_section(image, i), place = place_of(piece, section->sh_addr);
        IMAGE_SET(image, at, Shdr, sh_addr, room->segment.p_vaddr + place);
        IMAGE_SET(image, at, Shdr, sh_offset, room->segment.p_offset + place);
        if (piece->extra)
            IMAGE_SET(image, at, Shdr, sh_size, piece->size + piece->extra);
    }
}

static GElf_Phdr updated_header(const struct room *room, GElf_Phdr header)
{
    GElf_Word type = header.p_type;
    const struct piece *piece = piece_at(room, header.p_vaddr);
    size_t place = 0;
    if (type == PT_PHDR) {
        header.p_filesz = header.p_memsz = room->header_count * IMAGE_SIZEOF(room->image, Phdr);
        if (!room->headers_move)
            return header;
    } else if (piece && (type == PT_DYNAMIC || type == PT_INTERP || type == PT_NOTE ||
                         type == PT_GNU_PROPERTY)) {
        header.p_filesz += piece->extra;
        header.p_memsz += piece->extra;
        place = place_of(piece, header.p_vaddr);
    } else {
        return header;
    }
    header.p_offset = room->segment.p_offset + place;
    header.p_vaddr = header.p_paddr = room->segment.p_vaddr + place;
    return header;
}

/* Returns the offset of the next header. */
static size_t write_header(struct image *image, size_t at, GElf_Phdr header)
{
    IMAGE_SET(image, at, Phdr, p_type, header.p_type);
    IMAGE_SET(image, at, Phdr, p_flags, header.p_flags);
    IMAGE_SET(image, at, Phdr, p_offset, header.p_offset);
    IMAGE_SET(image, at, Phdr, p_vaddr, header.p_vaddr);
    IMAGE_SET(image, at, Phdr, p_paddr, header.p_paddr);
    IMAGE_SET(image, at, Phdr, p_filesz, header.p_filesz);
    IMAGE_SET(image, at, Phdr, p_memsz, header.p_memsz);
    IMAGE_SET(image, at, Phdr, p_align, header.p_align);
    return at + IMAGE_SIZEOF(image, Phdr);
}

static void write_headers(const struct room *room)
{
    struct image *image = room->image;
    size_t at = room->headers_move ? room->segment.p_offset : image_segment(image, 0);
    IMAGE_SET(image, 0, Ehdr, e_phoff, at);
    IMAGE_SET(image, 0, Ehdr, e_phnum, room->header_count);
    size_t last_load = 0;
    for (size_t i = 0; i < image->dso.segment_count; i++)
        if (image->dso.segments[i].p_type == PT_LOAD)
            last_load = i;
    for (size_t i = 0; i < image->dso.segment_count; i++) {
        if (!room->dropped[i])
            at = write_header(image, at, updated_header(room, image->dso.segments[i]));
        if (i == last_load)
            at = write_header(image, at, room->segment);
    }
}

bool room_make(struct image *image, struct shortfall wanted, struct error *error)
{
    const struct dso *dso = &image->dso;
    __attribute__((cleanup(room_free))) struct room room = {
        .image = image, .dropped = XCNEWVEC(bool, dso->segment_count)};
    const GElf_Phdr *dynamic = dso_segment(dso, PT_DYNAMIC);
    if (wanted.entries)
        add_piece(&room, dynamic->p_vaddr, dynamic->p_filesz,
                  wanted.entries * IMAGE_SIZEOF(image, Dyn));
    add_piece(&room, dso_tag(dso, DT_STRTAB), dso_tag(dso, DT_STRSZ), wanted.bytes);
    drop_table_segments(&room);
    if (!clear_way_for_headers(&room, error) || !place_pieces(&room, error) ||
        !place_segment(&room, error))
        return false;
    update_sections(&room);
    copy_pieces(&room);
    write_headers(&room);
    return true;
}

#include "layouts/fuse/unwind.h"

/* DWARF's encodings of a pointer, as the LSB describes .eh_frame. */
enum {
    UNSIGNED_4 = 0x03,
    RELATIVE_4 = 0x1b,
    RELATIVE_8 = 0x1c,
    FROM_TABLE_4 = 0x3b,
    INDIRECT = 0x80,
    OMITTED = 0xff
};

struct table_row {
    int32_t function, record; /* from the start of .eh_frame_hdr; while joining, from address 0 */
};

struct common {
    GElf_Addr address; /* in the member */
    size_t offset;     /* of its copy */
    unsigned char function_encoding, handler_encoding;
};

struct joiner {
    struct bytes frames, table;
    GElf_Addr address; /* where `frames` will lie */

    const struct dso *dso;
    GElf_Addr bias;
    struct bytes commons; /* this member's CIEs so far */
    size_t unread;        /* records do not overlap, so together they are no larger than the file */
};

/* A cursor over a record that has just been copied. */
struct record {
    unsigned char *at, *end;
    int64_t shift; /* how far the record moved back */
};

static bool copy_record(struct joiner *joiner, GElf_Addr address, struct record *record)
{
    uint32_t length;
    Elf_Data *data = dso_data(joiner->dso, address, sizeof length, ELF_T_BYTE);
    if (!data)
        return false;
    memcpy(&length, data->d_buf, sizeof length);
    size_t size = (size_t)length + sizeof length;
    if (length < 8 || size > joiner->unread ||
        !(data = dso_data(joiner->dso, address, size, ELF_T_BYTE)))
        return false;
    joiner->unread -= size;
    size_t offset = bytes_add(&joiner->frames, data->d_buf, size);
    unsigned char *copy = (unsigned char *)joiner->frames.data + offset;
    *record = (struct record){copy + 8, copy + size,
                              (int64_t)(address + joiner->bias - (joiner->address + offset))};
    return true;
}

static unsigned char take_byte(struct record *record)
{
    return record->at < record->end ? *record->at++ : 0;
}

static void skip_number(struct record *record)
{
    while (take_byte(record) & 0x80)
        continue;
}

static bool adjust_pointer(struct record *record, unsigned char encoding, int64_t shift)
{
    if (encoding == OMITTED)
        return true;
    encoding &= ~INDIRECT;
    ptrdiff_t size = encoding == RELATIVE_4 ? 4 : 8;
    if ((encoding != RELATIVE_4 && encoding != RELATIVE_8) || record->end - record->at < size)
        return false;
    uint64_t value = 0;
    memcpy(&value, record->at, (size_t)size);
    value += value ? (uint64_t)shift : 0; /* zero is the null pointer in any encoding */
    memcpy(record->at, &value, (size_t)size);
    record->at += size;
    return true;
}

static bool copy_common(struct joiner *joiner, struct common *common)
{
    struct record record;
    common->offset = joiner->frames.size;
    if (!copy_record(joiner, common->address, &record))
        return false;
    unsigned char version = take_byte(&record);
    const unsigned char *letter = record.at;
    while (take_byte(&record))
        continue;
    if ((version != 1 && version != 3) || record.at == record.end || *letter++ != 'z')
        return false;
    for (int field = 0; field < 4; field++) /* two alignments, a register, a length */
        skip_number(&record);
    for (; *letter; letter++) {
        if (*letter == 'R')
            common->function_encoding = take_byte(&record);
        else if (*letter == 'L')
            common->handler_encoding = take_byte(&record);
        else if (*letter == 'P' ? !adjust_pointer(&record, take_byte(&record), record.shift)
                                : !strchr("SBG", *letter))
            return false;
    }
    return true;
}

static bool find_common(struct joiner *joiner, struct common *common)
{
    const struct common *known = joiner->commons.data;
    for (size_t i = BYTES_COUNT(&joiner->commons, struct common); i-- > 0;) {
        if (known[i].address == common->address) {
            *common = known[i];
            return true;
        }
    }
    if (!copy_common(joiner, common))
        return false;
    BYTES_ADD(&joiner->commons, *common);
    return true;
}

static bool copy_function(struct joiner *joiner, GElf_Addr function, GElf_Addr address)
{
    uint32_t back;
    Elf_Data *link = dso_data(joiner->dso, address + 4, sizeof back, ELF_T_BYTE);
    if (!link)
        return false;
    memcpy(&back, link->d_buf, sizeof back);
    struct common common = {.address = address + 4 - back, .handler_encoding = OMITTED};
    struct record record;
    if (!find_common(joiner, &common))
        return false;
    size_t offset = joiner->frames.size;
    if (!copy_record(joiner, address, &record))
        return false;
    back = (uint32_t)(offset + 4 - common.offset);
    memcpy(record.at - 4, &back, sizeof back);
    struct table_row entry = {(int32_t)(function + joiner->bias),
                              (int32_t)(joiner->address + offset)};
    BYTES_ADD(&joiner->table, entry);

    if (!adjust_pointer(&record, common.function_encoding, record.shift) ||
        !adjust_pointer(&record, common.function_encoding, 0)) /* its length */
        return false;
    skip_number(&record);
    return adjust_pointer(&record, common.handler_encoding, record.shift);
}

/* Goes by the member's own search table, which is sorted; members lie in order, so ours is too. */
static bool copy_member(struct joiner *joiner, const struct dso *dso, GElf_Addr bias)
{
    static const unsigned char usual[] = {1, RELATIVE_4, UNSIGNED_4, FROM_TABLE_4};
    const GElf_Phdr *segment = dso_segment(dso, PT_GNU_EH_FRAME);
    if (!segment || segment->p_filesz <= 3 * sizeof(int32_t))
        return true;
    Elf_Data *data = dso_data(dso, segment->p_vaddr, align_down(segment->p_filesz, 4), ELF_T_SWORD);
    if (!data || memcmp(data->d_buf, usual, sizeof usual) != 0)
        return false;
    const int32_t *words = data->d_buf;
    size_t count = (uint32_t)words[2];
    if (count > (data->d_size - 3 * sizeof *words) / sizeof(struct table_row))
        return false;
    joiner->dso = dso;
    joiner->bias = bias;
    joiner->commons.size = 0;
    joiner->unread = (size_t)dso->status.st_size;
    for (size_t i = 0; i < count; i++)
        if (!copy_function(joiner, segment->p_vaddr + (GElf_Addr)words[3 + 2 * i],
                           segment->p_vaddr + (GElf_Addr)words[4 + 2 * i]))
            return false;
    return true;
}

static void joiner_free(struct joiner *joiner)
{
    bytes_free(&joiner->frames);
    bytes_free(&joiner->table);
    bytes_free(&joiner->commons);
}

bool unwind_check(const struct dso *dso, struct error *error)
{
    struct joiner joiner = {0};
    bool movable = copy_member(&joiner, dso, 0);
    joiner_free(&joiner);
    return movable || fail(error, "its unwind tables are in a form that cannot be moved");
}

void unwind_add(struct canvas *canvas, struct part *const *members, size_t count)
{
    struct joiner joiner = {.address = align_up(canvas->size, 8)};
    for (size_t i = 0; i < count; i++)
        copy_member(&joiner, &members[i]->file->dso, members[i]->bias);
    bytes_add(&joiner.frames, &(uint32_t){0}, sizeof(uint32_t));
    Elf64_Shdr section = {.sh_type = SHT_PROGBITS, .sh_size = joiner.frames.size};
    canvas_add(canvas, ".eh_frame", section, joiner.frames.data);

    GElf_Addr address = align_up(canvas->size, 8);
    AUTO_BYTES struct bytes header = {0};
    bytes_add(&header, (unsigned char[]){1, RELATIVE_4, UNSIGNED_4, FROM_TABLE_4}, 4);
    int32_t start[] = {(int32_t)(joiner.address - (address + 4)),
                       (int32_t)BYTES_COUNT(&joiner.table, struct table_row)};
    BYTES_ADD(&header, start);
    for (const struct table_row *entry = joiner.table.data; start[1]-- > 0; entry++) {
        struct table_row moved = {(int32_t)((GElf_Addr)entry->function - address),
                                  (int32_t)((GElf_Addr)entry->record - address)};
        BYTES_ADD(&header, moved);
    }
    section.sh_size = header.size;
    canvas_cover(canvas, PT_GNU_EH_FRAME,
                 canvas_add(canvas, ".eh_frame_hdr", section, header.data));
    joiner_free(&joiner);
}

#include "rts/module/windows_file.h"

#include "rts/module/matching.h"
#include "rts/report.h"

#include <string.h>

/* The PE format's numbers and the two headers that are read, which <windows.h> has only there. */
enum {
    DOS_HEADER_SIZE = 64,
    HEADER_OFFSET_PLACE = 60,
    OPTIONAL_HEADER_SIZE = sizeof(void *) == 8 ? 240 : 224,
    SYMBOL_SIZE = 18,
    FILE_IS_DLL = 0x2000,
    SECTION_IS_DISCARDABLE = 0x2000000
};

struct section {
    char name[8];
    uint32_t memory_size, address, file_size, offset, unused[3], flags;
};

struct header {
    char signature[4];
    uint16_t machine, section_count;
    uint32_t time, symbols_offset, symbol_count;
    uint16_t optional_size, flags;
    unsigned char optional[OPTIONAL_HEADER_SIZE];
    struct section sections[];
};

static uint32_t number_at(const unsigned char *at)
{
    uint32_t number;
    memcpy(&number, at, sizeof number);
    return number;
}

static const struct header *header_find(const unsigned char *base)
{
    return (const struct header *)(base + number_at(base + HEADER_OFFSET_PLACE));
}

static const struct section *descriptor_find(const struct header *header)
{
    for (unsigned i = 0; i < header->section_count; i++)
        if (!strncmp(header->sections[i].name, HSRTS_SECTION, sizeof header->sections[i].name))
            return &header->sections[i];
    return NULL;
}

static const char *machine_name(unsigned machine)
{
    return machine == 0x8664   ? "x86-64"
           : machine == 0x14c  ? "i386"
           : machine == 0xaa64 ? "AArch64"
                               : "an unknown machine";
}

static bool holds(struct span bytes, uint64_t offset, uint64_t size)
{
    return offset + size <= bytes.size;
}

static hsrts_status fail_damaged(const char *path, const char *part)
{
    return report_fail(HSRTS_DAMAGED, "%s is truncated or damaged, in its %s; build it again", path,
                       part);
}

static hsrts_status header_check(struct span bytes, const char *path, unsigned machine)
{
    if (!holds(bytes, 0, 2) || memcmp(bytes.start, "MZ", 2) != 0)
        return report_fail(HSRTS_NOT_A_MODULE, "%s is not a module: it is not a DLL", path);
    if (!holds(bytes, 0, DOS_HEADER_SIZE))
        return fail_damaged(path, "headers");
    uint64_t offset = number_at(bytes.start + HEADER_OFFSET_PLACE);
    if (offset % 4 || !holds(bytes, offset, sizeof(struct header)))
        return fail_damaged(path, "headers");
    const struct header *header = header_find(bytes.start);
    if (memcmp(header->signature, "PE\0", 4) != 0 || !(header->flags & FILE_IS_DLL))
        return report_fail(HSRTS_NOT_A_MODULE, "%s is not a module: it is not a DLL", path);
    if (header->machine != machine)
        return report_fail(HSRTS_WRONG_MACHINE, "%s is built for %s, but this process is %s", path,
                           machine_name(header->machine), machine_name(machine));
    if (header->optional_size != OPTIONAL_HEADER_SIZE ||
        !holds(bytes, offset + sizeof *header, header->section_count * sizeof(struct section)))
        return fail_damaged(path, "headers");
    return HSRTS_OK;
}

static hsrts_status contents_check(struct span bytes, const char *path)
{
    const struct header *header = header_find(bytes.start);
    uint64_t total = 0; /* sections that overlap would take quadratic time to digest */
    for (unsigned i = 0; i < header->section_count; i++) {
        const struct section *section = &header->sections[i];
        total += section->file_size;
        if (!holds(bytes, section->offset, section->file_size) || total > bytes.size)
            return fail_damaged(path, "sections");
    }
    if (!header->symbols_offset)
        return HSRTS_OK;
    /* The symbols' names follow them, and start with their own size. */
    uint64_t names = header->symbols_offset + (uint64_t)header->symbol_count * SYMBOL_SIZE;
    return holds(bytes, names, 4) && holds(bytes, names, number_at(bytes.start + names))
               ? HSRTS_OK
               : fail_damaged(path, "symbols");
}

hsrts_status dll_check(struct span bytes, const char *path, unsigned machine, struct span *records)
{
    hsrts_status status;
    if ((status = header_check(bytes, path, machine)) || (status = contents_check(bytes, path)))
        return status;
    const struct section *section = descriptor_find(header_find(bytes.start));
    if (!section)
        return report_fail(HSRTS_NOT_A_MODULE, "%s is not a module: it has no HSRTS_MODULE", path);
    if (section->offset % 8 || section->memory_size > section->file_size)
        return fail_damaged(path, "descriptor");
    *records = (struct span){bytes.start + section->offset, section->memory_size};
    return HSRTS_OK;
}

/* Debugging sections are discardable. So are relocations, which follow from the rest. */
uint64_t dll_digest(struct span bytes, uint64_t digest)
{
    const struct header *header = header_find(bytes.start);
    for (unsigned i = 0; i < header->section_count; i++) {
        const struct section *section = &header->sections[i];
        if (!(section->flags & SECTION_IS_DISCARDABLE))
            digest = digest_add(digest, bytes.start + section->offset, section->file_size);
    }
    return digest;
}

struct span dll_records_in_memory(unsigned char *base)
{
    const struct section *section = descriptor_find(header_find(base));
    return section ? (struct span){base + section->address, section->memory_size}
                   : (struct span){0};
}

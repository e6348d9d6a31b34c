#include "elf/edit/image.h"

#include <string.h>
#include <unistd.h>

#include "base/alloc.h"

static bool table_fits(const struct image *image, GElf_Off offset, size_t count, size_t entry_size)
{
    return offset <= image->size && count <= (image->size - offset) / entry_size;
}

/* A copy in `room` bytes. Blocks of zeros are not written, so that padding takes no memory. */
static unsigned char *copy_bytes(const unsigned char *bytes, size_t size, size_t room)
{
    enum {
        BLOCK = 1 << 16
    };
    unsigned char *copy = xcalloc(room, 1);
    for (size_t at = 0; at < size; at += BLOCK) {
        size_t length = size - at < BLOCK ? size - at : BLOCK;
        if (bytes[at] || memcmp(bytes + at, bytes + at + 1, length - 1) != 0)
            memcpy(copy + at, bytes + at, length);
    }
    return copy;
}

void image_resize(struct image *image, size_t size)
{
    AUTO_FREE unsigned char *old = image->bytes;
    image->bytes = copy_bytes(old, image->size < size ? image->size : size, size);
    image->size = size;
}

bool image_load(struct image *image, const char *path, struct error *error)
{
    image_free(image);
    if (!dso_open(&image->dso, path, DSO_MAPPED, error))
        return false;
    const char *bytes = elf_rawfile(image->dso.elf, &image->size);
    if (!bytes)
        return fail(error, "%s: cannot read it: %s", path, elf_errmsg(-1));
    image->bytes = copy_bytes((const unsigned char *)bytes, image->size, image->size);
    const GElf_Ehdr *header = &image->dso.header;
    image->section_count = header->e_shoff ? header->e_shnum : 0;
    if (!table_fits(image, header->e_phoff, header->e_phnum, IMAGE_SIZEOF(image, Phdr)) ||
        !table_fits(image, header->e_shoff, image->section_count, IMAGE_SIZEOF(image, Shdr)))
        return fail(error, "%s: truncated or damaged: its headers lie outside the file", path);
    image->sections = XCNEWVEC(GElf_Shdr, image->section_count);
    for (size_t i = 1; i < image->section_count; i++)
        if (!gelf_getshdr(elf_getscn(image->dso.elf, i), &image->sections[i]))
            return fail(error, "%s: damaged: its section headers cannot be read", path);
    return true;
}

bool image_store(const struct image *image, const char *path, struct error *error)
{
    FILE *file = fopen(path, "r+e");
    if (!file)
        return fail_errno(error, "cannot write %s", path);
    bool written = fwrite(image->bytes, 1, image->size, file) == image->size &&
                   ftruncate(fileno(file), (off_t)image->size) == 0;
    return (fclose(file) == 0 && written) || fail_errno(error, "cannot write %s", path);
}

void image_free(struct image *image)
{
    dso_close(&image->dso);
    free(image->bytes);
    free(image->sections);
    *image = (struct image){0};
}

size_t image_offset(const struct image *image, GElf_Addr address, GElf_Xword size)
{
    const GElf_Phdr *segment = dso_segment_at(&image->dso, address);
    if (!segment || size > segment->p_filesz - (address - segment->p_vaddr))
        return 0;
    return segment->p_offset + (address - segment->p_vaddr);
}

size_t image_segment(const struct image *image, size_t index)
{
    return image->dso.header.e_phoff + index * IMAGE_SIZEOF(image, Phdr);
}

size_t image_section(const struct image *image, size_t index)
{
    return image->dso.header.e_shoff + index * IMAGE_SIZEOF(image, Shdr);
}

const GElf_Shdr *image_find_section(const struct image *image, GElf_Word type, GElf_Addr address)
{
    for (size_t i = 1; i < image->section_count; i++) {
        const GElf_Shdr *section = &image->sections[i];
        if (section->sh_type == type && section->sh_addr == address &&
            (section->sh_flags & SHF_ALLOC))
            return section;
    }
    return NULL;
}

/* Where the field's byte of weight 256^`rank` is. */
static size_t byte_at(const struct image *image, size_t record, struct field field, size_t rank)
{
    bool big_endian = image->dso.header.e_ident[EI_DATA] == ELFDATA2MSB;
    return record + field.offset + (big_endian ? field.size - 1 - rank : rank);
}

uint64_t image_get(const struct image *image, size_t record, struct field field)
{
    uint64_t value = 0;
    for (size_t rank = field.size; rank-- > 0;)
        value = value << 8 | image->bytes[byte_at(image, record, field, rank)];
    return value;
}

void image_set(struct image *image, size_t record, struct field field, uint64_t value)
{
    for (size_t rank = 0; rank < field.size; rank++, value >>= 8)
        image->bytes[byte_at(image, record, field, rank)] = (unsigned char)value;
}

/* A file's bytes in memory, where they can be changed, beside the dso that describes them as they
 * were loaded. Fields are read and written in the file's own class and byte order. An image owns
 * both until image_free; AUTO_IMAGE frees a zeroed or loaded local at the end of its scope. */
#ifndef SOFLAV_ELF_EDIT_IMAGE_H
#define SOFLAV_ELF_EDIT_IMAGE_H

#include <stddef.h>

#include "elf/dso.h"

struct image {
    struct dso dso;
    unsigned char *bytes;
    size_t size;
    GElf_Shdr *sections; /* as loaded; none if the file has no section headers */
    size_t section_count;
};

#define AUTO_IMAGE __attribute__((cleanup(image_free)))

/* Replaces whatever `image` held. */
bool image_load(struct image *image, const char *path, struct error *error);
/* Overwrites the existing file `path`. */
bool image_store(const struct image *image, const char *path, struct error *error);
/* Cuts the bytes short, or adds zeros. */
void image_resize(struct image *image, size_t size);
void image_free(struct image *image);

/* The file offset of `size` bytes at an address, or 0 if the file does not hold them. */
size_t image_offset(const struct image *image, GElf_Addr address, GElf_Xword size);
/* The file offsets of a program header and of a section header. */
size_t image_segment(const struct image *image, size_t index);
size_t image_section(const struct image *image, size_t index);
/* The loaded section with this type and address, or NULL. */
const GElf_Shdr *image_find_section(const struct image *image, GElf_Word type, GElf_Addr address);

struct field {
    size_t offset, size;
};

uint64_t image_get(const struct image *image, size_t record, struct field field);
void image_set(struct image *image, size_t record, struct field field, uint64_t value);

/* `record` is the file offset of an ElfNN_`type`, which must lie inside the image. */
#define IMAGE_GET(image, record, type, name) image_get(image, record, FIELD(image, type, name))
#define IMAGE_SET(image, record, type, name, value)                                                \
    image_set(image, record, FIELD(image, type, name), value)
#define IMAGE_SIZEOF(image, type) image_pick(image, sizeof(Elf32_##type), sizeof(Elf64_##type))

#define FIELD(image, type, name)                                                                   \
    ((struct field){                                                                               \
        image_pick(image, offsetof(Elf32_##type, name), offsetof(Elf64_##type, name)),             \
        image_pick(image, sizeof(((Elf32_##type *)0)->name), sizeof(((Elf64_##type *)0)->name))})

static inline size_t image_pick(const struct image *image, size_t narrow, size_t wide)
{
    return image->dso.header.e_ident[EI_CLASS] == ELFCLASS64 ? wide : narrow;
}

#endif

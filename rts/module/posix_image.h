/* A module's ELF file, as image_open checked it. All that it points to is freed by image_close. */
#ifndef RTS_MODULE_POSIX_IMAGE_H
#define RTS_MODULE_POSIX_IMAGE_H

#include "rts/module/platform.h"

#include <link.h>

/* The runtime's own header, which the linker provides. */
extern const ElfW(Ehdr) __ehdr_start __attribute__((visibility("hidden")));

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

/* Aligned bytes of the file; NULL if it does not have them. */
void *image_read(struct image_file *file, uint64_t offset, uint64_t size);

#endif

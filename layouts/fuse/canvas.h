/* The fused object as it will lie in memory, with its segments and sections. It only grows, in
 * address order. A canvas owns everything until canvas_free. */
#ifndef SOFLAV_LAYOUTS_FUSE_CANVAS_H
#define SOFLAV_LAYOUTS_FUSE_CANVAS_H

#include "elf/symbols.h"
#include "layouts/fuse/bytes.h"
#include "layouts/fuse/machine.h"

/* Unwind tables hold 32-bit distances. */
#ifndef CANVAS_LIMIT /* the fuzzers lower it */
#define CANVAS_LIMIT ((size_t)1 << 31)
#endif

struct canvas {
    const struct machine *machine;
    unsigned char *memory; /* by address */
    size_t size;
    bool overflowed;       /* something did not fit under the limit, and was left out */
    uint64_t *relative;    /* a bit for each word to which the load address must be added */
    struct bytes loads;    /* Elf64_Phdr */
    struct bytes segments; /* Elf64_Phdr: all but the loadable ones */
    struct bytes sections; /* Elf64_Shdr, in address order */
    struct bytes section_names;
    size_t tls_section; /* or 0 */
};

void canvas_init(struct canvas *canvas, const struct machine *machine);
void canvas_free(struct canvas *canvas);

/* Starts a loadable segment of the fuser's own on a new page. Additions go into it. */
void canvas_begin_segment(struct canvas *canvas, GElf_Word flags);
Elf64_Phdr *canvas_last_load(const struct canvas *canvas);
/* Adds a section to that segment, with `header`'s type, size, alignment and the like, and returns
 * its index. `data` may be NULL for zeros. */
size_t canvas_add(struct canvas *canvas, const char *name, Elf64_Shdr header, const void *data);
/* Only records a section, at the address in `header`. */
size_t canvas_describe(struct canvas *canvas, const char *name, Elf64_Shdr header);
Elf64_Shdr *canvas_section(const struct canvas *canvas, size_t index);
/* The index of the section that holds a placed symbol. */
size_t canvas_section_of(const struct canvas *canvas, const struct symbol *symbol);
/* Adds a program header that covers a section. */
void canvas_cover(struct canvas *canvas, GElf_Word type, size_t section);

uint64_t canvas_word(const struct canvas *canvas, GElf_Addr address);
void canvas_set_word(struct canvas *canvas, GElf_Addr address, uint64_t value);
/* Makes the aligned word at `address` point to `target`, wherever the object is loaded. */
void canvas_set_pointer(struct canvas *canvas, GElf_Addr address, GElf_Addr target);
bool canvas_is_pointer(const struct canvas *canvas, GElf_Addr address);

#endif

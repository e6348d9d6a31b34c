/* An ELF file as the loader sees it. Everything is read through the program headers, so files
 * without section headers work, and so do other classes and byte orders. A `struct dso` owns all
 * that it points to until dso_close. AUTO_DSO closes a zeroed or opened local at end of scope. */
#ifndef SOFLAV_ELF_DSO_H
#define SOFLAV_ELF_DSO_H

#include <gelf.h>
#include <sys/stat.h>

#include "base/error.h"
#include "base/strlist.h"

struct dso {
    char *path;
    struct stat status;
    GElf_Ehdr header;
    GElf_Phdr *segments;
    size_t segment_count;
    GElf_Dyn *dynamic; /* up to the first DT_NULL; none in a static program or an object file */
    size_t dynamic_count;

    char *interpreter, *soname, *rpath, *runpath; /* NULL where absent */
    struct strlist needed;
    struct strlist filters, auxiliaries; /* DT_FILTER and DT_AUXILIARY */

    Elf *elf; /* NULL after dso_detach */
    int fd;
};

#define AUTO_DSO __attribute__((cleanup(dso_close)))

enum dso_access {
    DSO_READ,  /* a few small reads: fastest when only the fields above are wanted */
    DSO_MAPPED /* mapped: fastest when symbols or relocations will be read */
};

/* On failure `*dso` is left zeroed, and the error names the file and the cause. */
bool dso_open(struct dso *dso, const char *path, enum dso_access access, struct error *error);
/* Gives up the descriptor and any mapping; the fields stay, but nothing more can be read. */
void dso_detach(struct dso *dso);
void dso_close(struct dso *dso);

/* The first segment of a type, or NULL. */
const GElf_Phdr *dso_segment(const struct dso *dso, GElf_Word type);
/* The value of a dynamic tag, or 0. Of repeated tags the last counts, as in the loader. */
GElf_Xword dso_tag(const struct dso *dso, GElf_Sxword tag);
/* Whether DT_FLAGS has `flag`, or the file has the older tag that means the same. */
bool dso_has_flag(const struct dso *dso, GElf_Xword flag, GElf_Sxword older_tag);
/* Its RUNPATH, else its RPATH, else NULL. */
const char *dso_search_path(const struct dso *dso);
/* Whether the file is a program and not a library. */
bool dso_is_program(const struct dso *dso);
/* Whether it names musl's C library among its dependencies. */
bool dso_needs_musl(const struct dso *dso);
/* Whether both are for one processor, word size and byte order. */
bool dso_same_machine(const struct dso *a, const struct dso *b);

/* The loadable segment whose file contents hold an address, or NULL. */
const GElf_Phdr *dso_segment_at(const struct dso *dso, GElf_Addr address);
/* Whether what is at the address is read-only once the file is loaded. */
bool dso_is_constant(const struct dso *dso, GElf_Addr address);
/* `size` bytes at a virtual address, converted to `type`; NULL if the file does not hold them.
 * The data lives until dso_detach. */
Elf_Data *dso_data(const struct dso *dso, GElf_Addr address, GElf_Xword size, Elf_Type type);

#endif

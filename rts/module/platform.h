/* All that modules need from the operating system: posix*.c or windows.c. Failures are recorded
 * with report_fail, and name the file. */
#ifndef RTS_MODULE_PLATFORM_H
#define RTS_MODULE_PLATFORM_H

#include <hsrts_records.h>

#include <stdbool.h>
#include <stdint.h>

extern const char platform_extension[];    /* ".so" */
extern const char platform_list_separator; /* in $HSRTS_MODULE_PATH */

struct span {
    unsigned char *start;
    size_t size;
};

struct identity {
    uint64_t device, inode, size, modified;
};

/* A file that has been checked, none of which has run. */
struct image {
    struct span records; /* the descriptor's section, 8-aligned; its pointers mean nothing */
    struct identity identity;
    const char *full_path;   /* if it was opened by a relative one; else NULL */
    struct image_file *file; /* the platform's own */
};

struct mapping {
    void *handle;
    struct span records, extent; /* in memory: the descriptor, and all code and data */
    int protection;              /* of a descriptor that is not writable, as tcc makes it; else 0 */
};

/* HSRTS_NOT_FOUND, with no message, if there is no such file. With `whole`, all of the file is read
 * at once, so that what was checked can be mapped as a private copy. */
hsrts_status image_open(struct image *image, const char *path, bool whole);
/* Folds the bytes that would be loaded, and so none that strip removes, into `*digest`. */
hsrts_status image_digest(struct image *image, uint64_t *digest);
/* Safe on a zeroed image. */
void image_close(struct image *image);

/* Maps the file with every symbol resolved; a private copy of it if it was read whole. */
hsrts_status mapping_open(struct mapping *mapping, struct image *image, bool share_names);
/* Around the filling in of slots. Does nothing to a zeroed mapping. */
void mapping_set_writable(const struct mapping *mapping, bool writable);
/* False if the system keeps it mapped all the same. */
bool mapping_close(struct mapping *mapping);

/* The descriptor that hsrts_register was told of. Its file is kept loaded from then on. */
struct span platform_keep_records(void *start, void *stop);
bool platform_is_path(const char *name);
/* NULL in a set-id program. */
const char *platform_getenv(const char *name);

/* One recursive lock. A child of fork can take it. */
void platform_lock(void);
void platform_unlock(void);

#endif

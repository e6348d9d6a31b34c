/* A growing block of bytes, also used as an array of records. A zeroed one is empty. */
#ifndef SOFLAV_LAYOUTS_FUSE_BYTES_H
#define SOFLAV_LAYOUTS_FUSE_BYTES_H

#include <stdint.h>
#include <string.h>

#include "base/alloc.h"

struct bytes {
    void *data;
    size_t size, capacity;
};

#define AUTO_BYTES __attribute__((cleanup(bytes_free)))
#define BYTES_ADD(bytes, value) bytes_add(bytes, &(value), sizeof(value))
#define BYTES_COUNT(bytes, type) ((bytes)->size / sizeof(type))

/* Returns the offset of the copy. */
static inline size_t bytes_add(struct bytes *bytes, const void *data, size_t size)
{
    if (!bytes->data || bytes->size + size > bytes->capacity) {
        bytes->capacity = 2 * (bytes->size + size);
        bytes->data = xrealloc(bytes->data, bytes->capacity);
    }
    if (size)
        memcpy((char *)bytes->data + bytes->size, data, size);
    bytes->size += size;
    return bytes->size - size;
}

static inline uint32_t bytes_add_text(struct bytes *bytes, const char *text)
{
    return (uint32_t)bytes_add(bytes, text, strlen(text) + 1);
}

static inline void bytes_free(struct bytes *bytes)
{
    free(bytes->data);
    *bytes = (struct bytes){0};
}

static inline uint64_t align_down(uint64_t value, uint64_t alignment)
{
    return value & ~(alignment - 1);
}

static inline uint64_t align_up(uint64_t value, uint64_t alignment)
{
    return align_down(value + alignment - 1, alignment);
}

#endif

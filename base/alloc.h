/* Memory and string building. libiberty's x* functions end the program when memory runs out, so
 * callers never check them. AUTO_FREE frees a local pointer when it leaves its scope. */
#ifndef SOFLAV_BASE_ALLOC_H
#define SOFLAV_BASE_ALLOC_H

#include <stdlib.h>

/* Without this, libiberty.h declares a basename that clashes with the C library's. */
#define HAVE_DECL_BASENAME 1
#include <libiberty/libiberty.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define AUTO_FREE __attribute__((cleanup(free_pointee)))

static inline void free_pointee(void *pointer)
{
    free(*(void **)pointer);
}

/* Returns `items` with room for element number `count`. Arrays that only ever grow through this
 * call need no capacity field: they double whenever `count` reaches a power of two. */
static inline void *array_grow(void *items, size_t count, size_t item_size)
{
    if ((count & (count - 1)) != 0)
        return items;
    return xrealloc(items, (count ? count * 2 : 1) * item_size);
}

#endif

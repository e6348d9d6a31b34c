#include "rts/module/extents.h"

#include <search.h>

static void *root;

/* Ranges that overlap are equal, so a single byte finds the range that holds it. */
static int compare_extents(const void *a, const void *b)
{
    const struct span *first = a, *second = b;
    uintptr_t start = (uintptr_t)first->start, other = (uintptr_t)second->start;
    return start < other ? -(other - start >= first->size) : start - other >= second->size;
}

bool extents_add(struct span *extent, struct span **covered)
{
    struct span **place = tsearch(extent, &root, compare_extents);
    if (!place)
        return false;
    *covered = *place == extent ? NULL : *place;
    *place = extent;
    return true;
}

void extents_remove(const struct span *extent, struct span *covered)
{
    struct span **place = tfind(extent, &root, compare_extents);
    if (!place || *place != extent)
        return;
    if (covered)
        *place = covered;
    else
        tdelete(extent, &root, compare_extents);
}

struct span *extents_find(const void *address)
{
    struct span **place = tfind(&(struct span){(void *)address, 1}, &root, compare_extents);
    return place ? *place : NULL;
}

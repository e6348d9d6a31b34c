/* libc's heap, and no checks. */

#include "rts/flavour.h"
#include "rts/heap.h"

#include <stdlib.h>

const char heap_kind[] = "plain";

void *hsrts_malloc(size_t size)
{
    return malloc(size);
}

void *hsrts_calloc(size_t count, size_t size)
{
    return calloc(count, size);
}

/* C libraries disagree on whether size 0 frees. */
void *hsrts_realloc(void *block, size_t size)
{
    return realloc(block, size ? size : 1);
}

void hsrts_free(void *block)
{
    free(block);
}

hsrts_status hsrts_heap_check(void)
{
    return hsrts_supports(HSRTS_CHECKS);
}

void heap_start(const struct flags *flags)
{
    (void)flags;
}

void heap_forget_code(const void *start, size_t size)
{
    (void)start, (void)size;
}

void heap_stop(void)
{
}

void check_spawn(struct task *task, const void *site)
{
    (void)task, (void)site;
}

void check_join(struct task *task, const void *site)
{
    (void)task, (void)site;
}

void check_all_joined(void)
{
}

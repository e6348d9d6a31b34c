/* The checked heap, over malloc. Each block lies between two red zones; a freed block is filled
 * and kept in quarantine. Records are kept apart from the blocks, in a table by address, so a
 * foreign pointer is recognised without being read. */

#include "rts/flavour.h"
#include "rts/heap.h"
#include "rts/module/module.h"
#include "rts/report.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char heap_kind[] = "checked";

enum {
    RED_ZONE = 32,
    QUARANTINE_BYTES = 16 << 20,
    FIRST_BUCKETS = 1024,
    LEAKS_SHOWN = 20
};
enum {
    FILL_RED = 0xfb,
    FILL_NEW = 0xcd,
    FILL_FREED = 0xdd
};

_Static_assert(RED_ZONE % _Alignof(max_align_t) == 0, "blocks keep malloc's alignment");

struct block {
    struct block *next_in_bucket, *next_freed;
    unsigned char *bytes;
    size_t size;
    const void *allocated_at, *freed_at; /* freed_at is null while the block is live */
    bool is_reached;                     /* from a root, during the search for leaks */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct block *first_buckets[FIRST_BUCKETS], **buckets = first_buckets;
static size_t bucket_count = FIRST_BUCKETS, block_count;
static struct block *oldest_freed, *newest_freed;
static size_t quarantined_bytes;
static atomic_bool check_always;

static void heap_hold(void)
{
    pthread_mutex_lock(&lock);
}

static void heap_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

static void heap_prepare(void)
{
    pthread_atfork(heap_hold, heap_unlock, heap_unlock);
}

static void heap_lock(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, heap_prepare);
    heap_hold();
}

/* The link that points to the record of this address, or the null that ends its bucket. */
static struct block **table_find(const void *bytes)
{
    uint64_t hash = (uint64_t)(uintptr_t)bytes * UINT64_C(0x9e3779b97f4a7c15) >> 32;
    struct block **link = &buckets[hash & (bucket_count - 1)];
    while (*link && (*link)->bytes != bytes)
        link = &(*link)->next_in_bucket;
    return link;
}

static void table_link(struct block *block)
{
    block->next_in_bucket = NULL;
    *table_find(block->bytes) = block;
}

/* Without the memory to grow, the table only gets slower. */
static void table_grow(void)
{
    struct block **old = buckets, **grown = calloc(bucket_count * 2, sizeof(struct block *));
    if (!grown)
        return;
    size_t old_count = bucket_count;
    buckets = grown;
    bucket_count *= 2;
    for (size_t i = 0; i < old_count; i++)
        for (struct block *block = old[i], *next; block; block = next) {
            next = block->next_in_bucket;
            table_link(block);
        }
    if (old != first_buckets)
        free(old);
}

/* Called with the lock held. site is null when no one call found the fault. */
static _Noreturn void block_abort(struct block block, const char *fault, const void *site)
{
    heap_unlock();
    report_abort("%s: block of %zu bytes at %p\n  allocated at %s%s%s%s%s", fault, block.size,
                 (void *)block.bytes, report_site(block.allocated_at).text,
                 block.freed_at ? "\n  freed at " : "",
                 block.freed_at ? report_site(block.freed_at).text : "",
                 site ? "\n  found at " : "", site ? report_site(site).text : "");
}

static void fill_verify(const struct block *block, ptrdiff_t offset, size_t size, int fill,
                        const char *fault, const void *site)
{
    const unsigned char *bytes = block->bytes + offset;
    if (!size || (*bytes == fill && !memcmp(bytes, bytes + 1, size - 1)))
        return;
    while (block->bytes[offset] == fill)
        offset++;
    char text[64];
    snprintf(text, sizeof text, "%s at offset %td", fault, offset);
    block_abort(*block, text, site);
}

static void block_verify(const struct block *block, const void *site)
{
    fill_verify(block, -RED_ZONE, RED_ZONE, FILL_RED, "heap underrun", site);
    fill_verify(block, (ptrdiff_t)block->size, RED_ZONE, FILL_RED, "heap overrun", site);
    if (block->freed_at)
        fill_verify(block, 0, block->size, FILL_FREED, "write after free", site);
}

static void table_verify(const void *site)
{
    for (size_t i = 0; i < bucket_count; i++)
        for (const struct block *block = buckets[i]; block; block = block->next_in_bucket)
            block_verify(block, site);
}

static void heap_enter(const void *site)
{
    heap_lock();
    if (check_always)
        table_verify(site);
}

static void *block_allocate(size_t size, int fill, const void *site)
{
    struct block *block = size <= PTRDIFF_MAX - 2 * RED_ZONE ? malloc(sizeof *block) : NULL;
    unsigned char *start = block ? malloc(size + 2 * (size_t)RED_ZONE) : NULL;
    if (!start) {
        free(block);
        errno = ENOMEM;
        return NULL;
    }
    unsigned char *bytes = start + RED_ZONE;
    *block = (struct block){.bytes = bytes, .size = size, .allocated_at = site};
    memset(start, FILL_RED, RED_ZONE);
    memset(bytes, fill, size);
    memset(bytes + size, FILL_RED, RED_ZONE);
    heap_enter(site);
    if (++block_count > bucket_count)
        table_grow();
    table_link(block);
    heap_unlock();
    return bytes;
}

/* Takes the lock, and returns the record of a live and intact block. */
static struct block *block_claim(const void *bytes, const char *if_freed, const void *site)
{
    heap_enter(site);
    struct block *block = *table_find(bytes);
    if (!block) {
        heap_unlock();
        report_abort(
            "foreign pointer: %p is not from hsrts_malloc, or was freed long ago\n  found at %s",
            bytes, report_site(site).text);
    }
    if (block->freed_at)
        block_abort(*block, if_freed, site);
    block_verify(block, site);
    return block;
}

static size_t block_footprint(const struct block *block)
{
    return sizeof *block + block->size + 2 * (size_t)RED_ZONE;
}

static void quarantine_release_oldest(const void *site)
{
    struct block *block = oldest_freed;
    block_verify(block, site);
    oldest_freed = block->next_freed;
    quarantined_bytes -= block_footprint(block);
    *table_find(block->bytes) = block->next_in_bucket;
    block_count--;
    free(block->bytes - RED_ZONE);
    free(block);
}

static void block_free(void *bytes, const void *site)
{
    struct block *block = block_claim(bytes, "double free", site);
    block->freed_at = site;
    memset(bytes, FILL_FREED, block->size);
    *(newest_freed ? &newest_freed->next_freed : &oldest_freed) = block;
    newest_freed = block;
    quarantined_bytes += block_footprint(block);
    while (quarantined_bytes > QUARANTINE_BYTES && oldest_freed != block)
        quarantine_release_oldest(site);
    heap_unlock();
}

void *hsrts_malloc(size_t size)
{
    return block_allocate(size, FILL_NEW, __builtin_return_address(0));
}

void *hsrts_calloc(size_t count, size_t size)
{
    size_t total;
    if (__builtin_mul_overflow(count, size, &total))
        total = SIZE_MAX;
    return block_allocate(total, 0, __builtin_return_address(0));
}

/* Always moves the block, so that a stale pointer to it is caught. */
void *hsrts_realloc(void *bytes, size_t size)
{
    const void *site = __builtin_return_address(0);
    if (!bytes)
        return block_allocate(size, FILL_NEW, site);
    size_t old_size = block_claim(bytes, "realloc after free", site)->size;
    heap_unlock();
    void *moved = block_allocate(size, FILL_NEW, site);
    if (moved) {
        memcpy(moved, bytes, size < old_size ? size : old_size);
        block_free(bytes, site);
    }
    return moved;
}

void hsrts_free(void *bytes)
{
    if (bytes)
        block_free(bytes, __builtin_return_address(0));
}

hsrts_status hsrts_heap_check(void)
{
    heap_lock();
    table_verify(__builtin_return_address(0));
    heap_unlock();
    return HSRTS_OK;
}

void heap_start(const struct flags *flags)
{
    check_always = flags->debug_sanity;
}

/* Marks the live blocks whose address is in this memory, and queues them by their unused link. */
static void mark_from(const unsigned char *bytes, size_t size, struct block **queue)
{
    for (size_t at = 0; at + sizeof(void *) <= size; at += sizeof(void *)) {
        void *word;
        memcpy(&word, bytes + at, sizeof word);
        struct block *block = *table_find(word);
        if (block && !block->freed_at && !block->is_reached) {
            block->is_reached = true;
            block->next_freed = *queue;
            *queue = block;
        }
    }
}

static void mark_root(const void *start, size_t size, void *context)
{
    (void)context;
    struct block *queue = NULL;
    heap_lock();
    mark_from(start, size, &queue);
    while (queue) {
        struct block *block = queue;
        queue = block->next_freed;
        block->next_freed = NULL;
        mark_from(block->bytes, block->size, &queue);
    }
    heap_unlock();
}

void heap_stop(void)
{
    struct block shown[LEAKS_SHOWN];
    size_t count = 0, bytes = 0;
    check_always = false;
    if (modules_visit_roots)
        modules_visit_roots(mark_root, NULL);
    heap_lock();
    table_verify(NULL);
    for (size_t i = 0; i < bucket_count; i++)
        for (struct block *block = buckets[i]; block; block = block->next_in_bucket) {
            bool is_leak = !block->freed_at && !block->is_reached;
            block->is_reached = false;
            if (!is_leak)
                continue;
            if (count < LEAKS_SHOWN)
                shown[count] = *block;
            count++;
            bytes += block->size;
        }
    heap_unlock();
    for (size_t i = 0; i < count && i < LEAKS_SHOWN; i++)
        report_print("leak: block of %zu bytes at %p\n  allocated at %s", shown[i].size,
                     (void *)shown[i].bytes, report_site(shown[i].allocated_at).text);
    if (count)
        report_print("%zu bytes leaked in %zu block%s", bytes, count, count == 1 ? "" : "s");
}

/* The checked heap, over malloc. Each block lies between two red zones; a freed block is filled
 * and kept in quarantine. */

#include "rts/flavour.h"
#include "rts/heap.h"
#include "rts/heap/checked_records.h"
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
    QUARANTINE_BLOCKS = 1 << 15,
    LOOK_AHEAD = 8,
    LEAKS_SHOWN = 20
};
enum {
    FILL_RED = 0xfb,
    FILL_NEW = 0xcd,
    FILL_FREED = 0xdd
};

_Static_assert(RED_ZONE % _Alignof(max_align_t) == 0, "blocks keep malloc's alignment");

_Static_assert(2 * RED_ZONE >= RECORD_SPAN, "each block has a record to itself");

#define SITE_UNRECORDED UINT32_MAX

struct block {
    unsigned char *bytes;
    struct record *record;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct block quarantine[QUARANTINE_BLOCKS]; /* a ring */
static size_t freed_count, released_count, quarantined_bytes;
static atomic_bool check_always;

static void heap_hold(void)
{
    pthread_mutex_lock(&lock);
}

static void heap_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

__attribute__((constructor)) static void heap_prepare(void)
{
    pthread_atfork(heap_hold, heap_unlock, heap_unlock);
}

/* Called with the lock held. site is 0 when no one call found the fault. */
static _Noreturn void block_abort(struct block block, const char *fault, uint32_t site)
{
    struct record record = *block.record;
    const char *allocated = site_text(record.allocated_at), *freed = site_text(record.freed_at),
               *found = site_text(site);
    heap_unlock();
    report_abort("%s: block of %zu bytes at %p\n  allocated at %s%s%s%s%s", fault,
                 (size_t)record.size, (void *)block.bytes, allocated,
                 record.freed_at ? "\n  freed at " : "", record.freed_at ? freed : "",
                 site ? "\n  found at " : "", site ? found : "");
}

static _Noreturn void fill_abort(struct block block, ptrdiff_t offset, int fill, const char *fault,
                                 uint32_t site)
{
    while (block.bytes[offset] == fill)
        offset++;
    char text[64];
    snprintf(text, sizeof text, "%s at offset %td", fault, offset);
    block_abort(block, text, site);
}

static bool zone_is_intact(const unsigned char *zone)
{
    unsigned char red[RED_ZONE];
    memset(red, FILL_RED, sizeof red);
    return !memcmp(zone, red, sizeof red);
}

static void block_verify(struct block block, uint32_t site)
{
    size_t size = block.record->size;
    if (!zone_is_intact(block.bytes - RED_ZONE))
        fill_abort(block, -RED_ZONE, FILL_RED, "heap underrun", site);
    if (!zone_is_intact(block.bytes + size))
        fill_abort(block, (ptrdiff_t)size, FILL_RED, "heap overrun", site);
    if (block.record->freed_at && size &&
        (*block.bytes != FILL_FREED || memcmp(block.bytes, block.bytes + 1, size - 1)))
        fill_abort(block, 0, FILL_FREED, "write after free", site);
}

static void record_verify(unsigned char *bytes, struct record *record, void *site)
{
    block_verify((struct block){bytes, record}, *(uint32_t *)site);
}

static void heap_verify(uint32_t site)
{
    records_visit(record_verify, &site);
}

__attribute__((noinline)) static uint32_t site_learn(const void *caller)
{
    heap_unlock();
    struct site_name name = report_site(caller);
    heap_hold();
    uint32_t site = site_add(caller, name.text);
    return site ? site : SITE_UNRECORDED;
}

/* Takes the lock and returns the caller's site. */
static uint32_t heap_enter(const void *caller)
{
    heap_hold();
    uint32_t site = site_find(caller);
    if (!site)
        site = site_learn(caller);
    if (check_always)
        heap_verify(site);
    return site;
}

static void *block_allocate(size_t size, int fill, const void *caller)
{
    unsigned char *start = size < PTRDIFF_MAX / 2 ? malloc(size + 2 * (size_t)RED_ZONE) : NULL;
    if (!start) {
        errno = ENOMEM;
        return NULL;
    }
    unsigned char *bytes = start + RED_ZONE;
    memset(start, FILL_RED, RED_ZONE);
    memset(bytes, fill, size);
    memset(bytes + size, FILL_RED, RED_ZONE);
    uint32_t site = heap_enter(caller);
    struct record *record = record_place(bytes);
    if (record)
        *record = (struct record){
            .size = size, .offset = (uintptr_t)bytes % RECORD_SPAN, .allocated_at = site};
    heap_unlock();
    if (record)
        return bytes;
    free(start);
    errno = ENOMEM;
    return NULL;
}

struct stray {
    const void *pointer;
    uint32_t site;
};

static void stray_blame(unsigned char *bytes, struct record *record, void *context)
{
    const struct stray *stray = context;
    ptrdiff_t offset = (ptrdiff_t)((uintptr_t)stray->pointer - (uintptr_t)bytes);
    if (offset < -RED_ZONE || offset >= (ptrdiff_t)record->size + RED_ZONE)
        return;
    char text[64];
    snprintf(text, sizeof text, "foreign pointer at offset %td", offset);
    block_abort((struct block){bytes, record}, text, stray->site);
}

/* Returns the block if it is live and intact. */
static struct block block_claim(void *bytes, const char *if_freed, uint32_t site)
{
    struct block block = {bytes, record_find(bytes)};
    if (!block.record) {
        records_visit(stray_blame, &(struct stray){bytes, site});
        const char *found = site_text(site);
        heap_unlock();
        report_abort(
            "foreign pointer: %p is not from hsrts_malloc, or was freed long ago\n  found at %s",
            bytes, found);
    }
    if (block.record->freed_at)
        block_abort(block, if_freed, site);
    block_verify(block, site);
    return block;
}

static void quarantine_release_oldest(uint32_t site)
{
    /* The oldest blocks have left the cache, and waiting for them would be most of the cost. */
    struct block soon = quarantine[(released_count + LOOK_AHEAD) % QUARANTINE_BLOCKS];
    if (soon.bytes) {
        __builtin_prefetch(soon.record);
        for (ptrdiff_t at = -RED_ZONE - 8; at < 192; at += 64)
            __builtin_prefetch(soon.bytes + at);
    }
    struct block block = quarantine[released_count++ % QUARANTINE_BLOCKS];
    block_verify(block, site);
    quarantined_bytes -= block.record->size;
    *block.record = (struct record){0};
    free(block.bytes - RED_ZONE);
}

static void block_free(void *bytes, const void *caller)
{
    uint32_t site = heap_enter(caller);
    struct block block = block_claim(bytes, "double free", site);
    block.record->freed_at = site;
    memset(bytes, FILL_FREED, block.record->size);
    quarantined_bytes += block.record->size;
    while (freed_count - released_count == QUARANTINE_BLOCKS ||
           (quarantined_bytes > QUARANTINE_BYTES && freed_count != released_count))
        quarantine_release_oldest(site);
    quarantine[freed_count++ % QUARANTINE_BLOCKS] = block;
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
    const void *caller = __builtin_return_address(0);
    if (!bytes)
        return block_allocate(size, FILL_NEW, caller);
    size_t old_size = block_claim(bytes, "realloc after free", heap_enter(caller)).record->size;
    heap_unlock();
    void *moved = block_allocate(size, FILL_NEW, caller);
    if (moved) {
        memcpy(moved, bytes, size < old_size ? size : old_size);
        block_free(bytes, caller);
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
    heap_verify(heap_enter(__builtin_return_address(0)));
    heap_unlock();
    return HSRTS_OK;
}

void heap_start(const struct flags *flags)
{
    check_always = flags->debug_sanity;
}

void heap_forget_code(const void *start, size_t size)
{
    heap_hold();
    sites_retire(start, size);
    heap_unlock();
}

/* Blocks that are reached but not yet searched. */
struct pending {
    struct block *blocks;
    size_t count, capacity;
};

/* Without memory a block stays unmarked, and so is listed as a leak. */
static void mark_from(const unsigned char *bytes, size_t size, struct pending *pending)
{
    for (size_t at = 0; at + sizeof(void *) <= size; at += sizeof(void *)) {
        void *word;
        memcpy(&word, bytes + at, sizeof word);
        struct record *record = record_find(word);
        if (!record || record->freed_at || record->is_reached)
            continue;
        if (pending->count == pending->capacity) {
            size_t capacity = pending->capacity * 2 + 64;
            struct block *grown = realloc(pending->blocks, capacity * sizeof *grown);
            if (!grown)
                return;
            pending->blocks = grown;
            pending->capacity = capacity;
        }
        record->is_reached = true;
        pending->blocks[pending->count++] = (struct block){word, record};
    }
}

static void mark_root(const void *start, size_t size, void *context)
{
    (void)context;
    struct pending pending = {0};
    heap_hold();
    mark_from(start, size, &pending);
    while (pending.count) {
        struct block block = pending.blocks[--pending.count];
        mark_from(block.bytes, block.record->size, &pending);
    }
    heap_unlock();
    free(pending.blocks);
}

struct leaks {
    size_t count, bytes;
    struct leak {
        void *bytes;
        size_t size;
        const char *site;
    } shown[LEAKS_SHOWN];
};

static void leak_note(unsigned char *bytes, struct record *record, void *context)
{
    struct leaks *leaks = context;
    bool is_leak = !record->freed_at && !record->is_reached;
    record->is_reached = false;
    if (!is_leak)
        return;
    if (leaks->count < LEAKS_SHOWN)
        leaks->shown[leaks->count] =
            (struct leak){bytes, record->size, site_text(record->allocated_at)};
    leaks->count++;
    leaks->bytes += record->size;
}

void heap_stop(void)
{
    struct leaks leaks = {0};
    check_always = false;
    if (modules_visit_roots)
        modules_visit_roots(mark_root, NULL);
    heap_hold();
    heap_verify(0);
    records_visit(leak_note, &leaks);
    heap_unlock();
    for (size_t i = 0; i < leaks.count && i < LEAKS_SHOWN; i++)
        report_print("leak: block of %zu bytes at %p\n  allocated at %s", leaks.shown[i].size,
                     leaks.shown[i].bytes, leaks.shown[i].site);
    if (leaks.count)
        report_print("%zu bytes leaked in %zu block%s", leaks.bytes, leaks.count,
                     leaks.count == 1 ? "" : "s");
}

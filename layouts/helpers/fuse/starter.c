/* The start-up code of a fused object, compiled when one is made. It runs before anything is
 * relocated, so it calls nothing and holds no pointers. */
#ifndef SOFLAV_STARTER_TABLES_H
#include "layouts/helpers/fuse/tables.h"
#endif

#include <stdbool.h>
#include <sys/syscall.h>

enum {
    READ_ONLY = 1,
    READ_WRITE = 3,
    PRIVATE_ANONYMOUS = 0x22,
    MOVE_TO_FIXED = 3,
    THIS_THREAD = 1,
    ADVICE_NORMAL = 0,
    ADVICE_HUGE_PAGES = 14,
    ADVICE_POPULATE_WRITE = 23,
    SMALL_PAGE = 4096,
    LARGEST_PAGE = 65536,
    HUGE_PAGE = 2 << 20,
    SHORTEST_MOVE = 16 * SMALL_PAGE /* less is copied faster than a mapping is moved */
};

uintptr_t soflav_unpack(void);
void soflav_seal(void);

/* The fuser fills this in. The static name is reached without the GOT. */
static const struct starter_tables filled = {.self = 1};
extern const struct starter_tables soflav_tables __attribute__((alias("filled")));

static const struct starter_tables *tables_find(void)
{
    const struct starter_tables *tables = &filled;
    __asm__("" : "+r"(tables)); /* hides the placeholder's value from the optimiser */
    return tables;
}

static long system_call(long number, uintptr_t address, uintptr_t size, uintptr_t third,
                        uintptr_t fourth, uintptr_t fifth)
{
#ifdef __aarch64__
    register long x8 __asm__("x8") = number;
    register uintptr_t x0 __asm__("x0") = address, x1 __asm__("x1") = size;
    register uintptr_t x2 __asm__("x2") = third, x3 __asm__("x3") = fourth;
    register uintptr_t x4 __asm__("x4") = fifth, x5 __asm__("x5") = 0;
    __asm__ volatile("svc 0"
                     : "+r"(x0)
                     : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5)
                     : "memory");
    return (long)x0;
#else
    register uintptr_t r10 __asm__("r10") = fourth, r8 __asm__("r8") = fifth;
    register uintptr_t r9 __asm__("r9") = 0;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(address), "S"(size), "d"(third), "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory");
    return number;
#endif
}

static long advise(uintptr_t address, uintptr_t size, uintptr_t advice)
{
    return system_call(__NR_madvise, address, size, advice, 0, 0);
}

static void unmap(uintptr_t start, uintptr_t end)
{
    if (start < end)
        system_call(__NR_munmap, start, end - start, 0, 0, 0);
}

/* madvise refuses an address that is not the start of a page. */
static uintptr_t page_mask(uintptr_t base)
{
    uintptr_t size = SMALL_PAGE;
    while (size < LARGEST_PAGE && advise(base + size, 0, ADVICE_NORMAL) != 0)
        size *= 2;
    return ~(size - 1);
}

#define FIRST(base, span) ((const void *)((base) + (span).address))
#define END(base, span) ((const void *)((base) + (span).address + (span).size))

/* Fresh memory in huge pages, which the kernel supplies and frees many times faster than as many
 * private copies of small ones. */
struct pool {
    uintptr_t next, end;
};

/* Not by mincore, for which a common filter of system calls kills the process. */
static long faults_so_far(void)
{
    struct {
        long before[8], minor_faults, after[9];
    } usage;
    usage.minor_faults = 0;
    system_call(__NR_getrusage, THIS_THREAD, (uintptr_t)&usage, 0, 0, 0);
    return usage.minor_faults;
}

/* One fault brings in the whole of a huge page. */
static bool becomes_huge(uintptr_t start)
{
    *(volatile char *)start = 0;
    long faults = faults_so_far();
    *(volatile char *)(start + HUGE_PAGE - 1) = 0;
    return faults_so_far() == faults;
}

/* Empty if the runs would not fill half a huge page, or the kernel gives none. */
static struct pool pool_open(const struct starter_span *run, const struct starter_span *end)
{
    uintptr_t size = HUGE_PAGE / 2;
    for (; run < end; run++)
        size += run->size < SHORTEST_MOVE ? 0 : run->size;
    size -= size % HUGE_PAGE;
    if (!size)
        return (struct pool){0, 0};
    long mapped = system_call(__NR_mmap, 0, size + HUGE_PAGE, READ_WRITE, PRIVATE_ANONYMOUS, 0);
    if (mapped < 0)
        return (struct pool){0, 0};
    uintptr_t start = ((uintptr_t)mapped + HUGE_PAGE - 1) & ~(uintptr_t)(HUGE_PAGE - 1);
    struct pool pool = {start, start + size};
    unmap((uintptr_t)mapped, start);
    unmap(pool.end, (uintptr_t)mapped + size + HUGE_PAGE);
    if (advise(start, size, ADVICE_HUGE_PAGES) == 0 && becomes_huge(start))
        return pool;
    unmap(start, pool.end);
    return (struct pool){0, 0};
}

/* Puts a copy of some pages in their place. False if it cannot. */
static bool pool_replace(struct pool *pool, uintptr_t address, uintptr_t size)
{
    typedef uint64_t line __attribute__((vector_size(64)));
    if (size < SHORTEST_MOVE || size > pool->end - pool->next)
        return false;
    for (uintptr_t at = 0; at < size; at += sizeof(line)) {
        *(line *)(pool->next + at) = *(const line *)(address + at);
        __asm__(""); /* keeps the loop from becoming a call of memcpy */
    }
    if (system_call(__NR_mremap, pool->next, size, size, MOVE_TO_FIXED, address) < 0)
        return false;
    pool->next += size;
    return true;
}

struct pointers {
    const uint64_t *entry, *end;
    uintptr_t next; /* the word that a bitmap would start at */
};

static void pointers_apply(struct pointers *pointers, uintptr_t base, uintptr_t below)
{
    for (; pointers->entry < pointers->end; pointers->entry++) {
        uint64_t entry = *pointers->entry, is_bitmap = entry & 1;
        uintptr_t at = is_bitmap ? pointers->next : entry;
        if (at >= below)
            return;
        for (uint64_t bits = is_bitmap ? entry >> 1 : 1; bits; bits &= bits - 1)
            ((uintptr_t *)(base + at))[__builtin_ctzll(bits)] += base;
        pointers->next = at + (is_bitmap ? 63 : 1) * sizeof at;
    }
}

/* The loader calls this as the resolver of the object's first indirect relocation. It works a run
 * of pages at a time, while the kernel's copy of them is still in the processor's cache. */
uintptr_t soflav_unpack(void)
{
    const struct starter_tables *tables = tables_find();
    uintptr_t base = (uintptr_t)tables - tables->self, mask = page_mask(base);
    const uintptr_t *got = (const uintptr_t *)(base + tables->got);
    struct pointers pointers = {FIRST(base, tables->pointers), END(base, tables->pointers), 0};
    const struct starter_import *import = FIRST(base, tables->imports);
    const struct starter_import *imports_end = END(base, tables->imports);
    const struct starter_span *run = FIRST(base, tables->written);
    const struct starter_span *end = END(base, tables->written);
    struct pool pool = -mask == SMALL_PAGE ? pool_open(run, end) : (struct pool){0, 0};

    for (; run < end; run++) {
        /* One call copies pages that would each fault. Before Linux 5.14 they still do. */
        if (!pool_replace(&pool, base + run->address, run->size))
            advise((base + run->address) & mask, (run->address & ~mask) + run->size,
                   ADVICE_POPULATE_WRITE);
        uintptr_t below = (uintptr_t)run->address + run->size;
        pointers_apply(&pointers, base, below);
        for (; import < imports_end && import->address < below; import++)
            *(uintptr_t *)(base + import->address) += got[import->slot];
    }
    unmap(pool.next, pool.end);
    return 0;
}

/* The first constructor. The loader honours only one PT_GNU_RELRO an object. */
void soflav_seal(void)
{
    const struct starter_tables *tables = tables_find();
    uintptr_t base = (uintptr_t)tables - tables->self, mask = page_mask(base);
    const struct starter_span *span = FIRST(base, tables->sealed);
    for (const struct starter_span *end = END(base, tables->sealed); span < end; span++) {
        uintptr_t start = (base + span->address) & mask;
        uintptr_t stop = (base + span->address + span->size) & mask;
        if (start < stop)
            system_call(__NR_mprotect, start, stop - start, READ_ONLY, 0, 0);
    }
}

/* The start-up code of a fused object, compiled when one is made. It runs before anything is
 * relocated, so it calls nothing and holds no pointers. */
#ifndef SOFLAV_STARTER_TABLES_H
#include "layouts/helpers/fuse/tables.h"
#endif

#include <sys/syscall.h>

enum {
    READ_ONLY = 1,
    ADVICE_NORMAL = 0,
    ADVICE_POPULATE_WRITE = 23,
    LARGEST_PAGE = 65536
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

static long system_call(long number, uintptr_t address, uintptr_t size, long argument)
{
#ifdef __aarch64__
    register long x8 __asm__("x8") = number, x2 __asm__("x2") = argument;
    register uintptr_t x0 __asm__("x0") = address, x1 __asm__("x1") = size;
    __asm__ volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2) : "memory");
    return (long)x0;
#else
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(address), "S"(size), "d"(argument)
                     : "rcx", "r11", "memory");
    return number;
#endif
}

/* madvise refuses an address that is not the start of a page. */
static uintptr_t page_mask(uintptr_t base)
{
    uintptr_t size = 4096;
    while (size < LARGEST_PAGE && system_call(__NR_madvise, base + size, 0, ADVICE_NORMAL) != 0)
        size *= 2;
    return ~(size - 1);
}

#define FIRST(base, span) ((const void *)((base) + (span).address))
#define END(base, span) ((const void *)((base) + (span).address + (span).size))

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

    for (const struct starter_span *end = END(base, tables->written); run < end; run++) {
        /* One call copies pages that would each fault. Before Linux 5.14 they still do. */
        system_call(__NR_madvise, (base + run->address) & mask, (run->address & ~mask) + run->size,
                    ADVICE_POPULATE_WRITE);
        uintptr_t below = (uintptr_t)run->address + run->size;
        pointers_apply(&pointers, base, below);
        for (; import < imports_end && import->address < below; import++)
            *(uintptr_t *)(base + import->address) += got[import->slot];
    }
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
            system_call(__NR_mprotect, start, stop - start, READ_ONLY);
    }
}

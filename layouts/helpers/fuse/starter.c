/* The start-up code of a fused object, compiled when one is made. It runs before anything is
 * relocated, so it calls nothing and holds no pointers. */
#ifndef SOFLAV_STARTER_TABLES_H
#include "layouts/helpers/fuse/tables.h"
#endif

#include <asm/unistd.h>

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

#define FOR_EACH(type, item, base, span)                                                           \
    for (const type *item = (const type *)((base) + (span).address),                               \
                    *end = item + (span).size / sizeof(type);                                      \
         item < end; item++) // NOLINT(bugprone-macro-parentheses)

/* The loader calls this as the resolver of the object's first indirect relocation. */
uintptr_t soflav_unpack(void)
{
    const struct starter_tables *tables = tables_find();
    uintptr_t base = (uintptr_t)tables - tables->self, mask = page_mask(base), *word = 0;

    /* One call copies a run of pages that would each fault. Before Linux 5.14 they still do. */
    FOR_EACH (struct starter_span, run, base, tables->written)
        system_call(__NR_madvise, (base + run->address) & mask, (run->address & ~mask) + run->size,
                    ADVICE_POPULATE_WRITE);

    FOR_EACH (uint64_t, entry, base, tables->pointers) {
        if (!(*entry & 1)) {
            word = (uintptr_t *)(base + *entry);
            *word++ += base;
            continue;
        }
        for (uint64_t bits = *entry >> 1; bits; bits &= bits - 1)
            word[__builtin_ctzll(bits)] += base; // NOLINT: a bitmap always follows an address
        word += 63;
    }

    const uintptr_t *got = (const uintptr_t *)(base + tables->got);
    FOR_EACH (struct starter_import, import, base, tables->imports)
        *(uintptr_t *)(base + import->address) += got[import->slot];
    return 0;
}

/* The first constructor. The loader honours only one PT_GNU_RELRO an object. */
void soflav_seal(void)
{
    const struct starter_tables *tables = tables_find();
    uintptr_t base = (uintptr_t)tables - tables->self, mask = page_mask(base);
    FOR_EACH (struct starter_span, span, base, tables->sealed) {
        uintptr_t start = (base + span->address) & mask;
        uintptr_t stop = (base + span->address + span->size) & mask;
        if (start < stop)
            system_call(__NR_mprotect, start, stop - start, READ_ONLY);
    }
}

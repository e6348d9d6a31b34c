#include "elf/loader/cache.h"

#include <ctype.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"

/* Sizes, and offsets of fields, in glibc's dl-cache.h. */
enum {
    OLD_COUNT = 12,
    OLD_HEADER = 16,
    OLD_ENTRY = 12
};
enum {
    NEW_COUNT = 20,
    NEW_BYTE_ORDER = 28,
    NEW_EXTENSION = 32,
    NEW_HEADER = 48,
    NEW_ENTRY = 24
};
enum {
    ENTRY_FLAGS = 0,
    ENTRY_NAME = 4,
    ENTRY_PATH = 8,
    ENTRY_HWCAP = 16
};
enum {
    SECTION_TAG = 0,
    SECTION_OFFSET = 8,
    SECTION_SIZE = 12,
    SECTION = 16,
    TAG_LEVELS = 1
};
enum {
    MARKED_LITTLE = 2,
    MARKED_BIG = 3,
    FLAGS_ANY_ELF = 1,
    FLAGS_LIBC6 = 3
};
enum {
    HWCAP_IS_LEVEL = 1 << 30,
    HWCAP_ISA_MASK = 0x3ff
}; /* in the upper half */
#define EXTENSION_MAGIC 0xeaa42174

/* 0 outside the file. */
static uint64_t number_at(const struct cache *cache, size_t offset, size_t width)
{
    uint64_t value = 0;
    if (offset > cache->size || width > cache->size - offset)
        return 0;
    for (size_t i = 0; i < width; i++)
        value = value << 8 |
                (unsigned char)cache->bytes[offset + (cache->is_big_endian ? i : width - 1 - i)];
    return value;
}

static const char *string_at(const struct cache *cache, size_t field)
{
    uint64_t offset = cache->strings + number_at(cache, field, 4);
    return offset < cache->size ? cache->bytes + offset : NULL;
}

static void read_levels(struct cache *cache, size_t extension)
{
    if (!extension || number_at(cache, extension, 4) != EXTENSION_MAGIC)
        return;
    size_t at = extension + 8;
    for (uint64_t left = number_at(cache, extension + 4, 4); left && at < cache->size; left--) {
        if (number_at(cache, at + SECTION_TAG, 4) == TAG_LEVELS) {
            cache->levels = number_at(cache, at + SECTION_OFFSET, 4);
            cache->level_count = number_at(cache, at + SECTION_SIZE, 4) / 4;
        }
        at += SECTION;
    }
}

static bool read_new(struct cache *cache, size_t start)
{
    if (start + NEW_HEADER > cache->size ||
        !text_after(cache->bytes + start, "glibc-ld.so.cache1.1"))
        return false;
    uint64_t mark = number_at(cache, start + NEW_BYTE_ORDER, 1);
    bool is_foreign = mark && (mark & 3) != (cache->is_big_endian ? MARKED_BIG : MARKED_LITTLE);
    cache->entries = start + NEW_HEADER;
    cache->entry_size = NEW_ENTRY;
    cache->count = is_foreign ? 0 : number_at(cache, start + NEW_COUNT, 4);
    cache->strings = start;
    read_levels(cache, number_at(cache, start + NEW_EXTENSION, 4));
    return true;
}

void cache_read(struct cache *cache, const struct files *files, const char *path,
                bool is_big_endian)
{
    *cache = (struct cache){.is_big_endian = is_big_endian};
    cache->bytes = files_read(files, path, &cache->size);
    if (!cache->bytes)
        return;
    if (!read_new(cache, 0) && cache->size > OLD_HEADER &&
        text_after(cache->bytes, "ld.so-1.7.0")) {
        cache->entries = OLD_HEADER;
        cache->entry_size = OLD_ENTRY;
        cache->count = number_at(cache, OLD_COUNT, 4);
        cache->strings = OLD_HEADER + cache->count * OLD_ENTRY;
        read_new(cache, (cache->strings + 7) & ~(size_t)7);
    }
    if (cache->count && cache->count > (cache->size - cache->entries) / cache->entry_size)
        cache->count = 0;
}

/* ldconfig's order: runs of digits compare as numbers, and after anything else. */
static int names_compare(const char *a, const char *b)
{
    while (*a) {
        bool a_counts = isdigit((unsigned char)*a), b_counts = isdigit((unsigned char)*b);
        if (a_counts != b_counts)
            return a_counts ? 1 : -1;
        if (a_counts) {
            char *a_end, *b_end;
            int difference = (int)(unsigned)(strtoul(a, &a_end, 10) - strtoul(b, &b_end, 10));
            if (difference)
                return difference;
            a = a_end;
            b = b_end;
        } else if (*a++ != *b++) {
            return a[-1] - b[-1];
        }
    }
    return -*b;
}

static int compare_with_entry(const struct cache *cache, const char *name, size_t index)
{
    const char *key = string_at(cache, cache->entries + index * cache->entry_size + ENTRY_NAME);
    return key ? names_compare(name, key) : 1;
}

/* The place of an entry's glibc-hwcaps directory among the usable ones, or SIZE_MAX. */
static size_t level_rank(const struct cache *cache, uint64_t hwcap, const struct hwcaps *hwcaps)
{
    size_t index = (uint32_t)hwcap;
    if (index >= cache->level_count || (hwcap >> 32 & HWCAP_ISA_MASK) > hwcaps->levels.count)
        return SIZE_MAX;
    /* Unlike an entry's strings, the loader counts these from the start of the file. */
    uint64_t name = number_at(cache, cache->levels + index * 4, 4);
    for (size_t i = 0; i < hwcaps->levels.count && name < cache->size; i++)
        if (text_equal(cache->bytes + name, hwcaps->levels.items[i]))
            return i;
    return SIZE_MAX;
}

const char *cache_find(const struct cache *cache, const char *name, int flags,
                       const struct hwcaps *hwcaps)
{
    /* The names descend, and the glibc-hwcaps entries of a name come before its others. */
    size_t first = 0;
    for (size_t end = cache->count; first < end;) {
        size_t middle = first + (end - first) / 2;
        if (compare_with_entry(cache, name, middle) < 0)
            first = middle + 1;
        else
            end = middle;
    }
    const char *best = NULL;
    size_t best_rank = SIZE_MAX;
    for (size_t i = first; i < cache->count && compare_with_entry(cache, name, i) == 0; i++) {
        size_t entry = cache->entries + i * cache->entry_size;
        int own = (int)number_at(cache, entry + ENTRY_FLAGS, 4);
        const char *path = string_at(cache, entry + ENTRY_PATH);
        if (!path || (own != flags && !(own == FLAGS_ANY_ELF && flags == FLAGS_LIBC6)))
            continue;
        uint64_t hwcap =
            cache->entry_size == NEW_ENTRY ? number_at(cache, entry + ENTRY_HWCAP, 8) : 0;
        if ((hwcap >> 32 & ~(uint64_t)HWCAP_ISA_MASK) == HWCAP_IS_LEVEL) {
            size_t rank = level_rank(cache, hwcap, hwcaps);
            best = rank < best_rank ? path : best;
            best_rank = rank < best_rank ? rank : best_rank;
        } else if (best || !(hwcap & ~hwcaps->legacy_bits)) {
            return best ? best : path;
        }
    }
    return best;
}

void cache_free(struct cache *cache)
{
    free(cache->bytes);
}

/* ld.so.cache, in both byte orders. */
#include "tests/fuzz/fuzz.h"

#include "elf/loader/cache.h"

enum {
    FLAGS_X86_64 = 0x303,
    FLAGS_I386 = 3
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const names[] = {"liblow.so", "libtoy.so.1", "libtoy.so.99999999999", ""};
    input_write("input", data, size);
    struct files files;
    files_init(&files, NULL);
    struct hwcaps hwcaps = {.legacy_bits = 2};
    strlist_add_each(&hwcaps.levels, "x86-64-v3", "x86-64-v2", NULL);
    for (int is_big_endian = 0; is_big_endian < 2; is_big_endian++) {
        struct cache cache;
        cache_read(&cache, &files, "input", is_big_endian);
        assert(cache.bytes);
        for (size_t i = 0; i < COUNT_OF(names); i++) {
            text_touch(cache_find(&cache, names[i], FLAGS_X86_64, &hwcaps));
            text_touch(cache_find(&cache, names[i], FLAGS_I386, &hwcaps));
        }
        cache_free(&cache);
    }
    hwcaps_free(&hwcaps);
    files_free(&files);
    return 0;
}

/* A module's ELF or PE file and its descriptor, as they are checked before any of it is loaded. */
#include "tests/fuzz/fuzz.h"

#include <dlfcn.h>

#include "rts/module/matching.h"
#include "rts/module/records.h"
#include "rts/module/windows_file.h"

static void read_records(struct span records)
{
    if (records_check(records, "input") != HSRTS_OK)
        return;
    struct line previous = records_find(records, HSRTS_KIND_MODULE);
    for (struct line line; records_next(&records, &line); previous = line) {
        text_touch(line_item(&line, "", "").doc);
        assert(!name_equal(line.name, previous.name) ||
               name_hash(line.name) == name_hash(previous.name));
        assert(type_equal(line.detail, line.detail));
        assert(type_equal(line.detail, previous.detail) ==
               type_equal(previous.detail, line.detail));
        version_satisfies(line.detail, previous.detail);
        interface_satisfies(line.detail, previous.detail);
    }
}

/* In a block of its own, so that a sanitizer sees its bounds. */
static void read_copy(const void *start, size_t size)
{
    AUTO_FREE unsigned char *copy = xmemdup(start, size, size);
    read_records((struct span){copy, size});
}

static void read_dll(const uint8_t *data, size_t size)
{
    AUTO_FREE unsigned char *copy = xmemdup(data, size, size);
    struct span bytes = {copy, size}, records;
    if (dll_check(bytes, "input", 0x8664, &records) != HSRTS_OK)
        return;
    read_copy(records.start, records.size);
    dll_digest(bytes, DIGEST_START);
}

__typeof__(dlopen) open_really __asm__("__real_dlopen");
__typeof__(dlopen) open_nothing __asm__("__wrap_dlopen");

/* Nothing is ever loaded. The runtime is static here, so it reads what a module needs first. */
void *open_nothing(const char *path, int mode)
{
    (void)path;
    return open_really("./absent", mode);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    read_copy(data, size);
    read_dll(data, size);
    input_write("input", data, size);
    struct image image;
    uint64_t digest = DIGEST_START;
    if (image_open(&image, "./input", size % 2) == HSRTS_OK) {
        read_copy(image.records.start, image.records.size);
        image_digest(&image, &digest);
        struct mapping mapping;
        assert(mapping_open(&mapping, &image, false) != HSRTS_OK);
    }
    image_close(&image);
    return 0;
}

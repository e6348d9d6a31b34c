#include "flavours/record.h"

#include "base/alloc.h"
#include "base/text.h"
#include "elf/symbols.h"

bool record_precedes_runtime(const char *file_name)
{
    static const char *const prefixes[] = {
        "crtbegin",   "clang_rt.crtbegin", "libasan.",         "libtsan.",          "liblsan.",
        "libhwasan.", "libclang_rt.asan",  "libclang_rt.tsan", "libclang_rt.hwasan"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (text_after(file_name, prefixes[i]))
            return true;
    return false;
}

bool record_needs_threads(const struct family *family, const struct flavour *flavour)
{
    return family->needs_threads && (flavour->traits & TRAIT_THREADED);
}

char *record_block_symbol(const struct family *family)
{
    return xasprintf("soflav_fallback_block_%08x", symbols_hash(family->fallback_block));
}

char *record_block_source(const struct family *family)
{
    AUTO_FREE char *symbol = record_block_symbol(family);
    return xasprintf("void %s(void);\nvoid %s(void) {}\n", symbol, symbol);
}

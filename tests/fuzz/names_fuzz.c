/* A flavour's name. */
#include "tests/fuzz/fuzz.h"

#include <string.h>

#include "flavours/family.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_FREE char *name = input_text(data, size);
    unsigned traits, again;
    if (traits_parse(name, &traits)) {
        AUTO_FREE char *standard = traits_name(traits);
        assert(traits_parse(standard, &again) && again == traits);
        assert((traits_of_name(name) & traits) == traits);
    }
    struct error error;
    AUTO_FAMILY struct family family = {
        .directory = xstrdup("/rts"), .name = xstrdup("toy"), .default_name = xstrdup("vanilla")};
    family_add_flavour(&family, "vanilla");
    family_add_flavour(&family, "thr_debug");
    family_find(&family, name, &error);
    if (flavour_name_check(name, &error)) {
        /* It must stay one directory in a RUNPATH. */
        assert(*name && strcmp(name, ".") != 0 && strcmp(name, "..") != 0);
        assert(!strpbrk(name, "/:$\n"));
        family_add_flavour(&family, name);
        assert(family_find(&family, name, &error));
    }
    return 0;
}

/* family.ini: what can be read and written again reads back the same. */
#include "tests/fuzz/fuzz.h"

#include <string.h>

#include "base/text.h"
#include "flavours/manifest.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    input_write(MANIFEST_NAME, data, size);
    AUTO_FAMILY struct family family = {0};
    struct error error;
    if (!manifest_load(&family, ".", &error))
        return 0;
    assert(family_default(&family));
    AUTO_FREE char *text = manifest_text(&family, &error);
    if (!text)
        return 0;
    input_write(MANIFEST_NAME, text, strlen(text));
    AUTO_FAMILY struct family again = {0};
    assert(manifest_load(&again, ".", &error));
    AUTO_FREE char *text_again = manifest_text(&again, &error);
    assert(text_equal(text, text_again));
    return 0;
}

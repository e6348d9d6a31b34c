#include "flavours/embedded.h"

#include "elf/evidence.h"

bool embedded_runtime(const struct family *family, const struct dso *dso)
{
    /* A program that needs the shared runtime may well interpose one of its functions. */
    for (size_t i = 0; i < dso->needed.count; i++)
        if (family_has_name(family, dso->needed.items[i]))
            return false;
    if (evidence_defines(dso, family->witness))
        return true;
    const char *text = family_get(family, LAYOUT_FINGERPRINT_SECTION, LAYOUT_FINGERPRINT_KEY);
    return text && *text && evidence_holds_text(dso, text);
}

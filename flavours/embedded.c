#include "flavours/embedded.h"

#include "elf/evidence.h"

static bool holds_fingerprint(const struct family *family, const struct dso *dso)
{
    const char *text = family_get(family, LAYOUT_FINGERPRINT_SECTION, LAYOUT_FINGERPRINT_KEY);
    return text && *text && evidence_holds_text(dso, text);
}

bool embedded_runtime(const struct family *family, const struct dso *dso)
{
    bool defines_witness = evidence_defines(dso, family->witness);
    /* A user of the shared runtime may well interpose one of its functions, or quote its text.
     * Only a copy of the runtime does both. */
    for (size_t i = 0; i < dso->needed.count; i++)
        if (family_has_name(family, dso->needed.items[i]))
            return defines_witness && holds_fingerprint(family, dso);
    return defines_witness || holds_fingerprint(family, dso);
}

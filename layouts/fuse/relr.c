#include "layouts/fuse/relr.h"

enum {
    WORD = sizeof(GElf_Addr)
};

bool relr_begin(struct relr *cursor, const struct dso *dso)
{
    GElf_Xword size = dso_tag(dso, DT_RELRSZ);
    Elf_Data *data = dso_data(dso, dso_tag(dso, DT_RELR), size, ELF_T_XWORD);
    *cursor = (struct relr){.entries = data ? data->d_buf : NULL, .left = data ? size / WORD : 0};
    return data || !size;
}

/* An even entry is an address, an odd one a bitmap of the next 63 words. */
bool relr_next(struct relr *cursor, GElf_Addr *address)
{
    for (; !cursor->bits; cursor->left--) {
        if (!cursor->left)
            return false;
        uint64_t entry = *cursor->entries++;
        cursor->bits = entry & 1 ? entry >> 1 : 1;
        cursor->at = entry & 1 ? cursor->next : entry;
        cursor->next = cursor->at + (entry & 1 ? 63 * WORD : WORD);
    }
    *address = cursor->at + (GElf_Addr)__builtin_ctzll(cursor->bits) * WORD;
    cursor->bits &= cursor->bits - 1;
    return true;
}

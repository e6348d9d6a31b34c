#include "elf/search_path.h"

#include <ctype.h>

#include "base/alloc.h"
#include "base/text.h"

const char *search_path_after_token(const char *text, const char *name)
{
    if (*text != '$')
        return NULL;
    bool braced = text[1] == '{';
    const char *rest = text_after(text + 1 + braced, name);
    if (!rest)
        return NULL;
    if (braced)
        return *rest == '}' ? rest + 1 : NULL;
    return isalnum((unsigned char)*rest) || *rest == '_' ? NULL : rest;
}

char *search_path_substitute(const char *entry, const struct search_tokens *tokens)
{
    const char *names[] = {"ORIGIN", "LIB", "PLATFORM"};
    const char *values[] = {tokens->origin, tokens->lib, tokens->platform};
    AUTO_STRLIST struct strlist pieces = {0};
    for (const char *at = entry; *at;) {
        const char *rest = NULL;
        for (size_t i = 0; i < COUNT_OF(names) && !rest; i++) {
            rest = values[i] ? search_path_after_token(at, names[i]) : NULL;
            if (rest) {
                strlist_take(&pieces, xstrndup(entry, (size_t)(at - entry)));
                strlist_add(&pieces, values[i]);
                entry = rest;
            }
        }
        at = rest ? rest : at + 1;
    }
    strlist_add(&pieces, entry);
    return strlist_join(&pieces, "");
}

void search_path_expand(struct strlist *directories, const char *text, const char *origin)
{
    AUTO_STRLIST struct strlist entries = {0};
    strlist_add_fields(&entries, text, ":");
    for (size_t i = 0; i < entries.count; i++)
        strlist_take(directories, search_path_substitute(
                                      entries.items[i], &(struct search_tokens){.origin = origin}));
}

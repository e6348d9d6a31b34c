#include "elf/search_path.h"

#include <ctype.h>

#include "base/alloc.h"
#include "base/text.h"

/* What follows the token, if `text` starts with it. To the loader, $ORIGINAL is plain text. */
static const char *after_origin(const char *text)
{
    const char *rest = text_after(text, "$ORIGIN");
    if (rest && !isalnum((unsigned char)*rest) && *rest != '_')
        return rest;
    return text_after(text, "${ORIGIN}");
}

static char *expand(const char *entry, const char *origin)
{
    AUTO_STRLIST struct strlist pieces = {0};
    for (const char *at = entry; *at;) {
        const char *rest = after_origin(at);
        if (rest) {
            strlist_take(&pieces, xstrndup(entry, (size_t)(at - entry)));
            entry = rest;
        }
        at = rest ? rest : at + 1;
    }
    strlist_add(&pieces, entry);
    return strlist_join(&pieces, origin);
}

void search_path_expand(struct strlist *directories, const char *text, const char *origin)
{
    AUTO_STRLIST struct strlist entries = {0};
    strlist_add_fields(&entries, text, ":");
    for (size_t i = 0; i < entries.count; i++)
        strlist_take(directories, expand(entries.items[i], origin));
}

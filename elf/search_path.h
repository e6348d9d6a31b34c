/* The text of a DT_RPATH or DT_RUNPATH entry. The caller owns the list. */
#ifndef SOFLAV_ELF_SEARCH_PATH_H
#define SOFLAV_ELF_SEARCH_PATH_H

#include "base/strlist.h"

/* What $ORIGIN, $LIB and $PLATFORM stand for. A token whose value is NULL stays as it is. */
struct search_tokens {
    const char *origin, *lib, *platform;
};

/* What follows $NAME or ${NAME}, if `text` starts with it. To glibc, $ORIGINAL is plain text. */
const char *search_path_after_token(const char *text, const char *name);
/* One entry with its tokens replaced. The caller frees it. */
char *search_path_substitute(const char *entry, const struct search_tokens *tokens);

/* Adds the directories of `text`, which may be NULL, with $ORIGIN and ${ORIGIN} replaced by
 * `origin`. Empty entries and other tokens stay as they are. */
void search_path_expand(struct strlist *directories, const char *text, const char *origin);

#endif

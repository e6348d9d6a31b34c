/* What a manifest's [ghc] section remembers of the installation that was adopted: lists of strings,
 * and the identity of the files that the layout was made from. The family owns all of it. */
#ifndef SOFLAV_FLAVOURS_ADOPTED_H
#define SOFLAV_FLAVOURS_ADOPTED_H

#include "flavours/family.h"

#define ADOPTED_SECTION "ghc"

/* `soflav run` sets this to FLAVOUR/SONAME if the user named no layout and the program is not seen
 * to load the bundled runtime. GHC's guard then stops a process that the launch has missed. */
#define ADOPTED_UNCLAIMED "SOFLAV_UNCLAIMED_FLAVOUR"

/* A list is stored as KEY.1, KEY.2 and so on, so that its items need no quoting. */
void adopted_set_list(struct family *family, const char *key, const struct strlist *items);
/* Appends the items to `items`. */
void adopted_get_list(const struct family *family, const char *key, struct strlist *items);

/* Records what these files hold now. */
bool adopted_watch(struct family *family, const struct strlist *files, struct error *error);
/* Fails, saying to adopt again, if a watched file is gone or holds other bytes. Costs one stat a
 * file while nobody has touched them. A family with no watched files passes. */
bool adopted_check(const struct family *family, struct error *error);

#endif

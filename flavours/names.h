/* Flavour names. A standard name is a set of traits, which users may spell in any order and letter
 * case; any other name is just a name. */
#ifndef SOFLAV_FLAVOURS_NAMES_H
#define SOFLAV_FLAVOURS_NAMES_H

#include "base/error.h"

enum trait {
    TRAIT_THREADED = 1,
    TRAIT_DEBUG = 2,
    TRAIT_EVENTLOG = 4
};

/* Reads parts such as "thr_debug", "Threaded+Eventlog" or "vanilla" (no traits). False if any part
 * is not a standard one. */
bool traits_parse(const char *text, unsigned *traits);
/* The standard spelling: "vanilla", "thr_l". The caller frees it. */
char *traits_name(unsigned traits);
/* What a flavour of this name can do: debug brings the eventlog, and other names bring nothing. */
unsigned traits_of_name(const char *name);

/* Fails if a flavour cannot be called this, because its directory would be misread. */
bool flavour_name_check(const char *name, struct error *error);

#endif

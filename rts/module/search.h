/* Finding a module's file and checking it. Call these under the platform's lock. */
#ifndef RTS_MODULE_SEARCH_H
#define RTS_MODULE_SEARCH_H

#include "rts/module/records.h"

enum {
    PATH_LIMIT = 4096
};

/* A checked file. The caller closes `image` after a success. */
struct candidate {
    char path[PATH_LIMIT];
    struct image image;
    struct line module;
};

/* Opens a path, or else the first file of that name on the load path that is a module of a fitting
 * version. Either may lack the extension. `version` may be NULL. */
hsrts_status search_open(struct candidate *candidate, const char *file, const char *version);
hsrts_status search_add_directory(const char *directory, size_t length);

/* A variable of the environment, unless the host or a set-id bit forbids reading it. */
const char *search_setting(const char *name);
/* Calls `each` on the fields of such a variable's list that are not empty, until one fails. */
hsrts_status search_each_field(const char *name, hsrts_status (*each)(const char *, size_t));

#endif

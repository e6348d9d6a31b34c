/* "Needs threads". Each threaded flavour needs a marker library, which exports one symbol. A second
 * library holds a data reference to that symbol and does not need the marker, so it loads only
 * where a threaded flavour has; otherwise the loader's error names the symbol, which says why.
 * All names are per family, as two families can share a process. AUTO_THREADS frees a local. */
#ifndef SOFLAV_LAYOUTS_THREADS_H
#define SOFLAV_LAYOUTS_THREADS_H

#include "layouts/layout.h"

/* All NULL unless the family has both threaded and unthreaded flavours. */
struct threads {
    char *marker_library, *marker_symbol;
    char *needs_library, *needs_symbol; /* a reference to this symbol keeps that library linked */
};

#define AUTO_THREADS __attribute__((cleanup(threads_free)))

struct threads threads_of_family(const struct family *family);
void threads_free(struct threads *threads);
/* Builds both libraries in `directory`. */
bool threads_build(const struct layout_plan *plan, const struct threads *threads,
                   const char *directory, struct error *error);

#endif

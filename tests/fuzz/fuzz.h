/* What the fuzz targets share. A target is NAME_fuzz.c, and defines LLVMFuzzerTestOneInput. It runs
 * in a scratch directory of its own, beside the files that `seeds` makes; see `run`. */
#ifndef SOFLAV_TESTS_FUZZ_H
#define SOFLAV_TESTS_FUZZ_H

#include <assert.h>
#include <stdint.h>

#include "base/alloc.h"
#include "base/strlist.h"

#ifdef NDEBUG
#error "the properties are assertions"
#endif

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Changes a few numbers in place, as `seed` decides. Offsets stay good, so a binary format is read
 * further than after an insertion. */
void input_damage(uint8_t *data, size_t size, unsigned seed);
/* Makes the input the whole of a file in the scratch directory. */
void input_write(const char *path, const void *data, size_t size);
/* The input up to its first NUL. The caller frees it. */
char *input_text(const uint8_t *data, size_t size);
/* Adds the input's lines to `words`. */
void input_lines(struct strlist *words, const uint8_t *data, size_t size);
/* Reads a string, which may be NULL, to its end, so that a sanitizer sees one that has none. */
void text_touch(const char *text);

#endif

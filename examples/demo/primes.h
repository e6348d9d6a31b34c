/* A library on the bundled runtime. It chooses no flavour. */
#ifndef PRIMES_H
#define PRIMES_H

#include <stddef.h>

/* How many primes are below `limit`. `*threads` is how many threads took part in counting. */
size_t primes_count(size_t limit, unsigned *threads);

/* Writes one byte past the end of a block, on purpose. */
void primes_overrun(void);

#endif

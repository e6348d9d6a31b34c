#include <hsrts.h>
#include <stdio.h>

#include "primes.h"

int main(int argc, char **argv)
{
    hsrts_init(&argc, &argv);
    unsigned threads;
    size_t count = primes_count(1000000, &threads);
    printf("%s: %zu primes below a million, counted on %u thread%s\n", hsrts_flavour(), count,
           threads, threads == 1 ? "" : "s");
    fflush(stdout);

    primes_overrun();
    printf("%s: a write past the end of a block went unnoticed\n", hsrts_flavour());
    hsrts_exit();
    return 0;
}

#include "primes.h"

#include <hsrts.h>
#include <stdatomic.h>
#include <stdbool.h>

struct tally {
    atomic_size_t primes;
    atomic_uint threads;
};

static bool is_prime(size_t number)
{
    for (size_t divisor = 2; divisor * divisor <= number; divisor++)
        if (number % divisor == 0)
            return false;
    return number >= 2;
}

static void count_range(size_t begin, size_t end, void *context)
{
    static _Thread_local bool seen;
    struct tally *tally = context;
    if (!seen)
        tally->threads++;
    seen = true;
    for (size_t number = begin; number < end; number++)
        if (is_prime(number))
            tally->primes++;
}

size_t primes_count(size_t limit, unsigned *threads)
{
    struct tally tally = {0};
    hsrts_parallel_for(0, limit, 0, count_range, &tally);
    *threads = tally.threads;
    return tally.primes;
}

void primes_overrun(void)
{
    const size_t length = 13;
    char *text = hsrts_malloc(length);
    if (text)
        text[length] = '\0';
    hsrts_free(text);
}

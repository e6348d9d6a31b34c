#include <err.h>

#include "tally.h"

const char *tally_flavour(void)
{
    return "checked";
}

int tally_add(int a, int b)
{
    int sum;
    if (__builtin_add_overflow(a, b, &sum))
        errx(1, "%d + %d overflows", a, b);
    return sum;
}

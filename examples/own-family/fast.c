#include "tally.h"

const char *tally_flavour(void)
{
    return "fast";
}

int tally_add(int a, int b)
{
    return (int)((unsigned)a + (unsigned)b);
}

#include <limits.h>
#include <stdio.h>

#include "tally.h"

int main(void)
{
    return printf("%s: %d + 1 = %d\n", tally_flavour(), INT_MAX, tally_add(INT_MAX, 1)) < 0;
}

#include <hsrts.h>

#include "greet.h"

const char *greet_flavour(void)
{
    return hsrts_flavour();
}

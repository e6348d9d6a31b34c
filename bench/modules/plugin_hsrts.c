/* The benchmark's module. stamp.c numbers the copies. */
#include <hsrts_module.h>

HSRTS_MODULE("m00000", "1.0", "Does next to nothing.");

static volatile int started;

HSRTS_INIT
{
    started = 1;
    return NULL;
}

/* Calls the runtime's cheapest function through a stub. */
#include <hsrts_module.h>

HSRTS_MODULE("calls", "1.0", "Calls the runtime.");

HSRTS_PRIMITIVE(long, calls_make, (long count), "Returns count.")
{
    long sum = 0;
    for (long i = 0; i < count; i++)
        sum += hsrts_workers();
    return sum;
}

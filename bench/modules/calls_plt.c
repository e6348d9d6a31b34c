/* The loop of calls_stub.c in a library that links the runtime. */
#include <hsrts.h>

long calls_make(long count);

long calls_make(long count)
{
    long sum = 0;
    for (long i = 0; i < count; i++)
        sum += hsrts_workers();
    return sum;
}

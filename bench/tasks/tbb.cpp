#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/parallel_invoke.h>

extern "C" {
#include "work.h"
}

void threads_start(int count)
{
    static tbb::global_control limit(tbb::global_control::max_allowed_parallelism, count);
}

// parallel_invoke keeps its tasks on the stack, where task_group allocates them.
long fib_run(long n)
{
    long a, b;
    if (n < 2)
        return n;
    tbb::parallel_invoke([&] { a = fib_run(n - 1); }, [&] { b = fib_run(n - 2); });
    return a + b;
}

void coarse_run(void)
{
    tbb::parallel_for(size_t(0), size_t(PIECES), piece_compute);
}

#include "work.h"

static int threads;

void threads_start(int count)
{
    threads = count;
}

static long fib(long n)
{
    long a = 0, b;
    if (n < 2)
        return n;
#pragma omp task shared(a)
    a = fib(n - 1);
    b = fib(n - 2);
#pragma omp taskwait
    return a + b;
}

long fib_run(long n)
{
    long result;
#pragma omp parallel num_threads(threads)
#pragma omp single
    result = fib(n);
    return result;
}

void coarse_run(void)
{
#pragma omp parallel for schedule(dynamic) num_threads(threads)
    for (size_t i = 0; i < PIECES; i++)
        piece_compute(i);
}

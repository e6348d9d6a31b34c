#include "work.h"

#include <hsrts.h>
#include <stdio.h>
#include <stdlib.h>

void threads_start(int count)
{
    char flag[16];
    snprintf(flag, sizeof flag, "-N%d", count);
    setenv("HSRTS", flag, 1);
    hsrts_init(NULL, NULL);
}

/* Replaces the number with its Fibonacci number. */
static void *fib(void *argument)
{
    long *n = argument, a = *n - 1, b = *n - 2;
    if (*n < 2)
        return NULL;
    hsrts_task task;
    hsrts_spawn(&task, fib, &a);
    fib(&b);
    hsrts_join(&task);
    *n = a + b;
    return NULL;
}

long fib_run(long n)
{
    fib(&n);
    return n;
}

static void pieces_compute(size_t begin, size_t end, void *unused)
{
    (void)unused;
    while (begin < end)
        piece_compute(begin++);
}

void coarse_run(void)
{
    hsrts_parallel_for(0, PIECES, 1, pieces_compute, NULL);
}

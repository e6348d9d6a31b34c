/* The two workloads, which each runtime implements in its own file. */
#ifndef BENCH_TASKS_WORK_H
#define BENCH_TASKS_WORK_H

#include <stddef.h>

enum {
    PIECES = 128
};

void threads_start(int count);

/* One task for each call that recurses. */
long fib_run(long n);

/* A parallel loop that calls piece_compute on each piece. */
void coarse_run(void);
void piece_compute(size_t piece);

#endif

/* Prints the best of a few timings: of fib in nanoseconds a task, or of coarse in milliseconds. */
#include "work.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    FIB_OF = 25,
    FIB_RESULT = 75025,
    FIB_TASKS = 121392,
    ROUNDS = 3
};

static unsigned long long results[PIECES];

void piece_compute(size_t piece)
{
    unsigned long long state = piece + 1;
    for (int i = 0; i < 200000; i++)
        state = (state ^ state >> 29) * 0xbf58476d1ce4e5b9;
    results[piece] = state;
}

static int coarse_is_whole(void)
{
    memset(results, 0, sizeof results);
    coarse_run();
    for (size_t i = 0; i < PIECES; i++)
        if (!results[i])
            return 0;
    return 1;
}

static double nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    int fine = !strcmp(argv[1], "fib");
    double best = 1e18;
    threads_start((int)strtol(argv[2], NULL, 10));
    for (int round = 0; round < ROUNDS; round++) {
        double start = nanoseconds();
        if (fine ? fib_run(FIB_OF) != FIB_RESULT : !coarse_is_whole()) {
            fprintf(stderr, "%s: wrong result\n", argv[0]);
            return 1;
        }
        double took = nanoseconds() - start;
        best = took < best ? took : best;
    }
    printf("%.1f\n", best / (fine ? FIB_TASKS : 1e6));
    return 0;
}

/* race [--cpu] ROUNDS COMMAND... [--vs COMMAND...]...
 * Runs the commands in turn, round after round, and prints the median milliseconds of each on one
 * line. Taking turns spreads the machine's noise evenly over them. Their output is discarded.
 * --cpu counts processor time, their children's included, in place of elapsed time. */
#include <fcntl.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    COMMAND_LIMIT = 16,
    ROUND_LIMIT = 5000
};

static bool counts_cpu;

static double now(void)
{
    struct rusage used;
    if (counts_cpu && getrusage(RUSAGE_CHILDREN, &used) == 0)
        return (double)(used.ru_utime.tv_sec + used.ru_stime.tv_sec) * 1e3 +
               (double)(used.ru_utime.tv_usec + used.ru_stime.tv_usec) / 1e3;
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6;
}

static double time_once(char **command, const posix_spawn_file_actions_t *actions)
{
    double start = now();
    pid_t child;
    int status;
    if (!command[0])
        exit(2);
    if (posix_spawnp(&child, command[0], actions, NULL, command, environ) != 0 ||
        waitpid(child, &status, 0) < 0 || status != 0) {
        fprintf(stderr, "race: %s failed\n", command[0]);
        exit(1);
    }
    return now() - start;
}

static int compare_times(const void *a, const void *b)
{
    double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

int main(int argc, char **argv)
{
    static double times[COMMAND_LIMIT][ROUND_LIMIT];
    counts_cpu = argc > 1 && strcmp(argv[1], "--cpu") == 0;
    argc -= counts_cpu;
    argv += counts_cpu;
    long rounds = argc > 2 ? strtol(argv[1], NULL, 10) : 0;
    if (rounds < 1 || rounds > ROUND_LIMIT)
        return 2;
    char **commands[COMMAND_LIMIT] = {argv + 2};
    size_t count = 1;
    for (int i = 2; i < argc && count < COMMAND_LIMIT; i++) {
        if (strcmp(argv[i], "--vs") == 0) {
            argv[i] = NULL;
            commands[count++] = argv + i + 1;
        }
    }
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);

    for (size_t i = 0; i < count; i++)
        time_once(commands[i], &actions);
    for (long round = 0; round < rounds; round++)
        for (size_t i = 0; i < count; i++)
            times[i][round] = time_once(commands[i], &actions);
    for (size_t i = 0; i < count; i++) {
        qsort(times[i], (size_t)rounds, sizeof(double), compare_times);
        printf("%.3f%c", times[i][rounds / 2], i + 1 < count ? ' ' : '\n');
    }
    return 0;
}

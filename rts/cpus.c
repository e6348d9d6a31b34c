#include "rts/cpus.h"

#include <limits.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Leaves in line the first line of the file that starts with prefix, without its newline. */
static bool line_find(const char *path, const char *prefix, char line[PATH_MAX])
{
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    bool found = false;
    while (!found && fgets(line, PATH_MAX, file))
        found = !strncmp(line, prefix, strlen(prefix));
    fclose(file);
    if (found)
        line[strcspn(line, "\n")] = '\0';
    return found;
}

unsigned cpus_within_quota(const char *mount, const char *group, unsigned limit)
{
    for (int length = (int)strlen(group); length >= 0; length--) {
        char path[PATH_MAX], line[PATH_MAX], *rest;
        if (group[length] && group[length] != '/')
            continue;
        if (snprintf(path, sizeof path, "%s%.*s/cpu.max", mount, length, group) >= PATH_MAX ||
            !line_find(path, "", line))
            continue;
        /* "QUOTA PERIOD", where a quota of "max" reads as 0. */
        unsigned long quota = strtoul(line, &rest, 10), period = strtoul(rest, NULL, 10);
        if (quota && period && (quota - 1) / period < limit)
            limit = (unsigned)((quota - 1) / period + 1);
    }
    return limit;
}

unsigned cpus_usable(unsigned limit)
{
    cpu_set_t sets[8]; /* the kernel refuses a mask smaller than its own, of up to 8192 CPUs */
    unsigned count =
        sched_getaffinity(0, sizeof sets, sets) ? 1 : (unsigned)CPU_COUNT_S(sizeof sets, sets);
    if (count > limit)
        count = limit;
    char line[PATH_MAX];
    if (!line_find("/proc/self/cgroup", "0::", line))
        return count;
    return cpus_within_quota("/sys/fs/cgroup", line + strlen("0::"), count);
}

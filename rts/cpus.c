#include "rts/cpus.h"

#include <limits.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static FILE *file_open(const char *directory, const char *name)
{
    char path[PATH_MAX];
    int length = snprintf(path, sizeof path, "%s/%s", directory, name);
    return length < PATH_MAX ? fopen(path, "re") : NULL;
}

/* The file's number at index, from 0. A missing one, or "max", reads as 0. */
static long long number_read(const char *directory, const char *name, int index)
{
    FILE *file = file_open(directory, name);
    if (!file)
        return 0;
    char line[64], *rest = fgets(line, sizeof line, file);
    fclose(file);
    long long number = 0;
    while (rest && index-- >= 0)
        number = strtoll(rest, &rest, 10);
    return number;
}

static unsigned quota_apply(long long quota, long long period, unsigned limit)
{
    bool lower = quota > 0 && period > 0 && (quota - 1) / period < limit;
    return lower ? (unsigned)((quota - 1) / period + 1) : limit;
}

unsigned cpus_within_quota(const char *mount, const char *group, unsigned limit)
{
    for (int length = (int)strlen(group); length >= 0; length--) {
        char path[PATH_MAX];
        if ((group[length] && group[length] != '/') ||
            snprintf(path, sizeof path, "%s%.*s", mount, length, group) >= PATH_MAX)
            continue;
        limit =
            quota_apply(number_read(path, "cpu.max", 0), number_read(path, "cpu.max", 1), limit);
        limit = quota_apply(number_read(path, "cpu.cfs_quota_us", 0),
                            number_read(path, "cpu.cfs_period_us", 0), limit);
    }
    return limit;
}

static bool controllers_have_cpu(char *list)
{
    while (list)
        if (!strcmp(strsep(&list, ",\n"), "cpu"))
            return true;
    return false;
}

/* mountinfo writes a space, tab, newline or backslash as a backslash and three octal digits. */
static char *path_unescape(char *path)
{
    char *out = path;
    for (const char *in = path; *in; in++) {
        if (*in == '\\' && strspn(in + 1, "01234567") >= 3) {
            *out++ = (char)((in[1] - '0') << 6 | (in[2] - '0') << 3 | (in[3] - '0'));
            in += 3;
        } else {
            *out++ = *in;
        }
    }
    *out = '\0';
    return path;
}

/* line is "ID PARENT DEVICE ROOT MOUNT ... - TYPE SOURCE OPTIONS". A container often sees only
 * the part of the hierarchy below ROOT. */
static unsigned mount_apply(char *line, bool unified, const char *group, unsigned limit)
{
    char *type = strstr(line, unified ? " - cgroup2 " : " - cgroup "), *fields[5];
    if (!type || (!unified && !controllers_have_cpu(strrchr(type, ' ') + 1)))
        return limit;
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++)
        if (!(fields[i] = strsep(&line, " ")))
            return limit;
    const char *root = path_unescape(fields[3]);
    size_t length = strcmp(root, "/") ? strlen(root) : 0;
    if (strncmp(group, root, length) != 0 || (group[length] && group[length] != '/'))
        return limit;
    return cpus_within_quota(path_unescape(fields[4]), group + length, limit);
}

/* entry is "ID:CONTROLLERS:GROUP", with no controllers for v2. */
static unsigned cgroup_apply(const char *process, char *entry, unsigned limit)
{
    entry[strcspn(entry, "\n")] = '\0';
    strsep(&entry, ":");
    char *controllers = strsep(&entry, ":");
    if (!entry)
        return limit;
    bool unified = !*controllers;
    FILE *mounts =
        unified || controllers_have_cpu(controllers) ? file_open(process, "mountinfo") : NULL;
    if (!mounts)
        return limit;
    char *line = NULL;
    for (size_t size = 0; getline(&line, &size, mounts) > 0;)
        limit = mount_apply(line, unified, entry, limit);
    free(line);
    fclose(mounts);
    return limit;
}

unsigned cpus_within_cgroups(const char *process, unsigned limit)
{
    FILE *groups = file_open(process, "cgroup");
    if (!groups)
        return limit;
    char *line = NULL;
    for (size_t size = 0; getline(&line, &size, groups) > 0;)
        limit = cgroup_apply(process, line, limit);
    free(line);
    fclose(groups);
    return limit;
}

unsigned cpus_usable(unsigned limit)
{
    cpu_set_t sets[8]; /* the kernel refuses a mask smaller than its own, of up to 8192 CPUs */
    unsigned count =
        sched_getaffinity(0, sizeof sets, sets) ? 1 : (unsigned)CPU_COUNT_S(sizeof sets, sets);
    return cpus_within_cgroups("/proc/self", count < limit ? count : limit);
}

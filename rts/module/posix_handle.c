#include "rts/module/posix_handle.h"

#include "rts/module/matching.h"
#include "rts/report.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <search.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* The loader answers a name that it has seen with the object that it loaded then, whatever is at
 * that path now. So each try gets a spelling of its own: the digits of a count, as "/" and "./". */
static void path_respell(char *spelled, size_t size, const char *path)
{
    static unsigned long count;
    char steps[4 * 8 * sizeof count + 1], *end = steps;
    for (unsigned long bits = ++count; bits; bits >>= 1)
        end = stpcpy(end, bits & 1 ? "./" : "/");
    const char *name = strrchr(path, '/') + 1;
    snprintf(spelled, size, "%.*s%s%s", (int)(name - path), path, steps, name);
}

static int compare_hashes(const void *a, const void *b)
{
    return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

static bool path_is_new(const char *path)
{
    static void *seen;
    void *hash = (void *)(uintptr_t)digest_add(DIGEST_START, path, strlen(path));
    return !tfind(hash, &seen, compare_hashes) && tsearch(hash, &seen, compare_hashes);
}

hsrts_status handle_open(void **handle, const struct image_file *file, int mode)
{
    char copy[64], spelled[PATH_MAX + 256];
    const char *path = file->path;
    int fd = file->is_whole ? memfd_create(strrchr(path, '/') + 1, MFD_CLOEXEC) : -1;
    if (file->is_whole && (fd < 0 || write(fd, file->head, file->size) != (ssize_t)file->size)) {
        report_fail(HSRTS_FAILED, "%s: cannot make a private copy: %s", path, strerror(errno));
        close(fd);
        return HSRTS_FAILED;
    }
    if (file->is_whole) { /* by process id, as a debugger would read its own /proc/self */
        snprintf(copy, sizeof copy, "/proc/%ld/fd/%d", (long)getpid(), fd);
        path = copy;
    }
    if (file->is_whole || !path_is_new(path)) {
        path_respell(spelled, sizeof spelled, path);
        path = spelled;
    }
    *handle = dlopen(path, mode);
    if (fd >= 0)
        close(fd);
    if (*handle)
        return HSRTS_OK;
    const char *why = dlerror();
    size_t length = strlen(path);
    return report_fail(HSRTS_UNRESOLVED, "%s: %s", file->path,
                       strncmp(why, path, length) == 0 && why[length] == ':' ? why + length + 2
                                                                             : why);
}

#include "rts/trace/eventlog_file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define SUFFIX ".eventlog"

static char chosen[PATH_MAX], name[PATH_MAX + 64];
static int descriptor = -1;
static unsigned logs_written;
static bool in_child;

void file_choose(const char *path)
{
    char wanted[PATH_MAX];
    snprintf(wanted, sizeof wanted, "%s%s", *path ? path : program_invocation_short_name,
             *path ? "" : SUFFIX);
    if (strcmp(wanted, chosen))
        logs_written = 0;
    memcpy(chosen, wanted, strlen(wanted) + 1);
}

const char *file_name(void)
{
    return name;
}

/* STEM[.PID][-N].eventlog, so that neither a child nor a restart overwrites an earlier log. */
static void name_build(void)
{
    struct stat status;
    if (!stat(chosen, &status) && !S_ISREG(status.st_mode)) {
        /* A pipe or device has no siblings, and two processes in one would garble it. */
        snprintf(name, sizeof name, "%s", in_child ? "/dev/null" : chosen);
        return;
    }
    size_t stem = strlen(chosen);
    if (stem >= strlen(SUFFIX) && !strcmp(chosen + stem - strlen(SUFFIX), SUFFIX))
        stem -= strlen(SUFFIX);
    char process[16] = "", number[16] = "";
    if (in_child)
        snprintf(process, sizeof process, ".%d", (int)getpid());
    if (logs_written)
        snprintf(number, sizeof number, "-%u", logs_written + 1);
    snprintf(name, sizeof name, "%.*s%s%s%s", (int)stem, chosen, process, number, chosen + stem);
}

static int file_open(void *unused)
{
    (void)unused;
    name_build();
    descriptor = open(name, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (descriptor < 0)
        return errno;
    logs_written++;
    return 0;
}

static int bytes_write(const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t written = write(descriptor, (const char *)bytes + done, size - done);
        if (written < 0 && errno != EINTR)
            return errno;
        if (written > 0)
            done += (size_t)written;
    }
    return 0;
}

/* A closed pipe or a limit on file size raises a signal, which would end the program. It is held
 * back for the write and then discarded, unless the host was already holding it. */
static int file_write(void *unused, const void *bytes, size_t size)
{
    (void)unused;
    sigset_t held, before;
    sigemptyset(&held);
    sigaddset(&held, SIGPIPE);
    sigaddset(&held, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &held, &before);
    int error = bytes_write(bytes, size);
    int raised = error == EPIPE ? SIGPIPE : error == EFBIG ? SIGXFSZ : 0;
    if (raised && !sigismember(&before, raised)) {
        sigemptyset(&held);
        sigaddset(&held, raised);
        sigtimedwait(&held, NULL, &(struct timespec){0});
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return error;
}

static void file_close(void *unused)
{
    (void)unused;
    if (descriptor >= 0)
        close(descriptor);
    descriptor = -1;
}

void file_leave_parent(void)
{
    file_close(NULL);
    in_child = true;
    logs_written = 0;
}

const hsrts_writer file_writer = {file_open, file_write, file_close, NULL};

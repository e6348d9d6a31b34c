#include "base/process.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/path.h"
#include "base/text.h"

void process_add_compiler(struct strlist *command, const char *text)
{
    if (!text || !text[strspn(text, " \t\n")])
        text = "cc";
    if (path_exists(text)) {
        strlist_add(command, text);
        return;
    }
    char **words = buildargv(text);
    strlist_add_vector(command, words);
    freeargv(words);
}

static bool start(const char *scratch, char *const argv[],
                  const posix_spawn_file_actions_t *actions, const posix_spawnattr_t *attributes,
                  pid_t *child, struct error *error)
{
    AUTO_STRLIST struct strlist changed = {0};
    /* clang puts a random digit for each '%' in a temporary file's path, and then cannot make it.
     */
    if (scratch && !strchr(scratch, '%')) {
        strlist_take(&changed, concat("TMPDIR=", scratch, NULL));
        for (char **entry = environ; *entry; entry++)
            if (!text_after(*entry, "TMPDIR="))
                strlist_add(&changed, *entry);
    }
    /* An ignored SIGCHLD, inherited from our parent, would throw the child's status away. */
    signal(SIGCHLD, SIG_DFL);
    errno = posix_spawnp(child, argv[0], actions, attributes, argv,
                         changed.count ? changed.items : environ);
    return errno == 0 || fail_errno(error, "cannot run %s", argv[0]);
}

bool process_wait(char *const argv[], int *status, struct error *error)
{
    return process_wait_in(NULL, argv, status, error);
}

bool process_wait_in(const char *scratch, char *const argv[], int *status, struct error *error)
{
    static const int watched[] = {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    sigset_t signals, before;
    sigemptyset(&signals);
    for (size_t i = 0; i < COUNT_OF(watched); i++)
        sigaddset(&signals, watched[i]);
    sigprocmask(SIG_BLOCK, &signals, &before);

    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    posix_spawnattr_setsigmask(&attributes, &before);
    pid_t child;
    bool started = start(scratch, argv, NULL, &attributes, &child, error);
    while (started && waitpid(child, status, WNOHANG) == 0) {
        int number = sigwaitinfo(&signals, NULL);
        if (number > 0 && number != SIGCHLD)
            kill(child, number);
    }
    posix_spawnattr_destroy(&attributes);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return started;
}

/* Closes `fd` and returns what was written to it, without the final newlines if `trim`. */
static char *take_text(int fd, bool trim)
{
    off_t size = lseek(fd, 0, SEEK_END);
    char *text = xcalloc(size > 0 ? (size_t)size + 1 : 1, 1);
    ssize_t length = size > 0 ? pread(fd, text, (size_t)size, 0) : 0;
    while (trim && length > 0 && text[length - 1] == '\n')
        text[--length] = '\0';
    close(fd);
    return text;
}

bool process_run(char *const argv[], char **output, struct error *error)
{
    return process_run_in(NULL, argv, output, error);
}

bool process_run_in(const char *scratch, char *const argv[], char **output, struct error *error)
{
    int out = memfd_create("output", MFD_CLOEXEC), err = memfd_create("errors", MFD_CLOEXEC);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    pid_t child;
    int status = 0;
    bool ran = (posix_spawn_file_actions_adddup2(&actions, out, STDOUT_FILENO) == 0 &&
                posix_spawn_file_actions_adddup2(&actions, err, STDERR_FILENO) == 0) ||
               fail_errno(error, "cannot capture the output of %s", argv[0]);
    ran = ran && start(scratch, argv, &actions, NULL, &child, error);
    while (ran && waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    posix_spawn_file_actions_destroy(&actions);

    AUTO_FREE char *messages = take_text(err, true);
    AUTO_FREE char *text = take_text(out, false);
    if (!ran)
        return false;
    for (char *at = messages; (at = strchr(at, '\n'));)
        *at = ' ';
    if (WIFSIGNALED(status))
        return fail(error, "%s was killed (%s) %s", argv[0], strsignal(WTERMSIG(status)), messages);
    if (status)
        return fail(error, "%s failed with status %d: %s", argv[0], WEXITSTATUS(status), messages);
    if (output)
        *output = xstrdup(text);
    return true;
}

bool process_replace(char *const argv[], struct error *error)
{
    execvp(argv[0], argv);
    return fail_errno(error, "cannot run %s", argv[0]);
}

_Noreturn void process_end_like(int status)
{
    if (!WIFSIGNALED(status))
        exit(WEXITSTATUS(status));
    /* The child's core dump is the one worth having. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    signal(WTERMSIG(status), SIG_DFL);
    raise(WTERMSIG(status));
    exit(128 + WTERMSIG(status));
}

#include "host/repl/compiler.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "base/text.h"
#include "host/toolchain.h"

/* No handler survives SIGKILL or _exit, so another process removes the directory. It has a session
 * of its own, to outlive a signal to our group, and is no child that a phrase could wait for. */
static bool janitor_start(struct compiler *compiler, struct error *error)
{
    int ends[2], status = 0;
    pid_t child = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
    if (child < 0)
        return fail_errno(error, "cannot start a process");
    if (child == 0) {
        setsid();
        child = fork();
        if (child != 0)
            _exit(child < 0);
        signal(SIGTERM, SIG_IGN);
        close(STDIN_FILENO);
        close(ends[1]);
        for (char byte; read(ends[0], &byte, 1) < 0 && errno == EINTR;)
            continue;
        _exit(!file_remove_tree(compiler->directory, error));
    }
    close(ends[0]);
    compiler->lifeline = ends[1];
    waitpid(child, &status, 0);
    return status == 0 || fail(error, "cannot start a process");
}

bool compiler_open(struct compiler *compiler, const char *command, struct error *error)
{
    process_add_compiler(&compiler->command, command);
    AUTO_FREE char *program = path_find_program(compiler->command.items[0], NULL);
    if (!program)
        return fail(error, "cannot run the compiler '%s'; name one with --cc or $CC",
                    compiler->command.items[0]);
    const char *temporary = getenv("TMPDIR");
    AUTO_FREE char *parent = path_resolve(temporary && *temporary ? temporary : "/tmp");
    compiler->directory = path_join(parent, "soflav-repl-XXXXXX");
    if (!mkdtemp(compiler->directory))
        return fail_errno(error, "cannot make a directory in %s (set $TMPDIR)", parent);
    signal(SIGCHLD, SIG_DFL);
    if (!janitor_start(compiler, error)) {
        rmdir(compiler->directory);
        return false;
    }
    compiler->source = path_join(compiler->directory, "phrase.c");
    compiler->log = path_join(compiler->directory, "messages");
    AUTO_FREE char *headers = toolchain_headers();
    strlist_add_each(&compiler->command, "-shared", "-fPIC",
                     "-Werror=implicit-function-declaration", "-I", headers, "-I.",
                     compiler->source, NULL);
    /* tcc reaches some variables by 32-bit offsets, and would spread each phrase over 2 MiB. */
    if (toolchain_is_tcc(&compiler->command))
        strlist_take(&compiler->command, xasprintf("-Wl,-section-alignment=%x", getpagesize()));
    /* A runtime that is preloaded into us has no business in the compiler. */
    for (char **entry = environ; *entry; entry++) {
        if (!text_after(*entry, "LD_PRELOAD=") && !text_after(*entry, "TMPDIR=") &&
            !text_after(*entry, "LC_ALL="))
            strlist_add(&compiler->environment, *entry);
    }
    strlist_take(&compiler->environment, xasprintf("TMPDIR=%s", compiler->directory));
    strlist_add(&compiler->environment, "LC_ALL=C");
    return true;
}

/* Keeps the lines that state a fault, since the rest quote text that the user did not write; and
 * drops their columns, for the same reason. Output in no known form is kept whole. */
static void messages_read(const char *path, struct strlist *messages)
{
    AUTO_STRLIST struct strlist others = {0};
    AUTO_FREE char *line = NULL;
    FILE *in = fopen(path, "re");
    if (!in)
        return;
    bool placed = false;
    for (size_t size = 0; getline(&line, &size, in) > 0;) {
        *strchrnul(line, '\n') = '\0';
        const char *place = strstr(line, "<phrase>:");
        bool fault = strstr(line, " error: ") || strstr(line, " warning: ");
        if (fault && place) {
            placed = true;
            strlist_take(&others, xasprintf("line %ld:%s", strtol(strchr(place, ':') + 1, NULL, 10),
                                            strchrnul(place, ' ')));
        } else {
            strlist_add(&others, line);
        }
        if (fault)
            strlist_add_unique(messages, others.items[others.count - 1]);
    }
    fclose(in);
    if (!placed) {
        strlist_free(messages);
        strlist_add_vector(messages, others.items);
    }
}

bool compiler_run(const struct compiler *compiler, const char *source, const char *output,
                  struct strlist *messages, struct error *error)
{
    strlist_free(messages);
    unlink(compiler->source);
    if (!file_write_text(compiler->source, source, error))
        return false;
    AUTO_STRLIST struct strlist command = {0};
    strlist_add_vector(&command, compiler->command.items);
    strlist_add_each(&command, "-o", output, NULL);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, compiler->log,
                                     O_WRONLY | O_CREAT | O_TRUNC, 0600);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    /* Onto itself, which clears close-on-exec. */
    posix_spawn_file_actions_adddup2(&actions, compiler->lifeline, compiler->lifeline);
    pid_t child;
    int failure = posix_spawnp(&child, command.items[0], &actions, NULL, command.items,
                               compiler->environment.items);
    posix_spawn_file_actions_destroy(&actions);
    if (failure)
        return fail(error, "cannot run %s: %s", command.items[0], strerror(failure));
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    messages_read(compiler->log, messages);
    unlink(compiler->log);
    return status == 0 || fail(error, "the phrase does not compile with %s", command.items[0]);
}

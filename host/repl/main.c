/* The program behind `soflav repl`: options, and reading lines from a terminal or a pipe. */
#include <dlfcn.h>
#include <errno.h>
#include <gnu/lib-names.h>
#include <histedit.h>
#include <hsrts.h>
#include <locale.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/text.h"
#include "cli/cli.h"
#include "host/repl/commands.h"
#include "host/repl/session.h"
#include "host/repl/syntax.h"

enum {
    HISTORY_LINES = 1000,
    PHRASE_LINES = 10000
};

static struct session session;
static EditLine *editor; /* NULL unless we are on a terminal */
static History *past;
static char *pending; /* the lines of an unfinished phrase */
static size_t pending_lines;

static const char *prompt(EditLine *unused)
{
    (void)unused;
    return pending ? "... " : "> ";
}

static void editor_open(void)
{
    HistEvent event;
    setlocale(LC_CTYPE, "");
    past = history_init();
    history(past, &event, H_SETSIZE, HISTORY_LINES);
    editor = el_init("soflav", stdin, stdout, stderr);
    el_set(editor, EL_EDITOR, "emacs");
    el_set(editor, EL_SIGNAL, 1);
    el_set(editor, EL_PROMPT, prompt);
    el_set(editor, EL_HIST, history, past);
    el_source(editor, NULL);
    printf("C on the %s flavour. Type help for help.\n", hsrts_flavour());
}

static void pending_drop(void)
{
    free(pending);
    pending = NULL;
    pending_lines = 0;
}

static void interrupt(int number)
{
    (void)number;
}

/* Ctrl-C drops the phrase that is being typed. */
static char *line_edit(void)
{
    struct sigaction before;
    sigaction(SIGINT, &(struct sigaction){.sa_handler = interrupt}, &before);
    const char *line;
    for (int count; !(line = el_gets(editor, &count)) && count < 0 && errno == EINTR;) {
        putchar('\n');
        pending_drop();
    }
    sigaction(SIGINT, &before, NULL);
    HistEvent event;
    if (!line)
        putchar('\n');
    else if (*line != '\n')
        history(past, &event, H_ENTER, line);
    return line ? xstrdup(line) : NULL;
}

/* Without its ending; NULL at the end of the input. The caller frees it. */
static char *line_read(void)
{
    char *line = NULL;
    size_t size = 0;
    if (editor) {
        line = line_edit();
    } else if (getline(&line, &size, stdin) < 0) {
        free(line);
        return NULL;
    }
    for (size = line ? strlen(line) : 0; size && strchr("\r\n", line[size - 1]);)
        line[--size] = '\0';
    return line;
}

static enum outcome line_run(const char *line, struct error *error)
{
    enum outcome outcome =
        pending ? OUTCOME_NOT_A_COMMAND : commands_run(&session.scope, line, error);
    if (outcome != OUTCOME_NOT_A_COMMAND)
        return outcome;
    pending = reconcat(pending, pending ? pending : "", line, "\n", NULL);
    if (++pending_lines > PHRASE_LINES) {
        error_format(error, 0, "a phrase has more than %d lines; is a bracket open?", PHRASE_LINES);
        error_print(error);
        exit(EXIT_FAILURE);
    }
    if (syntax_is_unfinished(pending))
        return OUTCOME_DONE;
    AUTO_STRLIST struct strlist messages = {0};
    bool ran = session_run(&session, pending, &messages, error);
    for (size_t i = 0; i < messages.count; i++)
        text_print_line(stderr, messages.items[i]);
    pending_drop();
    return ran ? OUTCOME_DONE : OUTCOME_FAILED;
}

/* Whether every phrase succeeded. */
static bool input_run(void)
{
    struct error error;
    bool clean = true;
    for (enum outcome outcome = OUTCOME_DONE; outcome != OUTCOME_QUIT;) {
        AUTO_FREE char *line = line_read();
        if (!line)
            break;
        outcome = line_run(line, &error);
        fflush(stdout);
        if (outcome == OUTCOME_FAILED) {
            error_print(&error);
            clean = false;
        }
    }
    if (pending) {
        error_format(&error, 0, "the input ends inside a phrase; is a bracket or a ';' missing?");
        error_print(&error);
    }
    return clean && !pending;
}

static bool start(const char *compiler, struct error *error)
{
    /* Here once, instead of on every phrase's link line. */
    if (!dlopen(LIBM_SO, RTLD_NOW | RTLD_GLOBAL))
        return fail(error, "%s", dlerror());
    return compiler_open(&session.compiler, compiler, error);
}

/* Returns the exit status so far. */
static int options_apply(int argc, char **argv)
{
    static const struct option options[] = {
        {"cc", required_argument, NULL, 'c'}, {"path", required_argument, NULL, 'p'}, {0}};
    struct cli cli = {.command = &command_repl};
    struct error error;
    const char *compiler = getenv("CC");
    for (int option; (option = cli_next_option(&cli, argc, argv, "", options)) != -1;) {
        if (option == 'c')
            compiler = optarg;
        else if (hsrts_path_add(optarg) != HSRTS_OK)
            return cli_usage_error(&cli, "%s", hsrts_error());
    }
    if (optind < argc)
        return cli_usage_error(&cli, "unexpected '%s'; phrases come on standard input",
                               argv[optind]);
    return start(compiler, &error) ? EXIT_SUCCESS : cli_fail(&error);
}

int main(int argc, char **argv)
{
    hsrts_init(&argc, &argv);
    int status = options_apply(argc, argv);
    if (status != EXIT_SUCCESS) {
        hsrts_exit();
        return status;
    }
    if (isatty(STDIN_FILENO) && isatty(STDOUT_FILENO))
        editor_open();
    bool clean = input_run() || editor;
    if (editor) {
        el_end(editor);
        history_end(past);
    }
    hsrts_exit();
    return cli_finish(clean ? EXIT_SUCCESS : EXIT_FAILURE);
}

#include "rts/flags.h"

#include "rts/cpus.h"
#include "rts/report.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    ANY_FLAVOUR = -1
};

struct parser {
    struct flags *flags;
    unsigned allowed;
    bool wants_path; /* the last word was a bare -ol */
};

static hsrts_status path_set(struct parser *parser, char path[PATH_MAX], const char *value)
{
    if (*value && !(parser->allowed & HSRTS_ALLOW_PATHS))
        return report_fail(HSRTS_INVALID, "this program does not allow flags to name files");
    if (snprintf(path, PATH_MAX, "%s", value) >= PATH_MAX)
        return report_fail(HSRTS_INVALID, "the path is longer than %d bytes", PATH_MAX - 1);
    return HSRTS_OK;
}

static hsrts_status switch_set(bool *flag, const char *value)
{
    *flag = true;
    return *value ? report_fail(HSRTS_INVALID, "takes no value") : HSRTS_OK;
}

static hsrts_status info_parse(struct parser *parser, const char *value)
{
    return switch_set(&parser->flags->info, value);
}

static hsrts_status help_parse(struct parser *parser, const char *value)
{
    return switch_set(&parser->flags->help, value);
}

static hsrts_status workers_parse(struct parser *parser, const char *value)
{
    unsigned long count = *value ? strtoul(value, NULL, 10) : cpus_usable(FLAGS_MAX_WORKERS);
    if (value[strspn(value, "0123456789")] || count < 1 || count > FLAGS_MAX_WORKERS)
        return report_fail(HSRTS_INVALID, "needs a number from 1 to %d", FLAGS_MAX_WORKERS);
    parser->flags->workers = (unsigned)count;
    return HSRTS_OK;
}

static hsrts_status most_workers_parse(struct parser *parser, const char *value)
{
    hsrts_status status = workers_parse(parser, value);
    if (!status)
        parser->flags->workers = cpus_usable(parser->flags->workers);
    return status;
}

static hsrts_status events_parse(struct parser *parser, const char *value)
{
    struct flags *flags = parser->flags;
    flags->eventlog = true;
    flags->events = EVENTS_ALL;
    for (; *value; value++) {
        bool off = *value == '-';
        value += off;
        /* g, n, p and f are GHC's classes for things this runtime does not have. */
        if (!*value || !strchr("suagnpf", *value))
            return report_fail(HSRTS_INVALID, "the event classes are s, u and a");
        unsigned events = *value == 'a'   ? EVENTS_ALL
                          : *value == 's' ? EVENTS_TASKS
                          : *value == 'u' ? EVENTS_USER
                                          : 0;
        flags->events = off ? flags->events & ~events : flags->events | events;
    }
    return HSRTS_OK;
}

static hsrts_status output_parse(struct parser *parser, const char *value)
{
    parser->wants_path = !*value;
    return path_set(parser, parser->flags->eventlog_path, value);
}

static hsrts_status summary_parse(struct parser *parser, const char *value)
{
    parser->flags->summary = true;
    return path_set(parser, parser->flags->summary_path, strcmp(value, "stderr") ? value : "");
}

static hsrts_status debug_parse(struct parser *parser, const char *value)
{
    if (value[strspn(value, "sS")])
        return report_fail(HSRTS_INVALID, "the debug flags are -Ds and -DS");
    parser->flags->debug_tasks |= strchr(value, 's') != NULL;
    parser->flags->debug_sanity |= strchr(value, 'S') != NULL;
    return HSRTS_OK;
}

static const struct option {
    const char *name, *value;
    unsigned permission;
    int feature;
    hsrts_status (*parse)(struct parser *, const char *value);
    const char *help;
} options[] = {
    {"-?", "", HSRTS_ALLOW_INFO, ANY_FLAVOUR, help_parse, "print this and exit"},
    {"--info", "", HSRTS_ALLOW_INFO, ANY_FLAVOUR, info_parse, "describe the runtime and exit"},
    {"-s", "[FILE]", HSRTS_ALLOW_SUMMARY, ANY_FLAVOUR, summary_parse, "print a summary at exit"},
    {"-N", "[COUNT]", HSRTS_ALLOW_WORKERS, HSRTS_THREADS, workers_parse,
     "run tasks on COUNT threads, or one a usable CPU"},
    {"-maxN", "[COUNT]", HSRTS_ALLOW_WORKERS, HSRTS_THREADS, most_workers_parse,
     "as a bare -N, but on at most COUNT threads"},
    {"-l", "[CLASSES]", HSRTS_ALLOW_EVENTLOG, HSRTS_EVENTLOG, events_parse,
     "log events: s tasks, u user, a all; -X leaves X out"},
    {"-ol", "FILE", HSRTS_ALLOW_EVENTLOG, HSRTS_EVENTLOG, output_parse,
     "with -l, log to FILE, not PROGRAM.eventlog"},
    {"-D", "[sS]", HSRTS_ALLOW_DEBUG, HSRTS_CHECKS, debug_parse,
     "s: print tasks; S: check the whole heap at each call"},
};

enum {
    OPTION_COUNT = sizeof options / sizeof *options
};

static hsrts_status word_apply(struct parser *parser, const char *word)
{
    if (parser->wants_path && *word == '-')
        return report_fail(HSRTS_INVALID, "-ol needs a file name first");
    if (parser->wants_path)
        return output_parse(parser, word);
    for (const struct option *option = options; option < options + OPTION_COUNT; option++) {
        size_t length = strlen(option->name);
        if (strncmp(word, option->name, length))
            continue;
        if (!(parser->allowed & option->permission))
            return report_fail(HSRTS_INVALID, "this program does not allow it");
        if (option->feature != ANY_FLAVOUR && hsrts_supports(option->feature))
            return HSRTS_UNSUPPORTED;
        return option->parse(parser, word + length);
    }
    return report_fail(HSRTS_INVALID, "unknown; +RTS -? lists the flags");
}

static hsrts_status word_parse(struct parser *parser, const char *word)
{
    hsrts_status status = word_apply(parser, word);
    return status ? report_fail(status, "flag %.200s: %s", word, hsrts_error()) : HSRTS_OK;
}

static hsrts_status parser_finish(const struct parser *parser)
{
    return parser->wants_path ? report_fail(HSRTS_INVALID, "flag -ol: needs a file name")
                              : HSRTS_OK;
}

hsrts_status flags_parse_text(struct flags *flags, unsigned allowed, const char *text)
{
    static const char spaces[] = " \t\n\r\v\f";
    struct parser parser = {flags, allowed, false};
    char *copy = strdup(text), *rest;
    if (!copy)
        return report_fail(HSRTS_FAILED, "out of memory");
    hsrts_status status = HSRTS_OK;
    for (char *word = strtok_r(copy, spaces, &rest); word && !status;
         word = strtok_r(NULL, spaces, &rest))
        status = word_parse(&parser, word);
    free(copy);
    return status ? status : parser_finish(&parser);
}

enum section {
    IN_PROGRAM,
    IN_RUNTIME,
    PAST_FLAGS
};
enum role {
    FOR_PROGRAM,
    FOR_RUNTIME,
    SEPARATOR
};

/* As in GHC, both --RTS and -- end the runtime's flags for good, and the program sees --. */
static enum role argument_classify(enum section *section, const char *argument)
{
    if (*section == PAST_FLAGS)
        return FOR_PROGRAM;
    if (!strcmp(argument, "--")) {
        *section = PAST_FLAGS;
        return FOR_PROGRAM;
    }
    if (!strcmp(argument, "--RTS"))
        *section = PAST_FLAGS;
    else if (!strcmp(argument, "+RTS"))
        *section = IN_RUNTIME;
    else if (!strcmp(argument, "-RTS"))
        *section = IN_PROGRAM;
    else
        return *section == IN_RUNTIME ? FOR_RUNTIME : FOR_PROGRAM;
    return SEPARATOR;
}

hsrts_status flags_parse_arguments(struct flags *flags, unsigned allowed, int argc, char **argv)
{
    struct parser parser = {flags, allowed, false};
    enum section section = IN_PROGRAM;
    hsrts_status status = HSRTS_OK;
    for (int i = 1; i < argc && !status; i++)
        if (argument_classify(&section, argv[i]) == FOR_RUNTIME)
            status = word_parse(&parser, argv[i]);
    return status ? status : parser_finish(&parser);
}

int flags_strip(int argc, char **argv)
{
    enum section section = IN_PROGRAM;
    int kept = argc > 0;
    for (int i = 1; i < argc; i++)
        if (argument_classify(&section, argv[i]) == FOR_PROGRAM)
            argv[kept++] = argv[i];
    if (kept < argc)
        argv[kept] = NULL;
    return kept;
}

bool flags_equal(const struct flags *a, const struct flags *b)
{
    return a->workers == b->workers && a->events == b->events && a->eventlog == b->eventlog &&
           a->summary == b->summary && a->debug_tasks == b->debug_tasks &&
           a->debug_sanity == b->debug_sanity && !strcmp(a->eventlog_path, b->eventlog_path) &&
           !strcmp(a->summary_path, b->summary_path);
}

void flags_print_help(void)
{
    printf("Usage: PROGRAM [ARGS] +RTS FLAGS [-RTS ARGS] [--RTS ARGS], or FLAGS in $HSRTS\n"
           "Flags of the %s flavour:\n",
           hsrts_flavour());
    for (const struct option *option = options; option < options + OPTION_COUNT; option++) {
        bool lacking = option->feature != ANY_FLAVOUR && hsrts_supports(option->feature);
        printf("  %s%-*s%s%s\n", option->name, 13 - (int)strlen(option->name), option->value,
               option->help, lacking ? " (needs another flavour)" : "");
    }
}

/* +RTS flags and $HSRTS, parsed into a plain value that owns no memory. */
#ifndef RTS_FLAGS_H
#define RTS_FLAGS_H

#include <hsrts.h>
#include <limits.h>
#include <stdbool.h>

enum {
    FLAGS_MAX_WORKERS = 1024
};
enum {
    EVENTS_TASKS = 1,
    EVENTS_USER = 2,
    EVENTS_ALL = EVENTS_TASKS | EVENTS_USER
};

struct flags {
    unsigned workers;
    unsigned events; /* the EVENTS_ classes that a log records */
    bool info, help, eventlog, summary, debug_tasks, debug_sanity;
    char eventlog_path[PATH_MAX], summary_path[PATH_MAX]; /* empty for the default */
};

#define FLAGS_DEFAULT ((struct flags){.workers = 1, .events = EVENTS_ALL})

/* Both add to flags; allowed is a set of HSRTS_ALLOW_ bits. text is split at white space. */
hsrts_status flags_parse_text(struct flags *flags, unsigned allowed, const char *text);
hsrts_status flags_parse_arguments(struct flags *flags, unsigned allowed, int argc, char **argv);

/* Removes the runtime's arguments in place and returns how many are left. */
int flags_strip(int argc, char **argv);

bool flags_equal(const struct flags *a, const struct flags *b);
void flags_print_help(void);

#endif

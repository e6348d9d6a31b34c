/* What the commands of `soflav` share: how one is described, how it finds the layout, reads its
 * options and reports. A command is a file that defines `command_NAME`, and a line in commands.def.
 * The functions that return an int return the exit status. */
#ifndef SOFLAV_CLI_CLI_H
#define SOFLAV_CLI_CLI_H

#include <getopt.h>
#include <jansson.h>

#include "flavours/family.h"

enum {
    EXIT_USAGE = 2
};

struct cli {
    const struct command *command;
    const char *layout; /* from --layout, or NULL */
};

struct command {
    const char *name;      /* one word, or two such as "adopt libs" */
    const char *arguments; /* for the usage line */
    const char *summary;
    const char *options; /* lines for --help, or NULL */
    const char *example;
    /* argv[0] is the last word of the name. */
    int (*run)(struct cli *cli, int argc, char **argv);
};

#define COMMAND(name) extern const struct command command_##name;
#include "cli/commands.def"
#undef COMMAND

/* getopt_long, with --help and --layout added. It ends the program after --help or a bad option,
 * so the caller sees only its own options, then -1. `letters` is getopt's, such as "o:" or "+". */
int cli_next_option(struct cli *cli, int argc, char **argv, const char *letters,
                    const struct option *options);

/* Prints the message and the command's usage line. */
int cli_usage_error(const struct cli *cli, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
int cli_fail(const struct error *error);
/* `status`, unless standard output could not be written. */
int cli_finish(int status);
void cli_print_help(const struct command *command);

/* The directory from --layout, else $SOFLAV_LAYOUT, else NULL. */
const char *cli_named_layout(const struct cli *cli);
/* Loads that layout, else the bundled one. */
bool cli_load_family(const struct cli *cli, struct family *family, struct error *error);
/* A file in the installation's lib/soflav, such as "soflav-wrapper". The caller frees it. */
char *cli_own_file(const char *name);

/* Prints a line on standard output as text_print does, and frees it. */
void cli_print_line(char *line);

/* A JSON string, or null for NULL. Bytes that are not UTF-8 become U+FFFD. */
json_t *cli_json_text(const char *text);
/* Prints the value in printable ASCII, so that no name can drive a terminal, and releases it. */
void cli_put_json(json_t *value);
/* The same, as a whole line. */
void cli_print_json(json_t *value);

#endif

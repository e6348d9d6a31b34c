#include "cli/cli.h"

#include <stdarg.h>
#include <string.h>

#include "base/alloc.h"
#include "base/path.h"
#include "base/text.h"
#include "flavours/manifest.h"

enum {
    OPTION_HELP = 0x10000,
    OPTION_LAYOUT
};

int cli_fail(const struct error *error)
{
    error_print(error);
    return EXIT_FAILURE;
}

int cli_finish(int status)
{
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    struct error error;
    error_format(&error, -1, "cannot write to standard output");
    return cli_fail(&error);
}

int cli_usage_error(const struct cli *cli, const char *format, ...)
{
    struct error error;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error.text, sizeof error.text, format, arguments);
    va_end(arguments);
    error_print(&error);
    if (cli->command)
        fprintf(stderr, "usage: soflav %s %s\n", cli->command->name, cli->command->arguments);
    else
        fputs("usage: soflav [--layout DIR] COMMAND; 'soflav --help' lists the commands\n", stderr);
    return EXIT_USAGE;
}

void cli_print_help(const struct command *command)
{
    printf("usage: soflav %s %s\n\n%s\n", command->name, command->arguments, command->summary);
    if (command->options)
        printf("\nOptions:\n%s", command->options);
    printf("\nExample:\n  %s\n", command->example);
}

int cli_next_option(struct cli *cli, int argc, char **argv, const char *letters,
                    const struct option *options)
{
    size_t count = 0;
    while (options && options[count].name)
        count++;
    AUTO_FREE struct option *all = XCNEWVEC(struct option, count + 3);
    if (count)
        memcpy(all, options, count * sizeof *options);
    all[count] = (struct option){"help", no_argument, NULL, OPTION_HELP};
    all[count + 1] = (struct option){"layout", required_argument, NULL, OPTION_LAYOUT};

    /* A ':' first, after any '+', tells a missing value from an unknown option. */
    bool in_order = *letters == '+';
    AUTO_FREE char *quiet = concat(in_order ? "+:h" : ":h", letters + in_order, NULL);
    int option;
    while ((option = getopt_long(argc, argv, quiet, all, NULL)) == OPTION_LAYOUT)
        cli->layout = optarg;
    if (option == ':')
        exit(cli_usage_error(cli, "%s needs a value", argv[optind - 1]));
    if (option == '?' && optopt && !text_after(argv[optind - 1], "--"))
        exit(cli_usage_error(cli, "unknown option '-%c'", optopt));
    if (option == '?')
        exit(cli_usage_error(cli, "unknown option '%s'", argv[optind - 1]));
    if (option != OPTION_HELP && option != 'h')
        return option;
    if (!cli->command)
        return 'h';
    cli_print_help(cli->command);
    exit(EXIT_SUCCESS);
}

/* Where soflav's files are, seen from the prefix. `make install` sets it from LIBDIR. */
#ifndef SOFLAV_OWN_DIRECTORY
#define SOFLAV_OWN_DIRECTORY "lib/soflav"
#endif

char *cli_own_file(const char *name)
{
    AUTO_FREE char *self = path_of_self();
    AUTO_FREE char *bin = path_parent(self ? self : ".");
    AUTO_FREE char *prefix = path_parent(bin);
    AUTO_FREE char *directory = path_join(prefix, SOFLAV_OWN_DIRECTORY);
    return path_join(directory, name);
}

const char *cli_named_layout(const struct cli *cli)
{
    const char *named = getenv("SOFLAV_LAYOUT");
    return cli->layout ? cli->layout : named && *named ? named : NULL;
}

bool cli_load_family(const struct cli *cli, struct family *family, struct error *error)
{
    if (cli->layout)
        return *cli->layout ? manifest_load(family, cli->layout, error)
                            : fail(error, "--layout is empty; give it a layout's directory");
    const char *named = cli_named_layout(cli);
    if (named)
        return manifest_load(family, named, error) || fail_within(error, "SOFLAV_LAYOUT");
    AUTO_FREE char *bundled = cli_own_file("rts");
    return manifest_load(family, bundled, error);
}

void cli_print_line(char *line)
{
    text_print_line(stdout, line);
    free(line);
}

json_t *cli_json_text(const char *text)
{
    json_t *value = text ? json_string(text) : json_null();
    if (value || !text)
        return value;
    AUTO_FREE char *mended = xcalloc(strlen(text) + 1, 3);
    for (char *end = mended; *text;) {
        size_t size = text_character_size(text);
        end = size ? mempcpy(end, text, size) : stpcpy(end, "\xef\xbf\xbd");
        text += size ? size : 1;
    }
    return json_string(mended);
}

/* DEL is the one control character that Jansson leaves as it is. */
static int put_json_piece(const char *piece, size_t size, void *unused)
{
    (void)unused;
    for (size_t i = 0; i < size; i++) {
        if (piece[i] == 0x7f)
            fputs("\\u007F", stdout);
        else
            putchar_unlocked(piece[i]);
    }
    return 0;
}

void cli_put_json(json_t *value)
{
    json_dump_callback(value, put_json_piece, NULL, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
    json_decref(value);
}

void cli_print_json(json_t *value)
{
    cli_put_json(value);
    putchar('\n');
}

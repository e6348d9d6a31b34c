#include <ctype.h>
#include <string.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/path.h"
#include "cli/cli.h"

enum {
    NAME_LIMIT = 64
};

static bool is_module_name(const char *name)
{
    for (const char *at = name; *at; at++)
        if (!isalnum((unsigned char)*at) && !strchr("-_", *at))
            return false;
    return isalpha((unsigned char)*name) && strlen(name) <= NAME_LIMIT;
}

static char *module_source(const char *name)
{
    AUTO_FREE char *identifier = xstrdup(name);
    for (char *hyphen = identifier; (hyphen = strchr(hyphen, '-'));)
        *hyphen = '_';
    return xasprintf("#include <hsrts_module.h>\n"
                     "\n"
                     "HSRTS_MODULE(\"%s\", \"1.0\", \"What the module is for.\");\n"
                     "\n"
                     "HSRTS_PRIMITIVE(long, %s_add, (long a, long b), \"Adds two numbers.\")\n"
                     "{\n"
                     "    hsrts_trace(\"adding\");\n"
                     "    return a + b;\n"
                     "}\n",
                     name, identifier);
}

static int module_new(struct cli *cli, int argc, char **argv)
{
    cli_next_option(cli, argc, argv, "", NULL);
    if (argc - optind != 1)
        return cli_usage_error(cli, "give one name");
    const char *name = argv[optind];
    if (!is_module_name(name))
        return cli_usage_error(cli,
                               "'%s' cannot name a module: use a letter, then letters, digits, "
                               "'-' and '_', up to %d in all",
                               name, NAME_LIMIT);
    AUTO_FREE char *file = concat(name, ".c", NULL);
    AUTO_FREE char *source = module_source(name);
    struct error error;
    if (path_exists(file)) {
        error_format(&error, 0, "%s exists; move it away or choose another name", file);
        return cli_fail(&error);
    }
    if (!file_write_text(file, source, &error))
        return cli_fail(&error);
    printf("wrote %s; build it with: soflav module build %s\n", file, file);
    return EXIT_SUCCESS;
}

const struct command command_module_new = {
    .name = "module new",
    .arguments = "NAME",
    .summary = "Write NAME.c, a working module for the bundled runtime.",
    .example = "soflav module new hello",
    .run = module_new,
};

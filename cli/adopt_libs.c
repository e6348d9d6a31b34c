#include <string.h>

#include "base/alloc.h"
#include "cli/adopt.h"
#include "cli/cli.h"
#include "layouts/libs.h"

static void replace(char **field, const char *value)
{
    free(*field);
    *field = xstrdup(value);
}

static void read_options(struct cli *cli, int argc, char **argv, struct layout_plan *plan,
                         struct strlist *archives)
{
    static const struct option options[] = {{"headers", required_argument, NULL, 'I'},
                                            {"final-dir", required_argument, NULL, 'd'},
                                            {"witness", required_argument, NULL, 'w'},
                                            {"cc", required_argument, NULL, 'c'},
                                            {"fingerprint", required_argument, NULL, 'f'},
                                            {"static", required_argument, NULL, 's'},
                                            {"static-libs", required_argument, NULL, 'l'},
                                            {"modules", no_argument, NULL, 'm'},
                                            {0}};
    for (int option; (option = cli_next_option(cli, argc, argv, "", options)) != -1;) {
        if (option == 'I')
            strlist_add(&plan->headers, optarg);
        else if (option == 'd')
            replace(&plan->family->directory, optarg);
        else if (option == 'w')
            replace(&plan->family->witness, optarg);
        else if (option == 'c')
            plan->compiler = optarg;
        else if (option == 's')
            strlist_add(archives, optarg);
        else if (option == 'l')
            plan->static_libs = optarg;
        else if (option == 'm')
            plan->modules = true;
        else
            family_set(plan->family, LAYOUT_FINGERPRINT_SECTION, LAYOUT_FINGERPRINT_KEY, optarg);
    }
}

typedef bool file_adder(struct layout_plan *plan, const char *name, const char *file,
                        struct error *error);

/* Adds each NAME=FILE of a list that ends with NULL, or is NULL. */
static int add_files(const struct cli *cli, struct layout_plan *plan, char **pairs, file_adder *add)
{
    for (; pairs && *pairs; pairs++) {
        const char *equals = strchr(*pairs, '=');
        if (!equals || equals == *pairs || !equals[1])
            return cli_usage_error(cli, "'%s' is not NAME=FILE", *pairs);
        AUTO_FREE char *name = xstrndup(*pairs, (size_t)(equals - *pairs));
        struct error error;
        if (!add(plan, name, equals + 1, &error))
            return cli_fail(&error);
    }
    return EXIT_SUCCESS;
}

static int adopt(struct cli *cli, int argc, char **argv, struct layout_plan *plan)
{
    AUTO_STRLIST struct strlist archives = {0};
    read_options(cli, argc, argv, plan, &archives);
    if (argc - optind < 2)
        return cli_usage_error(cli, "give a directory and at least one NAME=FILE");
    if (plan->family->directory && *plan->family->directory != '/')
        return cli_usage_error(cli, "--final-dir must be an absolute path");
    if (plan->static_libs && strpbrk(plan->static_libs, "\r\n#$"))
        return cli_usage_error(cli, "--static-libs cannot hold '#', '$' or a line break");
    int status = add_files(cli, plan, argv + optind + 1, libs_add);
    if (status == EXIT_SUCCESS)
        status = add_files(cli, plan, archives.items, libs_add_archive);
    if (status != EXIT_SUCCESS)
        return status;
    struct error error;
    return layout_write(plan, argv[optind], &error)
               ? adopt_summarise(argv[optind], plan->differences)
               : cli_fail(&error);
}

static int adopt_libs(struct cli *cli, int argc, char **argv)
{
    AUTO_FAMILY struct family family = {0};
    AUTO_FREE char *wrapper = cli_own_file("soflav-wrapper");
    AUTO_ABI_REPORT struct abi_report differences = {0};
    struct layout_plan plan = {
        .family = &family, .wrapper = wrapper, .compiler = "cc", .differences = &differences};
    int status = adopt(cli, argc, argv, &plan);
    libs_free(&plan);
    strlist_free(&plan.headers);
    return status;
}

const struct command command_adopt_libs = {
    .name = "adopt libs",
    .arguments = "[OPTIONS] DIR NAME=FILE...",
    .summary = "Make a layout from builds of one library. The first is the default.",
    .options =
        "  --headers PATH       copy a header, or a directory's contents, to DIR/include\n"
        "  --final-dir PATH     where DIR will be used from, if it is only staged here\n"
        "  --witness FUNCTION   a function that every build exports (default: one is found)\n"
        "  --fingerprint TEXT   text by which 'run' knows a static copy of the library\n"
        "  --static NAME=FILE   a flavour's archive, for a -static.pc file; may be repeated\n"
        "  --static-libs FLAGS  link flags that the archives need\n"
        "  --modules            add a -module.pc file, for plugins that do not link it\n"
        "  --cc COMPILER        builds the layout's helper files (default: cc)\n",
    .example = "soflav adopt libs blas serial=serial/libopenblas.so.0 thr=pthread/libopenblas.so.0",
    .run = adopt_libs,
};

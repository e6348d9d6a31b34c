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

static void read_options(struct cli *cli, int argc, char **argv, struct layout_plan *plan)
{
    static const struct option options[] = {
        {"headers", required_argument, NULL, 'I'},     {"final-dir", required_argument, NULL, 'd'},
        {"witness", required_argument, NULL, 'w'},     {"cc", required_argument, NULL, 'c'},
        {"fingerprint", required_argument, NULL, 'f'}, {0}};
    for (int option; (option = cli_next_option(cli, argc, argv, "", options)) != -1;) {
        if (option == 'I')
            strlist_add(&plan->headers, optarg);
        else if (option == 'd')
            replace(&plan->family->directory, optarg);
        else if (option == 'w')
            replace(&plan->family->witness, optarg);
        else if (option == 'c')
            plan->compiler = optarg;
        else
            family_set(plan->family, LAYOUT_FINGERPRINT_SECTION, LAYOUT_FINGERPRINT_KEY, optarg);
    }
}

static int adopt(struct cli *cli, int argc, char **argv, struct layout_plan *plan)
{
    read_options(cli, argc, argv, plan);
    if (argc - optind < 2)
        return cli_usage_error(cli, "give a directory and at least one NAME=FILE");
    if (plan->family->directory && *plan->family->directory != '/')
        return cli_usage_error(cli, "--final-dir must be an absolute path");
    struct error error;
    for (int i = optind + 1; i < argc; i++) {
        const char *equals = strchr(argv[i], '=');
        if (!equals || equals == argv[i] || !equals[1])
            return cli_usage_error(cli, "'%s' is not NAME=FILE", argv[i]);
        AUTO_FREE char *name = xstrndup(argv[i], (size_t)(equals - argv[i]));
        if (!libs_add(plan, name, equals + 1, &error))
            return cli_fail(&error);
    }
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
    .options = "  --headers PATH      copy a header, or a directory's contents, to DIR/include\n"
               "  --final-dir PATH    where DIR will be used from, if it is only staged here\n"
               "  --witness FUNCTION  a function that every build exports (default: one is found)\n"
               "  --fingerprint TEXT  text by which 'run' knows a static copy of the library\n"
               "  --cc COMPILER       builds the layout's helper files (default: cc)\n",
    .example = "soflav adopt libs blas serial=serial/libopenblas.so.0 thr=pthread/libopenblas.so.0",
    .run = adopt_libs,
};

#include "layouts/bundle.h"

#include <unistd.h>

#include "base/alloc.h"
#include "base/text.h"
#include "cli/cli.h"

#define ERASE_LINE "\r\033[K"

static void show_progress(const char *step, size_t done, size_t total)
{
    if (total)
        fprintf(stderr, ERASE_LINE "%s %zu/%zu", step, done + 1, total);
    else
        fprintf(stderr, ERASE_LINE "%s", step);
}

static json_t *list_json(const struct strlist *list)
{
    json_t *array = json_array();
    for (size_t i = 0; i < list->count; i++)
        json_array_append_new(array, cli_json_text(list->items[i]));
    return array;
}

static void print_json(const char *target, const struct bundle_result *result)
{
    const struct fuse_result *fused = &result->fused;
    json_t *kept = json_array();
    for (size_t i = 0; i < fused->kept.count; i++)
        json_array_append_new(kept,
                              json_pack("{so so}", "name", cli_json_text(fused->kept.items[i]),
                                        "reason", cli_json_text(fused->reasons.items[i])));
    cli_print_json(json_pack(
        "{so so so so so so so so}", "directory", cli_json_text(target), "files",
        list_json(&result->roots), "libraries", list_json(&result->libraries), "flavours",
        list_json(&result->flavours), "excluded", list_json(&result->excluded), "fused_name",
        cli_json_text(fused->name), "fused", list_json(&fused->members), "kept", kept));
}

static void print_list(const char *label, const struct strlist *list)
{
    AUTO_FREE char *joined = strlist_join(list, ", ");
    if (list->count)
        cli_print_line(concat(label, ": ", joined, NULL));
}

static void print_text(const char *target, const struct bundle_result *result, bool fuses)
{
    const struct fuse_result *fused = &result->fused;
    print_list(target, &result->roots);
    printf("  libraries: %zu\n", result->libraries.count + (fused->name != NULL));
    print_list("  flavours", &result->flavours);
    print_list("  excluded", &result->excluded);
    if (fuses)
        cli_print_line(fused->name
                           ? xasprintf("  fused: %zu into %s", fused->members.count, fused->name)
                           : xstrdup("  fused: nothing"));
    for (size_t i = 0; i < fused->kept.count; i++)
        cli_print_line(
            concat("  kept ", fused->kept.items[i], ": ", fused->reasons.items[i], NULL));
}

static int make(const struct cli *cli, struct bundle_request *request, const char *target,
                bool json)
{
    request->layout = cli_named_layout(cli);
    request->layout_is_forced = cli->layout != NULL;
    request->library_path = getenv("LD_LIBRARY_PATH");
    if (isatty(STDERR_FILENO) && !text_equal(getenv("TERM"), "dumb"))
        request->progress = show_progress;

    __attribute__((cleanup(bundle_result_free))) struct bundle_result result = {0};
    struct error error;
    bool written = bundle_write(request, target, &result, &error);
    if (request->progress)
        fputs(ERASE_LINE, stderr);
    if (!written)
        return cli_fail(&error);
    if (json)
        print_json(target, &result);
    else
        print_text(target, &result, request->fuses);
    return EXIT_SUCCESS;
}

static bool parse_form(const char *name, enum fuse_form *form)
{
    static const char *const names[] = {
        [FUSE_FAST] = "fast", [FUSE_RELR] = "relr", [FUSE_PLAIN] = "plain"};
    for (*form = FUSE_FAST; *form <= FUSE_PLAIN; ++*form)
        if (text_equal(name, names[*form]))
            return true;
    return false;
}

static void request_free(struct bundle_request *request)
{
    strlist_free(&request->files);
    strlist_free(&request->flavours);
    strlist_free(&request->excluded);
}

static int bundle(struct cli *cli, int argc, char **argv)
{
    static const struct option options[] = {{"output", required_argument, NULL, 'o'},
                                            {"flavour", required_argument, NULL, 'f'},
                                            {"exclude", required_argument, NULL, 'x'},
                                            {"fuse", no_argument, NULL, 'u'},
                                            {"relocations", required_argument, NULL, 'r'},
                                            {"cc", required_argument, NULL, 'c'},
                                            {"json", no_argument, NULL, 'j'},
                                            {0}};
    __attribute__((cleanup(request_free))) struct bundle_request request = {0};
    const char *target = NULL, *form = NULL;
    bool json = false;
    for (int option; (option = cli_next_option(cli, argc, argv, "o:", options)) != -1;) {
        if (option == 'o')
            target = optarg;
        else if (option == 'f')
            strlist_add_fields(&request.flavours, optarg, ",");
        else if (option == 'x')
            strlist_add(&request.excluded, optarg);
        else if (option == 'r')
            form = optarg;
        else if (option == 'c')
            request.compiler = optarg;
        request.fuses |= option == 'u';
        json |= option == 'j';
    }
    if (!target || optind == argc)
        return cli_usage_error(cli, "give a directory with -o, and at least one file");
    if (form && !request.fuses)
        return cli_usage_error(cli, "--relocations needs --fuse");
    if (form && !parse_form(form, &request.form))
        return cli_usage_error(cli, "--relocations is fast, relr or plain, not '%s'", form);
    strlist_add_vector(&request.files, argv + optind);
    return make(cli, &request, target, json);
}

const struct command command_bundle = {
    .name = "bundle",
    .arguments = "[--fuse] [OPTION...] -o DIR FILE...",
    .summary = "Gather programs and libraries into a directory that can be shipped.",
    .options =
        "  -o, --output DIR    the bundle; a new or empty directory, or a bundle to replace\n"
        "  --flavour NAME,...  only these, the default and the files' own (default: all)\n"
        "  --exclude GLOB      leave these libraries to the destination; may be repeated\n"
        "  --fuse              merge the runtime's client libraries, for a faster start\n"
        "  --relocations FORM  of the fused library: fast (default), relr or plain\n"
        "  --cc COMPILER       a C compiler for the files' machine\n"
        "  --json              describe the bundle in one line\n",
    .example = "soflav bundle --fuse -o dist app libplugin.so",
    .run = bundle,
};

#include "layouts/retarget.h"
#include "base/alloc.h"
#include "base/text.h"
#include "cli/cli.h"

struct batch {
    struct retarget_request request;
    bool json, failed;
};

static void report(struct batch *batch, const char *file, const struct retarget_result *result,
                   const struct error *error)
{
    batch->failed |= error != NULL;
    if (error)
        error_print(error);
    if (batch->json) {
        cli_print_json(json_pack("{so so so sb so}", "file", cli_json_text(file), "flavour",
                                 cli_json_text(error ? NULL : result->flavour->name), "layout",
                                 cli_json_text(result->family ? result->family->directory : NULL),
                                 "changed", result->changed || result->ordered, "error",
                                 cli_json_text(error ? error->text : NULL)));
    } else if (!error) {
        text_print(stdout, file);
        printf(": %s %s%s\n", result->changed ? "now" : "already", result->flavour->name,
               result->ordered ? ", libraries ordered" : "");
    }
}

/* Leaves in `files` those that wait for a dependency, unless this is their last chance. Says
 * whether any file changed. */
static bool retarget_round(struct batch *batch, struct strlist *files, bool is_last)
{
    struct strlist waiting = {0};
    bool changed = false;
    for (size_t i = 0; i < files->count; i++) {
        struct retarget_result result;
        struct error error;
        bool done = retarget_file(&batch->request, files->items[i], &result, &error);
        changed |= result.changed;
        if (result.waits && !is_last)
            strlist_add(&waiting, files->items[i]);
        else
            report(batch, files->items[i], &result, done ? NULL : &error);
    }
    strlist_free(files);
    *files = waiting;
    return changed;
}

static int retarget(struct cli *cli, int argc, char **argv)
{
    static const struct option options[] = {
        {"json", no_argument, NULL, 'j'}, {"order", no_argument, NULL, 'o'}, {0}};
    struct batch batch = {0};
    bool order = false;
    for (int option; (option = cli_next_option(cli, argc, argv, "", options)) != -1;) {
        batch.json |= option == 'j';
        order |= option == 'o';
    }
    if (argc - optind < 2)
        return cli_usage_error(cli, "give a flavour and at least one file");

    struct error error;
    AUTO_FAMILY struct family family = {0};
    AUTO_CATALOGUE struct catalogue catalogue = {0};
    AUTO_BINDINGS struct bindings bindings = {0};
    if (!cli_load_family(cli, &family, &error))
        return cli_fail(&error);
    struct loader *loader =
        loader_new(&(struct loader_environment){.library_path = getenv("LD_LIBRARY_PATH")});
    batch.request = (struct retarget_request){.flavour = argv[optind],
                                              .catalogue = &catalogue,
                                              .loader = loader,
                                              .bindings = &bindings,
                                              .family = &family,
                                              .order = order,
                                              .databases = getenv("GHC_PACKAGE_PATH"),
                                              .family_is_forced = cli->layout != NULL};
    AUTO_STRLIST struct strlist files = {0};
    strlist_add_vector(&files, argv + optind + 1);
    for (bool progress = true; files.count;)
        progress = retarget_round(&batch, &files, !progress);
    loader_free(loader);
    return batch.failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

const struct command command_retarget = {
    .name = "retarget",
    .arguments = "[--order] [--json] FLAVOUR FILE...",
    .summary = "Change the flavour of finished programs and libraries.",
    .options = "  --order  also order the libraries, for a faster start\n"
               "  --json   one line for each file\n",
    .example = "soflav retarget thr app libplugin.so",
    .run = retarget,
};

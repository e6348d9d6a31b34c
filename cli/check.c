#include <unistd.h>

#include "base/alloc.h"
#include "base/path.h"
#include "base/text.h"
#include "cli/cli.h"
#include "cli/findings_print.h"
#include "elf/tree.h"
#include "flavours/manifest.h"

struct check {
    struct inspector *inspector;
    struct tree tree;
    const char *root;
    bool json, failed;
};

static void report(struct check *check, const char *path, const struct findings *findings)
{
    check->failed |= findings->count > 0;
    if (check->json)
        cli_print_json(
            json_pack("{so so}", "file", cli_json_text(path), "findings", findings_json(findings)));
    else if (findings->count)
        findings_print(stdout, findings, isatty(STDOUT_FILENO) && !getenv("NO_COLOR"));
}

static void report_error(struct check *check, const struct error *error)
{
    fflush(stdout);
    error_print(error);
    check->failed = true;
}

static void check_file(struct check *check, const char *path, bool in_tree)
{
    AUTO_FINDINGS struct findings findings = {0};
    struct error error;
    if (!findings_of_file(&findings, check->inspector, path, &error)) {
        if (!in_tree) {
            report_error(check, &error);
            return;
        }
        AUTO_FREE char *prefix = concat(path, ": ", NULL);
        const char *cause = text_after(error.text, prefix);
        findings_add(&findings, "damaged-file", path, xstrdup(cause ? cause : error.text),
                     xasprintf("reinstall or rebuild %s", path));
    }
    report(check, path, &findings);
}

/* Another program's file may have the manifest's name. */
static bool layout_is_likely(const char *directory)
{
    AUTO_FREE char *wrapper = path_join(directory, "bin/soflav-wrapper");
    return path_exists(wrapper);
}

static void check_layout(struct check *check, const char *directory)
{
    AUTO_FINDINGS struct findings findings = {0};
    struct error error;
    const struct family *family =
        catalogue_add(inspector_catalogue(check->inspector), directory, &error);
    if (family)
        findings_of_layout(&findings, check->inspector, family);
    else if (layout_is_likely(directory))
        findings_add(&findings, "damaged-layout", directory, xstrdup(error.text),
                     xstrdup("reinstall the layout, or make it again with 'soflav adopt'"));
    else
        return;
    report(check, directory, &findings);
}

static void check_tree(struct check *check, const char *directory)
{
    struct tree *tree = &check->tree;
    /* In another root, a link's text means something else here. */
    tree_walk(tree, directory, MANIFEST_NAME, !check->root);
    for (size_t i = 0; i < tree->problems.count; i++) {
        struct error error;
        error_format(&error, 0, "%s", tree->problems.items[i]);
        report_error(check, &error);
    }
    for (size_t i = 0; i < tree->directories.count; i++)
        check_layout(check, tree->directories.items[i]);
    for (size_t i = 0; i < tree->files.count; i++)
        check_file(check, tree->files.items[i], true);
    strlist_free(&tree->problems);
    strlist_free(&tree->directories);
    strlist_free(&tree->files);
}

/* A layout that was asked for must exist; the bundled one need not be installed. */
static bool add_layout(struct check *check, const struct cli *cli, struct error *error)
{
    AUTO_FAMILY struct family family = {0};
    if (!cli_load_family(cli, &family, error))
        return !cli_named_layout(cli);
    return catalogue_add(inspector_catalogue(check->inspector), family.directory, error);
}

static int run_check(struct cli *cli, int argc, char **argv)
{
    static const struct option options[] = {
        {"json", no_argument, NULL, 'j'}, {"root", required_argument, NULL, 'r'}, {0}};
    struct check check = {0};
    for (int option; (option = cli_next_option(cli, argc, argv, "", options)) != -1;)
        if (option == 'j')
            check.json = true;
        else
            check.root = optarg;
    if (optind == argc)
        return cli_usage_error(cli, "name a file or a directory");
    struct error error;
    if (check.root && !path_is_directory(check.root)) {
        error_format(&error, 0, "--root %s is not a directory", check.root);
        return cli_fail(&error);
    }
    AUTO_FREE char *root = check.root ? path_resolve(check.root) : NULL;
    check.inspector = inspector_new(root);
    bool ready = add_layout(&check, cli, &error);
    if (!ready)
        report_error(&check, &error);
    for (int i = optind; ready && i < argc; i++)
        if (path_is_directory(argv[i]))
            check_tree(&check, argv[i]);
        else
            check_file(&check, argv[i], false);
    tree_free(&check.tree);
    inspector_free(check.inspector);
    return check.failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

const struct command command_check = {
    .name = "check",
    .arguments = "[--json] [--root DIR] PATH...",
    .summary = "Lint files and trees: will each load, on the flavour it chose?",
    .options = "  --json      print one JSON object for each file\n"
               "  --root DIR  look for libraries inside DIR, a staged tree or another system\n",
    .example = "soflav check build/",
    .run = run_check,
};

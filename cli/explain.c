#include "cli/explain.h"

#include <stdio_ext.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/path.h"
#include "base/text.h"
#include "cli/cli.h"
#include "cli/findings_print.h"

struct request {
    struct inquiry inquiry;
    struct explain_style style;
    const char *root;
    bool json, dot, startup;
};

void explain_paint(const struct explain_style *style, const char *colour, const char *text)
{
    if (style->colour)
        fputs(colour, stdout);
    text_print(stdout, text);
    if (style->colour)
        fputs("\033[0m", stdout);
}

const struct verdict *explain_verdict_on(const struct explanation *explanation,
                                         const struct loaded *object)
{
    for (size_t i = 0; i < explanation->verdicts.count; i++)
        if (explanation->verdicts.items[i].runtime == object)
            return &explanation->verdicts.items[i];
    return NULL;
}

static void print_text(const struct explanation *explanation, const struct explain_style *style)
{
    explain_print_tree(explanation, style);
    explain_print_sentences(explanation, style);
    findings_print(stdout, &explanation->findings, style->colour);
}

static bool explain_file(struct request *request, const char *file, bool is_last)
{
    AUTO_EXPLANATION struct explanation explanation = {0};
    struct error error;
    AUTO_STARTUP struct startup startup = {0};
    const char *bind_now = getenv("LD_BIND_NOW");
    if (!explanation_make(&explanation, &request->inquiry, file, &error) ||
        (request->startup &&
         !startup_count(&startup, &explanation.map, bind_now && *bind_now, &error))) {
        fflush(stdout); /* keeps the order where both streams go to one place */
        error_print(&error);
        return false;
    }
    if (request->json) {
        explain_print_json(&explanation, request->startup ? &startup : NULL);
    } else if (request->dot) {
        explain_print_dot(&explanation);
    } else {
        print_text(&explanation, &request->style);
        if (request->startup)
            explain_print_startup(&explanation, &startup, &request->style);
        if (!is_last)
            putchar('\n');
    }
    return explanation_is_sound(&explanation);
}

/* A layout that the user named must load. The bundled one need not be installed. */
static bool add_layout(const struct cli *cli, struct inquiry *inquiry, struct error *error)
{
    inquiry->thorough = cli_named_layout(cli) != NULL;
    struct family family = {0};
    if (!cli_load_family(cli, &family, error))
        return !inquiry->thorough;
    catalogue_take(&inquiry->catalogue, &family);
    return true;
}

static void read_options(struct cli *cli, int argc, char **argv, struct request *request)
{
    static const struct option options[] = {
        {"dlopen", required_argument, NULL, 'o'},
        {"root", required_argument, NULL, 'r'},
        {"json", no_argument, NULL, 'j'},
        {"dot", no_argument, NULL, 'd'},
        {"all", no_argument, NULL, 'a'},
        {"startup", no_argument, NULL, 's'},
        {0},
    };
    for (int option; (option = cli_next_option(cli, argc, argv, "a", options)) != -1;) {
        if (option == 'o')
            strlist_add(&request->inquiry.dlopens, optarg);
        else if (option == 'r')
            request->root = optarg;
        request->json |= option == 'j';
        request->startup |= option == 's';
        request->dot |= option == 'd';
        request->style.all |= option == 'a';
    }
    const char *no_colour = getenv("NO_COLOR");
    request->style.colour =
        isatty(STDOUT_FILENO) && !(no_colour && *no_colour) && !text_equal(getenv("TERM"), "dumb");
}

static int explain_files(struct cli *cli, struct request *request, char **files)
{
    static char buffer[1 << 16];
    struct error error;
    if (!*files)
        return cli_usage_error(cli, "no file given");
    if (request->json && request->dot)
        return cli_usage_error(cli, "give --json or --dot, not both");
    if (request->startup && request->dot)
        return cli_usage_error(cli, "give --startup or --dot, not both");
    if (strlist_contains(&request->inquiry.dlopens, ""))
        return cli_usage_error(cli, "--dlopen is empty; give it a library's name or path");
    if (request->root && !path_is_directory(request->root)) {
        error_format(&error, 0, "--root %s is not a directory", request->root);
        return cli_fail(&error);
    }
    if (!add_layout(cli, &request->inquiry, &error))
        return cli_fail(&error);

    setvbuf(stdout, buffer, _IOFBF, sizeof buffer);
    __fsetlocking(stdout, FSETLOCKING_BYCALLER);
    request->inquiry.catalogue.root = request->root;
    request->inquiry.loader = loader_new(&(struct loader_environment){
        .library_path = getenv("LD_LIBRARY_PATH"),
        .preload = getenv("LD_PRELOAD"),
        .root = request->root,
    });
    bool sound = true;
    for (; *files; files++)
        sound &= explain_file(request, *files, !files[1]);
    loader_free(request->inquiry.loader);
    return sound ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int run(struct cli *cli, int argc, char **argv)
{
    struct request request = {0};
    read_options(cli, argc, argv, &request);
    int status = explain_files(cli, &request, argv + optind);
    catalogue_free(&request.inquiry.catalogue);
    strlist_free(&request.inquiry.dlopens);
    return status;
}

const struct command command_explain = {
    .name = "explain",
    .arguments = "[OPTIONS] FILE... [--dlopen LIB]...",
    .summary = "Show what a file will load, which flavour that is, and who decided.",
    .options = "  --dlopen LIB  then open LIB, as a plugin host does; may be repeated\n"
               "  --root DIR    take absolute paths inside DIR\n"
               "  -a, --all     also list the needs that something loaded earlier answers\n"
               "  --startup     count the loader's work: look-ups, failed opens and relocations\n"
               "  --json        print one JSON object for each FILE\n"
               "  --dot         print a Graphviz graph for each FILE\n",
    .example = "soflav explain ./host --dlopen ./plugin.so",
    .run = run,
};

#include "flavours/abi.h"
#include "base/alloc.h"
#include "base/text.h"
#include "cli/cli.h"

/* Of each kind, without --all. */
enum {
    LISTED_LIMIT = 10
};

struct view {
    bool json, all, strict;
};

/* What was found for one file, or for any user if `file` is NULL. */
struct verdict {
    const char *file;
    size_t symbols;
    struct abi_report report;
};

static bool is_problem(const struct abi_difference *item, const struct view *view)
{
    return view->strict || item->severity > ABI_NOTE;
}

static size_t count_problems(const struct abi_report *report, const struct view *view)
{
    size_t count = 0;
    for (size_t i = 0; i < report->count; i++)
        count += is_problem(&report->items[i], view);
    return count;
}

static void print_json(const struct family *family, const struct verdict *verdict,
                       const struct view *view)
{
    json_t *flavours = json_array(), *findings = json_array(), *notes = json_array();
    for (size_t i = 0; i < family->flavour_count; i++)
        json_array_append_new(flavours, cli_json_text(family->flavours[i].name));
    for (size_t i = 0; i < verdict->report.count; i++) {
        const struct abi_difference *item = &verdict->report.items[i];
        json_array_append_new(is_problem(item, view) ? findings : notes,
                              json_pack("{ss so so ss}", "code", abi_kind_name(item->kind),
                                        "subject", cli_json_text(item->subject), "cause",
                                        cli_json_text(item->detail), "fix",
                                        abi_kind_fix(item->kind)));
    }
    cli_print_json(json_pack("{so so sb sI so so}", "file", cli_json_text(verdict->file),
                             "flavours", flavours, "substitutable", json_array_size(findings) == 0,
                             "symbols", (json_int_t)verdict->symbols, "findings", findings, "notes",
                             notes));
}

static void print_kind(const struct abi_report *report, enum abi_kind kind, const struct view *view)
{
    size_t problems = 0;
    for (size_t i = 0; i < report->count; i++) {
        const struct abi_difference *item = &report->items[i];
        bool problem = is_problem(item, view);
        if (item->kind != kind)
            continue;
        problems += problem;
        if (view->all || (problem && problems <= LISTED_LIMIT))
            cli_print_line(xasprintf("  %s%s: %s: %s", problem ? "" : "note: ", abi_kind_name(kind),
                                     item->subject, item->detail));
    }
    if (!view->all && problems > LISTED_LIMIT)
        printf("    and %zu more, which --all lists\n", problems - LISTED_LIMIT);
    if (problems)
        printf("    fix: %s\n", abi_kind_fix(kind));
}

static void print_text(const struct family *family, const struct verdict *verdict,
                       const struct view *view)
{
    cli_print_line(
        xasprintf("%s: the flavours %s stand in for each other (%s %zu)",
                  verdict->file ? verdict->file : family->soname,
                  count_problems(&verdict->report, view) ? "cannot" : "can",
                  verdict->file ? "symbols imported:" : "symbols compared:", verdict->symbols));
    for (enum abi_kind kind = 0; kind < ABI_KIND_COUNT; kind++)
        print_kind(&verdict->report, kind, view);
    AUTO_STRLIST struct strlist notes = {0};
    if (!view->all && !view->strict)
        abi_report_summarise(&verdict->report, ABI_NOTE, &notes);
    AUTO_FREE char *summary = strlist_join(&notes, "; ");
    if (notes.count)
        cli_print_line(xasprintf("  harmless unless imported (see --all): %s", summary));
}

static bool judge(const struct abi *abi, const char *file, const struct view *view)
{
    struct verdict verdict = {.file = file, .symbols = abi->name_count};
    struct error error;
    if (!file) {
        abi_compare(abi, &verdict.report);
    } else if (!abi_compare_for(abi, file, &verdict.report, &verdict.symbols, &error)) {
        error_print(&error);
        return false;
    }
    (view->json ? print_json : print_text)(abi->family, &verdict, view);
    bool good = count_problems(&verdict.report, view) == 0;
    abi_report_free(&verdict.report);
    return good;
}

static int run_abi(struct cli *cli, int argc, char **argv)
{
    static const struct option options[] = {{"json", no_argument, NULL, 'j'},
                                            {"all", no_argument, NULL, 'a'},
                                            {"strict", no_argument, NULL, 's'},
                                            {0}};
    struct view view = {0};
    for (int option; (option = cli_next_option(cli, argc, argv, "", options)) != -1;)
        *(option == 'j' ? &view.json : option == 'a' ? &view.all : &view.strict) = true;
    struct error error;
    AUTO_FAMILY struct family family = {0};
    AUTO_ABI struct abi abi = {0};
    if (!cli_load_family(cli, &family, &error) || !abi_open(&abi, &family, NULL, &error))
        return cli_fail(&error);
    bool good = optind < argc || judge(&abi, NULL, &view);
    for (int i = optind; i < argc; i++)
        good &= judge(&abi, argv[i], &view);
    return good ? EXIT_SUCCESS : EXIT_FAILURE;
}

const struct command command_abi = {
    .name = "abi",
    .arguments = "[--all] [--strict] [--json] [FILE...]",
    .summary = "Say whether the flavours can stand in for each other, or can for these files.",
    .options = "  --all     list every difference, harmless ones too\n"
               "  --strict  fail on any difference\n"
               "  --json    print one JSON object for the family, or one a FILE\n",
    .example = "soflav --layout blas abi libsolver.so",
    .run = run_abi,
};

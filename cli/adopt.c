#include "cli/adopt.h"

#include "base/alloc.h"
#include "base/text.h"

static void print_summary(FILE *out, const char *label, const char *directory,
                          const struct abi_report *report, enum abi_severity severity)
{
    AUTO_STRLIST struct strlist lines = {0};
    abi_report_summarise(report, severity, &lines);
    if (!lines.count)
        return;
    AUTO_FREE char *summary = strlist_join(&lines, "; ");
    AUTO_FREE char *word = text_shell_word(directory);
    AUTO_FREE char *line =
        xasprintf("%s: %s. For details: soflav --layout %s abi --all", label, summary, word);
    text_print_line(out, line);
}

int adopt_summarise(const char *directory, const struct abi_report *report)
{
    print_summary(stdout, "harmless unless imported", directory, report, ABI_NOTE);
    print_summary(stderr, "soflav: warning", directory, report, ABI_PROBLEM);
    return EXIT_SUCCESS;
}

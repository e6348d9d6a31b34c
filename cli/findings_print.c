#include "cli/findings_print.h"

#include "base/text.h"
#include "cli/cli.h"

static const char *severity_of(const struct finding *finding)
{
    return finding->is_warning ? "warning" : "error";
}

void findings_print(FILE *out, const struct findings *findings, bool colour)
{
    for (size_t i = 0; i < findings->count; i++) {
        const struct finding *finding = &findings->items[i];
        const char *tint = finding->is_warning ? "\033[1;33m" : "\033[1;31m";
        text_print(out, finding->file);
        fprintf(out, ": %s%s%s: ", colour ? tint : "", severity_of(finding),
                colour ? "\033[0m" : "");
        text_print(out, finding->cause);
        fprintf(out, " [%s]\n  fix: ", finding->code);
        text_print_line(out, finding->fix);
    }
}

json_t *findings_json(const struct findings *findings)
{
    json_t *array = json_array();
    for (size_t i = 0; i < findings->count; i++) {
        const struct finding *finding = &findings->items[i];
        json_array_append_new(
            array, json_pack("{ss ss so so so}", "code", finding->code, "severity",
                             severity_of(finding), "file", cli_json_text(finding->file), "cause",
                             cli_json_text(finding->cause), "fix", cli_json_text(finding->fix)));
    }
    return array;
}

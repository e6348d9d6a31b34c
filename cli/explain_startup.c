/* Where start-up goes: a row for each object in load order, the totals, and who answers most. */
#include "base/alloc.h"
#include "base/text.h"
#include "cli/explain.h"

enum {
    LEADER_LIMIT = 5
};

static void print_row(const struct startup_cost *cost, const char *name)
{
    printf("%11zu %9zu %9zu %9zu %12zu  ", cost->relocations, cost->lookups, cost->walked,
           cost->answered, cost->failed_opens);
    text_print_line(stdout, name);
}

static void print_leaders(const struct link_map *map, const struct startup *startup)
{
    AUTO_FREE bool *shown = XCNEWVEC(bool, startup->count);
    for (size_t rank = 0; rank < LEADER_LIMIT; rank++) {
        size_t best = 0, most = 0;
        for (size_t i = 0; i < startup->count; i++) {
            if (!shown[i] && startup->objects[i].answered > most) {
                best = i;
                most = startup->objects[i].answered;
            }
        }
        if (!most)
            return;
        shown[best] = true;
        printf("%5.1f%% end at object %zu of %zu, ",
               100.0 * (double)most / (double)startup->total.lookups, best + 1, startup->count);
        text_print_line(stdout, map->objects[best]->name);
    }
}

void explain_print_startup(const struct explanation *explanation, const struct startup *startup,
                           const struct explain_style *style)
{
    const struct startup_cost *total = &startup->total;
    putchar('\n');
    explain_paint(style, COLOUR_NAME,
                  "Relocations  Look-ups    Walked  Answered Failed opens  Object");
    putchar('\n');
    for (size_t i = 0; i < startup->count; i++)
        print_row(&startup->objects[i], explanation->map.objects[i]->name);
    print_row(total, "in all");
    if (!total->lookups)
        return;
    printf("\nA look-up walks %.1f objects on average.\n",
           (double)total->walked / (double)total->lookups);
    print_leaders(&explanation->map, startup);
}

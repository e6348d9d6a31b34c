#include "rts/flavour.h"

#include "rts/report.h"

#include <stdio.h>
#include <string.h>

enum {
    FEATURE_COUNT = HSRTS_EVENTLOG + 1
};

static const struct feature {
    const char *linked, *provider, *description;
} features[FEATURE_COUNT] = {
    [HSRTS_THREADS] = {tasks_kind, "threaded", "threads"},
    [HSRTS_CHECKS] = {heap_kind, "checked", "debug checks"},
    [HSRTS_EVENTLOG] = {trace_kind, "eventlog", "eventlog"},
};

static const struct flavour {
    const char *name, *kinds[FEATURE_COUNT];
} flavours[] = {
#define FLAVOUR(name, tasks, heap, trace) {#name, {#tasks, #heap, #trace}},
#include "flavours/table.def"
#undef FLAVOUR
};

/* The row most like this library among those with the wanted feature (-1 for any row). */
static const char *flavour_nearest(int wanted)
{
    const char *nearest = NULL;
    int best = -1;
    for (size_t row = 0; row < sizeof flavours / sizeof *flavours; row++) {
        const char *const *kinds = flavours[row].kinds;
        if (wanted >= 0 && strcmp(kinds[wanted], features[wanted].provider))
            continue;
        int alike = 0;
        for (int i = 0; i < FEATURE_COUNT; i++)
            alike += !strcmp(kinds[i], features[i].linked);
        if (alike > best) {
            best = alike;
            nearest = flavours[row].name;
        }
    }
    return nearest;
}

const char *hsrts_flavour(void)
{
    return flavour_nearest(-1);
}

bool flavour_has(hsrts_feature feature)
{
    return !strcmp(features[feature].linked, features[feature].provider);
}

hsrts_status hsrts_supports(hsrts_feature feature)
{
    if ((unsigned)feature >= FEATURE_COUNT)
        return report_fail(HSRTS_UNSUPPORTED, "unsupported: feature %u needs a newer runtime",
                           (unsigned)feature);
    if (flavour_has(feature))
        return HSRTS_OK;
    const char *other = flavour_nearest((int)feature);
    return report_fail(HSRTS_UNSUPPORTED,
                       "unsupported: the %s flavour has no %s; use the %s flavour "
                       "(soflav run %s -- PROGRAM, or link with -Wl,--flavour=%s)",
                       hsrts_flavour(), features[feature].description, other, other, other);
}

static const char *flavour_answer(hsrts_feature feature)
{
    return flavour_has(feature) ? "YES" : "NO";
}

void flavour_print_info(void)
{
    const char *name = hsrts_flavour();
    printf(" [(\"GHC RTS\", \"NO\")\n");
    printf(" ,(\"RTS version\", \"" RTS_VERSION "\")\n");
    /* GHC calls its vanilla way v. */
    printf(" ,(\"RTS way\", \"rts_%s\")\n", strcmp(name, "vanilla") ? name : "v");
    printf(" ,(\"Flavour\", \"%s\")\n", name);
    printf(" ,(\"Threads\", \"%s\")\n", flavour_answer(HSRTS_THREADS));
    printf(" ,(\"Debug checks\", \"%s\")\n", flavour_answer(HSRTS_CHECKS));
    printf(" ,(\"Eventlog\", \"%s\")\n", flavour_answer(HSRTS_EVENTLOG));
    printf(" ,(\"Word size\", \"%zu\")\n ]\n", 8 * sizeof(void *));
}

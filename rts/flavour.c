#include "rts/flavour.h"

#include <hsrts.h>
#include <string.h>

const char *hsrts_flavour(void)
{
#define FLAVOUR(name, tasks, heap, trace)                                                          \
    if (!strcmp(#tasks, tasks_kind) && !strcmp(#heap, heap_kind) && !strcmp(#trace, trace_kind))   \
        return #name;
#include "flavours/table.def"
    return NULL;
}

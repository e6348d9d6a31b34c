#include "ldwrap/linker.h"

#include <string.h>

#include "base/alloc.h"

enum linker linker_identify(const char *path)
{
    static const char *const names[] = {
        [LINKER_GOLD] = "gold", [LINKER_LLD] = "lld", [LINKER_MOLD] = "mold"};
    AUTO_FREE char *real = lrealpath(path);
    for (enum linker linker = LINKER_GOLD; linker < COUNT_OF(names); linker++)
        if (strstr(lbasename(path), names[linker]) || strstr(lbasename(real), names[linker]))
            return linker;
    return LINKER_BFD;
}

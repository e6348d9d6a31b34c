#include "layouts/fuse/starter.h"

#include "base/path.h"
#include "elf/symbols.h"
#include "layouts/fuse/place.h"
#include "layouts/helper.h"

EMBED_TEXT(fuse_tables_source, "layouts/helpers/fuse/tables.h");
EMBED_TEXT(fuse_starter_source, "layouts/helpers/fuse/starter.c");

static GElf_Addr address_of(const struct symbols *symbols, const char *name)
{
    return symbols_at(symbols, symbols_find(symbols, name, 0)).value;
}

bool starter_place(struct starter *starter, struct canvas *canvas, const char *compiler,
                   const char *scratch, struct error *error)
{
    AUTO_FREE char *source = concat(fuse_tables_source, fuse_starter_source, NULL);
    struct helper helper = {.name = "starter.so", .source = source};
    AUTO_FREE char *path = path_join(scratch, helper.name);
    AUTO_DSO struct dso dso = {0};
    AUTO_SYMBOLS struct symbols symbols = {0};
    if (!helper_build_library(&(struct layout_plan){.compiler = compiler}, &helper, scratch,
                              error) ||
        !dso_open(&dso, path, DSO_MAPPED, error) || !symbols_read(&symbols, &dso, error))
        return false;
    if (machine_of(&dso) != canvas->machine)
        return fail(error, "%s compiles for another machine than these files'; name one with --cc",
                    compiler);
    if (dso_tag(&dso, DT_RELASZ) || dso_tag(&dso, DT_PLTRELSZ))
        return fail(error,
                    "%s instruments its output, which fused start-up code cannot be; name a "
                    "plain compiler with --cc",
                    compiler);
    /* It has no variables, so what is writable is only its dynamic section. */
    for (size_t i = 0; i < dso.segment_count; i++)
        if (dso.segments[i].p_flags & PF_W)
            dso.segments[i].p_type = PT_NULL;
    GElf_Addr bias;
    if (!place_library(canvas, &dso, NULL, &bias, error))
        return false;
    *starter = (struct starter){.unpack = bias + address_of(&symbols, "soflav_unpack"),
                                .seal = bias + address_of(&symbols, "soflav_seal"),
                                .tables = bias + address_of(&symbols, "soflav_tables")};
    return true;
}

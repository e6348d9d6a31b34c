#include "layouts/libs.h"

#include <ar.h>
#include <ctype.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"
#include "elf/dso.h"

/* libHSrts-1.0.so is HSrts 1.0; libopenblas.so.0 is openblas 0; libfoo.so is foo 0. */
static void name_family(struct family *family, const char *soname)
{
    const char *after_lib = text_after(soname, "lib");
    char *name = xstrdup(after_lib ? after_lib : soname);
    const char *version = "0";
    char *suffix = strstr(name, ".so.");
    if (suffix && suffix[4])
        version = suffix + 4;
    if (suffix || text_ends_with(name, ".so"))
        *(suffix ? suffix : strrchr(name, '.')) = '\0';
    char *dash = name;
    while ((dash = strchr(dash, '-')) && !isdigit((unsigned char)dash[1]))
        dash++;
    if (dash && dash > name) {
        *dash = '\0';
        version = dash + 1;
    }
    family->soname = xstrdup(soname);
    family->version = xstrdup(version);
    family->name = name;
}

bool libs_add(struct layout_plan *plan, const char *name, const char *file, struct error *error)
{
    struct family *family = plan->family;
    unsigned traits;
    AUTO_FREE char *standard = traits_parse(name, &traits) ? traits_name(traits) : xstrdup(name);
    AUTO_DSO struct dso dso = {0};
    if (!flavour_name_check(standard, error) || !dso_open(&dso, file, DSO_READ, error))
        return false;
    /* Binaries know a library that has no SONAME by its file name. */
    const char *soname = dso.soname ? dso.soname : lbasename(file);
    if (family->flavour_count == 0) {
        name_family(family, soname);
        family->default_name = xstrdup(standard);
    }
    plan->builds = array_grow(plan->builds, family->flavour_count, sizeof *plan->builds);
    plan->builds[family->flavour_count] = (struct layout_build){.file = xstrdup(file)};
    struct flavour *flavour = family_add_flavour(family, standard);
    if (dso.soname && !text_equal(soname, family->soname))
        flavour->stock_name = xstrdup(soname);
    return true;
}

/* A thin archive has another magic string, and its copy would not find the members. */
static bool check_archive(const char *path, struct error *error)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return fail_errno(error, "cannot read %s", path);
    char magic[SARMAG];
    bool is_archive = fread(magic, SARMAG, 1, file) == 1 && !memcmp(magic, ARMAG, SARMAG);
    fclose(file);
    return is_archive || fail(error, "%s is not an archive that holds its members", path);
}

bool libs_add_archive(struct layout_plan *plan, const char *name, const char *file,
                      struct error *error)
{
    const struct flavour *flavour = family_find(plan->family, name, error);
    if (!flavour || !check_archive(file, error))
        return false;
    struct layout_build *build = &plan->builds[flavour - plan->family->flavours];
    if (build->archive)
        return fail(error, "%s has two archives; give it one", flavour->name);
    build->archive = file;
    return true;
}

void libs_free(struct layout_plan *plan)
{
    for (size_t i = 0; plan->builds && i < plan->family->flavour_count; i++)
        free(plan->builds[i].file);
    free(plan->builds);
    plan->builds = NULL;
}

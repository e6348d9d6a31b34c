#include "layouts/cross.h"

#include <string.h>

#include "base/alloc.h"
#include "base/path.h"
#include "base/process.h"
#include "base/stage.h"
#include "base/text.h"
#include "elf/dso.h"
#include "flavours/target.h"
#include "layouts/helper.h"

/* A triple does not tell: musl-gcc gives glibc's. What the compiler links does. */
static bool check_compiler(const struct layout_plan *plan, const struct dso *build,
                           const struct stage *scratch, struct error *error)
{
    struct helper probe = {.name = "probe.so",
                           .source = "int getpid(void);\nint probe(void) { return getpid(); }\n"};
    AUTO_FREE char *path = path_join(scratch->holder, probe.name);
    AUTO_DSO struct dso made = {0};
    if (!helper_build_library(plan, &probe, scratch->holder, error) ||
        !dso_open(&made, path, DSO_READ, error))
        return false;
    return (dso_same_machine(&made, build) && (dso_needs_musl(&made) || !dso_needs_musl(build))) ||
           fail(error,
                "%s is for another machine or C library than '%s' builds for; name its compiler "
                "with --cc",
                build->path, plan->compiler);
}

/* The first line that the compiler prints for an option, or NULL. */
static char *ask(const struct strlist *compiler, const char *option, struct error *error)
{
    AUTO_STRLIST struct strlist query = {0};
    strlist_add_vector(&query, compiler->items);
    strlist_add(&query, option);
    char *answer = NULL;
    if (!process_run(query.items, &answer, error))
        return NULL;
    answer[strcspn(answer, "\n")] = '\0';
    return answer;
}

/* As the linker's name spells it, if it does: clang adds a vendor to the triple that it reports. */
static char *triple_of(const struct strlist *compiler, struct error *error)
{
    AUTO_FREE char *linker = ask(compiler, "-print-prog-name=ld", error);
    if (!linker)
        return NULL;
    const char *name = lbasename(linker);
    return text_ends_with(name, "-ld") ? xstrndup(name, strlen(name) - strlen("-ld"))
                                       : ask(compiler, "-dumpmachine", error);
}

static bool record(const struct layout_plan *plan, struct error *error)
{
    AUTO_STRLIST struct strlist compiler = {0};
    process_add_compiler(&compiler, plan->compiler);
    /* The layout's cc runs in any directory. Links stay, as a compiler may go by its name. */
    if (strchr(compiler.items[0], '/')) {
        AUTO_FREE char *given = compiler.items[0];
        AUTO_FREE char *parent = path_parent(given);
        AUTO_FREE char *directory = path_resolve(parent);
        compiler.items[0] = path_join(directory, lbasename(given));
    }
    AUTO_FREE char *triple = triple_of(&compiler, error);
    if (!triple)
        return false;
    if (!*triple || strchr(triple, '/'))
        return fail(error, "'%s' gives '%s' for its target, which is not a triple", plan->compiler,
                    triple);
    target_set(plan->family, triple, &compiler);
    return true;
}

bool cross_record(const struct layout_plan *plan, const char *target, struct error *error)
{
    AUTO_DSO struct dso build = {0}, wrapper = {0};
    if (!dso_open(&build, plan->builds[0].file, DSO_READ, error) ||
        !dso_open(&wrapper, plan->wrapper, DSO_READ, error))
        return false;
    if (dso_same_machine(&build, &wrapper) && !dso_needs_musl(&build))
        return true;
    AUTO_STAGE struct stage scratch = {0};
    return stage_begin(&scratch, target, error) && check_compiler(plan, &build, &scratch, error) &&
           record(plan, error);
}

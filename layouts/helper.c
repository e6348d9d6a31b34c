#include "layouts/helper.h"

#include <string.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "base/stage.h"
#include "elf/dso.h"
#include "elf/edit.h"

/* A tool may write a short file and still succeed. The section headers come last in the file. */
static bool check_whole(const char *path, struct error *error)
{
    AUTO_DSO struct dso dso = {0};
    const GElf_Ehdr *header = &dso.header;
    return dso_open(&dso, path, DSO_READ, error) &&
           (header->e_shoff + (GElf_Off)header->e_shnum * header->e_shentsize <=
                (GElf_Off)dso.status.st_size ||
            fail(error, "%s: truncated: its section headers lie outside the file", path));
}

/* Runs the compiler in the stage's holder. `flags` is a list of words; `script` may be NULL. */
static bool run_compiler(const struct layout_plan *plan, const struct stage *stage,
                         const char *input, const char *flags, const char *script,
                         const char *output, struct error *error)
{
    AUTO_STRLIST struct strlist command = {0};
    process_add_compiler(&command, plan->compiler);
    strlist_add_words(&command, flags, " ");
    strlist_add_each(&command, input, "-o", output, NULL);
    if (script)
        strlist_add_each(&command, "-Xlinker", "--version-script", "-Xlinker", script, NULL);
    return (process_run_in(stage->holder, command.items, NULL, error) &&
            check_whole(output, error)) ||
           fail_within(error, "a layout needs a C compiler to build %s", lbasename(stage->target));
}

/* Apart from the link, and with -pipe, so that no file passes between the tools unchecked: the
 * assembler would take half of its input, and the linker an empty object. */
static bool compile(const struct layout_plan *plan, const struct stage *stage, const char *source,
                    const char *more_flags, const char *output, struct error *error)
{
    AUTO_FREE char *file = path_join(stage->holder, "soflav-helper.c");
    AUTO_FREE char *flags = concat("-c -pipe -O2 -g0 -fPIC -fno-builtin -fno-ident -fno-lto "
                                   "-fno-stack-protector ",
                                   more_flags, NULL);
    return file_write_text(file, source, error) &&
           run_compiler(plan, stage, file, flags, NULL, output, error);
}

void helper_define(struct strlist *source, const char *name, const char *text)
{
    strlist_add_each(source, "#define ", name, " \"", NULL);
    for (; *text; text++)
        strlist_take(source, xasprintf("\\%03o", (unsigned char)*text));
    strlist_add(source, "\"\n");
}

bool helper_build_library(const struct layout_plan *plan, const struct helper *helper,
                          const char *directory, struct error *error)
{
    AUTO_FREE char *path = path_join(directory, helper->name);
    if (path_exists(path))
        return fail(error, "two files of the layout would be called %s", helper->name);
    AUTO_STAGE struct stage stage = {0};
    if (!stage_begin(&stage, path, error))
        return false;
    AUTO_FREE char *object = path_join(stage.holder, "soflav-helper.o");
    AUTO_FREE char *linked = path_join(stage.holder, "linked");
    AUTO_DSO struct dso dso = {0};
    /* Any -rpath keeps $LD_RUN_PATH out of the file. */
    const char *flags = "-shared -nostartfiles -s -Wl,--as-needed,-z,noexecstack,-rpath,$ORIGIN";
    AUTO_FREE char *script = helper->version_script ? path_join(stage.holder, "versions") : NULL;
    if ((script && !file_write_text(script, helper->version_script, error)) ||
        !compile(plan, &stage, helper->source, "", object, error) ||
        !run_compiler(plan, &stage, object, flags, script, linked, error) ||
        !dso_open(&dso, linked, DSO_READ, error))
        return false;

    /* Names go in afterwards, so the link never mentions the runtime: a wrapper that is on PATH
     * as cc or ld leaves it alone. */
    if (helper->needed)
        strlist_add_unique(&dso.needed, helper->needed);
    struct edit edit = {.soname = helper->name,
                        .needed = &dso.needed,
                        .runpath = helper->runpath ? helper->runpath : ""};
    return edit_copy(linked, stage.path, &edit, error) && stage_commit(&stage, error);
}

/* One object without the marks of CET or BTI takes them from the whole binary that it joins. */
static const char *protection_flag(const struct dso *build)
{
    GElf_Half machine = build->header.e_machine;
    return machine == EM_AARCH64  ? "-mbranch-protection=standard"
           : machine == EM_X86_64 ? "-fcf-protection"
                                  : "";
}

static bool build_object(const struct layout_plan *plan, const char *source, const char *flag,
                         const char *path, struct error *error)
{
    AUTO_STAGE struct stage stage = {0};
    return stage_begin(&stage, path, error) &&
           compile(plan, &stage, source, flag, stage.path, error) && stage_commit(&stage, error);
}

bool helper_build_object(const struct layout_plan *plan, const char *source, const char *path,
                         struct error *error)
{
    AUTO_DSO struct dso build = {0};
    if (!dso_open(&build, plan->builds[0].file, DSO_READ, error))
        return false;
    const char *flag = protection_flag(&build);
    /* An older compiler refuses the flag by name. */
    return build_object(plan, source, flag, path, error) ||
           (*flag && strstr(error->text, flag) && build_object(plan, source, "", path, error));
}

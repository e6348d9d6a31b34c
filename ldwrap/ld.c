#include "ldwrap/ld.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/path.h"
#include "base/process.h"
#include "flavours/tools.h"
#include "ldwrap/plan.h"
#include "ldwrap/response.h"
#include "ldwrap/speed.h"
#include "ldwrap/verify.h"

/* Linux always has room for 128 KiB of arguments and environment together. */
enum {
    COMMAND_LINE_LIMIT = 64 * 1024
};

static bool is_file(const char *path)
{
    return path_exists(path) && !path_is_directory(path);
}

static bool is_too_long(char *const *words)
{
    size_t size = 0;
    for (; words && *words; words++)
        size += strlen(*words) + 1 + sizeof(char *);
    return size > COMMAND_LINE_LIMIT;
}

static bool check_runtime_exists(const struct plan *plan, const struct family *family,
                                 struct error *error)
{
    AUTO_FREE char *file = family_flavour_file(family, plan->flavour);
    return path_exists(file) ||
           fail_errno(error, "flavour %s is missing, so make the layout again: %s",
                      plan->flavour->name, file);
}

static bool is_untouched(const struct stat *before, const struct stat *after)
{
    return before->st_ino == after->st_ino && before->st_ctim.tv_sec == after->st_ctim.tv_sec &&
           before->st_ctim.tv_nsec == after->st_ctim.tv_nsec;
}

static bool link_and_verify(const struct plan *plan, const struct family *family,
                            char *const *command, int *status, struct error *error)
{
    struct stat before, after;
    bool existed = stat(plan->output, &before) == 0;
    if (!check_runtime_exists(plan, family, error) || !process_wait(command, status, error))
        return false;
    bool exists = stat(plan->output, &after) == 0;
    /* Probes link to /dev/null, which can be neither read back nor removed. */
    if (*status != 0 || (exists && !S_ISREG(after.st_mode)))
        return true;
    AUTO_DSO struct dso output = {0};
    if (verify_output(&output, plan, family, error)) {
        speed_order_output(&output, plan, family);
        return true;
    }
    /* A linker script can name the output, and then this is not it. */
    if (!exists || (existed && is_untouched(&before, &after)))
        return fail(error,
                    "the linker did not write %s, so its flavour cannot be checked; name the "
                    "output with -o",
                    plan->output);
    if (unlink(plan->output) == 0)
        error_prepend(error, "link failed and its output was removed");
    return false;
}

/* Only GNU ld reads the variable. */
static const char *ld_run_path(const char *linker)
{
    const char *value = getenv("LD_RUN_PATH");
    return value && linker_identify(linker) == LINKER_BFD ? value : NULL;
}

/* `response` is empty if `argv` names no response file. */
static bool link_words(const struct family *family, struct strlist *command, char **argv,
                       const struct response *response, struct ld_result *result,
                       struct error *error)
{
    const char *linker = command->items[0];
    struct link_context context = {family, ld_run_path(linker), is_file, family_find_file,
                                   linker, linker_identify};
    char **words = response->words.count ? response->words.items : argv;
    AUTO_PLAN struct plan plan = {0};
    if (!plan_make(&plan, words + 1, &context, error))
        return false;

    char **arguments = plan.unchanged ? words + 1 : plan.arguments.items;
    if (plan.unchanged && !response->used_up)
        strlist_add_vector(command, argv + 1);
    else if (plan.dry_run || words == argv || !is_too_long(arguments))
        strlist_add_vector(command, arguments);
    else if (!response_add_file(command, arguments, error))
        return false;

    if (plan.dry_run) {
        result->description = plan_describe(&plan, command);
        return true;
    }
    if (plan.role == ROLE_NONE)
        return process_replace(command->items, error);
    return link_and_verify(&plan, family, command->items, &result->status, error);
}

bool ld_run(const struct family *family, const char *called_as, char **argv,
            struct ld_result *result, struct error *error)
{
    /* gcc lists in COMPILER_PATH where it would have looked for the linker, ahead of PATH. */
    char *linker = tool_find(called_as, "SOFLAV_LD", getenv("COMPILER_PATH"), error);
    if (!linker)
        return false;
    AUTO_STRLIST struct strlist command = {0};
    strlist_take(&command, linker);

    struct response response = {0};
    bool done = (!response_is_named(argv) ||
                 response_expand(&response, linker_identify(linker), argv, error)) &&
                link_words(family, &command, argv, &response, result, error);
    strlist_free(&response.words);
    return done;
}

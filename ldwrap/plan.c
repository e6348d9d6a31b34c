#include "ldwrap/plan.h"

#include <fnmatch.h>

#include "base/alloc.h"
#include "base/path.h"
#include "base/text.h"
#include "flavours/record.h"

/* GHC links these to load compiled code into itself, where its runtime is already running. */
static bool is_ghc_temporary(const struct survey *survey)
{
    const char *name = lbasename(survey->output);
    return survey->from_ghc && survey->shared &&
           (fnmatch("libghc_[0-9]*.so", name, 0) == 0 ||
            fnmatch("libghc_tmp_[0-9]*.so", name, 0) == 0);
}

static bool decide_involvement(const struct survey *survey, bool *involved, struct error *error)
{
    *involved = false;
    if (survey->query || survey->malformed || survey->relocatable || is_ghc_temporary(survey))
        return true;
    if (survey->flavour && survey->is_static)
        return fail(error,
                    "%s: --flavour=%s has no effect on a static link; drop it, or drop -static",
                    survey->output, survey->flavour);
    if (survey->flavour && survey->archive)
        return fail(error,
                    "%s: --flavour=%s has no effect on a link with the static runtime (%s); %s",
                    survey->output, survey->flavour, survey->archive,
                    survey->from_ghc ? "pass -dynamic to GHC" : "link the shared one");
    if (survey->archive && survey->names_runtime)
        return fail(error,
                    "%s: the link names both the static runtime (%s) and the shared one, which "
                    "would put two runtimes in one process; drop one",
                    survey->output, survey->archive);
    *involved =
        !survey->is_static && !survey->archive &&
        (survey->flavour || survey->by_rpath || survey->names_runtime || survey->names_client);
    return true;
}

/* GHC's flags and stock runtime names each ask for traits, and the flavour must have them all. */
static bool add_traits(const struct survey *survey, const struct family *family,
                       const struct flavour **choice, struct error *error)
{
    unsigned traits = 0, named = 0;
    if (survey->traits && *survey->traits && !traits_parse(survey->traits, &traits))
        return fail(error, "--soflav-traits=%s: expected some of thr, debug and l", survey->traits);
    traits |= survey->stock_traits;
    if (!traits || (*choice && !traits_parse((*choice)->name, &named)))
        return true;
    *choice = family_find_traits(family, traits | named, error);
    return *choice;
}

/* Leaves `*choice` NULL if the link makes none. */
static bool decide_choice(const struct survey *survey, const struct family *family,
                          const struct flavour **choice, struct error *error)
{
    *choice = survey->by_file ? survey->by_file : survey->by_rpath;
    if (!*choice)
        *choice = survey->by_search_path;
    if (survey->flavour) {
        *choice = family_find(family, survey->flavour, error);
        if (!*choice)
            return false;
    } else if (survey->stray) {
        return fail(error,
                    "%s: %s is not a flavour of the layout %s; use -l%s, and choose with --flavour",
                    survey->output, survey->stray, family->directory, family->name);
    } else if (survey->by_file && survey->by_other_file) {
        return fail(error, "%s: the link names two flavours, %s and %s; choose one with --flavour",
                    survey->output, survey->by_file->name, survey->by_other_file->name);
    }
    return add_traits(survey, family, choice, error);
}

static bool decide_role(struct plan *plan, const struct survey *survey, const struct family *family,
                        struct error *error)
{
    bool involved;
    const struct flavour *choice = NULL;
    if (!decide_involvement(survey, &involved, error) ||
        (involved && !decide_choice(survey, family, &choice, error)))
        return false;
    if (!involved)
        return true;
    if (survey->shared && survey->library_role)
        choice = NULL;
    plan->role = !survey->shared ? ROLE_EXECUTABLE : choice ? ROLE_FOREIGN_LIBRARY : ROLE_LIBRARY;
    plan->flavour = choice ? choice : family_default(family);
    plan->needs_threads =
        plan->role == ROLE_FOREIGN_LIBRARY && record_needs_threads(family, plan->flavour);
    return path_check_searchable(family->directory, error);
}

/* First on the line, because the first RUNPATH entry that holds the SONAME wins. */
static void add_search_path(struct plan *plan, const struct survey *survey,
                            const struct link_context *context)
{
    strlist_add_each(&plan->arguments, "--enable-new-dtags", "-rpath", NULL);
    strlist_take(&plan->arguments, family_runpath_entry(context->family, plan->flavour));
    /* Our -rpath would switch LD_RUN_PATH off. */
    if (!survey->has_rpath && context->ld_run_path && *context->ld_run_path)
        strlist_add_each(&plan->arguments, "-rpath", context->ld_run_path, NULL);
}

/* Forced, because --as-needed drops a runtime that is reached only through a library or dlopen. */
static void add_runtime(struct plan *plan, const struct family *family)
{
    AUTO_FREE char *directory = family_flavour_directory(family, plan->flavour);
    strlist_add_each(&plan->arguments, "--push-state", "-Bdynamic", "--no-as-needed", NULL);
    strlist_take(&plan->arguments, path_join(directory, family->soname));
    if (plan->needs_threads)
        strlist_take(&plan->arguments, path_join(directory, family->needs_threads));
    if (family->fallback_block)
        strlist_take(&plan->arguments, path_join(directory, family->fallback_block));
    strlist_add(&plan->arguments, "--pop-state");
}

/* Meson links in its build directory, and at install puts `install_rpath` ahead of our entry. */
static void add_choice_check(struct plan *plan, const struct link_context *context)
{
    if (plan->role != ROLE_LIBRARY && context->is_file("meson-private/coredata.dat"))
        strlist_take(&plan->arguments, path_join(context->family->directory, RECORD_CHOICE_OBJECT));
}

static bool is_dropped(const struct plan *plan, const struct surveyed *item)
{
    if (item->argument.kind >= ARG_FIRST_OWN)
        return true;
    /* DT_RPATH would beat LD_LIBRARY_PATH, and no override could then work. */
    return plan->role != ROLE_NONE &&
           (item->argument.kind == ARG_OLD_DTAGS || item->mention == MENTION_RUNTIME ||
            item->mention == MENTION_STOCK_DIRECTORY);
}

static void write_arguments(struct plan *plan, const struct survey *survey,
                            const struct link_context *context)
{
    if (plan->role != ROLE_NONE)
        add_search_path(plan, survey, context);
    for (size_t i = 0; i <= survey->count; i++) {
        if (i == survey->insertion && plan->role != ROLE_NONE) {
            add_runtime(plan, context->family);
            add_choice_check(plan, context);
        }
        if (i == survey->count || is_dropped(plan, &survey->items[i]))
            continue;
        const struct argument *argument = &survey->items[i].argument;
        for (size_t word = 0; word < argument->word_count; word++)
            strlist_add(&plan->arguments, argument->words[word]);
    }
}

bool plan_make(struct plan *plan, char *const *words, const struct link_context *context,
               struct error *error)
{
    struct survey survey = survey_take(words, context);
    *plan = (struct plan){.output = survey.output,
                          .sysroot = survey.sysroot,
                          .dry_run = survey.dry_run,
                          .from_ghc = survey.from_ghc,
                          .no_order = survey.no_order};
    bool decided = decide_role(plan, &survey, context->family, error);
    /* What GHC links with -shared is for other languages to load, unless it is a package's. */
    plan->no_order |= plan->role == ROLE_LIBRARY && (!survey.from_ghc || survey.library_role);
    plan->unchanged = plan->role == ROLE_NONE && !survey.has_own_options;
    if (decided && !plan->unchanged)
        write_arguments(plan, &survey, context);
    free(survey.items);
    return decided;
}

void plan_free(struct plan *plan)
{
    strlist_free(&plan->arguments);
}

char *plan_describe(const struct plan *plan, const struct strlist *command)
{
    static const char *const roles[] = {
        [ROLE_NONE] = "none",
        [ROLE_LIBRARY] = "library",
        [ROLE_EXECUTABLE] = "executable",
        [ROLE_FOREIGN_LIBRARY] = "foreign library",
    };
    AUTO_STRLIST struct strlist words = {0};
    for (size_t i = 0; i < command->count; i++)
        strlist_take(&words, text_shell_word(command->items[i]));
    AUTO_FREE char *line = strlist_join(&words, " ");
    return xasprintf("role: %s\nflavour: %s%s\ncommand: %s\n", roles[plan->role],
                     plan->flavour ? plan->flavour->name : "none",
                     plan->needs_threads ? " (needs threads)" : "", line);
}

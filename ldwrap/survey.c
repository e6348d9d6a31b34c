#include "ldwrap/survey.h"

#include <fnmatch.h>
#include <string.h>

#include "base/alloc.h"
#include "base/path.h"
#include "base/text.h"
#include "elf/search_path.h"
#include "flavours/record.h"

/* What depends on the position in the line. */
struct walk {
    struct survey *survey;
    const struct link_context *context;
    bool prefer_static, saw_static, saw_interpreter, saw_no_interpreter, saw_input;
    unsigned long long saved_states; /* a stack of prefer_static, a bit each */
};

/* Some copy of the runtime, or a mistyped path: dropping it would give the default silently. A
 * stock build that has the SONAME for its name is one that the manifest knows. */
static bool is_stray_runtime(const struct link_context *context, const char *path)
{
    const struct family *family = context->family;
    if (!text_equal(lbasename(path), family->soname))
        return false;
    for (size_t i = 0; i < family->flavour_count; i++)
        if (text_equal(family->flavours[i].stock_name, family->soname))
            return !context->is_file(path);
    return true;
}

static void note_choice_by_file(struct walk *walk, const char *path)
{
    const struct family *family = walk->context->family;
    const struct flavour *flavour = walk->context->flavour_of_file(family, path);
    if (!flavour && is_stray_runtime(walk->context, path))
        walk->survey->stray = path;
    /* Build systems turn -lNAME into the default's path, so that is no choice. */
    if (!flavour || flavour == family_default(family) || flavour == walk->survey->by_file)
        return;
    *(walk->survey->by_file ? &walk->survey->by_other_file : &walk->survey->by_file) = flavour;
}

/* `file_name` is the input's name, or for -lNAME the name that the linker would try first. */
static enum mention identify_input(struct walk *walk, const char *file_name, bool by_search)
{
    const struct family *family = walk->context->family;
    const struct flavour *stock = family_find_stock(family, file_name);
    if (stock) {
        unsigned traits;
        if (traits_parse(stock->name, &traits))
            walk->survey->stock_traits |= traits;
        else
            walk->survey->by_file = stock;
        return MENTION_RUNTIME;
    }
    if (text_equal(file_name, family->soname))
        return MENTION_RUNTIME;
    if (family->clients && fnmatch(family->clients, file_name, 0) == 0)
        return MENTION_CLIENT;

    const char *stem = text_after(file_name, "lib");
    const char *rest = stem ? text_after(stem, family->name) : NULL;
    bool is_runtime = rest && *rest && strchr("._-", *rest);
    /* GHC's static links say -lHSrts or -lHSrts_thr, and count on finding only an archive. */
    if (is_runtime && by_search && walk->survey->from_ghc)
        return MENTION_ARCHIVE;
    if (text_equal(rest, ".so"))
        return MENTION_RUNTIME;
    if (text_equal(rest, ".a") || (is_runtime && family->clients && text_ends_with(rest, ".a")))
        return MENTION_ARCHIVE;
    return MENTION_NONE;
}

static enum mention survey_input(struct walk *walk, const struct argument *argument)
{
    struct survey *survey = walk->survey;
    const char *value = argument->value;
    bool by_search = argument->kind == ARG_LIBRARY && *value != ':';
    AUTO_FREE char *searched =
        by_search ? concat("lib", value, walk->prefer_static ? ".a" : ".so", NULL) : NULL;
    const char *file_name =
        by_search ? searched : lbasename(value + (argument->kind == ARG_LIBRARY));

    walk->saw_input = true;
    if (record_precedes_runtime(file_name))
        survey->insertion = survey->count + 1;
    enum mention mention = identify_input(walk, file_name, by_search);
    if (mention == MENTION_RUNTIME && argument->kind == ARG_FILE)
        note_choice_by_file(walk, value);
    if (mention == MENTION_ARCHIVE)
        survey->archive = argument->words[argument->word_count - 1];
    survey->names_runtime |= mention == MENTION_RUNTIME;
    survey->names_client |= mention == MENTION_CLIENT;
    return mention;
}

/* The flavour that `directory` holds, however it is spelled. The default is no choice. */
static const struct flavour *choice_in_directory(const struct link_context *context,
                                                 const char *directory)
{
    AUTO_FREE char *file = path_join(directory, context->family->soname);
    const struct flavour *flavour =
        context->is_file(file) ? context->flavour_of_file(context->family, file) : NULL;
    return flavour == family_default(context->family) ? NULL : flavour;
}

/* Without the wrapper, the first rpath entry that holds the runtime would decide. */
static const struct flavour *choice_in_rpath(const struct walk *walk, const char *rpath)
{
    AUTO_FREE char *origin = path_parent(walk->survey->output);
    AUTO_STRLIST struct strlist entries = {0};
    search_path_expand(&entries, rpath, origin);
    const struct flavour *flavour = NULL;
    for (size_t i = 0; i < entries.count && !flavour; i++)
        flavour = choice_in_directory(walk->context, entries.items[i]);
    return flavour;
}

static const struct flavour *choice_in_search_path(const struct walk *walk)
{
    const struct survey *survey = walk->survey;
    const struct flavour *flavour = NULL;
    for (size_t i = 0; i < survey->count && !flavour; i++) {
        const struct argument *argument = &survey->items[i].argument;
        if (argument->kind != ARG_LIBRARY_PATH)
            continue;
        AUTO_FREE char *directory = argument_directory(argument, survey->sysroot);
        flavour = choice_in_directory(walk->context, directory);
    }
    return flavour || survey->has_rpath ? flavour
                                        : choice_in_rpath(walk, walk->context->ld_run_path);
}

static enum mention survey_rpath(struct walk *walk, const char *rpath)
{
    walk->survey->has_rpath = true;
    if (!walk->survey->by_rpath && !walk->survey->flavour)
        walk->survey->by_rpath = choice_in_rpath(walk, rpath);
    /* Only GHC's own entry is dropped: CMake's install fails if its rpath text was edited. */
    return walk->survey->from_ghc && text_equal(rpath, walk->context->family->stock_directory)
               ? MENTION_STOCK_DIRECTORY
               : MENTION_NONE;
}

static void survey_state(struct walk *walk, enum argument_kind kind)
{
    walk->saw_static |= kind == ARG_STATIC;
    walk->saw_interpreter |= kind == ARG_INTERPRETER;
    if (kind == ARG_INTERPRETER || kind == ARG_NO_INTERPRETER)
        walk->saw_no_interpreter = kind == ARG_NO_INTERPRETER;
    if (kind == ARG_STATIC || kind == ARG_PREFER_STATIC || kind == ARG_PREFER_SHARED) {
        walk->prefer_static = kind != ARG_PREFER_SHARED;
    } else if (kind == ARG_PUSH_STATE) {
        walk->saved_states = walk->saved_states << 1 | walk->prefer_static;
    } else if (kind == ARG_POP_STATE) {
        walk->prefer_static = walk->saved_states & 1;
        walk->saved_states >>= 1;
    }
}

/* Options that apply to the whole line, wherever they stand. */
static void survey_option(struct survey *survey, const struct argument *argument)
{
    enum argument_kind kind = argument->kind;
    if (kind == ARG_OUTPUT)
        survey->output = argument->value;
    if (kind == ARG_FLAVOUR)
        survey->flavour = argument->value;
    if (kind == ARG_TRAITS)
        survey->traits = argument->value;
    if (kind == ARG_SYSROOT)
        survey->sysroot = argument->value;
    survey->shared |= kind == ARG_SHARED;
    survey->relocatable |= kind == ARG_RELOCATABLE;
    survey->query |= kind == ARG_QUERY;
    survey->malformed |= kind == ARG_MALFORMED;
    survey->dry_run |= kind == ARG_DRY_RUN;
    survey->from_ghc |= kind == ARG_FROM_GHC;
    survey->library_role |= kind == ARG_LIBRARY_ROLE;
    survey->no_order |= kind == ARG_NO_ORDER;
    survey->has_own_options |= kind >= ARG_FIRST_OWN;
}

/* The linkers disagree on a line that asks for a program and for something else. GNU ld obeys the
 * last option, and mold marks a library as a program for -pie. gold and lld refuse -pie there, and
 * ignore -no-pie. */
static void settle_output_kind(struct survey *survey, const struct link_context *context,
                               size_t count)
{
    enum argument_kind last = ARG_OTHER, position = ARG_OTHER;
    for (size_t i = 0; i < count; i++) {
        enum argument_kind kind = survey->items[i].argument.kind;
        if (kind == ARG_PIE || kind == ARG_NO_PIE)
            last = position = kind;
        else if (kind == ARG_SHARED || kind == ARG_RELOCATABLE)
            last = kind;
    }
    if (position == ARG_OTHER)
        return;
    enum linker linker = context->identify_linker(context->linker);
    if (linker == LINKER_BFD && last == position)
        survey->shared = survey->relocatable = false;
    if (linker == LINKER_MOLD && position == ARG_PIE)
        survey->shared = false;
}

static enum mention survey_in_place(struct walk *walk, const struct argument *argument)
{
    if (argument->kind == ARG_FILE || argument->kind == ARG_LIBRARY)
        return survey_input(walk, argument);
    if (argument->kind == ARG_RPATH ||
        (argument->kind == ARG_RPATH_OR_SYMBOLS && !walk->context->is_file(argument->value)))
        return survey_rpath(walk, argument->value);
    survey_state(walk, argument->kind);
    return MENTION_NONE;
}

struct survey survey_take(char *const *words, const struct link_context *context)
{
    struct survey survey = {.output = "a.out", .items = XNEWVEC(struct surveyed, countargv(words))};
    size_t count = 0;
    for (; *words; words += survey.items[count++].argument.word_count) {
        survey.items[count].argument = argument_read(words);
        survey_option(&survey, &survey.items[count].argument);
    }
    if (survey.shared || survey.relocatable)
        settle_output_kind(&survey, context, count);
    struct walk walk = {.survey = &survey, .context = context};
    for (; survey.count < count; survey.count++) {
        struct surveyed *item = &survey.items[survey.count];
        item->mention = survey_in_place(&walk, &item->argument);
    }
    /* Each directory costs a system call, so they are asked only when the answer can count. */
    if (!survey.flavour && !survey.by_rpath && (survey.names_runtime || survey.names_client))
        survey.by_search_path = choice_in_search_path(&walk);
    survey.query |= !walk.saw_input;
    /* To ld, -static only means "archives from here on"; it is the whole line that is static. */
    survey.is_static = (walk.saw_no_interpreter && !survey.shared) ||
                       (walk.saw_static && walk.prefer_static) ||
                       (walk.saw_static && !walk.saw_interpreter && !survey.shared);
    return survey;
}

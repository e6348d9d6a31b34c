#include "ldwrap/survey.h"

#include <fnmatch.h>
#include <string.h>

#include "base/alloc.h"
#include "base/path.h"
#include "base/text.h"

/* What depends on the position in the line. */
struct walk {
    struct survey *survey;
    const struct link_context *context;
    bool prefer_static, saw_static, saw_interpreter, saw_no_interpreter, saw_input;
    unsigned long long saved_states; /* a stack of prefer_static, a bit each */
};

/* The runtime goes after these: start files must come first, and so must a sanitizer's library. */
static bool must_precede_runtime(const char *file_name)
{
    static const char *const prefixes[] = {
        "crtbegin",   "clang_rt.crtbegin", "libasan.",         "libtsan.",          "liblsan.",
        "libhwasan.", "libclang_rt.asan",  "libclang_rt.tsan", "libclang_rt.hwasan"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (text_after(file_name, prefixes[i]))
            return true;
    return false;
}

static void note_choice_by_file(struct walk *walk, const char *path)
{
    const struct family *family = walk->context->family;
    const struct flavour *flavour = walk->context->flavour_of_file(family, path);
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
    if (must_precede_runtime(file_name))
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

/* Without the wrapper, the first rpath entry that holds the runtime would decide. */
static void note_choice_by_rpath(struct walk *walk, const char *rpath)
{
    const struct family *family = walk->context->family;
    AUTO_STRLIST struct strlist entries = {0};
    strlist_add_words(&entries, rpath, ":");
    for (size_t i = 0; i < entries.count && !walk->survey->by_rpath; i++) {
        if (!text_after(entries.items[i], family->directory))
            continue;
        AUTO_FREE char *file = path_join(entries.items[i], family->soname);
        const struct flavour *flavour = walk->context->flavour_of_file(family, file);
        if (flavour != family_default(family))
            walk->survey->by_rpath = flavour;
    }
}

static enum mention survey_rpath(struct walk *walk, const char *rpath)
{
    walk->survey->has_rpath = true;
    note_choice_by_rpath(walk, rpath);
    /* Only GHC's own entry is dropped: CMake's install fails if its rpath text was edited. */
    return walk->survey->from_ghc && text_equal(rpath, walk->context->family->stock_directory)
               ? MENTION_STOCK_DIRECTORY
               : MENTION_NONE;
}

static void survey_state(struct walk *walk, enum argument_kind kind)
{
    walk->saw_static |= kind == ARG_STATIC;
    walk->saw_interpreter |= kind == ARG_INTERPRETER;
    walk->saw_no_interpreter |= kind == ARG_NO_INTERPRETER;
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
    survey->shared |= kind == ARG_SHARED;
    survey->relocatable |= kind == ARG_RELOCATABLE;
    survey->query |= kind == ARG_QUERY;
    survey->malformed |= kind == ARG_MALFORMED;
    survey->dry_run |= kind == ARG_DRY_RUN;
    survey->from_ghc |= kind == ARG_FROM_GHC;
    survey->library_role |= kind == ARG_LIBRARY_ROLE;
    survey->has_own_options |= kind >= ARG_FIRST_OWN;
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
    struct walk walk = {.survey = &survey, .context = context};
    for (; survey.count < count; survey.count++) {
        struct surveyed *item = &survey.items[survey.count];
        item->mention = survey_in_place(&walk, &item->argument);
    }
    survey.query |= !walk.saw_input;
    /* To ld, -static only means "archives from here on"; it is the whole line that is static. */
    survey.is_static = walk.saw_no_interpreter || (walk.saw_static && walk.prefer_static) ||
                       (walk.saw_static && !walk.saw_interpreter && !survey.shared);
    return survey;
}

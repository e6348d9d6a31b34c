#include "ldwrap/arguments.h"

#include <string.h>

#include "base/alloc.h"

struct option {
    const char *name;
    enum argument_kind kind;
    bool takes_value;
};

// clang-format off
#define FLAG(name, kind) {name, kind, false}
#define WITH_VALUE(name, kind) {name, kind, true}
#define SKIPPED(name) {name, ARG_OTHER, true}

/* What bfd, gold, lld and mold accept after one dash or two, sorted by strcmp. It lists the
 * options that matter here, and those whose value may be the next word. */
static const struct option long_options[] = {
    FLAG("Bdynamic", ARG_PREFER_SHARED), FLAG("Bshareable", ARG_SHARED),
    FLAG("Bstatic", ARG_PREFER_STATIC), SKIPPED("Map"), SKIPPED("Tbss"), SKIPPED("Tdata"),
    SKIPPED("Tldata-segment"), SKIPPED("Trodata-segment"), SKIPPED("Ttext"),
    SKIPPED("Ttext-segment"), FLAG("Ur", ARG_RELOCATABLE), SKIPPED("architecture"),
    SKIPPED("assert"), SKIPPED("audit"), SKIPPED("auxiliary"), SKIPPED("call-graph-ordering-file"),
    FLAG("call_shared", ARG_PREFER_SHARED), SKIPPED("chroot"), SKIPPED("compress-debug-sections"),
    SKIPPED("dT"), SKIPPED("default-script"), SKIPPED("defsym"), SKIPPED("depaudit"),
    SKIPPED("dependency-file"), SKIPPED("directory"), FLAG("disable-new-dtags", ARG_OLD_DTAGS),
    FLAG("dn", ARG_PREFER_STATIC), FLAG("dy", ARG_PREFER_SHARED),
    WITH_VALUE("dynamic-linker", ARG_INTERPRETER), SKIPPED("dynamic-list"), SKIPPED("entry"),
    SKIPPED("error-handling-script"), SKIPPED("error-limit"), SKIPPED("exclude-libs"),
    SKIPPED("export-dynamic-symbol"), SKIPPED("export-dynamic-symbol-list"), SKIPPED("filter"),
    SKIPPED("fini"), SKIPPED("flavor"), WITH_VALUE("flavour", ARG_FLAVOUR), SKIPPED("format"),
    SKIPPED("gpsize"), SKIPPED("hash-style"), FLAG("help", ARG_QUERY),
    SKIPPED("ignore-unresolved-symbol"), SKIPPED("image-base"), SKIPPED("incremental-base"),
    SKIPPED("init"), SKIPPED("just-symbols"), SKIPPED("keep-unique"),
    WITH_VALUE("library", ARG_LIBRARY), WITH_VALUE("library-path", ARG_LIBRARY_PATH),
    SKIPPED("mllvm"), SKIPPED("mri-script"), FLAG("no-dynamic-linker", ARG_NO_INTERPRETER),
    FLAG("non_shared", ARG_PREFER_STATIC), SKIPPED("oformat"), SKIPPED("orphan-handling"),
    SKIPPED("out-implib"), WITH_VALUE("output", ARG_OUTPUT), SKIPPED("plugin"),
    SKIPPED("plugin-opt"), FLAG("pop-state", ARG_POP_STATE), SKIPPED("print-symbol-counts"),
    FLAG("push-state", ARG_PUSH_STATE), FLAG("relocatable", ARG_RELOCATABLE), SKIPPED("reproduce"),
    SKIPPED("require-defined"), SKIPPED("retain-symbols-file"), WITH_VALUE("rpath", ARG_RPATH),
    SKIPPED("rpath-link"), SKIPPED("script"), SKIPPED("section-ordering-file"),
    SKIPPED("section-start"), FLAG("shared", ARG_SHARED), FLAG("soflav-dry-run", ARG_DRY_RUN),
    FLAG("soflav-ghc", ARG_FROM_GHC), FLAG("soflav-library", ARG_LIBRARY_ROLE),
    FLAG("soflav-no-order", ARG_NO_ORDER),
    WITH_VALUE("soflav-traits", ARG_TRAITS), SKIPPED("soname"), SKIPPED("sort-section"),
    SKIPPED("spare-dynamic-tags"), FLAG("static", ARG_STATIC), SKIPPED("symbol-ordering-file"),
    SKIPPED("sysroot"), FLAG("target-help", ARG_QUERY), SKIPPED("task-link"),
    SKIPPED("thread-count"), SKIPPED("trace-symbol"), SKIPPED("undefined"),
    SKIPPED("undefined-glob"), SKIPPED("unresolved-symbols"), FLAG("version", ARG_QUERY),
    SKIPPED("version-exports-section"), SKIPPED("version-script"), SKIPPED("warn-backrefs-exclude"),
    SKIPPED("wrap"),
};
// clang-format on

static const struct option short_options[] = {
    WITH_VALUE("l", ARG_LIBRARY),     WITH_VALUE("L", ARG_LIBRARY_PATH),
    WITH_VALUE("o", ARG_OUTPUT),      WITH_VALUE("R", ARG_RPATH_OR_SYMBOLS),
    WITH_VALUE("I", ARG_INTERPRETER), FLAG("r", ARG_RELOCATABLE),
    FLAG("i", ARG_RELOCATABLE),
};
static const char skipped_letters[] = "AFGOPTYabcefhmuyz";

struct name {
    const char *text;
    size_t length;
};

static int compare_name(const void *key, const void *element)
{
    const struct name *name = key;
    const char *option = ((const struct option *)element)->name;
    int order = strncmp(name->text, option, name->length);
    return order ? order : -(unsigned char)option[name->length];
}

/* Finds the option that `word` spells, and the value joined to it, if any. */
static struct option identify(const char *word, const char **joined)
{
    bool two_dashes = word[1] == '-';
    const char *text = word + 1 + two_dashes;
    struct name name = {text, strcspn(text, "=")};
    /* With one dash, a word that starts with 'o' is always an output file. */
    const struct option *option =
        !two_dashes && *text == 'o'
            ? NULL
            : bsearch(&name, long_options, COUNT_OF(long_options), sizeof *option, compare_name);
    if (option) {
        *joined = text[name.length] ? text + name.length + 1 : NULL;
        return *option;
    }
    *joined = *text && text[1] ? text + 1 : NULL;
    if (two_dashes)
        return (struct option){0};
    for (size_t i = 0; i < COUNT_OF(short_options); i++)
        if (*text == *short_options[i].name && (short_options[i].takes_value || !*joined))
            return short_options[i];
    return (struct option){.takes_value = strchr(skipped_letters, *text)};
}

struct argument argument_read(char *const *words)
{
    if (words[0][0] != '-' || !words[0][1])
        return (struct argument){ARG_FILE, words, 1, words[0]};
    const char *joined;
    struct option option = identify(words[0], &joined);
    if (!option.takes_value)
        return (struct argument){option.kind, words, 1, NULL};
    if (joined)
        return (struct argument){option.kind, words, 1, joined};
    if (words[1])
        return (struct argument){option.kind, words, 2, words[1]};
    if (option.kind >= ARG_FIRST_OWN)
        return (struct argument){option.kind, words, 1, ""};
    return (struct argument){ARG_MALFORMED, words, 1, NULL};
}

#include "ldwrap/arguments.h"

#include <ctype.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"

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
    SKIPPED("ctf-share-types"), SKIPPED("dT"), SKIPPED("default-script"), SKIPPED("defsym"),
    SKIPPED("depaudit"), SKIPPED("dependency-file"), SKIPPED("directory"),
    FLAG("disable-new-dtags", ARG_OLD_DTAGS), SKIPPED("discard-section"),
    FLAG("dn", ARG_PREFER_STATIC), FLAG("dy", ARG_PREFER_SHARED),
    WITH_VALUE("dynamic-linker", ARG_INTERPRETER), SKIPPED("dynamic-list"), SKIPPED("entry"),
    SKIPPED("error-handling-script"), SKIPPED("error-limit"), SKIPPED("exclude-libs"),
    SKIPPED("export-dynamic-symbol"), SKIPPED("export-dynamic-symbol-list"), SKIPPED("filler"),
    SKIPPED("filter"), SKIPPED("fini"), SKIPPED("flavor"), WITH_VALUE("flavour", ARG_FLAVOUR),
    SKIPPED("format"), SKIPPED("gpsize"), SKIPPED("hash-size"), SKIPPED("hash-style"),
    FLAG("help", ARG_QUERY), SKIPPED("icf"), SKIPPED("icf-iterations"),
    SKIPPED("ignore-unresolved-symbol"), SKIPPED("image-base"), SKIPPED("incremental-base"),
    SKIPPED("init"), SKIPPED("just-symbols"), SKIPPED("keep-unique"),
    WITH_VALUE("library", ARG_LIBRARY), WITH_VALUE("library-path", ARG_LIBRARY_PATH),
    SKIPPED("lto-cs-profile-file"), SKIPPED("lto-obj-path"), SKIPPED("lto-sample-profile"),
    SKIPPED("max-cache-size"), SKIPPED("mllvm"), SKIPPED("mri-script"),
    SKIPPED("no-discard-section"), FLAG("no-dynamic-linker", ARG_NO_INTERPRETER),
    FLAG("no-pic-executable", ARG_NO_PIE), FLAG("no-pie", ARG_NO_PIE),
    FLAG("non_shared", ARG_PREFER_STATIC), FLAG("nopie", ARG_NO_PIE),
    SKIPPED("oformat"), SKIPPED("opt-remarks-filename"),
    SKIPPED("opt-remarks-format"), SKIPPED("opt-remarks-passes"), SKIPPED("orphan-handling"),
    SKIPPED("out-implib"), WITH_VALUE("output", ARG_OUTPUT), SKIPPED("pack-dyn-relocs"),
    SKIPPED("physical-image-base"), FLAG("pic-executable", ARG_PIE), FLAG("pie", ARG_PIE),
    SKIPPED("plugin"), SKIPPED("plugin-opt"), FLAG("pop-state", ARG_POP_STATE),
    SKIPPED("print-symbol-counts"), FLAG("push-state", ARG_PUSH_STATE),
    FLAG("relocatable", ARG_RELOCATABLE), SKIPPED("remap-inputs"), SKIPPED("remap-inputs-file"),
    SKIPPED("reproduce"), SKIPPED("require-defined"), SKIPPED("retain-symbols-file"),
    WITH_VALUE("rpath", ARG_RPATH), SKIPPED("rpath-link"), SKIPPED("rsp-quoting"),
    SKIPPED("script"), SKIPPED("section-align"), SKIPPED("section-order"),
    SKIPPED("section-ordering-file"), SKIPPED("section-start"), FLAG("shared", ARG_SHARED),
    FLAG("soflav-dry-run", ARG_DRY_RUN), FLAG("soflav-ghc", ARG_FROM_GHC),
    FLAG("soflav-library", ARG_LIBRARY_ROLE), FLAG("soflav-no-order", ARG_NO_ORDER),
    WITH_VALUE("soflav-traits", ARG_TRAITS), SKIPPED("soname"), SKIPPED("sort-section"),
    SKIPPED("spare-dynamic-tags"), SKIPPED("spare-program-headers"),
    SKIPPED("split-stack-adjust-size"), FLAG("static", ARG_STATIC), SKIPPED("symbol-ordering-file"),
    WITH_VALUE("sysroot", ARG_SYSROOT), FLAG("target-help", ARG_QUERY), SKIPPED("target2"),
    SKIPPED("task-link"), SKIPPED("thinlto-cache-dir"), SKIPPED("thinlto-cache-policy"),
    SKIPPED("thread-count"), SKIPPED("trace-symbol"), SKIPPED("undefined"),
    SKIPPED("undefined-glob"), SKIPPED("unresolved-symbols"), FLAG("version", ARG_QUERY),
    SKIPPED("version-exports-section"), SKIPPED("version-script"), SKIPPED("warn-backrefs-exclude"),
    SKIPPED("wrap"),
};

/* GNU ld takes any start of a name that no other option shares. These are the shortest. */
static const struct {
    const char *shortest, *name;
} abbreviations[] = {
    {"Bd", "Bdynamic"}, {"Bsh", "Bshareable"}, {"Bst", "Bstatic"}, {"ca", "call_shared"},
    {"disable-n", "disable-new-dtags"}, {"dynamic-lin", "dynamic-linker"},
    {"library-", "library-path"}, {"no-dy", "no-dynamic-linker"}, {"no-pi", "no-pie"},
    {"non", "non_shared"}, {"outp", "output"}, {"pic", "pic-executable"}, {"po", "pop-state"},
    {"pu", "push-state"}, {"relo", "relocatable"}, {"sh", "shared"}, {"son", "soname"},
    {"stati", "static"},
};
// clang-format on

static const struct option short_options[] = {
    WITH_VALUE("l", ARG_LIBRARY),     WITH_VALUE("L", ARG_LIBRARY_PATH),
    WITH_VALUE("o", ARG_OUTPUT),      WITH_VALUE("R", ARG_RPATH_OR_SYMBOLS),
    WITH_VALUE("I", ARG_INTERPRETER), FLAG("r", ARG_RELOCATABLE),
    FLAG("i", ARG_RELOCATABLE),
};
static const char skipped_letters[] = "ACFGOPTYabcefhmuyz";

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

static const struct option *find_long_option(struct name name)
{
    for (size_t i = 0; i < COUNT_OF(abbreviations); i++) {
        const char *full = abbreviations[i].name;
        if (*full == *name.text && name.length >= strlen(abbreviations[i].shortest) &&
            strncmp(full, name.text, name.length) == 0)
            name = (struct name){full, strlen(full)};
    }
    return bsearch(&name, long_options, COUNT_OF(long_options), sizeof *long_options, compare_name);
}

/* Finds the option that `word` spells, and the value joined to it, if any. */
static struct option identify(const char *word, const char **joined)
{
    bool two_dashes = word[1] == '-';
    const char *text = word + 1 + two_dashes;
    struct name name = {text, strcspn(text, "=")};
    /* With one dash, a word that starts with 'o' is always an output file. */
    const struct option *option = !two_dashes && *text == 'o' ? NULL : find_long_option(name);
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
    /* To GNU ld and gold, -G without a size is Solaris's word for -shared. */
    if (strcmp(words[0], "-G") == 0 && !(words[1] && isdigit((unsigned char)*words[1])))
        return (struct argument){ARG_SHARED, words, 1, NULL};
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

char *argument_directory(const struct argument *argument, const char *sysroot)
{
    const char *value = argument->value;
    const char *inside = *value == '=' ? value + 1 : text_after(value, "$SYSROOT");
    return inside ? concat(sysroot ? sysroot : "", inside, NULL) : xstrdup(value);
}

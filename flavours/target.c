#include "flavours/target.h"

#include <string.h>

#include "base/alloc.h"
#include "base/path.h"
#include "base/text.h"
#include "flavours/tools.h"

/* The word as it would be for C++: aarch64-linux-gnu-gcc-12 gives aarch64-linux-gnu-g++-12. */
static char *word_for_cxx(const char *word)
{
    static const char *const names[][2] = {{"clang", "clang++"}, {"gcc", "g++"}, {"cc", "c++"}};
    const char *base = lbasename(word);
    for (size_t i = 0; *word != '-' && i < COUNT_OF(names); i++) {
        const char *at = strstr(base, names[i][0]);
        const char *rest = at ? at + strlen(names[i][0]) : NULL;
        if (at && (at == base || at[-1] == '-') && (!*rest || *rest == '-'))
            return xasprintf("%.*s%s%s", (int)(at - word), word, names[i][1], rest);
    }
    return xstrdup(word);
}

void target_set(struct family *family, const char *triple, const struct strlist *compiler)
{
    family_set(family, TARGET_SECTION, "triple", triple);
    for (size_t i = 0; i < compiler->count; i++) {
        AUTO_FREE char *key = xasprintf("cc.%zu", i);
        family_set(family, TARGET_SECTION, key, compiler->items[i]);
    }
}

void target_add_compiler(struct strlist *words, const struct family *family, const char *called_as)
{
    for (size_t i = 0;; i++) {
        AUTO_FREE char *key = xasprintf("cc.%zu", i);
        const char *word = family_get(family, TARGET_SECTION, key);
        if (!word)
            return;
        strlist_take(words, text_equal(called_as, "cc") ? xstrdup(word) : word_for_cxx(word));
    }
}

char *target_linker_name(const struct family *family, const char *called_as)
{
    const char *triple = family_get(family, TARGET_SECTION, "triple");
    const char *rest = triple ? text_after(called_as, triple) : NULL;
    const char *name = rest && *rest == '-' ? rest + 1 : called_as;
    if (!text_equal(name, "ld") && !text_after(name, "ld."))
        return NULL;
    if (!triple)
        return xstrdup(name);

    /* A cross gcc keeps its own linker under the plain name, and tells us where. */
    const char *own = getenv("COMPILER_PATH");
    AUTO_FREE char *plain = own ? path_find_program_in(own, name, tool_is_wrapper) : NULL;
    AUTO_FREE char *prefixed_name = concat(triple, "-", name, NULL);
    AUTO_FREE char *prefixed = path_find_program(prefixed_name, tool_is_wrapper);
    /* lld and mold link for every machine, and seldom have a prefixed name. */
    return xstrdup(prefixed && !plain ? prefixed_name : name);
}

#include "flavours/names.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "base/alloc.h"
#include "base/strlist.h"

enum {
    NAME_LIMIT = 32
};

/* The first spelling of a trait is the standard one. */
static const struct {
    const char *spelling;
    unsigned trait;
} parts[] = {
    {"thr", TRAIT_THREADED},      {"debug", TRAIT_DEBUG},       {"l", TRAIT_EVENTLOG},
    {"threaded", TRAIT_THREADED}, {"eventlog", TRAIT_EVENTLOG}, {"vanilla", 0},
};

bool traits_parse(const char *text, unsigned *traits)
{
    AUTO_STRLIST struct strlist words = {0};
    strlist_add_words(&words, text, "_+-, \t");
    *traits = 0;
    for (size_t i = 0; i < words.count; i++) {
        size_t part = 0;
        while (part < COUNT_OF(parts) && strcasecmp(words.items[i], parts[part].spelling) != 0)
            part++;
        if (part == COUNT_OF(parts))
            return false;
        *traits |= parts[part].trait;
    }
    return words.count > 0;
}

char *traits_name(unsigned traits)
{
    AUTO_STRLIST struct strlist words = {0};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (traits & parts[i].trait)
            strlist_add(&words, parts[i].spelling);
        traits &= ~parts[i].trait;
    }
    return words.count ? strlist_join(&words, "_") : xstrdup("vanilla");
}

unsigned traits_of_name(const char *name)
{
    unsigned traits;
    if (!traits_parse(name, &traits))
        return 0;
    return traits & TRAIT_DEBUG ? traits | TRAIT_EVENTLOG : traits;
}

static bool is_among(const char *name, const char *words)
{
    AUTO_STRLIST struct strlist list = {0};
    strlist_add_words(&list, words, " ");
    return strlist_contains(&list, name);
}

bool flavour_name_check(const char *name, struct error *error)
{
    /* What glibc up to 2.36 tries beneath every search directory, on x86, Arm and POWER. */
    static const char searched_first[] =
        "tls glibc-hwcaps x86_64 haswell xeon_phi avx512_1 i586 i686 sse2 aarch64 atomics "
        "v7l v8l neon vfp altivec dfp power8 power9 power10";
    static const char layout_own[] = "bin include lib libexec pkgconfig cmake share static";

    size_t length = 0;
    while (isalnum((unsigned char)name[length]) || name[length] == '_' || name[length] == '-')
        length++;
    if (name[length] || !isalnum((unsigned char)name[0]) || length > NAME_LIMIT)
        return fail(error,
                    "'%s' cannot name a flavour: use up to %d letters, digits, '_' and '-', "
                    "starting with a letter or digit",
                    name, NAME_LIMIT);
    if (is_among(name, searched_first))
        return fail(error,
                    "'%s' cannot name a flavour: the loader searches a directory of that name "
                    "ahead of its parent, so it would replace the default",
                    name);
    if (is_among(name, layout_own))
        return fail(error, "'%s' cannot name a flavour: layouts use that name themselves", name);
    return true;
}

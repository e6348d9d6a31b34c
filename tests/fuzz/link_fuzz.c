/* A linker's or GHC's arguments, one a line. */
#include "tests/fuzz/fuzz.h"

#include <string.h>

#include "base/text.h"
#include "ldwrap/ghc_flags.h"
#include "ldwrap/plan.h"
#include "tests/unit/ghc_family.h"

/* The world is the layout /rts and nothing else. */
static bool is_file(const char *path)
{
    return text_after(path, "/rts/");
}

static const struct flavour *flavour_of_file(const struct family *family, const char *path)
{
    return is_file(path) ? &family->flavours[text_after(path, "/rts/thr/") != NULL] : NULL;
}

/* Judged without the parser: no way to involve the runtime lacks all of these. */
static bool may_involve_runtime(const char *word)
{
    return strstr(word, "HS") || strstr(word, "rts") || strstr(word, "-flavour") ||
           strstr(word, "-soflav-");
}

/* Even a line that is rewritten keeps every word that is not about the runtime, in order. */
static void check_others_survive(const struct strlist *words, const struct strlist *planned)
{
    size_t at = 0;
    for (size_t i = 0; i < words->count; i++) {
        const char *word = words->items[i];
        if (may_involve_runtime(word) || strstr(word, "-disable-n") ||
            (i > 0 && may_involve_runtime(words->items[i - 1])) ||
            (i + 1 < words->count && may_involve_runtime(words->items[i + 1])))
            continue;
        while (at < planned->count && !text_equal(planned->items[at], word))
            at++;
        assert(at < planned->count);
        at++;
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_STRLIST struct strlist words = {0};
    input_lines(&words, data, size);
    if (!words.count)
        return 0;
    text_touch(ghc_flags_read(words.items).output);

    bool may_involve = false;
    for (size_t i = 0; i < words.count; i++)
        may_involve |= may_involve_runtime(words.items[i]);
    AUTO_FAMILY struct family family = family_like_ghc();
    struct link_context context = {&family, size % 2 ? "/rts/thr" : NULL, is_file, flavour_of_file};
    AUTO_PLAN struct plan plan = {0};
    struct error error;
    bool planned = plan_make(&plan, words.items, &context, &error);
    assert(may_involve || (planned && plan.unchanged));
    if (planned && !plan.unchanged) {
        check_others_survive(&words, &plan.arguments);
        free(plan_describe(&plan, &plan.arguments));
    }
    return 0;
}

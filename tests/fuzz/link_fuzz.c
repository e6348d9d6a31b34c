/* A linker's or GHC's arguments, one a line. After an '@' they are a response file instead, and
 * after a NUL comes a second one, which the first may name as @inner. */
#include "tests/fuzz/fuzz.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/process.h"
#include "base/text.h"
#include "flavours/adopted.h"
#include "ldwrap/ghc.h"
#include "ldwrap/ghc_flags.h"
#include "ldwrap/ld.h"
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

static struct strlist replacement; /* the command that the wrapper would have become */

__typeof__(process_replace) replace_on_paper __asm__("__wrap_process_replace");

bool replace_on_paper(char *const argv[], struct error *error)
{
    strlist_add_vector(&replacement, argv);
    return fail(error, "not run");
}

/* Writes a response file that names no file but `allowed`. Leaves the text without its quoting. */
static void response_write(const char *path, char *text, const char *allowed)
{
    for (char *at = text; (at = strchr(at, '@')); at++)
        if (!allowed || !text_after(at, allowed))
            *at = '_';
    input_write(path, text, strlen(text));
    char *to = text;
    for (const char *from = text; *from; from++)
        if (!strchr("\"'\\", *from))
            *to++ = *from;
    *to = '\0';
}

static void check_response_files(const uint8_t *data, size_t size)
{
    AUTO_FREE char *outer = input_text(data, size);
    size_t skipped = strlen(outer) + (strlen(outer) < size);
    AUTO_FREE char *inner = input_text(data + skipped, size - skipped);
    response_write("outer", outer, "@inner\n");
    response_write("inner", inner, NULL);
    AUTO_FAMILY struct family family = family_like_ghc();
    family_set(&family, ADOPTED_SECTION, "program", "ghc");
    AUTO_STRLIST struct strlist argv = {0};
    strlist_add_each(&argv, "wrapper", "@outer", size % 2 ? "--rsp-quoting=windows" : NULL, NULL);
    struct error error;

    static const char *const linkers[] = {"./ld.bfd", "./ld.lld", "./ld.mold"};
    for (size_t i = 0; i < COUNT_OF(linkers); i++) {
        if (symlink("/bin/false", linkers[i]) != 0)
            assert(errno == EEXIST);
        setenv("SOFLAV_LD", linkers[i], true);
        unsetenv("SOFLAV_WRAPPER_DEPTH");
        struct ld_result result = {0};
        ld_run(&family, "ld", argv.items, &result, &error);
        assert(may_involve_runtime(outer) || may_involve_runtime(inner) ||
               (replacement.count == argv.count && text_equal(replacement.items[1], "@outer")));
        free(result.description);
        strlist_free(&replacement);
    }

    unsetenv("SOFLAV_PACKAGE_PATH");
    ghc_run(&family, "ghc", argv.items, &error);
    assert(may_involve_runtime(outer) || may_involve_runtime(inner) ||
           strlist_contains(&replacement, "@outer"));
    strlist_free(&replacement);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size && *data == '@') {
        check_response_files(data + 1, size - 1);
        return 0;
    }
    AUTO_STRLIST struct strlist words = {0};
    input_lines(&words, data, size);
    if (!words.count)
        return 0;
    text_touch(ghc_flags_read(words.items).output);

    bool may_involve = false;
    for (size_t i = 0; i < words.count; i++)
        may_involve |= may_involve_runtime(words.items[i]);
    AUTO_FAMILY struct family family = family_like_ghc();
    struct link_context context = {&family,
                                   size % 2 ? "/rts/thr" : NULL,
                                   is_file,
                                   flavour_of_file,
                                   size % 3 ? "/none/ld" : "/none/ld.mold",
                                   linker_identify};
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

/* The planner on a family shaped like an adopted GHC. No file is touched. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>
#undef fail

#include "base/alloc.h"
#include "ldwrap/plan.h"
#include "tests/unit/ghc_family.h"

#define FORCED(files) "--push-state -Bdynamic --no-as-needed " files " --pop-state"
#define DEFAULT "--enable-new-dtags -rpath /rts/. "
#define THREADED "--enable-new-dtags -rpath /rts/thr "

static bool no_file(const char *path)
{
    (void)path;
    return false;
}

static const struct flavour *no_flavour(const struct family *family, const char *path)
{
    (void)family;
    (void)path;
    return NULL;
}

/* `expected` is the new line, "unchanged", or the start of the error. */
static void expect(const char *line, const char *expected)
{
    AUTO_FAMILY struct family family = family_like_ghc();
    struct link_context context = {&family, NULL, no_file, no_flavour, "/none/ld", linker_identify};
    AUTO_STRLIST struct strlist words = {0};
    strlist_add_words(&words, line, " ");
    AUTO_PLAN struct plan plan = {0};
    struct error error;
    if (!plan_make(&plan, words.items, &context, &error)) {
        error.text[strlen(expected)] = '\0';
        assert_string_equal(error.text, expected);
        return;
    }
    AUTO_FREE char *result = strlist_join(&plan.arguments, " ");
    assert_string_equal(plan.unchanged ? "unchanged" : result, expected);
}

static void every_spelling_of_the_runtime_is_replaced(void **state)
{
    (void)state;
    static const char *const lines[] = {
        "a.o -lHSrts",         "a.o -l HSrts",     "a.o --library=HSrts",
        "a.o --library HSrts", "a.o -lHSrts-ghc9", "a.o -l:libHSrts-ghc9.so",
        "a.o /x/libHSrts.so",
    };
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        expect(lines[i], DEFAULT FORCED("/rts/libHSrts-ghc9.so") " a.o");
}

static void the_value_of_an_option_is_never_read_as_an_argument(void **state)
{
    (void)state;
    static const char *const options[] = {
        "-o",
        "-h",
        "-soname",
        "--soname",
        "-Map",
        "-T",
        "-Ttext",
        "-z",
        "-plugin",
        "-plugin-opt",
        "-L",
        "-m",
        "-y",
        "--wrap",
        "-rpath-link",
        "--version-script",
        "--architecture",
        "-dT",
    };
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        AUTO_FREE char *line = concat("a.o ", options[i], " -lHSrts", NULL);
        expect(line, "unchanged");
    }
}

static void the_runtime_follows_start_files_and_sanitizers(void **state)
{
    (void)state;
    expect("/x/crtbeginS.o -lasan a.o --flavour=thr",
           THREADED "/x/crtbeginS.o -lasan " FORCED("/rts/thr/libHSrts-ghc9.so") " a.o");
}

static void a_haskell_library_involves_the_runtime(void **state)
{
    (void)state;
    expect("-shared -lHSbase-ghc9",
           DEFAULT FORCED("/rts/libHSrts-ghc9.so") " -shared -lHSbase-ghc9");
}

static void flags_and_stock_names_add_up(void **state)
{
    (void)state;
    expect("--soflav-ghc --soflav-traits=debug a.o -rpath /ghc/rts -lHSrts_thr-ghc9",
           "--enable-new-dtags -rpath /rts/thr_debug " FORCED(
               "/rts/thr_debug/libHSrts-ghc9.so") " a.o");
    expect("--soflav-traits=l a.o -lHSrts_thr-ghc9", "unknown flavour 'thr_l'");
}

static void only_a_foreign_library_needs_threads(void **state)
{
    (void)state;
    expect("-shared a.o --flavour=thr",
           THREADED FORCED("/rts/thr/libHSrts-ghc9.so /rts/thr/needs.so") " -shared a.o");
    expect("-shared a.o --flavour=thr --soflav-library",
           DEFAULT FORCED("/rts/libHSrts-ghc9.so") " -shared a.o");
}

static void ghc_static_and_temporary_links_are_as_they_were(void **state)
{
    (void)state;
    expect("--soflav-ghc --soflav-traits=thr a.o -lHSbase -lHSrts_thr", "a.o -lHSbase -lHSrts_thr");
    expect("a.o -lHSrts --soflav-ghc", "a.o -lHSrts");
    expect("--soflav-ghc -shared -o /t/libghc_3.so -lHSbase-ghc9",
           "-shared -o /t/libghc_3.so -lHSbase-ghc9");
    expect("--soflav-ghc -shared -o /t/libghc_tmp_3.so -lHSbase-ghc9",
           "-shared -o /t/libghc_tmp_3.so -lHSbase-ghc9");
    expect("--soflav-ghc a.o -lHSrts --flavour=thr", "a.out: --flavour=thr has no effect");
}

static void pop_state_restores_the_preference_for_archives(void **state)
{
    (void)state;
    expect("--push-state -Bstatic -lHSrts --pop-state", "unchanged");
    expect("--push-state -Bstatic --pop-state -lHSrts",
           DEFAULT FORCED("/rts/libHSrts-ghc9.so") " --push-state -Bstatic --pop-state");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_spelling_of_the_runtime_is_replaced),
        cmocka_unit_test(the_value_of_an_option_is_never_read_as_an_argument),
        cmocka_unit_test(the_runtime_follows_start_files_and_sanitizers),
        cmocka_unit_test(a_haskell_library_involves_the_runtime),
        cmocka_unit_test(flags_and_stock_names_add_up),
        cmocka_unit_test(only_a_foreign_library_needs_threads),
        cmocka_unit_test(ghc_static_and_temporary_links_are_as_they_were),
        cmocka_unit_test(pop_state_restores_the_preference_for_archives),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

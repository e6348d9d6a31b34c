/* Seeded lines of words that linkers take, for the properties in tests/fuzz/link_fuzz.c. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

#include "tests/fuzz/fuzz.h"

enum {
    LINES = 10000,
    LONGEST_LINE = 24
};

#define UNRELATED                                                                                  \
    "a.o|crt1.o|lib x.a|libm.so|/lib|$ORIGIN/../lib|\"|'|,|\\|\303\251|-|--|-=|-o|-ox|-l|-lm|-l:|" \
    "-L|-L/lib|-R|-r|-I|-z|-e|-T|-rpath|-rpath=|--library|-soname|-shared|-static|-Bstatic|"       \
    "-Bdynamic|--push-state|--pop-state|--as-needed|--disable-new-dtags|--no-dynamic-linker|"      \
    "-dynamic-linker|--version|-flavor|-plugin-opt=-pass-through=-lc|"
#define RELATED                                                                                    \
    "|-lHSrts|-lHSrts_thr-ghc9|-lHSbase-ghc9|libHSrts.a|/rts/thr/libHSrts-ghc9.so|/rts/thr|"       \
    "/ghc/rts|--flavour|--flavour=thr|--soflav-ghc|--soflav-library|--soflav-traits=debug"

static void try_lines(const char *vocabulary)
{
    AUTO_STRLIST struct strlist words = {0};
    strlist_add_fields(&words, vocabulary, "|");
    for (unsigned line = 0, seed = 1; line < LINES; line++) {
        AUTO_STRLIST struct strlist picked = {0};
        for (int left = rand_r(&seed) % LONGEST_LINE; left >= 0; left--)
            strlist_add(&picked, words.items[(size_t)rand_r(&seed) % words.count]);
        AUTO_FREE char *text = strlist_join(&picked, "\n");
        assert_int_equal(LLVMFuzzerTestOneInput((const uint8_t *)text, strlen(text)), 0);
    }
}

static void a_link_without_the_runtime_is_unchanged(void **state)
{
    (void)state;
    try_lines(UNRELATED);
}

static void a_link_with_the_runtime_keeps_its_other_words_in_order(void **state)
{
    (void)state;
    try_lines(UNRELATED RELATED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_link_without_the_runtime_is_unchanged),
        cmocka_unit_test(a_link_with_the_runtime_keeps_its_other_words_in_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

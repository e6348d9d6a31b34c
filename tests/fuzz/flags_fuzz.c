/* +RTS flags: as the text of $HSRTS, and as arguments, one a line. */
#include "tests/fuzz/fuzz.h"

#include "rts/flags.h"

static void check(hsrts_status status, const struct flags *flags)
{
    if (status != HSRTS_OK) {
        assert(*hsrts_error());
        return;
    }
    assert(flags->workers >= 1 && flags->workers <= FLAGS_MAX_WORKERS);
    assert(flags_equal(flags, flags));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    unsigned allowed = size % 4 ? HSRTS_ALLOW_ALL : size / 4 & HSRTS_ALLOW_ALL;
    AUTO_FREE char *text = input_text(data, size);
    struct flags flags = FLAGS_DEFAULT;
    check(flags_parse_text(&flags, allowed, text), &flags);

    AUTO_STRLIST struct strlist words = {0};
    strlist_add(&words, "program");
    input_lines(&words, data, size);
    size_t bytes = (words.count + 1) * sizeof *words.items;
    AUTO_FREE char **argv = xmemdup(words.items, bytes, bytes);
    flags = FLAGS_DEFAULT;
    check(flags_parse_arguments(&flags, allowed, (int)words.count, argv), &flags);

    /* What is left is some of the arguments, in their order. */
    int left = flags_strip((int)words.count, argv);
    assert(left >= 1 && !argv[left]);
    size_t at = 0;
    for (int i = 0; i < left; i++) {
        while (at < words.count && words.items[at] != argv[i])
            at++;
        assert(at < words.count);
    }
    return 0;
}

#include "ldwrap/ghc_flags.h"

#include <string.h>

#include "base/alloc.h"
#include "base/text.h"
#include "flavours/names.h"

static bool is_one_of(const char *argument, const char *const *names)
{
    while (*names && !text_equal(argument, *names))
        names++;
    return *names != NULL;
}

/* The options whose separate value could be taken for a flag of GHC's own. */
static bool takes_value(const char *argument)
{
    static const char *const names[] = {
        "-o",    "-dyno",  "-odir",   "-outputdir", "-e",    "-with-rtsopts", "-this-unit-id",
        "-optl", "-optc",  "-optcxx", "-opta",      "-optP", "-optF",         "-optL",
        "-opti", "-optlm", "-optlo",  "-optlc",     NULL};
    return is_one_of(argument, names);
}

static void read_switch(struct ghc_flags *flags, const char *name)
{
    if (text_equal(name, "-threaded") || text_equal(name, "-smp"))
        flags->traits |= TRAIT_THREADED;
    else if (text_equal(name, "-single-threaded"))
        flags->traits &= ~(unsigned)TRAIT_THREADED;
    else if (text_equal(name, "-debug") || text_equal(name, "-ticky") || text_equal(name, "-dlint"))
        flags->traits |= TRAIT_DEBUG;
    else if (text_equal(name, "-eventlog"))
        flags->traits |= TRAIT_EVENTLOG;
    else if (text_equal(name, "-dynamic") || text_equal(name, "-static"))
        flags->dynamic = text_equal(name, "-dynamic");
    else if (text_equal(name, "-flink-rts") || text_equal(name, "-fno-link-rts"))
        flags->link_rts = text_equal(name, "-flink-rts");
    else if (text_equal(name, "-shared"))
        flags->shared = true;
    else if (text_equal(name, "-prof"))
        flags->profiled = true;
    else if (text_equal(name, "-unit"))
        flags->units++;
    else if (text_equal(name, "--interactive") || text_equal(name, "-e") ||
             text_equal(name, "--run"))
        flags->interprets = true;
}

/* The value of `option`, which may be separate, joined, or after '='; NULL for another option. */
static const char *value_of(const char *option, const char *argument, const char *separate)
{
    const char *rest = text_after(argument, option);
    if (!rest)
        return NULL;
    return *rest ? rest + (*rest == '=') : separate;
}

static void read_option(struct ghc_flags *flags, const char *argument, const char *separate)
{
    const char *unit_id = value_of("-this-unit-id", argument, separate);
    const char *for_cpp = value_of("-optP", argument, separate);
    const char *for_linker = value_of("-optl", argument, separate);
    if (text_equal(argument, "-o"))
        flags->output = separate;
    else if (unit_id)
        flags->unit_id = unit_id;
    else if (for_cpp && text_ends_with(for_cpp, "/cabal_macros.h"))
        flags->cabal_macros = for_cpp;
    else if (for_linker && strstr(for_linker, "--flavour"))
        flags->names_flavour = true;
    else
        read_switch(flags, argument);
}

struct ghc_flags ghc_flags_read(char *const *arguments)
{
    struct ghc_flags flags = {0};
    bool for_runtime = false;
    for (; *arguments; arguments++) {
        const char *argument = *arguments;
        if (text_equal(argument, "+RTS"))
            for_runtime = true;
        else if (for_runtime)
            for_runtime = !text_equal(argument, "-RTS") && !text_equal(argument, "--RTS");
        else if (takes_value(argument) && arguments[1])
            read_option(&flags, argument, *++arguments);
        else
            read_option(&flags, argument, NULL);
    }
    return flags;
}

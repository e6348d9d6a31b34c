/* The answer in words: which flavour, who decided, and what would override it. */
#include <stdarg.h>

#include "base/alloc.h"
#include "base/text.h"
#include "cli/explain.h"

/* printf, for arguments that may have come from a file. */
__attribute__((format(printf, 1, 2))) static void say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *text = xvasprintf(format, arguments);
    va_end(arguments);
    text_print(stdout, text);
}

static void say_flavour(const struct verdict *verdict, const struct explain_style *style)
{
    if (verdict->decider == DECIDER_STATIC) {
        say("its own copy of %s, linked statically", verdict->family->soname);
        return;
    }
    if (verdict->flavour) {
        fputs(verdict->in_layout ? "the " : "the stock ", stdout);
        explain_paint(style, COLOUR_RUNTIME, verdict->flavour);
    }
    const char *name = verdict->family ? verdict->family->soname : "GHC's runtime";
    if (verdict->in_layout)
        say(" flavour of %s", name);
    else if (verdict->flavour)
        say(" build of %s", name);
    else
        say("%s, a build of %s that is in no layout", verdict->runtime->path, name);
}

static void say_decider(const struct verdict *verdict)
{
    const char *rule = found_by_name(verdict->rule);
    switch (verdict->decider) {
    case DECIDER_PRELOAD:
        say(", because it is preloaded");
        break;
    case DECIDER_LIBRARY_PATH:
        say(", chosen by LD_LIBRARY_PATH");
        break;
    case DECIDER_PROGRAM:
        say(", chosen by the program's %s", rule);
        break;
    case DECIDER_LIBRARY:
        say(", chosen by the %s of %s, which asks first", rule, verdict->chooser->name);
        break;
    case DECIDER_SYSTEM:
        say(", which nobody chose: it is the one installed for the system");
        break;
    case DECIDER_ITSELF:
    case DECIDER_STATIC:
        break;
    }
}

static void say_override(const struct verdict *verdict, const char *file)
{
    const struct family *family = verdict->family;
    AUTO_FREE char *layout = text_shell_word(family ? family->directory : "");
    AUTO_FREE char *word = text_shell_word(verdict->chooser ? verdict->chooser->dso->path : file);
    AUTO_FREE char *soname = text_shell_word(family ? family->soname : "");
    switch (verdict->override) {
    case OVERRIDE_LIBRARY_PATH:
        say("To override it: LD_LIBRARY_PATH=$(soflav --layout %s path FLAVOUR)", layout);
        break;
    case OVERRIDE_PRELOAD:
        say("That beats LD_LIBRARY_PATH. To override it: "
            "LD_PRELOAD=$(soflav --layout %s path FLAVOUR)/%s",
            layout, soname);
        break;
    case OVERRIDE_RUN:
        say("To override it: soflav --layout %s run FLAVOUR -- COMMAND", layout);
        break;
    case OVERRIDE_ADOPT:
        say("To override it: soflav adopt ghc DIR && soflav --layout DIR run FLAVOUR -- COMMAND");
        break;
    case OVERRIDE_RETARGET:
        say("The environment cannot override it. To change it: "
            "soflav --layout %s retarget FLAVOUR %s",
            layout, word);
        break;
    case OVERRIDE_RELINK:
        say("Nothing overrides it. To choose a flavour, link with the shared runtime.");
        break;
    case OVERRIDE_NONE:
        return;
    }
    putchar('\n');
}

static void say_verdict(const struct explanation *explanation, const struct verdict *verdict,
                        const struct explain_style *style)
{
    const char *verb = verdict->decider == DECIDER_ITSELF ? "is"
                       : explanation_starts(explanation)  ? "runs on"
                                                          : "would run on";
    say("%s %s ", explanation->file, verb);
    say_flavour(verdict, style);
    say_decider(verdict);
    fputs(".\n", stdout);
    for (size_t i = 0; i < verdict->unmet_count; i++) {
        say("%s asks for %s, but gets %s.", verdict->unmet[i].object->name,
            verdict->unmet[i].wanted->name, verdict->flavour);
        putchar('\n');
    }
    say_override(verdict, explanation->file);
    if (explanation->map.is_musl && verdict->override == OVERRIDE_LIBRARY_PATH)
        puts("Not LD_PRELOAD: on musl, a flavour preloaded by its path loads as a second runtime.");
}

static void say_dlopen(const struct explanation *explanation, size_t group)
{
    const struct loaded *object = explanation->opened[group];
    const char *name = explanation->dlopens->items[group - 1];
    if (explanation->refused[group])
        say("dlopen of %s fails, and leaves nothing loaded.", name);
    else if (object->group != group)
        say("dlopen of %s gives %s, which is already loaded.", name, object->path);
    else
        return;
    putchar('\n');
}

void explain_print_sentences(const struct explanation *explanation,
                             const struct explain_style *style)
{
    for (size_t i = 0; i < explanation->verdicts.count; i++)
        say_verdict(explanation, &explanation->verdicts.items[i], style);
    if (!explanation_starts(explanation)) {
        text_print(stdout, explanation->file);
        explain_paint(style, COLOUR_FAULT, " does not load: something that it needs is not found.");
        putchar('\n');
    } else if (!explanation->verdicts.count) {
        text_print(stdout, explanation->file);
        fputs(explanation->map.count > 1 ? " loads no runtime that comes in flavours.\n"
                                         : " loads no libraries.\n",
              stdout);
    }
    for (size_t group = 1; group <= explanation->dlopens->count; group++)
        say_dlopen(explanation, group);
}

#include "host/repl/commands.h"

#include <hsrts.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"
#include "host/repl/session.h"

static const char summary[] =
    "Type C declarations, statements or expressions. An expression with no ';' is printed.\n"
    "  require NAME [VERSION]  load a module from the load path; its primitives can be called\n"
    "  load FILE               the same, from a file\n"
    "  help [NAME]             show the doc string of a primitive or a module\n"
    "  list                    show the modules, their primitives, and your own names\n"
    "  quit                    leave\n"
    "Write :list, and so on, if you have given the word another meaning.\n";

/* Prints the items called `context`, or with no name all but the phrases. */
static void item_print(const hsrts_item *item, void *context)
{
    if ((context && !text_equal(item->name, context)) || text_after(item->module, SESSION_MODULE))
        return;
    if (item->kind != HSRTS_KIND_MODULE && item->kind != HSRTS_KIND_PRIMITIVE)
        return;
    AUTO_FREE char *line = concat(item->kind == HSRTS_KIND_MODULE ? "module " : "primitive ",
                                  item->name, " ", item->detail, NULL);
    text_print_line(stdout, line);
}

static bool help(char *name, struct error *error)
{
    if (!*name) {
        fputs(summary, stdout);
        return true;
    }
    const char *doc = hsrts_doc(name);
    if (!doc)
        return fail(error, "no primitive or module is called %s; 'list' shows them", name);
    hsrts_list(item_print, name);
    AUTO_STRLIST struct strlist lines = {0};
    strlist_add_fields(&lines, doc, "\n");
    for (size_t i = 0; i < lines.count; i++) {
        text_print_line(stdout, lines.items[i]);
    }
    return true;
}

static bool list(const struct scope *scope)
{
    hsrts_list(item_print, NULL);
    for (size_t i = 0; i < scope->names.count; i++) {
        const char *name = scope->names.items[i], *tag = text_after(name, "struct ");
        fputs(tag ? "tag " : "name ", stdout);
        text_print_line(stdout, tag ? tag : name);
    }
    return true;
}

static bool require(const char *arguments, struct error *error)
{
    AUTO_STRLIST struct strlist words = {0};
    strlist_add_words(&words, arguments, " \t\"");
    if (words.count < 1 || words.count > 2)
        return fail(error, "write: require NAME [VERSION]");
    return hsrts_require(words.items[0], words.items[1]) == HSRTS_OK ||
           fail(error, "%s", hsrts_error());
}

static bool load(char *file, struct error *error)
{
    if (file[0] == '"' && text_ends_with(++file, "\""))
        file[strlen(file) - 1] = '\0';
    if (!*file)
        return fail(error, "write: load FILE");
    return hsrts_load(file, 0) == HSRTS_OK || fail(error, "%s", hsrts_error());
}

enum outcome commands_run(const struct scope *scope, const char *line, struct error *error)
{
    line += strspn(line, " \t");
    bool forced = *line == ':';
    line += forced;
    size_t length = strcspn(line, " \t\n;");
    AUTO_FREE char *word = xstrndup(line, length);
    AUTO_FREE char *rest = xstrdup(line + length + strspn(line + length, " \t"));
    for (length = strlen(rest); length && strchr(" \t\n;", rest[length - 1]);)
        rest[--length] = '\0';
    if (!forced && (*rest == '(' || strlist_contains(&scope->names, word)))
        return OUTCOME_NOT_A_COMMAND;
    bool done;
    if (text_equal(word, "quit"))
        return OUTCOME_QUIT;
    if (text_equal(word, "require"))
        done = require(rest, error);
    else if (text_equal(word, "load"))
        done = load(rest, error);
    else if (text_equal(word, "help"))
        done = help(rest, error);
    else if (text_equal(word, "list"))
        done = list(scope);
    else if (forced)
        done = fail(error, "no command is called %s; 'help' shows them", word);
    else
        return OUTCOME_NOT_A_COMMAND;
    return done ? OUTCOME_DONE : OUTCOME_FAILED;
}

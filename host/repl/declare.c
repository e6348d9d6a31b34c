#include "host/repl/declare.h"

#include <dlfcn.h>

#include "base/alloc.h"
#include "host/repl/scope.h"
#include "host/repl/syntax.h"

struct writer {
    FILE *out;
    enum declare_form form;
    unsigned phrase;
    struct strlist bodies; /* the functions that the phrase defines */
};

/* Whether the item starts by declaring a function. */
static bool function_read(const struct token *at, struct declarator *function)
{
    const struct token *end = syntax_item_end(at), *rest = syntax_specifiers_end(at, end);
    return rest > at && tokens_find(at, rest, "typedef") == rest &&
           syntax_next_declarator(&rest, end, function) && function->is_function;
}

const struct token *declare_group_end(const struct token *at)
{
    struct declarator function;
    const struct token *end = syntax_item_end(at);
    if (function_read(at, &function)) {
        while (syntax_is_declaration(end) && function_read(end, &function))
            end = syntax_item_end(end);
    }
    return end;
}

void declare_collect(struct strlist *names, const struct token *at, const struct token *end)
{
    for (const struct token *stop; at < end; at = stop) {
        stop = syntax_item_end(at);
        const struct token *rest = syntax_specifiers_end(at, stop);
        scope_collect_types(names, at, rest);
        for (struct declarator declarator; syntax_next_declarator(&rest, stop, &declarator);) {
            AUTO_FREE char *name = declarator.name ? token_copy(declarator.name) : NULL;
            if (name)
                strlist_add_unique(names, name);
        }
    }
}

bool declare_points_to_literal(const struct token *at, const struct token *end)
{
    for (at = tokens_find(at, end, "="); at < end; at++) {
        if (!token_is(at, "("))
            continue;
        const struct token *after = at + at->span;
        if (at[-1].kind == TOKEN_WORD)
            at = after - 1; /* a call's arguments need not last */
        else if (token_is(after, "{") && (token_is(at - 1, "&") || token_is(after - 2, "]")))
            return true;
    }
    return false;
}

static void specifiers_write(FILE *out, const struct token *at, const struct token *end)
{
    while (at < end) {
        const struct token *dropped = tokens_find(at, end, SYNTAX_LOCAL_STORAGE " extern");
        tokens_write(out, at, dropped);
        at = dropped + (dropped < end);
    }
}

/* Whether it is an array that takes its length from its initialiser. */
static bool is_unsized(const struct declarator *declarator)
{
    return token_is(declarator->name + 1, "[") && declarator->name[1].span == 2 &&
           declarator->value < declarator->end;
}

static size_t length_of(const struct writer *writer, const struct declarator *array,
                        const char *symbol)
{
    if (writer->form == DECLARE_EXTERN) {
        AUTO_FREE char *name = concat("length_", symbol, NULL);
        const size_t *length = dlsym(RTLD_DEFAULT, name);
        return length ? *length : 0;
    }
    const struct token *value = array->value + 1, *close = value + value->span - 1;
    size_t length = 0;
    for (const struct token *at = value + 1; at < close; at = tokens_find(at, close, ",") + 1)
        length++;
    return length;
}

static void declarator_write(const struct writer *writer, const struct declarator *declarator,
                             bool is_foreign)
{
    FILE *out = writer->out;
    AUTO_FREE char *name = declarator->name ? token_copy(declarator->name) : NULL;
    if (!name || (declarator->is_function ? !strlist_contains(&writer->bodies, name)
                                          : is_foreign && declarator->value == declarator->end)) {
        tokens_write(out, declarator->start, declarator->end);
        return;
    }
    AUTO_FREE char *symbol = xasprintf("repl_%u_%s", writer->phrase, name);
    const struct token *at = declarator->start;
    if (writer->form != DECLARE_STATIC && is_unsized(declarator)) {
        tokens_write(out, at, declarator->name + 2);
        fprintf(out, "%zu", length_of(writer, declarator, symbol));
        at = declarator->name + 2;
    }
    const struct token *attributes =
        tokens_find(declarator->name, declarator->value, "__attribute __attribute__");
    tokens_write(out, at, attributes);
    fprintf(out, "__asm__(\"%s\")", symbol);
    tokens_write(out, attributes, declarator->value);
    if (writer->form == DECLARE_STATIC && !declarator->is_function)
        tokens_write(out, declarator->value, declarator->end);
}

/* What follows the declaration of a variable. Its storage goes by another name in C, so that it can
 * be filled in even if the variable is const. */
static void variable_write(const struct writer *writer, const struct declarator *variable)
{
    FILE *out = writer->out;
    AUTO_FREE char *name = token_copy(variable->name);
    AUTO_FREE char *symbol = xasprintf("repl_%u_%s", writer->phrase, name);
    if (writer->form == DECLARE_EXTERN) {
        /* In floating-point arithmetic, tcc 0.9.27 reads an undefined variable from its PLT entry.
         * Given a definition, it leaves the loader to find the first one, which is the real one. */
        fprintf(out, "\n#ifdef __TINYC__\nchar %s = 0;\n#endif\n", symbol);
        return;
    }
    if (writer->form == DECLARE_FILL) {
        if (variable->value == variable->end)
            return;
        fprintf(out,
                is_unsized(variable) ? "{ __typeof__(%s[0]) repl_value[] "
                                     : "{ __typeof__(%s) repl_value ",
                name);
        tokens_write(out, variable->value, variable->end);
        /* length_of counts items, and they are not elements where inner braces are left out. */
        if (is_unsized(variable))
            fprintf(
                out,
                "; typedef char give_the_array_a_length[sizeof repl_value == sizeof %s ? 1 : -1]",
                name);
        fprintf(out, "; memcpy(%s, (void *)&repl_value, sizeof repl_value); }", symbol);
        return;
    }
    if (writer->form == DECLARE_STORAGE)
        fprintf(out, "__attribute((aligned(__alignof__(%s)))) char %s[sizeof %s] = {0};", name,
                symbol, name);
    if (is_unsized(variable))
        fprintf(out, "size_t length_%s = sizeof %s / sizeof *%s;", symbol, name, name);
}

static void item_write(const struct writer *writer, const struct token *start,
                       const struct token *end)
{
    FILE *out = writer->out;
    const struct token *first = syntax_specifiers_end(start, end), *at = first;
    struct declarator declarator;
    if (first == end || token_is(first, ";") || tokens_find(start, first, "typedef") < first) {
        tokens_write(out, start, writer->form == DECLARE_FILL ? start : end);
        fputs(token_is(end - 1, ";") ? "" : ";", out);
        return;
    }
    bool is_foreign = tokens_find(start, first, "extern") < first;
    if (writer->form != DECLARE_FILL) {
        fputs(is_foreign || writer->form != DECLARE_STATIC ? "extern " : "", out);
        specifiers_write(out, start, first);
        while (syntax_next_declarator(&at, end, &declarator)) {
            fputs(declarator.start == first ? "" : ",", out);
            declarator_write(writer, &declarator, is_foreign);
        }
        fputc(';', out);
    }
    for (at = first; syntax_next_declarator(&at, end, &declarator);) {
        bool has_value = declarator.value < declarator.end;
        if (declarator.is_function && has_value &&
            (writer->form == DECLARE_STATIC || writer->form == DECLARE_STORAGE)) {
            specifiers_write(out, start, first);
            tokens_write(out, declarator.start, declarator.end);
        } else if (declarator.name && !declarator.is_function && (has_value || !is_foreign)) {
            variable_write(writer, &declarator);
        }
    }
}

void declare_write(FILE *out, enum declare_form form, unsigned phrase, const struct token *start,
                   const struct token *end)
{
    struct writer writer = {out, form, phrase, {0}};
    struct declarator function;
    for (const struct token *at = start; at < end; at = syntax_item_end(at)) {
        if (function_read(at, &function) && function.value < function.end)
            strlist_take(&writer.bodies, token_copy(function.name));
    }
    for (const struct token *at = start; at < end; at = syntax_item_end(at))
        item_write(&writer, at, syntax_item_end(at));
    strlist_free(&writer.bodies);
}

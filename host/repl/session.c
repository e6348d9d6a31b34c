#include "host/repl/session.h"

#include <dlfcn.h>
#include <hsrts.h>
#include <string.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/text.h"
#include "host/repl/declare.h"
#include "host/repl/syntax.h"
#include "host/repl/value.h"

/* Ways to compile a phrase. Only the compiler knows which one fits, so they are tried in turn; the
 * last of a run is the most tolerant, and its messages are the ones to show. */
enum form {
    FORM_DIRECTIVE,
    FORM_TYPE_NAME,
    FORM_CONSTANT,
    FORM_COMPUTED,
    FORM_SCALAR,
    FORM_AGGREGATE,
    FORM_STATEMENT
};

struct phrase {
    const struct token *start, *end;
    unsigned number;
    struct scope scope; /* as it will be if the phrase loads */
    char *file;
};

struct primitives {
    FILE *out;
    const struct scope *scope;
    struct strlist wanted;
};

static void words_collect(struct strlist *words, const struct token *start, const struct token *end)
{
    for (const struct token *at = start; at < end && at->kind != TOKEN_END; at++) {
        if (at->kind == TOKEN_WORD && (at == start || !token_is(at - 1, ". ->")))
            strlist_take(words, token_copy(at));
    }
}

/* Only primitives that are mentioned are declared: the type of another may need a header. */
static void primitive_write(const hsrts_item *item, void *context)
{
    struct primitives *primitives = context;
    if (item->kind != HSRTS_KIND_PRIMITIVE || !strlist_contains(&primitives->wanted, item->name) ||
        strlist_contains(&primitives->scope->names, item->name))
        return;
    const char *name = item->name;
    fprintf(primitives->out,
            "#ifndef %s\n#line 1 \"<phrase>\"\nstatic __typeof__(%s) *repl_use_%s; "
            "HSRTS_RECORD(HSRTS_KIND_USE, \"%s\", \"%s\", \"\", 0, &repl_use_%s, 0);\n"
            "#define %s repl_use_%s\n#endif\n",
            name, item->detail, name, name, item->detail, name, name, name);
}

static void context_write(FILE *out, const struct phrase *phrase)
{
    fputs("#include <stdbool.h>\n#include <stdint.h>\n#include <stdio.h>\n#include <stdlib.h>\n"
          "#include <string.h>\n#include <hsrts_module.h>\n",
          out);
    fprintf(out, "HSRTS_MODULE(\"" SESSION_MODULE "%u\", \"1\", \"\");\n", phrase->number);
    for (size_t i = 0; i < phrase->scope.declarations.count; i++)
        fprintf(out, "%s\n", phrase->scope.declarations.items[i]);
    if (phrase->start->kind == TOKEN_DIRECTIVE)
        return;
    struct primitives primitives = {out, &phrase->scope, {0}};
    strlist_add_vector(&primitives.wanted, phrase->scope.macro_words.items);
    words_collect(&primitives.wanted, phrase->start, phrase->end);
    hsrts_list(primitive_write, &primitives);
    strlist_free(&primitives.wanted);
}

static void directive_write(FILE *out, const struct token *directive)
{
    AUTO_FREE char *text = token_copy(directive);
    AUTO_FREE struct token *words = tokens_read(text + 1, NULL);
    if (token_is(words, "define") && words[1].kind == TOKEN_WORD)
        fprintf(out, "\n#undef %.*s", words[1].length, words[1].text);
    tokens_write(out, directive, directive + 1);
}

static char *source_make(const struct phrase *phrase, enum form form)
{
    const struct token *start = phrase->start, *end = phrase->end;
    char *source;
    size_t size;
    FILE *out = open_memstream(&source, &size);
    context_write(out, phrase);
    if (form == FORM_DIRECTIVE)
        directive_write(out, start);
    else if (form == FORM_TYPE_NAME)
        fprintf(out, "void repl_probe(void) { (void)sizeof(%.*s *); }", start->length, start->text);
    else if (form == FORM_CONSTANT || form == FORM_COMPUTED)
        declare_write(out, form == FORM_CONSTANT ? DECLARE_STATIC : DECLARE_STORAGE, phrase->number,
                      start, end);
    fprintf(out, "void repl_run_%u(void (*repl_print)(int, ...)) {", phrase->number);
    if (form == FORM_COMPUTED)
        declare_write(out, DECLARE_FILL, phrase->number, start, end);
    else if (form == FORM_SCALAR)
        value_write_scalar(out, start, end);
    else if (form == FORM_AGGREGATE)
        value_write_aggregate(out, start, end);
    else if (form == FORM_STATEMENT)
        tokens_write(out, start, end);
    fputs(";}\n", out);
    fclose(out);
    return source;
}

static bool phrase_compile(struct session *session, const struct phrase *phrase, enum form first,
                           enum form last, struct strlist *messages, struct error *error)
{
    for (enum form form = first; form <= last; form++) {
        AUTO_FREE char *source = source_make(phrase, form);
        if (compiler_run(&session->compiler, source, phrase->file, messages, error))
            return true;
    }
    return false;
}

static bool phrase_declares(struct session *session, struct phrase *phrase)
{
    if (!syntax_is_ambiguous(phrase->start))
        return syntax_is_declaration(phrase->start);
    if (syntax_is_declaration(phrase->start))
        return true;
    AUTO_FREE char *word = token_copy(phrase->start);
    if (strlist_contains(&session->types, word) && !strlist_contains(&session->scope.names, word))
        return true;
    AUTO_STRLIST struct strlist messages = {0};
    struct error ignored;
    struct phrase probe = *phrase;
    probe.scope = session->scope;
    if (!phrase_compile(session, &probe, FORM_TYPE_NAME, FORM_TYPE_NAME, &messages, &ignored))
        return false;
    strlist_add_unique(&session->types, word);
    return true;
}

static bool phrase_load(const struct phrase *phrase, struct error *error)
{
    if (hsrts_load(phrase->file, HSRTS_SHARE_NAMES) == HSRTS_OK)
        return true;
    /* The file's name would mean nothing to the user. */
    const char *reason = hsrts_error();
    for (const char *at; (at = strstr(reason, phrase->file));)
        reason = at + strlen(phrase->file);
    return fail(error, "the phrase does not load: %s", reason + strspn(reason, ": "));
}

/* Every later phrase reads a declaration again, and #line is half of its text. */
static void line_marks_remove(char *text)
{
    char *to = text;
    for (const char *from = text; *from;) {
        if (text_after(from, "\n#line "))
            from = strchrnul(from + 1, '\n');
        else
            *to++ = *from++;
    }
    *to = '\0';
}

/* Makes what a loaded phrase declares visible to later ones. */
static void phrase_record(struct phrase *phrase, enum form form)
{
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (form == FORM_DIRECTIVE) {
        directive_write(out, phrase->start);
        AUTO_FREE char *directive = token_copy(phrase->start);
        AUTO_FREE struct token *words = tokens_read(directive + 1, NULL);
        if (token_is(words, "define"))
            words_collect(&phrase->scope.macro_words, words + 1, syntax_item_end(words));
    } else {
        declare_write(out, DECLARE_EXTERN, phrase->number, phrase->start, phrase->end);
    }
    fclose(out);
    line_marks_remove(text);
    strlist_take(&phrase->scope.declarations, text);
}

static bool phrase_run(struct session *session, struct phrase *phrase, struct strlist *messages,
                       struct error *error)
{
    AUTO_STRLIST struct strlist names = {0};
    enum form first = FORM_STATEMENT, last = FORM_STATEMENT;
    if (phrase->start->kind == TOKEN_DIRECTIVE) {
        first = last = FORM_DIRECTIVE;
    } else if (phrase_declares(session, phrase)) {
        phrase->end = declare_group_end(phrase->start);
        declare_collect(&names, phrase->start, phrase->end);
        first = FORM_CONSTANT;
        bool computable = tokens_find(phrase->start, phrase->end, "=") < phrase->end &&
                          !declare_points_to_literal(phrase->start, phrase->end);
        last = computable ? FORM_COMPUTED : first;
    } else if (!syntax_is_control(phrase->start) && !token_is(phrase->end - 1, ";")) {
        first = FORM_SCALAR;
    }
    scope_shadow(&phrase->scope, &session->scope, &names, phrase->number);
    if (!phrase_compile(session, phrase, first, last, messages, error) ||
        !phrase_load(phrase, error))
        return false;
    if (first < FORM_SCALAR)
        phrase_record(phrase, first);
    struct scope old = session->scope;
    session->scope = phrase->scope;
    phrase->scope = old;

    for (size_t i = 0; i < messages->count; i++)
        text_print_line(stderr, messages->items[i]);
    strlist_free(messages);
    /* Not an entry point: that would hold the loader's lock for as long as the phrase runs. */
    AUTO_FREE char *symbol = xasprintf("repl_run_%u", phrase->number);
    void (*body)(value_printer *) = (void (*)(value_printer *))dlsym(RTLD_DEFAULT, symbol);
    if (!body)
        return fail(error, "the compiler hides the phrase's names; give it other options");
    body(value_print);
    fflush(stdout);
    return true;
}

bool session_run(struct session *session, const char *text, struct strlist *messages,
                 struct error *error)
{
    AUTO_FREE struct token *tokens = tokens_read(text, NULL);
    bool ran = true;
    for (const struct token *at = tokens; ran && at->kind != TOKEN_END;) {
        if (token_is(at, ";")) {
            at++;
            continue;
        }
        struct phrase phrase = {
            .start = at, .end = syntax_item_end(at), .number = ++session->count};
        phrase.file = xasprintf("%s/%u.so", session->compiler.directory, phrase.number);
        ran = phrase_run(session, &phrase, messages, error);
        unlink(phrase.file);
        free(phrase.file);
        scope_free(&phrase.scope);
        at = phrase.end;
    }
    return ran;
}

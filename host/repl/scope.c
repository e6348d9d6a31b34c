#include "host/repl/scope.h"

#include <string.h>

#include "base/alloc.h"
#include "base/text.h"
#include "host/repl/syntax.h"

void scope_collect_types(struct strlist *names, const struct token *at, const struct token *end)
{
    for (; at < end; at++) {
        if (!token_is(at, SYNTAX_TAGS))
            continue;
        const struct token *body = at + 1 + (at[1].kind == TOKEN_WORD);
        if (!token_is(body, "{"))
            continue;
        if (body > at + 1)
            strlist_take(names, xasprintf("struct %.*s", at[1].length, at[1].text));
        const struct token *close = body + body->span - 1;
        for (const struct token *name = body + 1; token_is(at, "enum") && name < close;
             name = tokens_find(name, close, ",") + 1)
            strlist_take(names, token_copy(name));
    }
}

/* Marks the words that name members in the structure whose brace is `body`. */
static void members_mark(const struct token *tokens, const struct token *body, bool *is_member)
{
    const struct token *close = body + body->span - 1;
    for (const struct token *at = body + 1, *end; at < close; at = end + 1) {
        end = tokens_find(at, close, ";");
        at = syntax_specifiers_end(at, end);
        for (struct declarator member; syntax_next_declarator(&at, end, &member);) {
            if (member.name)
                is_member[member.name - tokens] = true;
        }
    }
}

static char *declaration_rename(const char *text, const char *word, bool is_tag, unsigned phrase)
{
    AUTO_FREE struct token *tokens = tokens_read(text, NULL);
    AUTO_FREE bool *is_member = XCNEWVEC(bool, strlen(text) + 1);
    char *result;
    size_t size;
    FILE *out = open_memstream(&result, &size);
    for (const struct token *at = tokens; at->kind != TOKEN_END; at++) {
        if (token_is(at, "struct union")) {
            const struct token *body = at + 1 + (at[1].kind == TOKEN_WORD);
            if (token_is(body, "{"))
                members_mark(tokens, body, is_member);
        }
        const struct token *previous = at - (at > tokens);
        if (!token_is(at, word) || is_member[at - tokens] || token_is(previous, ". ->") ||
            token_is(previous, SYNTAX_TAGS) != is_tag)
            continue;
        fprintf(out, "%.*s%s_before_%u", (int)(at->text - text), text, word, phrase);
        text = at->text + at->length;
    }
    fputs(text, out);
    fclose(out);
    return result;
}

void scope_shadow(struct scope *next, const struct scope *scope, const struct strlist *names,
                  unsigned phrase)
{
    *next = (struct scope){0};
    strlist_add_vector(&next->declarations, scope->declarations.items);
    strlist_add_vector(&next->names, scope->names.items);
    strlist_add_vector(&next->macro_words, scope->macro_words.items);
    for (size_t i = 0; i < names->count; i++) {
        const char *name = names->items[i], *tag = text_after(name, "struct ");
        if (!strlist_contains(&next->names, name)) {
            strlist_add(&next->names, name);
            continue;
        }
        for (size_t j = 0; j < next->declarations.count; j++) {
            char *old = next->declarations.items[j];
            if (!strstr(old, tag ? tag : name))
                continue;
            next->declarations.items[j] = declaration_rename(old, tag ? tag : name, tag, phrase);
            free(old);
        }
    }
}

void scope_free(struct scope *scope)
{
    strlist_free(&scope->declarations);
    strlist_free(&scope->names);
    strlist_free(&scope->macro_words);
}

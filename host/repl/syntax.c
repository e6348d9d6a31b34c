#include "host/repl/syntax.h"

#include "base/alloc.h"

#define TYPES "void char short int long float double signed unsigned _Bool _Complex __int128"
#define TYPE_OPERATORS "typeof __typeof __typeof__"
#define ATTRIBUTES "__attribute __attribute__ _Alignas alignas"
#define QUALIFIERS                                                                                 \
    "const volatile restrict __restrict _Atomic _Noreturn _Thread_local __thread extern "          \
    "typedef " SYNTAX_LOCAL_STORAGE
#define KEYWORDS TYPES " " TYPE_OPERATORS " " ATTRIBUTES " " QUALIFIERS " " SYNTAX_TAGS

bool syntax_is_control(const struct token *at)
{
    return token_is(at, "{ if else for while do switch return goto break continue case");
}

bool syntax_is_declaration(const struct token *at)
{
    if (at->kind != TOKEN_WORD || syntax_is_control(at) || token_is(at, "sizeof __extension__"))
        return false;
    return token_is(at, KEYWORDS) || at[1].kind == TOKEN_WORD;
}

bool syntax_is_ambiguous(const struct token *at)
{
    if (at->kind != TOKEN_WORD || syntax_is_control(at))
        return false;
    return token_is(at + 1, "*") ||
           (token_is(at + 1, "(") && token_is(at + 2, "*") && token_is(at + 1 + at[1].span, "( ["));
}

const struct token *syntax_item_end(const struct token *at)
{
    if (at->kind == TOKEN_DIRECTIVE)
        return at + 1;
    bool control = syntax_is_control(at), assigns = false;
    bool declares = syntax_is_declaration(at) || syntax_is_ambiguous(at);
    size_t loops = 0;
    for (const struct token *previous = at; at->kind != TOKEN_END; previous = at, at += at->span) {
        const struct token *next = at + at->span;
        loops += token_is(at, "do");
        assigns |= token_is(at, "=");
        bool body = token_is(at, "{") && !assigns &&
                    (control ||
                     (declares && token_is(previous, "(") && !token_is(previous - 1, ATTRIBUTES)));
        if (!body && !token_is(at, ";"))
            continue;
        assigns = false;
        if (loops && token_is(next, "while"))
            loops--;
        else if (!token_is(next, "else"))
            return next;
    }
    return at;
}

bool syntax_is_unfinished(const char *text)
{
    bool open;
    AUTO_FREE struct token *tokens = tokens_read(text, &open);
    if (open || tokens->kind == TOKEN_END)
        return open;
    const struct token *start = tokens, *end;
    while ((end = syntax_item_end(start))->kind != TOKEN_END)
        start = end;
    const struct token *last = end - 1;
    if (token_is(last, "; }"))
        return false;
    if (token_is(last, ", = ? : | &") || token_is(start, "if for while do switch"))
        return true;
    /* A heading, whose brace is on the next line. */
    return syntax_is_declaration(start) && tokens_find(start, end, "=") == end &&
           (token_is(last, ")") || syntax_specifiers_end(start, end) == end);
}

static const struct token *attributes_skip(const struct token *at, const struct token *end)
{
    while (at + 1 < end && token_is(at, ATTRIBUTES))
        at += 1 + at[1].span;
    return at;
}

const struct token *syntax_specifiers_end(const struct token *at, const struct token *end)
{
    bool typed = false;
    while ((at = attributes_skip(at, end)) < end && at->kind == TOKEN_WORD) {
        if (token_is(at, TYPE_OPERATORS " _Atomic") && token_is(at + 1, "(")) {
            at += 1 + at[1].span;
        } else if (token_is(at, QUALIFIERS " complex")) {
            at++;
            continue;
        } else if (token_is(at, SYNTAX_TAGS)) {
            at = attributes_skip(at + 1, end);
            at += at < end && at->kind == TOKEN_WORD;
            at += at < end && token_is(at, "{") ? at->span : 0;
        } else if (token_is(at, TYPES) || !typed) {
            at++;
        } else {
            break;
        }
        typed = true;
    }
    return at < end ? at : end;
}

bool syntax_next_declarator(const struct token **at, const struct token *end,
                            struct declarator *declarator)
{
    if (*at >= end || token_is(*at, ";"))
        return false;
    *declarator = (struct declarator){.start = *at, .end = tokens_find(*at, end, ", ;")};
    declarator->value = tokens_find(*at, declarator->end, "= {");
    for (const struct token *word = *at;
         !declarator->name && (word = attributes_skip(word, end)) < declarator->value; word++) {
        if (word->kind == TOKEN_WORD && !token_is(word, KEYWORDS))
            declarator->name = word;
    }
    declarator->is_function = declarator->name && token_is(declarator->name + 1, "(");
    *at = declarator->end + (declarator->end < end);
    return true;
}

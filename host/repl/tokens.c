#include "host/repl/tokens.h"

#include <ctype.h>
#include <string.h>

#include "base/alloc.h"

static bool is_letter(char c)
{
    return isalnum((unsigned char)c) || c == '_' || c == '$' || (unsigned char)c > 127;
}

/* Past one comment or escaped newline, if there is one. */
static const char *comment_skip(const char *at, bool *open)
{
    if (at[0] == '\\' && at[1] == '\n') {
        *open |= !at[2];
        return at + 2;
    }
    if (at[0] != '/' || (at[1] != '/' && at[1] != '*'))
        return at;
    if (at[1] == '/')
        return strchrnul(at, '\n');
    const char *end = strstr(at + 2, "*/");
    *open |= !end;
    return end ? end + 2 : at + strlen(at);
}

static const char *quoted_skip(const char *at, bool *open)
{
    char quote = *at++;
    for (; *at && *at != quote && *at != '\n'; at++) {
        if (at[0] == '\\' && at[1]) {
            at++;
            *open |= !at[1];
        }
    }
    return at + (*at == quote);
}

static const char *directive_skip(const char *at, bool *open)
{
    while (*at && *at != '\n') {
        const char *next = strchr("\"'", *at) ? quoted_skip(at, open) : comment_skip(at, open);
        at = next + (next == at);
    }
    return at;
}

static const char *token_scan(const char *at, enum token_kind *kind, bool *open)
{
    *kind = TOKEN_LITERAL;
    if (*at == '"' || *at == '\'')
        return quoted_skip(at, open);
    if (is_letter(*at)) {
        if (!isdigit((unsigned char)*at))
            *kind = TOKEN_WORD;
        while (is_letter(*at) || (*kind == TOKEN_LITERAL && *at == '.'))
            at++;
        return at;
    }
    *kind = *at == '#' ? TOKEN_DIRECTIVE : TOKEN_MARK;
    if (*at == '#')
        return directive_skip(at, open);
    struct token pair = {.text = at, .length = at[1] ? 2 : 1};
    return at + (token_is(&pair, "-> ++ -- == != <= >=") ? 2 : 1);
}

/* Whether a bracket is left open. A stray or wrong one ends the phrase, for the compiler to see. */
static bool brackets_pair(struct token *tokens, size_t count)
{
    AUTO_FREE size_t *stack = XNEWVEC(size_t, count + 1);
    size_t depth = 0;
    for (size_t i = 0; i < count; i++) {
        if (token_is(&tokens[i], "( [ {")) {
            stack[depth++] = i;
        } else if (token_is(&tokens[i], ") ] }")) {
            if (!depth)
                return false;
            struct token *opener = &tokens[stack[--depth]];
            if (!token_is(opener, *tokens[i].text == ')'   ? "("
                                  : *tokens[i].text == ']' ? "["
                                                           : "{"))
                return false;
            opener->span = i - stack[depth] + 1;
        }
    }
    return depth > 0;
}

struct token *tokens_read(const char *text, bool *open)
{
    struct token *tokens = NULL;
    size_t count = 0;
    bool unfinished = false;
    for (int line = 1;;) {
        const char *next =
            isspace((unsigned char)*text) ? text + 1 : comment_skip(text, &unfinished);
        if (next == text) {
            enum token_kind kind = TOKEN_END;
            if (*text)
                next = token_scan(text, &kind, &unfinished);
            tokens = array_grow(tokens, count, sizeof *tokens);
            tokens[count++] = (struct token){kind, text, (int)(next - text), line, 1};
            if (kind == TOKEN_END)
                break;
        }
        while (text < next)
            line += *text++ == '\n';
    }
    unfinished |= brackets_pair(tokens, count);
    if (open)
        *open = unfinished;
    return tokens;
}

bool token_is(const struct token *token, const char *choices)
{
    while (*choices) {
        size_t length = strcspn(choices, " ");
        if (length == (size_t)token->length && memcmp(choices, token->text, length) == 0)
            return true;
        choices += length + (choices[length] == ' ');
    }
    return false;
}

char *token_copy(const struct token *token)
{
    return xmemdup(token->text, (size_t)token->length, (size_t)token->length + 1);
}

const struct token *tokens_find(const struct token *at, const struct token *end,
                                const char *choices)
{
    while (at < end && !token_is(at, choices))
        at += at->span;
    return at < end ? at : end;
}

void tokens_write(FILE *out, const struct token *at, const struct token *end)
{
    if (at < end)
        fprintf(out, "\n#line %d \"<phrase>\"\n%.*s%s", at->line,
                (int)(end[-1].text - at->text) + end[-1].length, at->text,
                end[-1].kind == TOKEN_DIRECTIVE ? "\n" : " ");
}

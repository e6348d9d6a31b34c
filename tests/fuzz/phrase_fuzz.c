/* C that is typed at the repl: split and rewritten as for a compiler that accepts everything. Also
 * a primitive's type. */
#include "tests/fuzz/fuzz.h"

#include "host/module/signature.h"
#include "host/repl/declare.h"
#include "host/repl/scope.h"
#include "host/repl/syntax.h"
#include "host/repl/value.h"

/* Each phrase reads all earlier ones again. */
enum {
    PHRASE_LIMIT = 16
};

static void declarations_rewrite(FILE *out, struct scope *scope, unsigned number,
                                 const struct token *start, const struct token *end)
{
    AUTO_STRLIST struct strlist names = {0};
    declare_collect(&names, start, end);
    declare_points_to_literal(start, end);
    struct scope next;
    scope_shadow(&next, scope, &names, number);
    scope_free(scope);
    *scope = next;
    for (enum declare_form form = DECLARE_STATIC; form <= DECLARE_EXTERN; form++)
        declare_write(out, form, number, start, end);
}

static const struct token *phrase_rewrite(struct scope *scope, unsigned number,
                                          const struct token *start)
{
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    const struct token *end = syntax_item_end(start);
    if (start->kind != TOKEN_DIRECTIVE && !token_is(start, ";")) {
        value_write_scalar(out, start, end);
        value_write_aggregate(out, start, end);
    }
    if (syntax_is_declaration(start) || syntax_is_ambiguous(start)) {
        end = declare_group_end(start);
        declarations_rewrite(out, scope, number, start, end);
    }
    fclose(out);
    strlist_take(&scope->declarations, text);
    return end;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_FREE char *text = input_text(data, size);
    struct signature signature;
    struct error error;
    assert(!signature_parse(&signature, text, &error) || signature.count <= SIGNATURE_LIMIT);

    if (syntax_is_unfinished(text))
        return 0;
    AUTO_FREE struct token *tokens = tokens_read(text, NULL);
    const struct token *last = tokens;
    while (last->kind != TOKEN_END)
        last++;
    struct scope scope = {0};
    unsigned number = 0;
    for (const struct token *at = tokens, *end; at < last && number < PHRASE_LIMIT; at = end) {
        end = phrase_rewrite(&scope, ++number, at);
        assert(at < end && end <= last);
    }
    scope_free(&scope);
    return 0;
}

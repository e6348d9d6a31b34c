#include "host/module/signature.h"

#include <limits.h>
#include <stdint.h>
#include <string.h>

#include "base/alloc.h"
#include "base/strlist.h"
#include "base/text.h"

#define SIGNED(type)                                                                               \
    {                                                                                              \
#type,                                                                                     \
        {                                                                                          \
            TYPE_SIGNED, sizeof(type)                                                              \
        }                                                                                          \
    }
#define UNSIGNED(type)                                                                             \
    {                                                                                              \
#type,                                                                                     \
        {                                                                                          \
            TYPE_UNSIGNED, sizeof(type)                                                            \
        }                                                                                          \
    }

/* Where a type has several of these words, the earliest here decides its size. */
static const struct {
    const char *word;
    struct c_type type;
} known[] = {
    {"void", {TYPE_VOID, 0}},
    {"bool", {TYPE_BOOL, sizeof(bool)}},
    {"_Bool", {TYPE_BOOL, sizeof(bool)}},
    {"float", {TYPE_REAL, sizeof(float)}},
    {"double", {TYPE_REAL, sizeof(double)}},
    {"char", {CHAR_MIN < 0 ? TYPE_SIGNED : TYPE_UNSIGNED, 1}},
    SIGNED(short),
    SIGNED(long),
    SIGNED(int),
    SIGNED(signed),
    UNSIGNED(unsigned),
    SIGNED(int8_t),
    SIGNED(int16_t),
    SIGNED(int32_t),
    SIGNED(int64_t),
    SIGNED(ssize_t),
    SIGNED(ptrdiff_t),
    UNSIGNED(uint8_t),
    UNSIGNED(uint16_t),
    UNSIGNED(uint32_t),
    UNSIGNED(uint64_t),
    UNSIGNED(size_t),
};

static size_t known_index(const char *word)
{
    size_t i = 0;
    while (i < COUNT_OF(known) && !text_equal(word, known[i].word))
        i++;
    return i;
}

static bool is_qualifier(const char *word)
{
    return text_equal(word, "const") || text_equal(word, "volatile") ||
           text_equal(word, "restrict");
}

/* A parameter's last word may be its name. */
static bool type_parse(struct c_type *type, const char *text, bool is_parameter)
{
    AUTO_STRLIST struct strlist words = {0};
    strlist_add_words(&words, text, " *");
    size_t best = COUNT_OF(known), longs = 0;
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        size_t index = known_index(word);
        bool may_be_name = is_parameter && i + 1 == words.count && !strstr(word, "omplex");
        if (index == COUNT_OF(known) && !is_qualifier(word) && !may_be_name)
            return false;
        best = index < best ? index : best;
        longs += text_equal(word, "long");
    }
    if (best == COUNT_OF(known) || strpbrk(text, "()["))
        return false;
    if (strchr(text, '*')) {
        *type = (struct c_type){TYPE_STRING, sizeof(char *)};
        return strchr(text, '*') == strrchr(text, '*') && text_equal(known[best].word, "char");
    }
    *type = known[best].type;
    if (longs > 1)
        type->size = sizeof(long long);
    if (strlist_contains(&words, "signed"))
        type->form = TYPE_SIGNED;
    if (strlist_contains(&words, "unsigned"))
        type->form = TYPE_UNSIGNED;
    return !(longs && type->form == TYPE_REAL);
}

static bool fail_type(const char *text, struct error *error)
{
    return fail(error,
                "'%s' is not an integer, a float, a double or a string; call it from a host or "
                "from 'soflav repl'",
                text + strspn(text, " "));
}

bool signature_parse(struct signature *signature, const char *text, struct error *error)
{
    const char *open = strchr(text, '('), *close = strrchr(text, ')');
    if (!open || !close || close < open)
        return fail_type(text, error);
    AUTO_FREE char *result = xstrndup(text, (size_t)(open - text));
    AUTO_FREE char *inside = xstrndup(open + 1, (size_t)(close - open - 1));
    if (!type_parse(&signature->result, result, false))
        return fail_type(result, error);

    AUTO_STRLIST struct strlist parameters = {0};
    strlist_add_words(&parameters, inside + strspn(inside, " "), ",");
    if (parameters.count > SIGNATURE_LIMIT)
        return fail(error, "it has more than %d parameters", SIGNATURE_LIMIT);
    signature->count = 0;
    for (size_t i = 0; i < parameters.count; i++) {
        struct c_type *type = &signature->parameters[signature->count];
        if (!type_parse(type, parameters.items[i], true))
            return fail_type(parameters.items[i], error);
        signature->count += type->form != TYPE_VOID;
    }
    return true;
}

#include "host/repl/value.h"

#include <stdarg.h>

#include "base/text.h"
#include "host/real.h"

enum type {
    BOOL,
    CHAR,
    FLOAT,
    STRING,
    CONST_STRING,
    /* Those that are left after the integer promotions. */
    INT,
    UNSIGNED,
    LONG,
    UNSIGNED_LONG,
    LONG_LONG,
    UNSIGNED_LONG_LONG,
    DOUBLE,
    LONG_DOUBLE,
    POINTER,
    AGGREGATE
};

static const char *const type_names[] = {
    "_Bool",      "char", "float",         "char *",    "const char *",       "int",
    "unsigned",   "long", "unsigned long", "long long", "unsigned long long", "double",
    "long double"};

enum {
    TEXT_LIMIT = 4096,
    BYTE_LIMIT = 64
};

/* Writes `pattern` with the expression for each "@". */
static void pattern_write(FILE *out, const char *pattern, const struct token *at,
                          const struct token *end)
{
    for (; *pattern; pattern++) {
        fputc(*pattern == '@' ? '(' : *pattern, out);
        if (*pattern == '@') {
            tokens_write(out, at, end);
            fputc(')', out);
        }
    }
}

/* tcc lets a void value through most operators. */
#define NOT_VOID                                                                                   \
    "(void)sizeof(char[1 - 2 * __builtin_types_compatible_p(__typeof__(((void)0, @)), void)]);"

void value_write_scalar(FILE *out, const struct token *at, const struct token *end)
{
    pattern_write(out, NOT_VOID "(void)sizeof(@ == 0); repl_print(_Generic(@, ", at, end);
    for (int type = BOOL; type < POINTER; type++) {
        if (type == INT)
            pattern_write(out, "default: _Generic(1 ? @ : 0, ", at, end);
        fprintf(out, "%s: %d, ", type_names[type], type);
    }
    fprintf(out, "default: %d)), ", POINTER);
    pattern_write(out, "@);", at, end);
}

void value_write_aggregate(FILE *out, const struct token *at, const struct token *end)
{
    pattern_write(out, NOT_VOID "__typeof__(@) repl_value = @;", at, end);
    fprintf(out, "repl_print(%d, (void *)&repl_value, sizeof repl_value);", AGGREGATE);
}

static void character_print(unsigned char c, unsigned char quote)
{
    if (c == '\n' || c == '\t')
        printf("\\%c", c == '\n' ? 'n' : 't');
    else if (c < ' ' || c > '~')
        printf("\\%03o", c);
    else
        printf("%s%c", c == quote || c == '\\' ? "\\" : "", c);
}

static void string_print(const char *text)
{
    if (!text) {
        fputs("NULL", stdout);
        return;
    }
    putchar('"');
    for (const char *start = text; *text && text - start < TEXT_LIMIT;) {
        size_t size = text_visible_size(text);
        if (size > 1)
            fwrite(text, 1, size, stdout);
        else
            character_print((unsigned char)*text, '"');
        text += size ? size : 1;
    }
    fputs(*text ? "\"..." : "\"", stdout);
}

static void bytes_print(const unsigned char *bytes, size_t size)
{
    printf("{%zu bytes:", size);
    for (size_t i = 0; i < size && i < BYTE_LIMIT; i++)
        printf(" %02x", bytes[i]);
    fputs(size > BYTE_LIMIT ? " ...}" : "}", stdout);
}

void value_print(int type, ...)
{
    va_list value;
    va_start(value, type);
    const void *pointer = type >= POINTER ? va_arg(value, void *) : NULL;
    switch (type) {
    case BOOL:
        fputs(va_arg(value, int) ? "true" : "false", stdout);
        break;
    case CHAR:
        putchar('\'');
        character_print((unsigned char)va_arg(value, int), '\'');
        putchar('\'');
        break;
    case STRING:
    case CONST_STRING:
        string_print(va_arg(value, char *));
        break;
    case INT:
        printf("%d", va_arg(value, int));
        break;
    case UNSIGNED:
        printf("%u", va_arg(value, unsigned));
        break;
    case LONG:
        printf("%ld", va_arg(value, long));
        break;
    case UNSIGNED_LONG:
        printf("%lu", va_arg(value, unsigned long));
        break;
    case LONG_LONG:
        printf("%lld", va_arg(value, long long));
        break;
    case UNSIGNED_LONG_LONG:
        printf("%llu", va_arg(value, unsigned long long));
        break;
    case FLOAT:
    case DOUBLE:
        real_print(va_arg(value, double), type == FLOAT ? sizeof(float) : sizeof(double));
        break;
    case LONG_DOUBLE:
        real_print(va_arg(value, long double), sizeof(long double));
        break;
    case POINTER:
        pointer ? printf("%p", pointer) : printf("NULL");
        break;
    case AGGREGATE:
        bytes_print(pointer, va_arg(value, size_t));
        break;
    default:
        printf("a value of no known type");
    }
    va_end(value);
    putchar('\n');
}

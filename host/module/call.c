#include "host/module/call.h"

#include <errno.h>
#include <ffi.h>
#include <math.h>
#include <stdint.h>
#include <string.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/text.h"
#include "host/module/items.h"
#include "host/module/signature.h"
#include "host/real.h"

union value {
    uint8_t u8;
    uint16_t u16;
    uint32_t u32;
    uint64_t u64;
    int64_t s64;
    ffi_arg word; /* libffi widens a smaller integer result to these */
    ffi_sarg signed_word;
    float single;
    double real;
    char *string;
};

static ffi_type *type_for_ffi(struct c_type type)
{
    static ffi_type *const integers[][9] = {
        {[1] = &ffi_type_uint8, &ffi_type_uint16, [4] = &ffi_type_uint32, [8] = &ffi_type_uint64},
        {[1] = &ffi_type_sint8, &ffi_type_sint16, [4] = &ffi_type_sint32, [8] = &ffi_type_sint64}};
    if (type.form == TYPE_VOID)
        return &ffi_type_void;
    if (type.form == TYPE_STRING)
        return &ffi_type_pointer;
    if (type.form == TYPE_REAL)
        return type.size == sizeof(float) ? &ffi_type_float : &ffi_type_double;
    return integers[type.form == TYPE_SIGNED][type.size];
}

static bool integer_parse(union value *value, struct c_type type, const char *text,
                          struct error *error)
{
    bool is_signed = type.form == TYPE_SIGNED, negative = *text == '-';
    uint64_t most = type.form == TYPE_BOOL ? 1 : UINT64_MAX >> (64 - 8 * type.size + is_signed);
    uint64_t least = is_signed ? most + 1 : 0;
    const char *digits = text + negative;
    char *end;
    errno = 0;
    uint64_t magnitude = strtoull(digits, &end, text_after(digits, "0x") ? 16 : 10);
    if (*digits < '0' || *digits > '9' || *end || errno || magnitude > (negative ? least : most))
        return fail(error, "'%s' is not an integer from %s%ju to %ju", text, is_signed ? "-" : "",
                    (uintmax_t)least, (uintmax_t)most);
    uint64_t bits = negative ? -magnitude : magnitude;
    if (type.size == 1)
        value->u8 = (uint8_t)bits;
    else if (type.size == 2)
        value->u16 = (uint16_t)bits;
    else if (type.size == 4)
        value->u32 = (uint32_t)bits;
    else
        value->u64 = bits;
    return true;
}

static bool real_parse(union value *value, struct c_type type, const char *text,
                       struct error *error)
{
    bool single = type.size == sizeof(float);
    char *end;
    errno = 0;
    double real = single ? strtof(text, &end) : strtod(text, &end);
    if (end == text || *end || (errno && isinf(real)))
        return fail(error, "'%s' is not a number that fits a %s", text,
                    single ? "float" : "double");
    if (single)
        value->single = (float)real;
    else
        value->real = real;
    return true;
}

static bool value_parse(union value *value, struct c_type type, char *text, struct error *error)
{
    if (type.form != TYPE_STRING)
        return (type.form == TYPE_REAL ? real_parse : integer_parse)(value, type, text, error);
    value->string = text;
    return true;
}

static void result_print(const union value *value, struct c_type type)
{
    bool widened = type.size < sizeof(ffi_arg), single = type.size == sizeof(float);
    if (type.form == TYPE_VOID)
        return;
    if (type.form == TYPE_REAL)
        real_print(single ? value->single : value->real, type.size);
    else if (type.form == TYPE_SIGNED)
        printf("%jd", (intmax_t)(widened ? value->signed_word : value->s64));
    else if (type.form != TYPE_STRING)
        printf("%ju", (uintmax_t)(widened ? value->word : value->u64));
    else if (value->string && isatty(STDOUT_FILENO))
        text_print(stdout, value->string);
    else
        fputs(value->string ? value->string : "(null)", stdout);
    putchar('\n');
}

static bool call_function(hsrts_function *function, const char *type, char **arguments,
                          struct error *error)
{
    struct signature signature;
    if (!signature_parse(&signature, type, error))
        return false;
    unsigned given = (unsigned)countargv(arguments);
    if (given != signature.count)
        return fail(error, "it takes %u argument%s, not %u", signature.count,
                    signature.count == 1 ? "" : "s", given);
    union value values[SIGNATURE_LIMIT], result = {.u64 = 0};
    void *pointers[SIGNATURE_LIMIT];
    ffi_type *types[SIGNATURE_LIMIT];
    for (unsigned i = 0; i < given; i++) {
        if (!value_parse(&values[i], signature.parameters[i], arguments[i], error))
            return fail_within(error, "argument %u", i + 1);
        pointers[i] = &values[i];
        types[i] = type_for_ffi(signature.parameters[i]);
    }
    ffi_cif call;
    if (ffi_prep_cif(&call, FFI_DEFAULT_ABI, given, type_for_ffi(signature.result), types) !=
        FFI_OK)
        return fail(error, "libffi cannot make this call");
    ffi_call(&call, function, &result, pointers);
    result_print(&result, signature.result);
    return true;
}

bool call_primitive(const char *name, char **arguments, struct error *error)
{
    hsrts_function *function = hsrts_primitive(name, NULL);
    if (!function)
        return fail(error, "%s", hsrts_error());
    AUTO_ITEMS struct items items = {0};
    items_of_process(&items);
    for (const hsrts_item *item = items.at; item < items.at + items.count; item++) {
        /* The runtime picks the primitive, so it also says which of the listed types is its own. */
        if (item->kind == HSRTS_KIND_PRIMITIVE && hsrts_primitive(name, item->detail))
            return call_function(function, item->detail, arguments, error) ||
                   fail_within(error, "cannot call %s, a %s", name, item->detail);
    }
    return fail(error, "the runtime lists no type for %s", name);
}

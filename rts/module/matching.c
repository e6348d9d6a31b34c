#include "rts/module/matching.h"

#include <stdlib.h>
#include <string.h>

#define WORD_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

uint64_t digest_add(uint64_t digest, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        digest = (digest ^ ((const unsigned char *)bytes)[i]) * UINT64_C(0x100000001b3);
    return digest;
}

static const char *skip_spaces(const char *text)
{
    while (*text == ' ' || *text == '\t' || *text == '\n')
        text++;
    return text;
}

uint64_t digest_of_interface(const char *text)
{
    uint64_t digest = DIGEST_START;
    for (; *(text = skip_spaces(text)); text++)
        digest = digest_add(digest, text, 1);
    return digest;
}

static char fold(char letter)
{
    return (char)(letter == '-' ? '_' : letter);
}

bool name_equal(const char *a, const char *b)
{
    while (*a && fold(*a) == fold(*b))
        a++, b++;
    return !*a && !*b;
}

uint64_t name_hash(const char *name)
{
    uint64_t hash = DIGEST_START;
    for (; *name; name++)
        hash = digest_add(hash, &(char){fold(*name)}, 1);
    return hash ^ hash >> 32;
}

/* Takes the next number of a dotted version. A missing one is 0. */
static unsigned long take_number(const char **version)
{
    char *end;
    unsigned long number = strtoul(*version, &end, 10);
    end += strcspn(end, ".");
    *version = end + (*end == '.');
    return number;
}

bool version_is_well_formed(const char *wanted)
{
    if (*wanted == '=')
        return wanted[1];
    for (size_t digits; (digits = strspn(wanted, "0123456789")); wanted += digits + 1)
        if (wanted[digits] != '.')
            return !wanted[digits];
    return false;
}

bool version_satisfies(const char *version, const char *wanted)
{
    if (!wanted || !*wanted)
        return true;
    if (*wanted == '=')
        return strcmp(version, wanted + 1) == 0;
    if (*version < '0' || *version > '9' || take_number(&version) != take_number(&wanted))
        return false;
    while (*wanted) {
        unsigned long have = take_number(&version), want = take_number(&wanted);
        if (have != want)
            return have > want;
    }
    return true;
}

struct tokens {
    const char *at;
    size_t length;
    bool has_type; /* this parameter's type is complete, so another word is its name */
};

static bool token_is_among(const struct tokens *tokens, const char *words)
{
    for (size_t length; *words; words += length + 1) {
        length = strcspn(words, " ");
        if (length == tokens->length && memcmp(words, tokens->at, length) == 0)
            return true;
    }
    return false;
}

static void token_next(struct tokens *tokens)
{
    for (;;) {
        tokens->at = skip_spaces(tokens->at + tokens->length);
        tokens->length = strspn(tokens->at, WORD_LETTERS);
        if (!tokens->length) {
            tokens->length = *tokens->at != '\0';
            tokens->has_type = *tokens->at != '(' && *tokens->at != ',';
            return;
        }
        if (token_is_among(tokens, "const volatile _Atomic struct union enum "))
            return;
        bool is_name =
            tokens->has_type &&
            !token_is_among(
                tokens, "char short int long double signed unsigned _Complex complex __int128 ");
        tokens->has_type = true;
        if (!is_name)
            return;
    }
}

bool type_equal(const char *a, const char *b)
{
    if (strcmp(a, b) == 0)
        return true;
    struct tokens first = {.at = a}, second = {.at = b};
    do {
        token_next(&first);
        token_next(&second);
        if (first.length != second.length || memcmp(first.at, second.at, first.length) != 0)
            return false;
    } while (first.length);
    return true;
}

bool interface_satisfies(const char *slots, const char *wanted)
{
    for (; *(wanted = skip_spaces(wanted)); wanted++, slots++)
        if (*(slots = skip_spaces(slots)) != *wanted)
            return false;
    return true;
}

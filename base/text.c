#include "base/text.h"

#include <string.h>

#include "base/alloc.h"

bool text_equal(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

bool text_ends_with(const char *text, const char *suffix)
{
    size_t length = strlen(text), suffix_length = strlen(suffix);
    return length >= suffix_length && strcmp(text + length - suffix_length, suffix) == 0;
}

const char *text_after(const char *text, const char *prefix)
{
    size_t length = strlen(prefix);
    return strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

char *text_copy(const char *text)
{
    return text ? xstrdup(text) : NULL;
}

size_t text_character_size(const char *text)
{
    const unsigned char *at = (const unsigned char *)text;
    if (*at < 0x80)
        return 1;
    if (*at < 0xc2 || *at > 0xf4)
        return 0;
    /* The second byte's range rules out long forms, surrogates and what lies past U+10FFFF. */
    int low = *at == 0xe0 ? 0xa0 : *at == 0xf0 ? 0x90 : 0x80;
    int high = *at == 0xed ? 0x9f : *at == 0xf4 ? 0x8f : 0xbf;
    if (at[1] < low || at[1] > high)
        return 0;
    size_t size = *at < 0xe0 ? 2 : *at < 0xf0 ? 3 : 4;
    for (size_t i = 2; i < size; i++)
        if ((at[i] & 0xc0) != 0x80)
            return 0;
    return size;
}

size_t text_visible_size(const char *text)
{
    unsigned char byte = (unsigned char)*text;
    bool control = byte < 0x20 || byte == 0x7f || (byte == 0xc2 && (unsigned char)text[1] < 0xa0);
    return control ? 0 : text_character_size(text);
}

/* How many bytes at the start of `text` are whole characters, and no controls. */
static size_t visible_length(const char *text)
{
    for (const char *at = text;;) {
        size_t size = text_visible_size(at);
        if (!size)
            return (size_t)(at - text);
        at += size;
    }
}

void text_print(FILE *out, const char *text)
{
    while (*text) {
        size_t length = visible_length(text);
        fwrite_unlocked(text, 1, length, out);
        text += length;
        if (*text)
            fprintf(out, "\\x%02x", (unsigned char)*text++);
    }
}

void text_print_line(FILE *out, const char *text)
{
    text_print(out, text);
    fputc('\n', out);
}

/* $'...', the only quoting in which a control character need not stand for itself. */
static char *shell_word_escaped(const char *text)
{
    char *word = xmalloc(4 * strlen(text) + 4), *end = stpcpy(word, "$'");
    for (; *text; text++) {
        if (*text >= ' ' && *text <= '~' && *text != '\'' && *text != '\\')
            *end++ = *text;
        else
            end += sprintf(end, "\\%03o", (unsigned char)*text);
    }
    stpcpy(end, "'");
    return word;
}

char *text_shell_word(const char *text)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/:@%";
    if (*text && !text[strspn(text, plain)])
        return xstrdup(text);
    if (text[visible_length(text)])
        return shell_word_escaped(text);
    char *word = xmalloc(4 * strlen(text) + 3), *end = word;
    *end++ = '\'';
    for (; *text; text++) {
        if (*text == '\'')
            end = stpcpy(end, "'\\'");
        *end++ = *text;
    }
    stpcpy(end, "'");
    return word;
}

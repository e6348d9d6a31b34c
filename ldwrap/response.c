#include "ldwrap/response.h"

#include <ctype.h>
#include <string.h>
#include <sys/mman.h>

#include "base/alloc.h"
#include "base/text.h"

/* GNU ld's limit, which also ends a file that includes itself. */
enum {
    FILE_LIMIT = 2000
};

struct reader {
    struct response *response;
    /* Copies the word at `in` to `*out`, advances that, and returns what follows the word. NULL
     * for GNU ld and gold, whose own reader is libiberty's. */
    const char *(*read_word)(const char *in, char **out);
    size_t files;
};

static bool ends_word(char byte)
{
    return !byte || isspace((unsigned char)byte);
}

/* Up to the closing `quote`; with none, a single character. A backslash escapes anything. */
static const char *read_escaped(const char *in, char **out, char quote)
{
    in += quote != 0;
    while (*in && *in != quote) {
        in += *in == '\\' && in[1];
        *(*out)++ = *in++;
        if (!quote)
            return in;
    }
    return in + (*in != 0);
}

static char quote_at(const char *in)
{
    return (char)(*in == '"' || *in == '\'' ? *in : 0);
}

static const char *read_lld_word(const char *in, char **out)
{
    while (!ends_word(*in))
        in = read_escaped(in, out, quote_at(in));
    return in;
}

/* A quote counts only at the start of a word, and its partner ends the word. */
static const char *read_mold_word(const char *in, char **out)
{
    if (quote_at(in))
        return read_escaped(in, out, *in);
    while (!ends_word(*in))
        in = read_escaped(in, out, '\0');
    return in;
}

/* Backslashes are plain text, except that before a quote each pair is one and an odd one escapes
 * it. Inside quotes, two quotes are one. */
static const char *read_windows_word(const char *in, char **out)
{
    for (bool quoted = false; quoted ? *in : !ends_word(*in);) {
        size_t slashes = strspn(in, "\\");
        if (in[slashes] != '"') {
            size_t length = slashes ? slashes : 1;
            *out = mempcpy(*out, in, length);
            in += length;
            continue;
        }
        *out = mempcpy(*out, in, slashes / 2);
        in += slashes + 1;
        bool doubled = slashes % 2 == 0 && quoted && *in == '"';
        if (slashes % 2 || doubled)
            *(*out)++ = '"';
        else
            quoted = !quoted;
        in += doubled;
    }
    return in;
}

/* lld looks for the option before it opens any file, and the last one counts. */
static bool asks_for_windows_quoting(char *const *argv)
{
    const char *style = NULL;
    for (; *argv; argv++) {
        const char *rest = text_after(*argv, "--rsp-quoting");
        if (rest)
            style = *rest ? rest + 1 : argv[1];
    }
    return text_equal(style, "windows");
}

static void split(const struct reader *reader, const char *text, struct strlist *words)
{
    static const char spaces[] = " \t\n\v\f\r";
    if (!reader->read_word) {
        char **vector = text[strspn(text, spaces)] ? buildargv(text) : NULL;
        strlist_add_vector(words, vector);
        freeargv(vector);
        return;
    }
    AUTO_FREE char *word = xmalloc(strlen(text) + 1);
    while (*(text += strspn(text, spaces))) {
        char *end = word;
        text = reader->read_word(text, &end);
        *end = '\0';
        strlist_add(words, word);
    }
}

static bool add_word(struct reader *reader, const char *word, struct error *error);

static bool add_file(struct reader *reader, const char *path, FILE *file, struct error *error)
{
    if (++reader->files >= FILE_LIMIT)
        return fail(error, "%s: too many @-files; does one include itself?", path);
    reader->response->used_up |= ftell(file) < 0;
    AUTO_FREE char *text = NULL;
    size_t size = 0;
    ssize_t length = getdelim(&text, &size, '\0', file);
    if (length < 0)
        return feof(file) || fail_errno(error, "cannot read the response file %s", path);
    if (!text[length - 1])
        return fail(error, "the response file %s is UTF-16, or is not text; save it as UTF-8",
                    path);
    const char *after_mark = text_after(text, "\xef\xbb\xbf");
    AUTO_STRLIST struct strlist words = {0};
    split(reader, after_mark ? after_mark : text, &words);
    for (size_t i = 0; i < words.count; i++)
        if (!add_word(reader, words.items[i], error))
            return false;
    return true;
}

/* A file that cannot be opened is left for the linker to report. */
static bool add_word(struct reader *reader, const char *word, struct error *error)
{
    FILE *file = *word == '@' ? fopen(word + 1, "re") : NULL;
    if (!file) {
        strlist_add(&reader->response->words, word);
        return true;
    }
    bool added = add_file(reader, word + 1, file, error);
    fclose(file);
    return added;
}

bool response_is_named(char *const *argv)
{
    while (*++argv)
        if (**argv == '@')
            return true;
    return false;
}

bool response_expand(struct response *response, enum linker kind, char **argv, struct error *error)
{
    struct reader reader = {response, kind == LINKER_MOLD ? read_mold_word : NULL, 0};
    if (kind == LINKER_LLD)
        reader.read_word = asks_for_windows_quoting(argv) ? read_windows_word : read_lld_word;
    strlist_add(&response->words, *argv);
    while (*++argv)
        if (!add_word(&reader, *argv, error))
            return false;
    return true;
}

/* Not writeargv, which puts a backslash before a newline: newer GNU linkers drop the pair. */
static void write_word(FILE *file, const char *word)
{
    putc_unlocked('"', file);
    for (; *word; word++) {
        if (*word == '"' || *word == '\\')
            putc_unlocked('\\', file);
        putc_unlocked(*word, file);
    }
    fputs("\"\n", file);
}

/* The file has no name in any directory, so nothing is left behind however we end. It stays open,
 * for the linker to inherit. */
bool response_add_file(struct strlist *command, char *const *words, struct error *error)
{
    int fd = memfd_create("arguments", 0);
    FILE *file = fd < 0 ? NULL : fdopen(fd, "w");
    while (file && *words)
        write_word(file, *words++);
    if (!file || fflush(file) != 0 || ferror(file))
        return fail_errno(error, "cannot write a response file for the linker");
    strlist_take(command, xasprintf("@/proc/self/fd/%d", fd));
    return true;
}

#include "flavours/manifest.h"

#include <ctype.h>
#include <ini.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/path.h"
#include "base/text.h"

#define FORMAT "1"
#define FLAVOUR_SECTION "flavour "

enum {
    LINE_LIMIT = 16384,
    FILE_LIMIT = 256 * 1024,
    FLAVOUR_LIMIT = 256
};

/* The keys of [family], other than `format`. */
static const struct field {
    const char *key;
    size_t offset;
    bool required, file_name;
} fields[] = {
    {"name", offsetof(struct family, name), true, true},
    {"soname", offsetof(struct family, soname), true, true},
    {"version", offsetof(struct family, version), true, false},
    {"default", offsetof(struct family, default_name), true, false},
    {"witness", offsetof(struct family, witness), true, false},
    {"needs_threads", offsetof(struct family, needs_threads), false, true},
    {"fallback_block", offsetof(struct family, fallback_block), false, true},
    {"clients", offsetof(struct family, clients), false, false},
    {"stock_directory", offsetof(struct family, stock_directory), false, false},
};

static char **field_of(const struct family *family, const struct field *field)
{
    return (char **)((char *)family + field->offset);
}

static bool check_file_name(const char *key, const char *name, struct error *error)
{
    return !name || (*name && *name != '.' && !strchr(name, '/')) ||
           fail(error, "'%s' must be a plain file name, not '%s'", key, name);
}

/* Read with the value, these would make a name or a pattern that silently matches nothing. */
static bool check_bare(const char *key, const char *value, struct error *error)
{
    return !value ||
           !(strspn(value, "\"'") || strstr(value, " #") || strstr(value, "\t#") ||
             strstr(value, "\xc2\xa0")) ||
           fail(error,
                "'%s' has quotes, a no-break space or a comment in its value, %s (a comment "
                "starts with ' ;')",
                key, value);
}

static bool check_family(const struct family *family, struct error *error)
{
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        const char *value = *field_of(family, &fields[i]);
        if (fields[i].required && (!value || !*value))
            return fail(error, "[family] has no '%s'", fields[i].key);
        bool is_path = value && *value == '/';
        if (!is_path && !check_bare(fields[i].key, value, error))
            return false;
        if (fields[i].file_name && !check_file_name(fields[i].key, value, error))
            return false;
    }
    if (family->flavour_count > FLAVOUR_LIMIT)
        return fail(error, "a family can have at most %d flavours", FLAVOUR_LIMIT);
    for (size_t i = 0; i < family->flavour_count; i++) {
        const struct flavour *flavour = &family->flavours[i];
        if (!flavour_name_check(flavour->name, error) ||
            !check_bare("stock_name", flavour->stock_name, error) ||
            !check_file_name("stock_name", flavour->stock_name, error))
            return false;
        if (family_find(family, flavour->name, error) != flavour)
            return fail(error, "there are two flavours called '%s'", flavour->name);
    }
    return family_default(family) ||
           fail(error, "the default, '%s', is not one of the flavours", family->default_name);
}

struct parser {
    struct family *family;
    char *format;
    struct error *error;
    bool failed;
};

static bool set_once(char **field, const char *key, const char *value, struct error *error)
{
    if (*field)
        return text_equal(*field, value) || fail(error, "'%s' is given two values", key);
    *field = xstrdup(value);
    return true;
}

static bool read_family_key(struct parser *parser, const char *key, const char *value)
{
    if (strcasecmp(key, "format") == 0)
        return set_once(&parser->format, key, value, parser->error);
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        if (strcasecmp(key, fields[i].key) == 0)
            return set_once(field_of(parser->family, &fields[i]), key, value, parser->error);
    return fail(parser->error, "[family] has no key called '%s'", key);
}

static bool read_flavour_key(struct parser *parser, const char *name, const char *key,
                             const char *value)
{
    struct family *family = parser->family;
    struct flavour *flavour =
        family->flavour_count ? &family->flavours[family->flavour_count - 1] : NULL;
    if (!flavour || !text_equal(flavour->name, name))
        flavour = family_add_flavour(family, name);
    if (strcasecmp(key, "stock_name") == 0)
        return set_once(&flavour->stock_name, key, value, parser->error);
    if (strcasecmp(key, "traits") != 0)
        return fail(parser->error, "[flavour %s] has no key called '%s'", name, key);
    return traits_parse(value, &flavour->traits) ||
           fail(parser->error, "traits must be vanilla, or some of thr, debug and l; not '%s'",
                value);
}

static bool read_entry(struct parser *parser, const char *section, const char *key,
                       const char *value)
{
    AUTO_STRLIST struct strlist words = {0};
    strlist_add_words(&words, section, " \t");
    if (words.count == 1 && strcasecmp(words.items[0], "family") == 0)
        return read_family_key(parser, key, value);
    if (words.count == 2 && strcasecmp(words.items[0], "flavour") == 0)
        return read_flavour_key(parser, words.items[1], key, value);
    if (words.count != 1)
        return fail(parser->error,
                    "'%s' is not under [family], [flavour NAME] or a one-word section", key);
    family_set(parser->family, words.items[0], key, value);
    return true;
}

/* After a fault, only the format is still wanted: a newer one is the better thing to report. */
static int on_entry(void *context, const char *section, const char *key, const char *value)
{
    struct parser *parser = context;
    struct error later, *first = parser->error;
    if (parser->failed)
        parser->error = &later;
    bool accepted = read_entry(parser, section, key, value);
    parser->error = first;
    parser->failed |= !accepted;
    return accepted;
}

static bool parse(struct family *family, FILE *file, bool *is_newer, struct error *error)
{
    struct stat status;
    if (fstat(fileno(file), &status) != 0 || !S_ISREG(status.st_mode) ||
        status.st_size > FILE_LIMIT)
        return fail(error, "not a regular file of at most %d KiB", FILE_LIMIT / 1024);
    ini_max_line = (int)status.st_size + 3;
    ini_allow_multiline = false;
    struct parser parser = {.family = family, .error = error};
    int bad_line = ini_parse_file(file, on_entry, &parser);
    AUTO_FREE char *format = parser.format;
    if (format && format[strspn(format, "0123456789")])
        return fail(error, "format must be a plain number, not '%s' (a comment starts with ' ;')",
                    format);
    *is_newer = format && strverscmp(format, FORMAT) > 0;
    if (format && strcmp(format, FORMAT) != 0)
        return fail(error,
                    "format %s is not one that this soflav reads (" FORMAT "); use a newer "
                    "soflav, or remove the layout and make it again",
                    format);
    if (parser.failed)
        return false;
    if (bad_line)
        return fail(error, "line %d is not a [section], a 'key = value' or a comment in UTF-8",
                    bad_line);
    return (format ||
            fail(error, "[family] has no 'format', or its lines do not end with LF or CRLF")) &&
           check_family(family, error);
}

static bool load(struct family *family, const char *directory, bool *is_newer, struct error *error)
{
    *family = (struct family){0};
    AUTO_FREE char *path = path_join(directory, MANIFEST_NAME);
    FILE *file = fopen(path, "re");
    if (!file)
        return fail_errno(error, "%s is not a layout ('soflav adopt' makes one): %s", directory,
                          path);
    family->directory = lrealpath(directory);
    bool loaded = parse(family, file, is_newer, error) || fail_within(error, "%s", path);
    fclose(file);
    if (!loaded)
        family_free(family);
    return loaded;
}

bool manifest_load(struct family *family, const char *directory, struct error *error)
{
    bool is_newer;
    return load(family, directory, &is_newer, error);
}

bool manifest_check_not_newer(const char *directory, struct error *error)
{
    AUTO_FAMILY struct family family = {0};
    bool is_newer = false;
    return load(&family, directory, &is_newer, error) || !is_newer;
}

/* inih trims a value, and ends it at a ';' that follows a space. */
static bool write_entry(FILE *out, const char *key, const char *value, struct error *error)
{
    if (!value)
        return true;
    size_t length = strlen(value);
    if (length > LINE_LIMIT || strpbrk(value, "\n\r") || strstr(value, " ;") ||
        strstr(value, "\t;") || *value == ';' || isspace((unsigned char)*value) ||
        (length && isspace((unsigned char)value[length - 1])))
        return fail(error,
                    "'%s' cannot be stored in " MANIFEST_NAME ": it is too long, has a line break "
                    "or ' ;' in it, or starts or ends with a space",
                    value);
    fprintf(out, "%s = %s\n", key, value);
    return true;
}

static bool write_family(FILE *out, const struct family *family, struct error *error)
{
    fputs("[family]\nformat = " FORMAT "\n", out);
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        if (!write_entry(out, fields[i].key, *field_of(family, &fields[i]), error))
            return false;
    for (size_t i = 0; i < family->flavour_count; i++) {
        const struct flavour *flavour = &family->flavours[i];
        AUTO_FREE char *traits = traits_name(flavour->traits);
        fprintf(out, "\n[" FLAVOUR_SECTION "%s]\ntraits = %s\n", flavour->name, traits);
        if (!write_entry(out, "stock_name", flavour->stock_name, error))
            return false;
    }
    for (size_t i = 0; i < family->setting_count; i++) {
        const struct setting *setting = &family->settings[i];
        if (i == 0 || !text_equal(setting->section, setting[-1].section))
            fprintf(out, "\n[%s]\n", setting->section);
        if (!write_entry(out, setting->key, setting->value, error))
            return false;
    }
    return true;
}

char *manifest_text(const struct family *family, struct error *error)
{
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        xmalloc_failed(BUFSIZ);
    bool written = check_family(family, error) && write_family(out, family, error);
    fclose(out);
    if (written)
        return text;
    free(text);
    return NULL;
}

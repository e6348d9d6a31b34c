#include "elf/loader/interpreter.h"

#include <errno.h>
#include <limits.h>
#include <string.h>

#include "base/alloc.h"
#include "base/path.h"
#include "base/text.h"

struct image {
    const char *start, *end; /* a NUL lies at `end` */
};

static const char *image_find(struct image image, const char *text, size_t length)
{
    return image.start ? memmem(image.start, (size_t)(image.end - image.start), text, length)
                       : NULL;
}

static const char *string_next(struct image image, const char *text)
{
    text += strlen(text);
    return text < image.end ? text + 1 : text;
}

static bool is_printable(char byte)
{
    return (unsigned char)byte >= ' ' && byte != 0x7f;
}

static bool is_directory_name(const char *text)
{
    size_t length = 0;
    while (is_printable(text[length]))
        length++;
    return !text[length] && length > 4 && *text == '/' && text[length - 1] == '/' &&
           strstr(text, "/lib");
}

/* The first string that starts with a slash and passes `accept`. */
static const char *image_find_path(struct image image, bool (*accept)(const char *text))
{
    for (const char *at; (at = image_find(image, "/", 1)); image.start = string_next(image, at))
        if (accept(at))
            return at;
    return NULL;
}

/* glibc keeps them as one run of strings, each with a slash at both ends. */
static void read_system_directories(struct interpreter *interpreter, struct image image)
{
    struct strlist *list = &interpreter->system_directories;
    for (const char *at = image_find_path(image, is_directory_name); at && is_directory_name(at);
         at = string_next(image, at))
        strlist_take(list, xstrndup(at, strlen(at) - 1));
    if (list->count)
        return;
    if (interpreter->kind.e_ident[EI_CLASS] == ELFCLASS64)
        strlist_add_each(list, "/lib64", "/usr/lib64", NULL);
    strlist_add_each(list, "/lib", "/usr/lib", NULL);
}

/* $LIB is a tail of the first system directory: the one stored after the tokens' names, if the
 * linker did not merge it away, and otherwise the last component, as in upstream glibc. */
static char *read_lib(struct image image, const char *directory)
{
    static const char tokens[] = "ORIGIN\0PLATFORM";
    const char *at = image_find(image, tokens, sizeof tokens);
    for (int i = 0; at && i < 4; i++, at = string_next(image, at))
        if (text_after(at, "lib") && text_ends_with(directory, at))
            return xstrdup(at);
    const char *tail = strstr(directory, "/lib/");
    return xstrdup(tail && !strchr(tail + 5, '/') ? tail + 1 : lbasename(directory));
}

static bool is_cache_name(const char *text)
{
    return text_ends_with(text, "/ld.so.cache");
}

static void read_preloads(struct interpreter *interpreter, const struct files *files)
{
    size_t size;
    AUTO_FREE char *text = files_read(files, "/etc/ld.so.preload", &size);
    for (char *at = text; at && (at = strchr(at, '#'));)
        memset(at, ' ', strcspn(at, "\n"));
    strlist_add_words(&interpreter->preloads, text, ": \t\n");
}

static void read_glibc(struct interpreter *interpreter, struct files *files, struct image image)
{
    static const char banner[] = " release version 2.";
    const char *version = image_find(image, banner, sizeof banner - 1);
    /* The banner came with --version, in 2.33. */
    interpreter->minor = version       ? (int)strtol(version + sizeof banner - 1, NULL, 10)
                         : image.start ? 32
                                       : INT_MAX;
    read_system_directories(interpreter, image);
    interpreter->lib = read_lib(image, interpreter->system_directories.items[0]);
    const char *cache = image_find_path(image, is_cache_name);
    interpreter->cache_path = xstrdup(cache ? cache : "/etc/ld.so.cache");
    cache_read(&interpreter->cache, files, interpreter->cache_path,
               interpreter->kind.e_ident[EI_DATA] == ELFDATA2MSB);
    hwcaps_init(&interpreter->hwcaps, interpreter->architecture, interpreter->minor);
    read_preloads(interpreter, files);
}

/* PREFIX/lib/ld-musl-ARCH.so.1 takes its directories from PREFIX/etc/ld-musl-ARCH.path. */
static void read_musl(struct interpreter *interpreter, const struct files *files)
{
    AUTO_FREE char *directory = path_parent(interpreter->path);
    AUTO_FREE char *prefix = *directory == '/' ? path_parent(directory) : xstrdup("/");
    const char *name = interpreter->architecture->musl_name;
    AUTO_FREE char *path = concat(prefix, "/etc/ld-musl-", name ? name : "", ".path", NULL);
    size_t size;
    AUTO_FREE char *text = files_read(files, path, &size);
    const char *directories = !text && errno == ENOENT ? "/lib:/usr/local/lib:/usr/lib" : text;
    strlist_add_words(&interpreter->system_directories, directories, ":\n");
}

static struct interpreter *interpreter_read(struct files *files, const char *path,
                                            const GElf_Ehdr *kind)
{
    struct interpreter *interpreter = XCNEW(struct interpreter);
    interpreter->path = xstrdup(path);
    interpreter->file = files_open(files, path);
    interpreter->kind = *kind;
    interpreter->architecture = architecture_of(kind);
    size_t size = 0;
    AUTO_FREE char *bytes = files_read(files, path, &size);
    struct image image = {bytes, bytes ? bytes + size : NULL};
    static const char musl_mark[] = "/etc/ld-musl-";
    interpreter->is_musl = bytes ? image_find(image, musl_mark, sizeof musl_mark - 1) != NULL
                                 : text_after(lbasename(path), "ld-musl-") != NULL;
    if (interpreter->is_musl)
        read_musl(interpreter, files);
    else
        read_glibc(interpreter, files, image);
    return interpreter;
}

static char *usual_interpreter(const struct dso *dso, const struct architecture *architecture)
{
    if (architecture->musl_name && dso_needs_musl(dso))
        return concat("/lib/ld-musl-", architecture->musl_name, ".so.1", NULL);
    return xstrdup(architecture->interpreter ? architecture->interpreter : "/lib/ld.so.1");
}

struct interpreter *interpreter_for(struct interpreter **known, struct files *files,
                                    const struct dso *dso)
{
    const struct architecture *architecture = architecture_of(&dso->header);
    AUTO_FREE char *usual = dso->interpreter ? NULL : usual_interpreter(dso, architecture);
    const char *path = dso->interpreter ? dso->interpreter : usual;
    for (; *known; known = &(*known)->next)
        if ((*known)->architecture == architecture &&
            (*known)->kind.e_machine == dso->header.e_machine && text_equal((*known)->path, path))
            return *known;
    return *known = interpreter_read(files, path, &dso->header);
}

static void subdirectories_free(void *list)
{
    strlist_free(list);
    free(list);
}

void interpreters_free(struct interpreter *known)
{
    for (struct interpreter *next; known; known = next) {
        next = known->next;
        free(known->path);
        free(known->lib);
        free(known->cache_path);
        strlist_free(&known->system_directories);
        strlist_free(&known->preloads);
        hwcaps_free(&known->hwcaps);
        cache_free(&known->cache);
        table_free(&known->cache_answers, NULL);
        table_free(&known->subdirectories, subdirectories_free);
        free(known);
    }
}

#include "layouts/pkgconfig.h"

#include <ctype.h>
#include <string.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "flavours/record.h"
#include "layouts/helper.h"

EMBED_TEXT(pkgconfig_base, "pkgconfig/base.pc.in");
EMBED_TEXT(pkgconfig_lib, "pkgconfig/lib.pc.in");
EMBED_TEXT(pkgconfig_flavour, "pkgconfig/flavour.pc.in");
EMBED_TEXT(pkgconfig_flavour_lib, "pkgconfig/flavour-lib.pc.in");
EMBED_TEXT(pkgconfig_flavour_static, "pkgconfig/flavour-static.pc.in");
EMBED_TEXT(pkgconfig_module, "pkgconfig/module.pc.in");
EMBED_TEXT(pkgconfig_cmake, "pkgconfig/Config.cmake.in");
EMBED_TEXT(pkgconfig_cmake_version, "pkgconfig/ConfigVersion.cmake.in");
EMBED_TEXT(pkgconfig_choice, "layouts/helpers/choice.c");

#define ANCHOR "anchor-%s.o"
#define THREADS_ANCHOR "needs-threads.o"
#define BLOCK_ANCHOR "fallback-block.o"

static bool check_word(const char *word, struct error *error)
{
    for (const char *at = word; at && *at; at++)
        if (!isalnum((unsigned char)*at) && !strchr("._+-~", *at))
            return fail(error,
                        "'%s' cannot name a family or its version: use letters, digits and ._+-~",
                        word);
    return true;
}

bool pkgconfig_check(const struct family *family, struct error *error)
{
    const char *directory = family->directory;
    if (strstr(directory, "${") || strpbrk(directory, "\r\t\v\f") || text_ends_with(directory, " "))
        return fail(error,
                    "%s: a pkg-config file cannot hold a path with '${', a tab, a line break or a "
                    "final space; use a directory without them",
                    directory);
    return check_word(family->name, error) && check_word(family->soname, error) &&
           check_word(family->version, error);
}

static char *escape(const char *path, const char *special)
{
    char *escaped = xcalloc(strlen(path) + 1, 2), *end = escaped;
    for (; *path; path++) {
        if (strchr(special, *path))
            *end++ = '\\';
        *end++ = *path;
    }
    return escaped;
}

/* A path inside the layout, in terms of the .pc file's variable. Frees `path`. */
static char *in_layout(const struct family *family, char *path)
{
    char *text = concat("${layout}", path + strlen(family->directory), NULL);
    free(path);
    return text;
}

/* pkgconf joins neighbouring files and -Wl options, and then leaves their spaces unescaped. A -L
 * between them prevents that. */
static char *join_flags(const struct family *family, const struct strlist *flags)
{
    return strlist_join(flags, strchr(family->directory, ' ') ? " -L${layout} " : " ");
}

/* -Wl splits at commas. */
static const char *linker_prefix(const struct family *family)
{
    return strchr(family->directory, ',') ? "--for-linker=" : "-Wl,";
}

/* Never as a bare path: libtool drops one from a library's link, and Meson takes its directory
 * for a search path of its own, which it removes at install. Frees `path`. */
static void add_shared_library(struct strlist *flags, const struct family *family, char *path)
{
    AUTO_FREE char *file = in_layout(family, path);
    strlist_take(flags, concat(linker_prefix(family), file, NULL));
}

static void add_flavour_flags(struct strlist *flags, const struct family *family,
                              const struct flavour *flavour)
{
    AUTO_FREE char *entry = in_layout(family, family_runpath_entry(family, flavour));
    strlist_take(flags, xasprintf("${layout}/pkgconfig/" ANCHOR, flavour->name));
    strlist_add(flags, "-Wl,--enable-new-dtags");
    /* A word of its own, by which Meson knows to keep the entry. */
    strlist_take(flags, concat(linker_prefix(family), "-rpath=", entry, NULL));
    add_shared_library(flags, family, family_flavour_file(family, flavour));
    if (family->fallback_block) {
        AUTO_FREE char *directory = family_flavour_directory(family, flavour);
        strlist_add(flags, "${layout}/pkgconfig/" BLOCK_ANCHOR);
        add_shared_library(flags, family, path_join(directory, family->fallback_block));
    }
}

/* Adds @KEY@, VALUE pairs. */
static void add_values(struct strlist *values, const struct family *family,
                       const struct flavour *flavour)
{
    AUTO_STRLIST struct strlist flags = {0};
    add_flavour_flags(&flags, family, flavour);
    AUTO_FREE char *library_libs = join_flags(family, &flags);
    strlist_add(&flags, "${layout}/" RECORD_CHOICE_OBJECT);
    AUTO_FREE char *libs = join_flags(family, &flags);
    if (record_needs_threads(family, flavour)) {
        AUTO_FREE char *directory = family_flavour_directory(family, flavour);
        strlist_add(&flags, "${layout}/pkgconfig/" THREADS_ANCHOR);
        add_shared_library(&flags, family, path_join(directory, family->needs_threads));
    }
    AUTO_FREE char *foreign_libs = join_flags(family, &flags);
    AUTO_FREE char *layout = escape(family->directory, " \\\"'#");
    strlist_add_each(values, "@LAYOUT@", layout, "@NAME@", family->name, "@VERSION@",
                     family->version, "@FLAVOUR@", flavour->name, "@FLAVOUR_LIBS@", libs,
                     "@LIBRARY_LIBS@", library_libs, "@FOREIGN_LIBS@", foreign_libs, NULL);
}

/* The anchor draws the runtime out of the archive, wherever the flags stand on the line. */
static void add_static_value(struct strlist *values, const struct layout_plan *plan,
                             const struct flavour *flavour)
{
    AUTO_STRLIST struct strlist flags = {0};
    strlist_take(&flags, xasprintf("${layout}/pkgconfig/" ANCHOR, flavour->name));
    strlist_take(&flags, in_layout(plan->family, layout_archive_file(plan->family, flavour)));
    if (plan->static_libs)
        strlist_add(&flags, plan->static_libs);
    strlist_add(values, "@STATIC_LIBS@");
    strlist_take(values, join_flags(plan->family, &flags));
}

/* One pass, so that a value is never taken for a key. */
static char *fill(const char *template, const struct strlist *values)
{
    AUTO_STRLIST struct strlist pieces = {0};
    while (*template) {
        size_t key = 0;
        while (key < values->count && !text_after(template, values->items[key]))
            key += 2;
        bool found = key < values->count;
        size_t length = found ? strlen(values->items[key]) : 1 + strcspn(template + 1, "@");
        strlist_take(&pieces, found ? xstrdup(values->items[key + 1]) : xstrndup(template, length));
        template += length;
    }
    return strlist_join(&pieces, "");
}

static bool write_file(const char *directory, const char *name, const char *template,
                       const struct strlist *values, struct error *error)
{
    AUTO_FREE char *file = fill(name, values);
    AUTO_FREE char *path = path_join(directory, file);
    AUTO_FREE char *text = fill(template, values);
    return file_write_text(path, text, error);
}

/* An object that refers to `symbol`, even after --gc-sections. It is what keeps a library under
 * --as-needed on every linker, wherever pkg-config puts the other packages' flags. */
static bool write_anchor(const struct layout_plan *plan, const char *directory, const char *name,
                         const char *symbol, const char *more_source, struct error *error)
{
    AUTO_FREE char *path = path_join(directory, name);
    AUTO_FREE char *source =
        xasprintf("extern char anchored[] __asm__(\"%s\");\n"
                  "__attribute__((used, retain)) static void *soflav_anchor = anchored;\n%s",
                  symbol, more_source);
    return helper_build_object(plan, source, path, error);
}

/* Of two flavours' flags in one link the first would win silently, so their anchors define one
 * symbol. Each does so in a COMDAT group of its own, and may itself be repeated. */
static bool write_flavour_anchor(const struct layout_plan *plan, size_t index,
                                 const char *directory, struct error *error)
{
    const struct family *family = plan->family;
    AUTO_FREE char *name = xasprintf(ANCHOR, family->flavours[index].name);
    AUTO_FREE char *claim = xasprintf(
        "#define CLAIM \"use_only_one_flavour_pc_file_for_%s\"\n"
        "__asm__(\".pushsection .rodata.soflav,\\\"aG\\\",%%progbits,\" CLAIM \"_%zu,comdat\\n\"\n"
        "        \".globl \" CLAIM \"\\n.hidden \" CLAIM \"\\n\" CLAIM \": .byte "
        "0\\n.popsection\");\n",
        family->witness, index);
    return write_anchor(plan, directory, name, family->witness, claim, error);
}

static bool write_choice(const struct layout_plan *plan, const char *root, struct error *error)
{
    const struct family *family = plan->family;
    AUTO_STRLIST struct strlist endings = {0}, pieces = {0};
    for (size_t i = 0; i < family->flavour_count; i++) {
        AUTO_FREE char *entry = family_runpath_entry(family, &family->flavours[i]);
        strlist_add_each(&endings, strrchr(entry, '/'), ":", NULL);
    }
    AUTO_FREE char *joined = strlist_join(&endings, "");
    helper_define(&pieces, "RUNTIME_SONAME", family->soname);
    helper_define(&pieces, "FLAVOUR_ENDINGS", joined);
    strlist_add(&pieces, pkgconfig_choice);
    AUTO_FREE char *source = strlist_join(&pieces, "");
    AUTO_FREE char *path = path_join(root, RECORD_CHOICE_OBJECT);
    return helper_build_object(plan, source, path, error);
}

static void add_cmake_values(struct strlist *values, const struct family *family)
{
    AUTO_STRLIST struct strlist names = {0};
    AUTO_STRLIST struct strlist calls = {0};
    for (size_t i = 0; i < family->flavour_count; i++) {
        const struct flavour *flavour = &family->flavours[i];
        AUTO_FREE char *entry = family_runpath_entry(family, flavour);
        strlist_add(&names, flavour->name);
        strlist_take(&calls,
                     xasprintf("_soflav_flavour(%s %s \"%s\")", flavour->name, lbasename(entry),
                               record_needs_threads(family, flavour) ? family->needs_threads : ""));
    }
    AUTO_FREE char *layout = escape(family->directory, "\\\"$@");
    AUTO_FREE char *flavours = strlist_join(&names, " ");
    AUTO_FREE char *targets = strlist_join(&calls, "\n");
    /* A generator expression takes no other characters in a property's name. */
    AUTO_FREE char *identifier = xstrdup(family->name);
    for (char *at = identifier; *at; at++)
        if (!isalnum((unsigned char)*at))
            *at = '_';
    strlist_add_each(values, "@CMAKE_LAYOUT@", layout, "@NAME@", family->name, "@IDENTIFIER@",
                     identifier, "@VERSION@", family->version, "@SONAME@", family->soname,
                     "@FLAVOURS@", flavours, "@TARGETS@", targets, "@BLOCK@",
                     family->fallback_block ? family->fallback_block : "", NULL);
}

/* With the layout as a prefix, find_package looks in cmake/ but not below it; hence the link. */
static bool write_cmake_file(const char *root, const char *name, const char *template,
                             const struct strlist *values, struct error *error)
{
    AUTO_FREE char *cmake = path_join(root, "cmake");
    AUTO_FREE char *package = fill("@NAME@", values);
    AUTO_FREE char *directory = path_join(cmake, package);
    AUTO_FREE char *file = fill(name, values);
    AUTO_FREE char *link = path_join(cmake, file);
    AUTO_FREE char *target = path_join(package, file);
    return file_make_directory(directory, error) &&
           write_file(directory, name, template, values, error) &&
           file_write_link(link, target, error);
}

static bool write_cmake(const struct family *family, const char *root, struct error *error)
{
    AUTO_STRLIST struct strlist values = {0};
    add_cmake_values(&values, family);
    return write_cmake_file(root, "@NAME@Config.cmake", pkgconfig_cmake, &values, error) &&
           write_cmake_file(root, "@NAME@ConfigVersion.cmake", pkgconfig_cmake_version, &values,
                            error);
}

bool pkgconfig_write(const struct layout_plan *plan, const struct threads *threads,
                     const char *root, struct error *error)
{
    const struct family *family = plan->family;
    AUTO_FREE char *directory = path_join(root, "pkgconfig");
    AUTO_FREE char *block = family->fallback_block ? record_block_symbol(family) : NULL;
    bool written = (!threads->needs_symbol || write_anchor(plan, directory, THREADS_ANCHOR,
                                                           threads->needs_symbol, "", error)) &&
                   (!block || write_anchor(plan, directory, BLOCK_ANCHOR, block, "", error)) &&
                   write_choice(plan, root, error);
    for (size_t i = 0; written && i < family->flavour_count; i++) {
        AUTO_STRLIST struct strlist values = {0};
        add_values(&values, family, &family->flavours[i]);
        add_static_value(&values, plan, &family->flavours[i]);
        written =
            write_flavour_anchor(plan, i, directory, error) &&
            write_file(directory, "@NAME@-@FLAVOUR@.pc", pkgconfig_flavour, &values, error) &&
            write_file(directory, "@NAME@-@FLAVOUR@-lib.pc", pkgconfig_flavour_lib, &values, error);
        if (written && plan->builds[i].archive)
            written = write_file(directory, "@NAME@-@FLAVOUR@-static.pc", pkgconfig_flavour_static,
                                 &values, error);
        if (written && &family->flavours[i] == family_default(family))
            written = write_file(directory, "@NAME@.pc", pkgconfig_base, &values, error) &&
                      write_file(directory, "@NAME@-lib.pc", pkgconfig_lib, &values, error) &&
                      (!plan->modules ||
                       write_file(directory, "@NAME@-module.pc", pkgconfig_module, &values, error));
    }
    return written && write_cmake(family, root, error);
}

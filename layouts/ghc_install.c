#include "layouts/ghc_install.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/path.h"
#include "base/process.h"
#include "base/text.h"
#include "flavours/adopted.h"
#include "flavours/manifest.h"

static bool is_wrapper(const char *path)
{
    AUTO_FREE char *real = lrealpath(path);
    return text_equal(lbasename(real), "soflav-wrapper");
}

/* The GHC that a layout's bin/ghc runs, if it is still there. */
static char *program_behind(const char *wrapper)
{
    AUTO_FREE char *real = lrealpath(wrapper);
    AUTO_FREE char *bin = path_parent(real);
    AUTO_FREE char *layout = path_parent(bin);
    AUTO_FAMILY struct family family = {0};
    struct error ignored;
    const char *program = manifest_load(&family, layout, &ignored)
                              ? family_get(&family, ADOPTED_SECTION, "program")
                              : NULL;
    return program ? path_find_program(program, is_wrapper) : NULL;
}

static char *program_find(const char *name)
{
    AUTO_FREE char *found = path_find_program(name, NULL);
    if (!found)
        return NULL;
    if (is_wrapper(found)) {
        char *behind = program_behind(found);
        free(found);
        found = behind ? behind : path_find_program(name, is_wrapper);
        if (!found)
            return NULL;
    }
    /* Follow `ghc` to `ghc-VERSION`, so that a version manager's switch leaves the layout whole;
     * but not to a program that acts on the name it is called by. */
    AUTO_FREE char *real = lrealpath(found);
    if (strstr(lbasename(real), "ghc"))
        return xstrdup(real);
    AUTO_FREE char *directory = path_parent(found);
    AUTO_FREE char *absolute = lrealpath(directory);
    return path_join(absolute, lbasename(found));
}

/* `ghc --info` prints a Haskell list of pairs of strings. */
static char *info_value(const char *info, const char *key)
{
    while ((info = strchr(info, '"'))) {
        AUTO_FREE char *name = ghc_string_read(&info);
        if (!(info = strchr(info, '"')))
            break;
        AUTO_FREE char *value = ghc_string_read(&info);
        if (text_equal(name, key))
            return xstrdup(value);
    }
    return NULL;
}

static bool read_info(struct ghc_install *install, struct error *error)
{
    AUTO_STRLIST struct strlist command = {0};
    strlist_add_each(&command, install->program, "--info", NULL);
    AUTO_FREE char *info = NULL;
    if (!process_run(command.items, &info, error))
        return false;
    install->version = info_value(info, "Project version");
    install->libdir = info_value(info, "LibDir");
    install->database = info_value(info, "Global Package DB");
    if (!install->version || !install->libdir || !install->database)
        return fail(error,
                    "%s is not GHC: its --info gives no version, LibDir or package database; name "
                    "the compiler with --ghc",
                    install->program);
    install->suffix = concat("-ghc", install->version, ".so", NULL);
    return true;
}

/* The runtime quotes as a shell does, but to buildargv a backslash escapes inside quotes too. */
static char **split_quoted(const char *line)
{
    AUTO_FREE char *doubled = xcalloc(2, strlen(line) + 1);
    bool quoted = false;
    for (char *out = doubled; *line; *out++ = *line++) {
        if (*line == '\\' && quoted)
            *out++ = *line;
        else if (*line == '\\' && line[1])
            *out++ = *line++;
        else
            quoted ^= *line == '\'';
    }
    return buildargv(doubled);
}

static void read_command_line(struct ghc_install *install, FILE *statistics, const char *last)
{
    AUTO_FREE char *line = NULL;
    size_t size = 0;
    if (getline(&line, &size, statistics) <= 0)
        return;
    char **words = split_quoted(line);
    install->binary = words[0] ? path_find_program(words[0], NULL) : NULL;
    for (char **word = words + 1; install->binary && *word && !text_equal(*word, "+RTS"); word++)
        if (!text_equal(*word, last))
            strlist_add(&install->arguments, *word);
    freeargv(words);
}

/* A Haskell program starts its statistics file with its own command line. That shows what the
 * launcher runs, however the script is written. */
static void read_launch(struct ghc_install *install)
{
    static const char query[] = "--numeric-version";
    /* In memory, where a kill cannot leave it behind and a full disk cannot cut it short. */
    int fd = memfd_create("statistics", 0);
    if (fd < 0)
        return;
    AUTO_FREE char *path = xasprintf("/proc/self/fd/%d", fd);
    AUTO_FREE char *option = concat("-t", path, NULL);
    AUTO_STRLIST struct strlist command = {0};
    strlist_add_each(&command, install->program, query, "+RTS", option, "-RTS", NULL);
    struct error ignored;
    FILE *statistics = process_run(command.items, NULL, &ignored) ? fopen(path, "re") : NULL;
    if (statistics) {
        read_command_line(install, statistics, query);
        fclose(statistics);
    }
    close(fd);
}

bool ghc_install_read(struct ghc_install *install, const char *program, struct error *error)
{
    *install = (struct ghc_install){.program = program_find(program)};
    if (!install->program)
        return fail(error, "cannot find the program '%s'; install GHC, or name it with --ghc",
                    program);
    if (!read_info(install, error))
        return false;
    read_launch(install);
    return ghc_packages_read(&install->packages, install->database, install->libdir,
                             install->suffix, error);
}

void ghc_install_free(struct ghc_install *install)
{
    free(install->program);
    free(install->version);
    free(install->libdir);
    free(install->database);
    free(install->suffix);
    free(install->binary);
    strlist_free(&install->arguments);
    ghc_packages_free(&install->packages);
}

char *ghc_install_tool(const struct ghc_install *install, const char *name)
{
    AUTO_FREE char *directory = path_parent(install->program);
    AUTO_STRLIST struct strlist candidates = {0};
    strlist_take(&candidates, concat(directory, "/", name, "-", install->version, NULL));
    strlist_take(&candidates, concat(directory, "/", name, "-ghc-", install->version, NULL));
    strlist_take(&candidates, path_join(directory, name));
    char *tool = NULL;
    for (size_t i = 0; !tool && i < candidates.count; i++)
        tool = path_find_program(candidates.items[i], is_wrapper);
    return tool;
}

#include <string.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "base/stage.h"
#include "base/text.h"
#include "elf/bindings.h"
#include "host/module/commands.h"
#include "host/module/items.h"
#include "host/toolchain.h"

struct build {
    struct strlist words; /* the user's inputs and flags, in order */
    const char *output;   /* a file or a directory */
    bool object, whole_archives;
};

static void build_free(struct build *build)
{
    strlist_free(&build->words);
}

/* A compiler has no "--", and takes @FILE for a list of arguments. */
static void build_add_files(struct build *build, char **files)
{
    for (; *files; files++)
        strlist_take(&build->words, concat(strspn(*files, "-@") ? "./" : "", *files, NULL));
}

/* Not getopt, since flags that are not ours belong to the compiler. */
static int build_read(struct build *build, const struct cli *cli, int argc, char **argv)
{
    bool has_input = false, has_library = false;
    for (int i = 1; i < argc; i++) {
        const char *word = argv[i], *joined = text_after(word, "-o");
        if (text_equal(word, "--")) {
            has_input |= i + 1 < argc;
            build_add_files(build, argv + i + 1);
            break;
        }
        if (text_equal(word, "--help") || text_equal(word, "-h")) {
            cli_print_help(cli->command);
            exit(EXIT_SUCCESS);
        }
        if (joined) {
            build->output = *joined ? joined : argv[++i];
            if (!build->output || !*build->output)
                return cli_usage_error(cli, "-o needs a value");
        } else if (text_equal(word, "-c")) {
            build->object = true;
        } else if (text_equal(word, "--whole-archive")) {
            build->whole_archives = true;
        } else {
            strlist_add(&build->words, word);
            has_input |= *word != '-';
            has_library |= text_after(word, "-l") != NULL;
        }
    }
    if (build->object && has_library)
        return cli_usage_error(cli, "an object cannot record -l; give it when linking the host");
    return has_input ? EXIT_SUCCESS
                     : cli_usage_error(cli, "give a source, an object or an archive");
}

static bool check_resolved_in(const struct link_map *map, struct error *error)
{
    /* A library that is not installed yet may define anything. */
    for (size_t i = 0; i < map->count; i++)
        if (!map->objects[i]->dso)
            return true;
    AUTO_BINDINGS struct bindings bindings = {0};
    struct imports open = bindings_unresolved(&bindings, map, map->objects[0]);
    const struct symbols *symbols = &bindings_file(&bindings, map->objects[0]->dso)->symbols;
    AUTO_STRLIST struct strlist names = {0};
    for (size_t i = 0; i < open.count; i++)
        strlist_add(&names, symbols_at(symbols, open.items[i].index).name);
    free(open.items);
    AUTO_FREE char *list = strlist_join(&names, ", ");
    return !names.count || fail(error, "nothing defines %s; add its source or its library", list);
}

static bool check_resolved(const char *module, struct error *error)
{
    struct loader *loader = loader_new(&(struct loader_environment){0});
    struct link_map map = {0};
    bool resolved = loader_start(loader, module, &map, error) && check_resolved_in(&map, error);
    link_map_free(&map);
    loader_free(loader);
    return resolved;
}

/* The compiler's warnings and errors go straight to the user. */
static bool compiler_run(const struct strlist *command, const char *output, struct error *error)
{
    AUTO_FREE char *scratch = path_parent(output);
    int status;
    return process_wait_in(scratch, command->items, &status, error) &&
           (status == 0 || fail(error, "%s failed, so nothing was written", command->items[0]));
}

static bool build_compile(const struct build *build, const char *output, struct error *error)
{
    AUTO_FREE char *headers = toolchain_headers();
    AUTO_STRLIST struct strlist command = {0};
    process_add_compiler(&command, getenv("CC"));
    bool tcc = toolchain_is_tcc(&command); /* its own linker has no -z defs */
    /* With -pipe there is no assembly file, half of which the assembler would take as whole. */
    strlist_add_each(&command, "-pipe", "-O2", "-fPIC", "-fvisibility=hidden", "-o", output, NULL);
    if (build->object)
        strlist_add_each(&command, "-r", "-nostdlib", NULL);
    else
        strlist_add_each(&command, "-shared", tcc ? NULL : "-Wl,-z,defs", NULL);
    for (size_t i = 0; i < build->words.count; i++) {
        const char *word = build->words.items[i];
        if (build->whole_archives && *word != '-' && text_ends_with(word, ".a"))
            strlist_add_each(&command, "-Wl,--whole-archive", word, "-Wl,--no-whole-archive", NULL);
        else
            strlist_add(&command, word);
    }
    strlist_add_each(&command, "-I", headers, NULL);
    return compiler_run(&command, output, error) &&
           (!tcc || build->object || check_resolved(output, error));
}

/* The runtime reads only linked files, so an object is linked once to be inspected. */
static bool build_inspect(const struct build *build, const char *built, struct items *items,
                          struct error *error)
{
    AUTO_FREE char *linked = concat(built, build->object ? ".so" : "", NULL);
    AUTO_STRLIST struct strlist command = {0};
    process_add_compiler(&command, getenv("CC"));
    strlist_add_each(&command, "-shared", "-o", linked, built, NULL);
    if (build->object && !compiler_run(&command, linked, error))
        return false;
    if (items_of_file(items, linked, error))
        return true;
    /* The scratch file's name would tell the user nothing. */
    const char *named = strstr(hsrts_error(), linked);
    const char *cause = named ? named + strlen(linked) : hsrts_error();
    return fail(error, "the result was not kept: %s", cause + strspn(cause, ": "));
}

static bool build_keep(const struct build *build, const char *built, const char *target,
                       struct error *error)
{
    for (size_t i = 0; i < build->words.count; i++)
        if (path_same_file(build->words.items[i], target))
            return fail(error, "%s is an input and would be lost; choose another file with -o",
                        target);
    if (path_is_directory(target))
        return fail(error, "%s is a directory; choose another file with -o", target);
    if (text_ends_with(target, ".c") || text_ends_with(target, ".h"))
        return fail(error, "%s is a source file's name; choose another with -o", target);
    AUTO_STAGE struct stage stage = {0};
    return stage_begin(&stage, target, error) && file_copy(built, stage.path, error) &&
           stage_commit(&stage, error);
}

static bool build_run(const struct build *build, struct error *error)
{
    bool by_name = path_is_directory(build->output) || text_ends_with(build->output, "/");
    const char *suffix = build->object ? ".o" : ".so";
    /* The name may not be known until the module is built. */
    AUTO_FREE char *directory = by_name ? xstrdup(build->output) : path_parent(build->output);
    AUTO_FREE char *unnamed = concat(directory, "/.module", suffix, NULL);
    AUTO_STAGE struct stage scratch = {0};
    AUTO_ITEMS struct items items = {0};
    if (!stage_begin(&scratch, unnamed, error))
        return false;
    AUTO_FREE char *built = concat(scratch.holder, "/module", suffix, NULL);
    if (!build_compile(build, built, error) || !build_inspect(build, built, &items, error))
        return false;
    if (!by_name)
        return build_keep(build, built, build->output, error);
    if (strchr(items.at->name, '/'))
        return fail(error, "'%s' cannot name a file; rename the module", items.at->name);
    AUTO_FREE char *name = concat(items.at->name, suffix, NULL);
    AUTO_FREE char *target = path_join(directory, name);
    return build_keep(build, built, target, error);
}

int module_build(struct cli *cli, int argc, char **argv)
{
    __attribute__((cleanup(build_free))) struct build build = {.output = "."};
    int status = build_read(&build, cli, argc, argv);
    struct error error;
    return status != EXIT_SUCCESS || build_run(&build, &error) ? status : cli_fail(&error);
}

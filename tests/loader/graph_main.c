/* loader-graph SEED LIBRARY PROGRAM LIBC: fills the working directory with a random graph made from
 * the two templates, and prints four lines: the program, LD_LIBRARY_PATH, LD_PRELOAD, and the names
 * to dlopen. A seed gives the same graph everywhere. */
#include <elf.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/path.h"
#include "tests/loader/stamp.h"

#define PICK(array) ((array)[below(COUNT_OF(array))])

static const char *const names[] = {"liba.so", "libb.so", "libd.so.1", "libe.so",
                                    "libf.so", "libg.so", "libh.so.2"};
static const char *const directories[] = {"p", "q", "r", "s"};
static unsigned short state[3];
static char *top;
static bool is_musl;

static size_t below(size_t limit)
{
    return (size_t)nrand48(state) / 256 % limit;
}

static bool chance(size_t percent)
{
    return below(100) < percent;
}

static char *random_directory(void)
{
    static const char *const odd[] = {"",           "$ORIGIN", "missing",  "$ORIGIN/$LIB",
                                      "$PLATFORM/", ".",       "$ORIGINAL"};
    const char *prefixes[] = {top, top, "$ORIGIN/..", "${ORIGIN}/..", "."};
    if (chance(12))
        return xstrdup(PICK(odd));
    const char *prefix = PICK(prefixes), *directory = PICK(directories);
    return concat(prefix, "/", directory, chance(10) ? "//" : "", NULL);
}

static char *random_search_path(const char *separator)
{
    AUTO_STRLIST struct strlist entries = {0};
    for (size_t left = 2 + below(4); left; left--)
        strlist_take(&entries, random_directory());
    return strlist_join(&entries, separator);
}

static char *random_request(bool allows_origin)
{
    const char *name = PICK(names);
    if (!chance(8))
        return xstrdup(name);
    const char *prefix = allows_origin && !is_musl && chance(40) ? "$ORIGIN/.." : top;
    return concat(prefix, "/", PICK(directories), "/", name, NULL);
}

/* `libc` is NULL for a library. */
static void write_object(const char *template, const char *path, const char *libc)
{
    AUTO_FREE char *search_path = chance(libc ? 90 : 60) ? random_search_path(":") : NULL;
    struct stamp stamp = {.search_path = search_path, .as_rpath = chance(55)};
    for (size_t left = below(3) + (libc != NULL); left; left--)
        strlist_take(&stamp.needed, random_request(true));
    if (libc) {
        strlist_add(&stamp.needed, libc);
    } else {
        stamp.soname = chance(70) ? lbasename(path) : chance(50) ? PICK(names) : NULL;
        stamp.flags = chance(5) ? DF_1_NODEFLIB : 0;
        if (chance(8))
            strlist_add(&stamp.needed, "libm.so.6");
    }
    stamp_write(template, path, &stamp);
    strlist_free(&stamp.needed);
}

static void write_byte(const char *path, off_t offset, char byte)
{
    struct error error;
    int fd = open(path, O_WRONLY | O_CLOEXEC);
    stamp_require((fd >= 0 && pwrite(fd, &byte, 1, offset) == 1 && close(fd) == 0) ||
                      fail_errno(&error, "%s", path),
                  &error);
}

static void write_library(const char *template, const char *directory, const char *name)
{
    static const char *const below_it[] = {"glibc-hwcaps/x86-64-v2", "glibc-hwcaps/x86-64-v4",
                                           "tls", "x86_64", "tls/haswell"};
    struct error error;
    AUTO_FREE char *path = path_join(directory, name);
    if (chance(12)) {
        const char *other = PICK(directories);
        AUTO_FREE char *target = concat("../", other, "/", PICK(names), NULL);
        stamp_require(file_write_link(path, target, &error), &error);
        return;
    }
    write_object(template, path, NULL);
    /* musl checks little of a header: it would load these intact files under a false label. */
    size_t rarely = is_musl ? 0 : 3;
    if (chance(rarely))
        write_byte(path, EI_CLASS, ELFCLASS32);
    else if (chance(rarely))
        write_byte(path, offsetof(Elf64_Ehdr, e_machine), EM_SPARC);
    else if (chance(rarely / 3))
        write_byte(path, EI_MAG0, 'x');
    if (chance(8)) {
        AUTO_FREE char *better = concat(directory, "/", PICK(below_it), "/", name, NULL);
        write_object(template, better, NULL);
    }
}

static void print_requests(size_t percent)
{
    for (size_t i = 0; i < 3 && chance(percent); i++) {
        AUTO_FREE char *name = random_request(false);
        printf("%s%s", i ? " " : "", name);
    }
    putchar('\n');
}

int main(int argc, char **argv)
{
    if (argc != 5)
        return 2;
    unsigned long seed = strtoul(argv[1], NULL, 10) * 2654435761U;
    state[1] = (unsigned short)seed;
    state[2] = (unsigned short)(seed >> 16);
    top = getcwd(NULL, 0);
    is_musl = strcmp(argv[4], "libc.so") == 0;
    struct error error;
    for (size_t i = 0; i < COUNT_OF(directories); i++) {
        stamp_require(file_make_directory(directories[i], &error), &error);
        for (size_t j = 0; j < COUNT_OF(names); j++)
            if (chance(80))
                write_library(argv[2], directories[i], names[j]);
    }
    write_object(argv[2], PICK(names), NULL);
    write_object(argv[3], "bin/app", argv[4]);
    stamp_require(file_write_link("app", "bin/app", &error), &error);
    puts(chance(30) ? "./app" : "bin/app");
    AUTO_FREE char *library_path =
        chance(65) ? random_search_path(!is_musl && chance(20) ? ";" : ":") : xstrdup("");
    puts(library_path);
    print_requests(20);
    print_requests(35);
    return 0;
}

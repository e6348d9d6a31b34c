/* loader-stamp TEMPLATE TARGET [NEEDED | soname=S | rpath=P | runpath=P | flags=DT_FLAGS_1]... */
#include <stdlib.h>

#include "base/text.h"
#include "tests/loader/stamp.h"

int main(int argc, char **argv)
{
    if (argc < 3)
        return 2;
    struct stamp stamp = {0};
    for (int i = 3; i < argc; i++) {
        const char *rpath = text_after(argv[i], "rpath="), *flags = text_after(argv[i], "flags=");
        const char *runpath = text_after(argv[i], "runpath=");
        const char *soname = text_after(argv[i], "soname=");
        if (rpath || runpath) {
            stamp.search_path = rpath ? rpath : runpath;
            stamp.as_rpath = rpath != NULL;
        } else if (soname) {
            stamp.soname = soname;
        } else if (flags) {
            stamp.flags = (unsigned)strtoul(flags, NULL, 0);
        } else {
            strlist_add(&stamp.needed, argv[i]);
        }
    }
    stamp_write(argv[1], argv[2], &stamp);
    strlist_free(&stamp.needed);
    return 0;
}

/* stamp TEMPLATE ROOT COUNT: writes copies of a plugin under ROOT, each with its own name. */
#include "names.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv)
{
    static char template[1 << 20], copy[sizeof template];
    FILE *file = argc == 4 ? fopen(argv[1], "r") : NULL;
    if (!file)
        errx(2, "usage: stamp TEMPLATE ROOT COUNT");
    size_t size = fread(template, 1, sizeof template, file);
    fclose(file);
    for (long i = 0; i < strtol(argv[3], NULL, 10); i++) {
        char name[NAME_SIZE], path[NAME_SIZE];
        size_t length = (size_t)snprintf(name, sizeof name, NAME_FORMAT, i);
        memcpy(copy, template, size);
        for (char *at = copy; (at = memmem(at, (size_t)(copy + size - at), "m00000", length));
             at += length)
            memcpy(at, name, length);
        snprintf(path, sizeof path, FILE_FORMAT, argv[2], i % DIRECTORIES, i);
        if (!(file = fopen(path, "w")) || fwrite(copy, 1, size, file) != size || fclose(file))
            err(1, "%s", path);
    }
    return 0;
}

/* host LIBRARY [FUNCTION]: opens a Haskell library and, if one is named, calls a function of it. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

static void *require(void *found)
{
    if (!found) {
        fprintf(stderr, "host: %s\n", dlerror());
        exit(EXIT_FAILURE);
    }
    return found;
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        fputs("usage: host LIBRARY [FUNCTION]\n", stderr);
        return 2;
    }
    void *library = require(dlopen(argv[1], RTLD_NOW));
    if (argc == 2)
        return EXIT_SUCCESS;

    void (*start)(int *, char ***), (*function)(void), (*stop)(void);
    *(void **)&start = require(dlsym(library, "hs_init"));
    *(void **)&function = require(dlsym(library, argv[2]));
    *(void **)&stop = require(dlsym(library, "hs_exit"));
    start(NULL, NULL);
    function();
    stop();
    return EXIT_SUCCESS;
}

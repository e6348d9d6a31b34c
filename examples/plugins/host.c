/* host PLUGIN-DIRECTORY HASKELL-LIBRARY: uses two plugins and a Haskell library in one process. */
#include <dlfcn.h>
#include <hsrts_host.h>
#include <stdio.h>
#include <stdlib.h>

static void *checked(void *result)
{
    if (result)
        return result;
    fprintf(stderr, "host: %s\n", dlerror());
    exit(EXIT_FAILURE);
}

int main(int argc, char **argv)
{
    hsrts_init(&argc, &argv);
    if (argc != 3) {
        fputs("usage: host PLUGIN-DIRECTORY HASKELL-LIBRARY\n", stderr);
        return 2;
    }

    /* The library brings GHC's runtime, which is another family with a flavour of its own. */
    void *haskell = checked(dlopen(argv[2], RTLD_NOW));
    int (*slices)(int) = checked(dlsym(haskell, "slices"));
    void (*haskell_init)(int *, char ***) = checked(dlsym(haskell, "hs_init"));
    void (*haskell_exit)(void) = checked(dlsym(haskell, "hs_exit"));
    haskell_init(NULL, NULL);

    void (*describe)(int) = NULL;
    if (hsrts_path_add(argv[1]) == HSRTS_OK && hsrts_require("pizza", "1.0") == HSRTS_OK)
        describe = (void (*)(int))hsrts_primitive("describe", "void (int)");
    if (!describe) {
        fprintf(stderr, "host: %s\n", hsrts_error());
        return EXIT_FAILURE;
    }
    printf("pizza %s and shapes %s on %s\n", hsrts_provided("pizza"), hsrts_provided("shapes"),
           hsrts_flavour());
    describe(30);
    printf("Haskell says 4 cuts make %d slices\n", slices(4));

    haskell_exit();
    hsrts_exit();
    return EXIT_SUCCESS;
}

#include "ldwrap/speed.h"

#include <fnmatch.h>

#include "base/alloc.h"
#include "base/text.h"
#include "flavours/order.h"

/* Not a link option, because GHC relinks whenever one of those changes. */
#define DATABASES_VARIABLE "SOFLAV_PACKAGE_PATH"

/* A C link with fewer libraries has nothing to gain, and is quick enough to feel the attempt. */
enum {
    NEEDED_MINIMUM = 12
};

void speed_pass_databases(char *const *arguments)
{
    AUTO_STRLIST struct strlist databases = {0};
    strlist_add_words(&databases, getenv("GHC_PACKAGE_PATH"), ":");
    for (; *arguments; arguments++) {
        const char *joined = text_after(*arguments, "-package-db=");
        if (joined)
            strlist_add(&databases, joined);
        else if (text_equal(*arguments, "-package-db") && arguments[1])
            strlist_add(&databases, arguments[1]);
    }
    AUTO_FREE char *text = strlist_join(&databases, ":");
    if (databases.count)
        setenv(DATABASES_VARIABLE, text, true);
}

static bool is_worth_ordering(const struct dso *output, const struct family *family)
{
    for (size_t i = 0; family->clients && i < output->needed.count; i++)
        if (!text_equal(output->needed.items[i], family->soname) &&
            fnmatch(family->clients, output->needed.items[i], 0) == 0)
            return true;
    return output->needed.count >= NEEDED_MINIMUM;
}

void speed_order_output(const struct dso *output, const struct plan *plan,
                        const struct family *family)
{
    const char *off = getenv("SOFLAV_NO_ORDER");
    if (plan->no_order || (off && *off && !text_equal(off, "0")) ||
        !is_worth_ordering(output, family))
        return;
    /* Other build systems own their RUNPATH text: CMake's install looks for it. */
    struct order_request request = {.family = family,
                                    .loader = loader_new(&(struct loader_environment){0}),
                                    .databases = getenv(DATABASES_VARIABLE),
                                    .keep_runpath = !plan->from_ghc};
    bool changed;
    struct error ignored;
    order_file(&request, plan->output, &changed, &ignored);
    loader_free(request.loader);
}

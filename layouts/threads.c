#include "layouts/threads.h"

#include <ctype.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"
#include "layouts/helper.h"

static bool is_mixed(const struct family *family)
{
    for (size_t i = 1; i < family->flavour_count; i++)
        if ((family->flavours[i].traits ^ family->flavours[0].traits) & TRAIT_THREADED)
            return true;
    return false;
}

struct threads threads_of_family(const struct family *family)
{
    if (!is_mixed(family))
        return (struct threads){0};
    /* libHSrts-1.0.so gives the stem HSrts-1.0, and the word libHSrts_1_0. */
    const char *soname = family->soname;
    AUTO_FREE char *word = xstrndup(soname, strlen(soname) - 3 * text_ends_with(soname, ".so"));
    const char *after_lib = text_after(word, "lib");
    AUTO_FREE char *stem = xstrdup(after_lib ? after_lib : word);
    for (char *at = word; *at; at++)
        if (!isalnum((unsigned char)*at))
            *at = '_';
    return (struct threads){
        .marker_library = concat("libsoflav-threads-", stem, ".so", NULL),
        .marker_symbol = concat("this_library_needs_a_threaded_flavour_of_", word, NULL),
        .needs_library = concat("libsoflav-needs-threads-", stem, ".so", NULL),
        .needs_symbol = concat("soflav_needs_threads_", word, NULL),
    };
}

void threads_free(struct threads *threads)
{
    free(threads->marker_library);
    free(threads->marker_symbol);
    free(threads->needs_library);
    free(threads->needs_symbol);
    *threads = (struct threads){0};
}

bool threads_build(const struct layout_plan *plan, const struct threads *threads,
                   const char *directory, struct error *error)
{
    AUTO_FREE char *definition = xasprintf("const char %s = 1;\n", threads->marker_symbol);
    /* Data, because a reference to a function may be bound lazily. */
    AUTO_FREE char *reference =
        xasprintf("extern const char %s;\nconst char *const %s = &%s;\n", threads->marker_symbol,
                  threads->needs_symbol, threads->marker_symbol);
    struct helper marker = {.name = threads->marker_library, .source = definition};
    struct helper needs = {.name = threads->needs_library,
                           .source = reference,
                           .needed = plan->family->soname,
                           .runpath = "$ORIGIN"};
    return helper_build_library(plan, &marker, directory, error) &&
           helper_build_library(plan, &needs, directory, error);
}

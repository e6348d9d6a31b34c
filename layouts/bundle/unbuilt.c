/* Stands in until layouts/fuse.c is built, which overrides these. Delete this file then. */
#include "base/alloc.h"
#include "layouts/fuse.h"

__attribute__((weak)) bool fuse(const struct fuse_request *request, struct fuse_result *result,
                                struct error *error)
{
    (void)request;
    (void)result;
    return fail(error, "--fuse is not built into this soflav");
}

__attribute__((weak)) void fuse_result_free(struct fuse_result *result)
{
    free(result->name);
    strlist_free(&result->members);
    strlist_free(&result->kept);
    strlist_free(&result->reasons);
}

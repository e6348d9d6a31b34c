/* A merged directory is named for the files it links to, so binaries with the same libraries share
 * one, and none is ever changed. */
#include <inttypes.h>
#include <string.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/path.h"
#include "base/stage.h"
#include "flavours/order.h"
#include "flavours/order/search.h"

static bool write_links(const char *directory, const struct strlist *files, struct error *error)
{
    AUTO_STAGE struct stage stage = {0};
    if (!stage_begin(&stage, directory, error) || !file_make_directory(stage.path, error))
        return false;
    for (size_t i = 0; i < files->count; i++) {
        AUTO_FREE char *link = path_join(stage.path, lbasename(files->items[i]));
        if (!file_write_link(link, files->items[i], error))
            return false;
    }
    return stage_commit(&stage, error);
}

char *search_merge(const struct family *family, const struct strlist *files)
{
    AUTO_FREE char *text = strlist_join(files, ":");
    char *directory = xasprintf("%s/" ORDER_MERGED "/%016" PRIx64, family->directory,
                                (uint64_t)XXH64(text, strlen(text), 0));
    struct error ignored;
    if (path_is_directory(directory) || write_links(directory, files, &ignored))
        return directory;
    free(directory);
    return NULL;
}

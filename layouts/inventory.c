#include "layouts/inventory.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/attributes.h"
#include "base/file.h"
#include "base/path.h"
#include "base/table.h"
#include "base/text.h"
#include "flavours/order.h"

/* Paths from the root, each followed by a NUL. A directory's ends with a slash. */
#define INVENTORY_NAME ".soflav-files"

/* Each directory comes before its contents. What soflav can make again is left out. */
static bool list_tree(const char *root, const char *below, struct strlist *paths,
                      struct error *error)
{
    AUTO_FREE char *directory = path_join(root, below);
    AUTO_STRLIST struct strlist names = {0};
    bool listed = file_list_directory(directory, &names, error);
    for (size_t i = 0; listed && i < names.count; i++) {
        const char *name = names.items[i];
        if (text_after(name, STAGE_PREFIX) ||
            (!*below && (text_equal(name, ORDER_MERGED) || text_equal(name, INVENTORY_NAME))))
            continue;
        AUTO_FREE char *path = path_join(directory, name);
        struct stat status;
        if (lstat(path, &status) != 0)
            return fail_errno(error, "cannot read %s", path);
        char *entry = concat(below, name, S_ISDIR(status.st_mode) ? "/" : "", NULL);
        strlist_take(paths, entry);
        listed = !S_ISDIR(status.st_mode) || list_tree(root, entry, paths, error);
    }
    return listed;
}

bool inventory_write(const char *root, struct error *error)
{
    AUTO_STRLIST struct strlist paths = {0};
    if (!list_tree(root, "", &paths, error))
        return false;
    AUTO_FREE char *path = path_join(root, INVENTORY_NAME);
    FILE *file = fopen(path, "wxe");
    if (!file)
        return fail_errno(error, "cannot create %s", path);
    bool written = true;
    for (size_t i = 0; written && i < paths.count; i++)
        written = fwrite(paths.items[i], strlen(paths.items[i]) + 1, 1, file) == 1;
    return (fclose(file) == 0 && written) || fail_errno(error, "cannot write %s", path);
}

static bool list_additions(const char *root, FILE *inventory, struct strlist *added,
                           struct error *error)
{
    struct table own = {0};
    AUTO_FREE char *entry = NULL;
    for (size_t size = 0; getdelim(&entry, &size, '\0', inventory) > 0;)
        *table_slot(&own, entry) = &own;
    AUTO_STRLIST struct strlist paths = {0};
    bool listed = (feof(inventory) || fail_errno(error, "cannot read %s/" INVENTORY_NAME, root)) &&
                  list_tree(root, "", &paths, error);
    for (size_t i = 0; i < paths.count; i++)
        if (!table_get(&own, paths.items[i]))
            strlist_add(added, paths.items[i]);
    table_free(&own, NULL);
    return listed;
}

static bool names_directory(const char *entry)
{
    return entry[strlen(entry) - 1] == '/';
}

/* By a hard link, so that it is the same file, whatever its size and whoever has it open. */
static bool keep_entry(const struct stage *stage, const char *entry, struct error *error)
{
    AUTO_FREE char *old = path_join(stage->target, entry);
    AUTO_FREE char *new = path_join(stage->path, entry);
    AUTO_FREE char *directory = names_directory(entry) ? xstrdup(new) : path_parent(new);
    if (!file_make_directory(directory, error))
        return fail_within(error, "cannot keep %s, which was added", old);
    if (names_directory(entry) || linkat(AT_FDCWD, old, AT_FDCWD, new, 0) == 0)
        return true;
    return errno == EEXIST
               ? fail(error, "%s was added, and would be overwritten; move it away", old)
               : fail_errno(error, "cannot keep %s, which was added", old);
}

static bool keep_additions(const struct stage *stage, FILE *inventory, struct error *error)
{
    AUTO_STRLIST struct strlist added = {0};
    bool kept = list_additions(stage->target, inventory, &added, error);
    for (size_t i = 0; kept && i < added.count; i++)
        kept = keep_entry(stage, added.items[i], error);
    /* Last and from the bottom, since a directory may be read-only. */
    for (size_t i = added.count; kept && i-- > 0;) {
        AUTO_FREE char *old = path_join(stage->target, added.items[i]);
        AUTO_FREE char *new = path_join(stage->path, added.items[i]);
        kept = !names_directory(added.items[i]) || attributes_copy(old, new, error);
    }
    return kept;
}

/* Locked, so that rivals take turns and none reads a tree that another is replacing. */
static FILE *open_current(const char *path)
{
    for (;;) {
        FILE *file = fopen(path, "re");
        struct stat locked, named;
        if (!file || flock(fileno(file), LOCK_EX) != 0 || fstat(fileno(file), &locked) != 0 ||
            stat(path, &named) != 0 || locked.st_ino == named.st_ino)
            return file;
        fclose(file);
    }
}

bool inventory_commit(struct stage *stage, struct error *error)
{
    AUTO_FREE char *path = path_join(stage->target, INVENTORY_NAME);
    FILE *inventory = open_current(path);
    if (!inventory)
        return errno == ENOENT ? stage_commit(stage, error)
                               : fail_errno(error, "cannot read %s", path);
    bool committed = keep_additions(stage, inventory, error) && stage_commit(stage, error);
    fclose(inventory);
    return committed;
}

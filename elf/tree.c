#include "elf/tree.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/path.h"
#include "base/text.h"

static void add_problem(struct tree *tree, const char *path, int errnum)
{
    strlist_take(&tree->problems, xasprintf("cannot read %s: %s", path, strerror(errnum)));
}

static bool may_load(struct tree *tree, const char *path)
{
    unsigned char head[EI_NIDENT + sizeof(Elf32_Half)];
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    ssize_t size = fd < 0 ? -1 : read(fd, head, sizeof head);
    if (size < 0)
        add_problem(tree, path, errno);
    if (fd >= 0)
        close(fd);
    if (size < SELFMAG || memcmp(head, ELFMAG, SELFMAG) != 0)
        return false;
    if ((size_t)size < sizeof head)
        return true;
    unsigned type = head[EI_NIDENT + (head[EI_DATA] == ELFDATA2MSB)];
    return type == ET_EXEC || type == ET_DYN;
}

static void add_file(struct tree *tree, const char *path)
{
    if (!may_load(tree, path))
        return;
    AUTO_FREE char *real = path_resolve(path);
    void **seen = table_slot(&tree->seen, real);
    if (*seen)
        return;
    *seen = tree;
    strlist_add(&tree->files, path);
}

static int compare_names(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

void tree_walk(struct tree *tree, const char *directory, const char *landmark, bool follow_links)
{
    AUTO_FREE char *top = xstrdup(directory);
    FTS *walk =
        fts_open((char *[]){top, NULL}, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, compare_names);
    if (!walk) {
        add_problem(tree, directory, errno);
        return;
    }
    AUTO_STRLIST struct strlist links = {0};
    for (const FTSENT *entry; (entry = fts_read(walk));) {
        int kind = entry->fts_info;
        if (kind == FTS_DNR || kind == FTS_ERR || kind == FTS_NS)
            add_problem(tree, entry->fts_path, entry->fts_errno);
        else if (kind == FTS_F && text_equal(entry->fts_name, landmark))
            strlist_take(&tree->directories, path_parent(entry->fts_path));
        else if (kind == FTS_F)
            add_file(tree, entry->fts_path);
        else if (kind == FTS_SL && follow_links)
            strlist_take(&links, path_resolve(entry->fts_path));
    }
    fts_close(walk);
    struct stat status;
    for (size_t i = 0; i < links.count; i++)
        if (lstat(links.items[i], &status) == 0 && S_ISREG(status.st_mode))
            add_file(tree, links.items[i]);
}

void tree_free(struct tree *tree)
{
    table_free(&tree->seen, NULL);
    strlist_free(&tree->files);
    strlist_free(&tree->directories);
    strlist_free(&tree->problems);
}

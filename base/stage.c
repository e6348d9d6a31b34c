#include "base/stage.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <linux/limits.h>
#include <string.h>
#include <sys/file.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"

#define HOLDER_TEMPLATE STAGE_PREFIX "XXXXXX"
/* Inside a holder. */
#define NEW_NAME "new"
#define OLD_NAME "old"
#define NOTE_NAME "old-name"

static int open_holder(const char *path)
{
    return open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

static char *trial_of(const char *holder)
{
    return concat(holder, ".trial", NULL);
}

/* Undoes a replace_in_two_steps that got no further than its first. False if the holder still has
 * the only copy of the target. */
static bool put_back(const char *holder)
{
    AUTO_FREE char *note = path_join(holder, NOTE_NAME);
    char name[NAME_MAX + 1] = "";
    if (readlink(note, name, NAME_MAX) < 0)
        return errno == ENOENT;
    AUTO_FREE char *old = path_join(holder, OLD_NAME);
    AUTO_FREE char *new = path_join(holder, NEW_NAME);
    AUTO_FREE char *directory = path_parent(holder);
    AUTO_FREE char *target = path_join(directory, name);
    if (path_exists(old) && path_exists(new) && rename(old, target) != 0 && !path_exists(target))
        return false;
    /* Before anything else goes, so that half a tree is never put back. */
    return unlink(note) == 0;
}

/* The trial link goes first, since only its holder leads a sweep to it. */
static void remove_holder(const char *holder)
{
    if (!put_back(holder))
        return;
    AUTO_FREE char *trial = trial_of(holder);
    struct error ignored;
    unlink(trial);
    file_remove_tree(holder, &ignored);
}

/* A lock dies with its process, so a holder that can be locked has no owner. */
static void remove_if_dead(const char *holder)
{
    int fd = open_holder(holder);
    if (fd < 0)
        return;
    struct stat status;
    if (fstat(fd, &status) == 0 && status.st_uid == geteuid() && flock(fd, LOCK_EX | LOCK_NB) == 0)
        remove_holder(holder);
    close(fd);
}

void stage_sweep(const char *target)
{
    AUTO_FREE char *directory = path_parent(target);
    /* Staging every file of a directory in turn must not list it each time. */
    static char *last_swept;
    if (text_equal(directory, last_swept))
        return;
    free(last_swept);
    last_swept = xstrdup(directory);

    AUTO_STRLIST struct strlist names = {0};
    struct error ignored;
    file_list_directory(directory, &names, &ignored);
    for (size_t i = 0; i < names.count; i++)
        if (text_after(names.items[i], STAGE_PREFIX) &&
            strlen(names.items[i]) == strlen(HOLDER_TEMPLATE)) {
            AUTO_FREE char *holder = path_join(directory, names.items[i]);
            remove_if_dead(holder);
        }
}

void stage_recover(const char *target)
{
    char *place = path_resolve(target);
    /* A resolved path is still a link only if what it names is missing. */
    char text[PATH_MAX];
    ssize_t length;
    for (int left = MAXSYMLINKS; left && (length = readlink(place, text, PATH_MAX - 1)) > 0;
         left--) {
        text[length] = '\0';
        AUTO_FREE char *directory = path_parent(place);
        AUTO_FREE char *next = *text == '/' ? xstrdup(text) : path_join(directory, text);
        free(place);
        place = path_resolve(next);
    }
    if (!path_exists(place))
        stage_sweep(place);
    free(place);
}

static bool make_holder(struct stage *stage, const char *directory, struct error *error)
{
    /* Until it is locked, another process's sweep may take a new holder for dead. */
    for (;;) {
        AUTO_FREE char *holder = path_join(directory, HOLDER_TEMPLATE);
        if (!mkdtemp(holder))
            return fail_errno(error, "cannot write in %s", directory);
        int fd = open_holder(holder);
        if (fd < 0 && errno == ENOENT)
            continue;
        if (fd < 0) {
            error_format(error, errno, "cannot open %s", holder);
            rmdir(holder);
            return false;
        }
        /* Where the file system has no such locks, no sweep gets one either. */
        flock(fd, LOCK_EX);
        if (path_exists(holder)) {
            stage->holder = xstrdup(holder);
            stage->lock = fd;
            return true;
        }
        close(fd);
    }
}

bool stage_begin(struct stage *stage, const char *target, struct error *error)
{
    *stage = (struct stage){0};
    if (!*target)
        return fail(error, "cannot write to an empty file name");
    stage->target = path_resolve(target);
    AUTO_FREE char *directory = path_parent(stage->target);
    if (!file_make_directory(directory, error))
        return false;
    stage_sweep(stage->target);
    if (!make_holder(stage, directory, error))
        return false;
    stage->path = path_join(stage->holder, NEW_NAME);
    return true;
}

char *stage_trial(const struct stage *stage, struct error *error)
{
    AUTO_FREE char *trial = trial_of(stage->holder);
    if (link(stage->path, trial) == 0)
        return xstrdup(trial);
    if (errno == EPERM || errno == ENOTSUP)
        return xstrdup(stage->path);
    error_format(error, errno, "cannot write beside %s", stage->target);
    return NULL;
}

static bool target_is_in_the_way(void)
{
    return errno == ENOTEMPTY || errno == EEXIST;
}

/* For file systems, such as NFS, that cannot exchange: the target is missing for a moment. A link
 * keeps its name for put_back. What a rival commits in that moment is replaced in its turn. */
static bool replace_in_two_steps(const struct stage *stage)
{
    AUTO_FREE char *note = path_join(stage->holder, NOTE_NAME);
    AUTO_FREE char *old = path_join(stage->holder, OLD_NAME);
    if (symlink(lbasename(stage->target), note) != 0)
        return false;
    while (rename(stage->target, old) == 0 || errno == ENOENT) {
        if (rename(stage->path, stage->target) == 0)
            return true;
        struct error ignored;
        if (!target_is_in_the_way() || !file_remove_tree(old, &ignored))
            break;
    }
    return false;
}

/* ENOENT means that a rival is between its two steps. */
static bool replace(const struct stage *stage)
{
    return rename(stage->path, stage->target) == 0 ||
           (target_is_in_the_way() &&
            (renameat2(AT_FDCWD, stage->path, AT_FDCWD, stage->target, RENAME_EXCHANGE) == 0 ||
             ((errno == EINVAL || errno == ENOENT) && replace_in_two_steps(stage))));
}

/* Returns 0 or the cause. What its mode keeps us from opening, or its file system cannot flush, is
 * left to the kernel. */
static int flush(const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return errno == EACCES ? 0 : errno;
    int cause = fsync(fd) == 0 || errno == EINVAL ? 0 : errno;
    close(fd);
    return cause;
}

static int start_writing(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    int fd = place->level && kind == FTW_F && S_ISREG(status->st_mode)
                 ? open(path, O_RDONLY | O_CLOEXEC)
                 : -1;
    if (fd >= 0) {
        sync_file_range(fd, 0, 0, SYNC_FILE_RANGE_WRITE);
        close(fd);
    }
    return 0;
}

static int flush_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)place;
    return kind == FTW_DP || (kind == FTW_F && S_ISREG(status->st_mode)) ? flush(path) : 0;
}

bool stage_commit(struct stage *stage, struct error *error)
{
    enum {
        OPEN_DIRECTORIES = 16
    };
    /* A tree's files go to the disk together, so that only the first flush has long to wait. */
    nftw(stage->path, start_writing, OPEN_DIRECTORIES, FTW_PHYS);
    /* Otherwise a crash could keep the rename and lose the contents. */
    int cause = nftw(stage->path, flush_entry, OPEN_DIRECTORIES, FTW_PHYS | FTW_DEPTH);
    if (cause) {
        error_format(error, cause, "cannot write the new %s to disk", stage->target);
        return false;
    }
    if (!replace(stage))
        return fail_errno(error, "cannot replace %s", stage->target);
    /* The target is whole whether or not this succeeds. */
    AUTO_FREE char *directory = path_parent(stage->target);
    flush(directory);
    return true;
}

void stage_end(struct stage *stage)
{
    if (stage->holder) {
        remove_holder(stage->holder);
        close(stage->lock);
    }
    free(stage->path);
    free(stage->target);
    free(stage->holder);
    *stage = (struct stage){0};
}

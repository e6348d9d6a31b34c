#include "base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/path.h"

enum {
    DEPTH_LIMIT = 32,
    COPY_CHUNK = 1 << 30
};

static int create(const char *path, bool executable)
{
    return open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, executable ? 0777 : 0666);
}

/* Some file systems report a full disk only at close. */
static bool finish(int fd, const char *path, bool written, struct error *error)
{
    int cause = errno;
    if (close(fd) == 0) {
        if (written)
            return true;
        errno = cause;
    }
    error_format(error, errno, "cannot write %s", path);
    unlink(path);
    return false;
}

bool file_write_text(const char *path, const char *text, struct error *error)
{
    int fd = create(path, false);
    if (fd < 0)
        return fail_errno(error, "cannot create %s", path);
    size_t left = strlen(text);
    for (ssize_t count; left && (count = write(fd, text, left)) > 0; left -= (size_t)count)
        text += count;
    return finish(fd, path, left == 0, error);
}

bool file_write_link(const char *path, const char *text, struct error *error)
{
    return symlink(text, path) == 0 || fail_errno(error, "cannot create %s", path);
}

bool file_make_directory(const char *path, struct error *error)
{
    AUTO_FREE char *parent = path_parent(path);
    if (!path_exists(parent) && strcmp(parent, path) != 0 && !file_make_directory(parent, error))
        return false;
    return mkdir(path, 0777) == 0 || (errno == EEXIST && path_is_directory(path)) ||
           fail_errno(error, "cannot create the directory %s", path);
}

static bool copy_open_file(int in, const char *source, const char *target, struct error *error)
{
    struct stat status;
    if (fstat(in, &status) != 0 || !S_ISREG(status.st_mode))
        return fail(error, "cannot copy %s: it is not a regular file", source);
    int out = create(target, (status.st_mode & S_IXUSR) != 0);
    if (out < 0)
        return fail_errno(error, "cannot create %s", target);
    ssize_t count;
    while ((count = sendfile(out, in, NULL, COPY_CHUNK)) > 0)
        continue;
    return finish(out, target, count == 0, error);
}

bool file_copy(const char *source, const char *target, struct error *error)
{
    /* Without O_NONBLOCK, opening a FIFO would wait for a writer. */
    int in = open(source, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (in < 0)
        return fail_errno(error, "cannot read %s", source);
    bool copied = copy_open_file(in, source, target, error);
    close(in);
    return copied;
}

static bool copy_tree(const char *source, const char *target, int depth, struct error *error)
{
    if (!path_is_directory(source))
        return file_copy(source, target, error);
    if (depth > DEPTH_LIMIT)
        return fail(error, "cannot copy %s: it is more than %d directories deep, or a link loops",
                    source, DEPTH_LIMIT);
    AUTO_STRLIST struct strlist names = {0};
    bool copied = file_list_directory(source, &names, error) && file_make_directory(target, error);
    for (size_t i = 0; copied && i < names.count; i++) {
        AUTO_FREE char *from = path_join(source, names.items[i]);
        AUTO_FREE char *to = path_join(target, names.items[i]);
        copied = copy_tree(from, to, depth + 1, error);
    }
    return copied;
}

bool file_copy_tree(const char *source, const char *target, struct error *error)
{
    return copy_tree(source, target, 0, error);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static int unlock_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)place;
    return kind == FTW_D || kind == FTW_DNR ? chmod(path, S_IRWXU) : 0;
}

static bool remove_entries(const char *path)
{
    return nftw(path, remove_entry, DEPTH_LIMIT, FTW_DEPTH | FTW_PHYS | FTW_MOUNT) == 0;
}

bool file_remove_tree(const char *path, struct error *error)
{
    /* A read-only directory has to be made writable before it can be emptied. */
    return remove_entries(path) ||
           (errno == EACCES && nftw(path, unlock_entry, DEPTH_LIMIT, FTW_PHYS | FTW_MOUNT) == 0 &&
            remove_entries(path)) ||
           errno == ENOENT || fail_errno(error, "cannot remove %s", path);
}

bool file_list_directory(const char *path, struct strlist *names, struct error *error)
{
    DIR *directory = opendir(path);
    if (!directory)
        return fail_errno(error, "cannot list %s", path);
    for (const struct dirent *entry; errno = 0, entry = readdir(directory);)
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            strlist_add(names, entry->d_name);
    bool listed = errno == 0 || fail_errno(error, "cannot list %s", path);
    closedir(directory);
    strlist_sort(names);
    return listed;
}

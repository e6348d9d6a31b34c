#include "elf/loader/files.h"

#include <byteswap.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/path.h"
#include "base/text.h"

enum {
    MAX_LINKS = 40 /* the kernel's */,
    MAX_READ = 64 << 20
};

/* What is left of a resolved path without the root, or NULL if it lies outside. */
static const char *below_root(const struct files *files, const char *path)
{
    const char *rest = text_after(path, files->root);
    if (rest && !*rest)
        return "/";
    return rest && *rest == '/' ? rest : NULL;
}

void files_init(struct files *files, const char *root)
{
    *files = (struct files){.root = root ? path_resolve(root) : NULL};
    if (text_equal(files->root, "/")) {
        free(files->root);
        files->root = NULL;
    }
    AUTO_FREE char *cwd = getcwd(NULL, 0);
    const char *inside = cwd && files->root ? below_root(files, cwd) : cwd;
    files->cwd = xstrdup(inside ? inside : "/");
}

static void file_free(void *pointer)
{
    for (struct file *file = pointer, *older; file; file = older) {
        older = file->older;
        dso_close(&file->dso);
        free(file->damage);
        free(file);
    }
}

void files_free(struct files *files)
{
    table_free(&files->by_identity, file_free);
    table_free(&files->by_path, NULL);
    table_free(&files->directories, NULL);
    table_free(&files->real_directories, free);
    free(files->root);
    free(files->cwd);
}

/* Walks `path` from `done`, a resolved path that starts with the root, as the kernel would after
 * chroot. `done` has room for PATH_MAX bytes. */
static bool walk_inside(size_t root_length, char *done, const char *path, int *links)
{
    if (*path == '/')
        done[root_length] = '\0';
    while (*(path += strspn(path, "/"))) {
        size_t length = strcspn(path, "/"), end = strlen(done);
        if (end + length + 3 > PATH_MAX) {
            errno = ENAMETOOLONG;
            return false;
        }
        sprintf(done + end, "/%.*s", (int)length, path);
        path += length;
        char target[PATH_MAX];
        ssize_t size = readlink(done, target, sizeof target - 1);
        if (size < 0 && errno != EINVAL)
            return false;
        bool is_up = strcmp(done + end, "/..") == 0;
        if (size >= 0 || is_up || strcmp(done + end, "/.") == 0)
            done[end] = '\0';
        if (is_up && end > root_length)
            *strrchr(done, '/') = '\0';
        if (size < 0)
            continue;
        target[size] = '\0';
        errno = ELOOP;
        if (++*links > MAX_LINKS || !walk_inside(root_length, done, target, links))
            return false;
    }
    return true;
}

/* The name that opens `path` from this process; NULL, with errno, if there is none. */
static char *name_outside(const struct files *files, const char *path)
{
    if (!files->root)
        return xstrdup(path);
    AUTO_FREE char *absolute = *path == '/' ? xstrdup(path) : path_join(files->cwd, path);
    char done[PATH_MAX];
    size_t root_length = (size_t)snprintf(done, sizeof done, "%s", files->root);
    int links = 0;
    errno = ENAMETOOLONG;
    return root_length < sizeof done && walk_inside(root_length, done, absolute, &links)
               ? xstrdup(done)
               : NULL;
}

/* Absolute, with every link followed; NULL, with errno, if it leads nowhere. */
static char *files_real_path(const struct files *files, const char *path)
{
    if (!files->root)
        return realpath(path, NULL);
    AUTO_FREE char *outside = name_outside(files, path);
    return outside ? xstrdup(below_root(files, outside)) : NULL;
}

char *files_real_parent(struct files *files, const char *path)
{
    char byte;
    if (files->root || readlink(path, &byte, 1) >= 0) {
        AUTO_FREE char *real = files_real_path(files, path);
        return path_parent(real ? real : path);
    }
    AUTO_FREE char *parent = path_parent(path);
    void **slot = table_slot(&files->real_directories, parent);
    if (!*slot)
        *slot = path_resolve(parent);
    return xstrdup(*slot);
}

char *files_name_inside(const struct files *files, const char *path)
{
    if (!files->root)
        return xstrdup(path);
    /* The shortest prefix that enters the root: links beyond it must be followed inside. */
    for (const char *slash = path; (slash = strchr(slash, '/')); slash++) {
        AUTO_FREE char *prefix = xstrndup(path, (size_t)(slash - path) + 1);
        AUTO_FREE char *real = path_resolve(prefix);
        const char *inside = below_root(files, real);
        if (inside)
            return path_join(inside, slash + 1);
    }
    return xstrdup(path);
}

/* The loader judges class and machine from the first bytes, whatever state the rest is in. */
static void read_damaged(struct file *file, const char *outside)
{
    int fd = open(outside, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0) {
        file->open_errno = errno;
        return;
    }
    GElf_Ehdr start;
    if (pread(fd, &start, sizeof start, 0) == sizeof start) {
        bool is_native = (start.e_ident[EI_DATA] == ELFDATA2MSB) == (BYTE_ORDER == BIG_ENDIAN);
        memcpy(file->dso.header.e_ident, start.e_ident, EI_NIDENT);
        file->dso.header.e_machine = is_native ? start.e_machine : bswap_16(start.e_machine);
    }
    close(fd);
}

static void identify(struct file *file, const struct stat *status)
{
    snprintf(file->identity, sizeof file->identity, "%jx:%jx", (uintmax_t)status->st_dev,
             (uintmax_t)status->st_ino);
}

static struct file *file_read(const struct files *files, const char *path)
{
    struct file *file = XCNEW(struct file);
    struct error error;
    errno = 0;
    AUTO_FREE char *outside = name_outside(files, path);
    if (!outside) {
        file->open_errno = errno;
        error_format(&error, errno, "%s (inside %s)", path, files->root);
    } else if (dso_open(&file->dso, outside, DSO_READ, &error)) {
        dso_detach(&file->dso);
        identify(file, &file->dso.status);
        return file;
    } else if (errno == ENOENT) {
        file->open_errno = ENOENT;
    } else {
        read_damaged(file, outside);
    }
    file->damage = xstrdup(error.text);
    return file;
}

const struct file *files_open(struct files *files, const char *path)
{
    void **slot = table_slot(&files->by_path, path);
    struct file *file = *slot;
    if (file && !file->is_stale)
        return file;
    *slot = file = file_read(files, path);
    void **newest = table_slot(&files->by_identity, file->identity);
    file->older = *newest;
    *newest = file;
    return file;
}

void files_forget(struct files *files, const struct dso *dso)
{
    struct file key;
    identify(&key, &dso->status);
    for (struct file *file = table_get(&files->by_identity, key.identity); file && !file->is_stale;
         file = file->older)
        file->is_stale = true;
}

bool files_is_directory(struct files *files, const char *path)
{
    static bool answers[] = {false, true};
    void **slot = table_slot(&files->directories, path);
    if (!*slot) {
        AUTO_FREE char *outside = name_outside(files, path);
        *slot = &answers[outside && path_is_directory(outside)];
    }
    return *(bool *)*slot;
}

char *files_read(const struct files *files, const char *path, size_t *size)
{
    AUTO_FREE char *outside = name_outside(files, path);
    int fd = outside ? open(outside, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
    if (fd < 0)
        return NULL;
    struct stat status;
    char *text = NULL;
    errno = EINVAL;
    if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode) && status.st_size <= MAX_READ) {
        text = xmalloc((size_t)status.st_size + 1);
        ssize_t count = read(fd, text, (size_t)status.st_size);
        *size = count < 0 ? 0 : (size_t)count;
        text[*size] = '\0';
    }
    close(fd);
    return text;
}

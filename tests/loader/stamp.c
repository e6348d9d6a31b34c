#include "tests/loader/stamp.h"

#include <fcntl.h>
#include <link.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/path.h"
#include "elf/dso.h"
#include "elf/edit.h"

void stamp_require(bool succeeded, const struct error *error)
{
    if (succeeded)
        return;
    error_print(error);
    exit(1);
}

/* The product never writes DT_RPATH or these flags, so they are patched in. */
static bool patch_tags(const char *path, const struct stamp *stamp, struct error *error)
{
    AUTO_DSO struct dso dso = {0};
    if (!dso_open(&dso, path, DSO_READ, error))
        return false;
    int fd = open(path, O_WRONLY | O_CLOEXEC);
    bool written = fd >= 0;
    for (size_t i = 0; written && i < dso.dynamic_count; i++) {
        ElfW(Dyn) entry = {dso.dynamic[i].d_tag, {dso.dynamic[i].d_un.d_val}};
        if (entry.d_tag == DT_RUNPATH && stamp->as_rpath)
            entry.d_tag = DT_RPATH;
        else if (entry.d_tag == DT_FLAGS_1)
            entry.d_un.d_val |= stamp->flags;
        else
            continue;
        off_t offset = (off_t)(dso_segment(&dso, PT_DYNAMIC)->p_offset + i * sizeof entry);
        written = pwrite(fd, &entry, sizeof entry, offset) == sizeof entry;
    }
    return (fd >= 0 && close(fd) == 0 && written) || fail_errno(error, "%s", path);
}

void stamp_write(const char *template, const char *target, const struct stamp *stamp)
{
    struct error error;
    AUTO_FREE char *directory = path_parent(target);
    struct edit edit = {
        .soname = stamp->soname, .needed = &stamp->needed, .runpath = stamp->search_path};
    stamp_require(file_make_directory(directory, &error) &&
                      edit_copy(template, target, &edit, &error) &&
                      patch_tags(target, stamp, &error),
                  &error);
}

#include "elf/edit.h"

#include <fcntl.h>
#include <unistd.h>

#include "elf/edit/rewrite.h"
#include "elf/edit/verify.h"
#include "elf/patchelf.h"

/* Room beyond what the edit needs, so that the next one fits. */
enum {
    SPARE_ENTRIES = 4,
    SPARE_BYTES = 512
};

static bool write_edited(struct image *source, const char *target, const struct goal *goal,
                         struct error *error)
{
    struct shortfall lack;
    if (!rewrite_image(source, goal, &lack, error))
        return false;
    if (!lack.entries && !lack.bytes)
        return image_store(source, target, error);

    AUTO_IMAGE struct image grown = {0};
    if (!patchelf_make_room(source->dso.path, target, lack.entries + SPARE_ENTRIES,
                            lack.bytes + SPARE_BYTES, error) ||
        !image_load(&grown, target, error) || !rewrite_image(&grown, goal, &lack, error))
        return false;
    if (lack.entries || lack.bytes)
        return fail(error, "patchelf did not make the room that it was asked for");
    return image_store(&grown, target, error);
}

static bool create_private(const char *path, struct error *error)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    return (fd >= 0 && close(fd) == 0) || fail_errno(error, "cannot create %s", path);
}

static bool keep_mode(const struct stat *source, const char *target, struct error *error)
{
    return chmod(target, source->st_mode & ALLPERMS) == 0 ||
           fail_errno(error, "cannot set the mode of %s", target);
}

bool edit_copy(const char *source, const char *target, const struct edit *edit, struct error *error)
{
    AUTO_IMAGE struct image image = {0};
    AUTO_GOAL struct goal goal = {0};
    if (!image_load(&image, source, error))
        return false;
    if (goal_make(&goal, &image.dso, edit, error) && create_private(target, error)) {
        if (write_edited(&image, target, &goal, error) &&
            verify_edit(&image.dso, target, &goal, error) &&
            keep_mode(&image.dso.status, target, error))
            return true;
        unlink(target);
    }
    return fail_within(error, "cannot edit %s", source);
}

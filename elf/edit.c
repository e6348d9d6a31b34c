#include "elf/edit.h"

#include <endian.h>
#include <fcntl.h>
#include <unistd.h>

#include "elf/edit/contents.h"
#include "elf/edit/rewrite.h"
#include "elf/edit/room.h"
#include "elf/edit/verify.h"
#include "elf/patchelf.h"

/* Room beyond what the edit needs, so that the next one fits. */
enum {
    SPARE_ENTRIES = 4,
    SPARE_BYTES = 512
};

/* patchelf moves every section that more program headers might reach, one header for each note and
 * one for its segment. It updates the references to only these kinds: not DT_VERDEF, for one. */
static bool patchelf_can_clear_headers(const struct image *image)
{
    size_t headers = image->dso.segment_count + 1;
    for (size_t i = 1; i < image->section_count; i++)
        headers += image->sections[i].sh_type == SHT_NOTE;
    for (size_t i = 1; i < image->section_count; i++) {
        GElf_Word type = image->sections[i].sh_type;
        if (image->sections[i].sh_offset <= image_segment(image, headers) && type != SHT_NOTE &&
            type != SHT_HASH && type != SHT_GNU_HASH && type != SHT_DYNSYM && type != SHT_STRTAB &&
            type != SHT_GNU_versym && type != SHT_GNU_verneed)
            return false;
    }
    return true;
}

/* patchelf 0.18.0 gives its segment the file's largest alignment, but aligns the offset only to a
 * page. It also gives a moved note the wrong alignment, if the byte order is not its own. */
static bool patchelf_can_align(const struct dso *dso)
{
    for (size_t i = 0; i < dso->segment_count; i++)
        if (dso->segments[i].p_align > ROOM_SMALLEST_PAGE)
            return false;
    return (dso->header.e_ident[EI_DATA] == ELFDATA2MSB) == (BYTE_ORDER == BIG_ENDIAN);
}

/* patchelf 0.14.3 always moves the dynamic section out of RELRO and wipes the old one, which a
 * program may read as _DYNAMIC. It corrupts programs that are not PIE, needs section headers, and
 * leaves an empty segment if the file has been given room before. It crashes on mold's output,
 * which is known by a PT_NOTE before the first PT_LOAD. */
static bool patchelf_is_safe(const struct image *image, struct shortfall lack)
{
    const GElf_Phdr *note = dso_segment(&image->dso, PT_NOTE);
    return lack.entries && !dso_is_program(&image->dso) && room_is_as_linked(image) &&
           (!note || note > dso_segment(&image->dso, PT_LOAD)) &&
           patchelf_can_clear_headers(image) && patchelf_can_align(&image->dso);
}

/* Makes the edit in `grown`, from a target that has been given room. */
static bool rewrite_grown(struct image *grown, const char *target, const struct goal *goal,
                          struct error *error)
{
    struct shortfall lack;
    return image_load(grown, target, error) && rewrite_image(grown, goal, &lack, error) &&
           (!(lack.entries || lack.bytes) || fail(error, "the room that it needs was not made"));
}

static bool write_with_room(struct image *source, const char *target, const struct goal *goal,
                            struct shortfall lack, struct error *error)
{
    struct shortfall room = {lack.entries ? lack.entries + SPARE_ENTRIES : 0,
                             lack.bytes + SPARE_BYTES};
    AUTO_IMAGE struct image grown = {0};
    if (!patchelf_is_safe(source, lack))
        return room_make(source, room, error) && image_store(source, target, error) &&
               rewrite_grown(&grown, target, goal, error) && image_store(&grown, target, error) &&
               verify_edit(&source->dso, target, goal, error);
    if (!patchelf_make_room(source->dso.path, target, room.entries, room.bytes, error) ||
        !rewrite_grown(&grown, target, goal, error))
        return patchelf_blame(error);
    return image_store(&grown, target, error) && ((verify_edit(&source->dso, target, goal, error) &&
                                                   contents_verify(&source->dso, target, error)) ||
                                                  patchelf_blame(error));
}

static bool write_verified(struct image *source, const char *target, const struct goal *goal,
                           struct error *error)
{
    struct shortfall lack;
    if (!rewrite_image(source, goal, &lack, error))
        return false;
    if (lack.entries || lack.bytes || room_has_empty_segment(source))
        return write_with_room(source, target, goal, lack, error);
    return image_store(source, target, error) && verify_edit(&source->dso, target, goal, error);
}

static bool create_private(const char *path, struct error *error)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    return (fd >= 0 && close(fd) == 0) || fail_errno(error, "cannot create %s", path);
}

static bool keep_mode(const struct stat *source, const char *target, struct error *error)
{
    mode_t mode = source->st_mode & ALLPERMS;
    /* A set-id copy with another owner would hand out that owner's rights. */
    if ((mode & (S_ISUID | S_ISGID)) && chown(target, source->st_uid, source->st_gid) != 0)
        return fail_errno(error, "it is set-id, and %s cannot be given its owner", target);
    return chmod(target, mode) == 0 || fail_errno(error, "cannot set the mode of %s", target);
}

bool edit_copy(const char *source, const char *target, const struct edit *edit, struct error *error)
{
    AUTO_IMAGE struct image image = {0};
    AUTO_GOAL struct goal goal = {0};
    if (!image_load(&image, source, error))
        return false;
    if (goal_make(&goal, &image.dso, edit, error) && create_private(target, error)) {
        if (write_verified(&image, target, &goal, error) &&
            keep_mode(&image.dso.status, target, error))
            return true;
        unlink(target);
    }
    return fail_within(error, "cannot edit %s", source);
}

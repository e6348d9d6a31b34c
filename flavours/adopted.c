#include "flavours/adopted.h"

#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/alloc.h"
#include "base/text.h"

void adopted_set_list(struct family *family, const char *key, const struct strlist *items)
{
    for (size_t i = 0; i < items->count; i++) {
        AUTO_FREE char *numbered = xasprintf("%s.%zu", key, i + 1);
        family_set(family, ADOPTED_SECTION, numbered, items->items[i]);
    }
}

void adopted_get_list(const struct family *family, const char *key, struct strlist *items)
{
    for (size_t i = 0; i < family->setting_count; i++) {
        const struct setting *setting = &family->settings[i];
        const char *rest = text_after(setting->key, key);
        if (text_equal(setting->section, ADOPTED_SECTION) && rest && *rest == '.')
            strlist_add(items, setting->value);
    }
}

/* Any write or replacement changes the inode's change time, even where a package manager sets
 * every modification time to one value. */
static char *file_stamp(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return NULL;
    return xasprintf("%ju/%jd/%jd.%09ld", (uintmax_t)status.st_ino, (intmax_t)status.st_size,
                     (intmax_t)status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

static char *file_digest(const char *path)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return NULL;
    char block[65536];
    XXH64_hash_t digest = 0;
    while (!feof(file) && !ferror(file))
        digest = XXH3_64bits_withSeed(block, fread(block, 1, sizeof block, file), digest);
    char *text = ferror(file) ? NULL : xasprintf("%016" PRIx64, digest);
    fclose(file);
    return text;
}

bool adopted_watch(struct family *family, const struct strlist *files, struct error *error)
{
    AUTO_STRLIST struct strlist records = {0};
    for (size_t i = 0; i < files->count; i++) {
        const char *path = files->items[i];
        AUTO_FREE char *stamp = file_stamp(path);
        AUTO_FREE char *digest = stamp ? file_digest(path) : NULL;
        if (!digest)
            return fail_errno(error, "cannot read %s", path);
        strlist_take(&records, xasprintf("%s %s %s", digest, stamp, path));
    }
    adopted_set_list(family, "identity", &records);
    return true;
}

/* A record is DIGEST STAMP PATH. A new stamp alone is no change: copying a system gives one. */
static bool check_record(char *record, struct error *error)
{
    const char *old_digest = strsep(&record, " ");
    const char *old_stamp = strsep(&record, " ");
    const char *path = record;
    if (!path)
        return fail(error, "the manifest has a damaged identity entry");
    AUTO_FREE char *stamp = file_stamp(path);
    if (!stamp)
        return fail(error, "%s is gone", path);
    if (text_equal(stamp, old_stamp))
        return true;
    AUTO_FREE char *digest = file_digest(path);
    return text_equal(digest, old_digest) || fail(error, "%s has changed", path);
}

bool adopted_check(const struct family *family, struct error *error)
{
    AUTO_STRLIST struct strlist records = {0};
    adopted_get_list(family, "identity", &records);
    for (size_t i = 0; i < records.count; i++) {
        struct error cause;
        if (check_record(records.items[i], &cause))
            continue;
        AUTO_FREE char *directory = text_shell_word(family->directory);
        return fail(error,
                    "GHC is not the one that was adopted: %s; adopt it again with "
                    "'soflav adopt ghc %s', then rebuild what was linked with it",
                    cause.text, directory);
    }
    return true;
}

#include "base/attributes.h"

#include <errno.h>
#include <linux/limits.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/text.h"

static bool copy_attribute(const char *source, const char *target, const char *name)
{
    AUTO_FREE char *value = xmalloc(XATTR_SIZE_MAX);
    AUTO_FREE char *present = xmalloc(XATTR_SIZE_MAX);
    ssize_t size = getxattr(source, name, value, XATTR_SIZE_MAX);
    if (size < 0)
        return false;
    /* A security label that the new file was born with may not be ours to set. */
    return (getxattr(target, name, present, XATTR_SIZE_MAX) == size &&
            memcmp(present, value, (size_t)size) == 0) ||
           setxattr(target, name, value, (size_t)size, 0) == 0;
}

static bool copy_extended(const char *source, const char *target, struct error *error)
{
    AUTO_FREE char *names = xmalloc(XATTR_LIST_MAX);
    ssize_t size = listxattr(source, names, XATTR_LIST_MAX);
    if (size < 0)
        return errno == ENOTSUP ||
               fail_errno(error, "cannot read the extended attributes of %s", source);
    /* The directory's default ACL would grant what the old file did not. */
    removexattr(target, "system.posix_acl_access");
    for (const char *name = names; name < names + size; name += strlen(name) + 1) {
        bool describes_contents =
            text_equal(name, "security.ima") || text_equal(name, "security.evm");
        if (!describes_contents && !copy_attribute(source, target, name))
            return fail_errno(error, "cannot keep the attribute %s of %s", name, source);
    }
    return true;
}

/* In this order, because chown clears set-id bits and capabilities, and setting a user attribute
 * takes write permission. */
bool attributes_copy(const char *source, const char *target, struct error *error)
{
    struct stat old;
    if (stat(source, &old) != 0 || chmod(target, S_IRUSR | S_IWUSR) != 0 ||
        chown(target, old.st_uid, old.st_gid) != 0)
        return fail_errno(error, "cannot keep the owner and group of %s", source);
    return copy_extended(source, target, error) &&
           (chmod(target, old.st_mode & ALLPERMS) == 0 ||
            fail_errno(error, "cannot keep the mode of %s", source));
}

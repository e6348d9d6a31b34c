/* The files of a bundle: their names and places, and which names stay outside. */
#include <fnmatch.h>
#include <string.h>

#include "base/alloc.h"
#include "base/path.h"
#include "base/text.h"
#include "layouts/bundle/plan.h"

static bool is_same_inode(const struct dso *a, const struct dso *b)
{
    return a->status.st_dev == b->status.st_dev && a->status.st_ino == b->status.st_ino;
}

static bool has_same_bytes(const struct dso *a, const struct dso *b)
{
    AUTO_DSO struct dso first = {0}, second = {0};
    struct error ignored;
    if (!dso_open(&first, a->path, DSO_MAPPED, &ignored) ||
        !dso_open(&second, b->path, DSO_MAPPED, &ignored))
        return false;
    size_t size, other_size;
    const char *bytes = elf_rawfile(first.elf, &size);
    const char *other = elf_rawfile(second.elf, &other_size);
    return bytes && other && size == other_size && memcmp(bytes, other, size) == 0;
}

static bool share_directory(enum role a, enum role b)
{
    return a != ROLE_RUNTIME && b != ROLE_RUNTIME && (a == ROLE_PROGRAM) == (b == ROLE_PROGRAM);
}

struct member *members_add(struct bundle *bundle, enum role role, const char *name,
                           const struct dso *source, struct error *error)
{
    for (size_t i = 0; i < bundle->count; i++) {
        struct member *held = bundle->members[i];
        if (!share_directory(held->role, role))
            continue;
        bool same_name = text_equal(held->name, name);
        /* The loader maps a library once, whatever it is called; so must the bundle. */
        if (is_same_inode(held->source, source) && (same_name || role == ROLE_LIBRARY))
            return held;
        if (!same_name)
            continue;
        if (has_same_bytes(held->source, source))
            return held;
        error_format(error, 0,
                     "two different files would both be %s in the bundle: %s and %s; use one of "
                     "them throughout, or make two bundles",
                     name, held->source->path, source->path);
        return NULL;
    }
    if (role != ROLE_PROGRAM && text_equal(name, BUNDLE_LAYOUT)) {
        error_format(error, 0, "%s would take the place of the flavours, lib/%s; rename it",
                     source->path, name);
        return NULL;
    }
    struct member *member = XCNEW(struct member);
    *member = (struct member){.role = role, .name = xstrdup(name), .source = source};
    bundle->members = array_grow(bundle->members, bundle->count, sizeof(struct member *));
    return bundle->members[bundle->count++] = member;
}

struct member *members_find(const struct bundle *bundle, const char *name)
{
    for (size_t i = 0; i < bundle->count; i++)
        if (share_directory(bundle->members[i]->role, ROLE_LIBRARY) &&
            text_equal(bundle->members[i]->name, name))
            return bundle->members[i];
    return NULL;
}

void members_free(struct bundle *bundle)
{
    for (size_t i = 0; i < bundle->count; i++) {
        free(bundle->members[i]->name);
        strlist_free(&bundle->members[i]->needed);
        strlist_free(&bundle->members[i]->renamed);
        free(bundle->members[i]);
    }
    free(bundle->members);
}

char *member_place(const struct bundle *bundle, const struct member *member)
{
    if (member->role != ROLE_RUNTIME)
        return path_join(member->role == ROLE_PROGRAM ? "bin" : "lib", member->name);
    struct family relative = *bundle->family;
    relative.directory = (char[]){"lib/" BUNDLE_LAYOUT};
    return family_flavour_file(&relative, member->flavour);
}

char *member_path(const struct bundle *bundle, const struct member *member)
{
    AUTO_FREE char *place = member_place(bundle, member);
    return path_join(bundle->directory, place);
}

bool name_is_excluded(const struct bundle *bundle, const char *name)
{
    const struct strlist *globs = &bundle->request->excluded;
    for (size_t i = 0; i < globs->count; i++)
        if (text_equal(globs->items[i], name) || fnmatch(globs->items[i], lbasename(name), 0) == 0)
            return true;
    return false;
}

bool name_is_outside(const struct bundle *bundle, const char *name)
{
    /* What glibc and musl install. These work only with the loader that they were built with. */
    static const char *const c_library[] = {"ld-linux*.so.*",
                                            "ld.so.1",
                                            "ld64.so.[12]",
                                            "libc.so.6*",
                                            "libm.so.6*",
                                            "libmvec.so.1",
                                            "libdl.so.2",
                                            "libpthread.so.0",
                                            "librt.so.1",
                                            "libutil.so.1",
                                            "libresolv.so.2",
                                            "libanl.so.1",
                                            "libnsl.so.1",
                                            "libBrokenLocale.so.1",
                                            "libthread_db.so.1",
                                            "libc_malloc_debug.so.0",
                                            "libnss_compat.so.2",
                                            "libnss_dns.so.2",
                                            "libnss_files.so.2",
                                            "libnss_hesiod.so.2",
                                            "ld-musl-*.so.1",
                                            "libc.musl-*.so.1",
                                            "libc.so"};
    for (size_t i = 0; i < COUNT_OF(c_library); i++)
        if (fnmatch(c_library[i], lbasename(name), 0) == 0)
            return true;
    return name_is_excluded(bundle, name);
}

bool name_is_client(const struct bundle *bundle, const char *name)
{
    const struct family *family = bundle->family;
    return family && family->clients && !family_has_name(family, lbasename(name)) &&
           fnmatch(family->clients, lbasename(name), 0) == 0;
}

#include "rts/module/search.h"

#include "rts/lifecycle.h"
#include "rts/module/matching.h"
#include "rts/module/registry.h"
#include "rts/report.h"

#include <stdlib.h>
#include <string.h>

struct directory {
    struct directory *next;
    char prefix[]; /* with its slash */
};

static struct directory *directories, **last_directory = &directories;

const char *search_setting(const char *name)
{
    return lifecycle_allows(HSRTS_ALLOW_ENVIRONMENT) ? platform_getenv(name) : NULL;
}

hsrts_status search_each_field(const char *name, hsrts_status (*each)(const char *, size_t))
{
    hsrts_status status = HSRTS_OK;
    for (const char *at = search_setting(name); at && *at && !status;) {
        size_t length = strcspn(at, (char[]){platform_list_separator, '\0'});
        status = length ? each(at, length) : HSRTS_OK;
        at += length + (at[length] != '\0');
    }
    return status;
}

static hsrts_status append_directory(const char *name, size_t length)
{
    struct directory *directory = calloc(1, sizeof *directory + length + 2);
    if (!directory)
        return out_of_memory();
    memcpy(directory->prefix, name, length);
    directory->prefix[length] = '/';
    *last_directory = directory;
    last_directory = &directory->next;
    return HSRTS_OK;
}

static hsrts_status path_prepare(void)
{
    static bool prepared;
    if (prepared)
        return HSRTS_OK;
    prepared = true;
    return search_each_field("HSRTS_MODULE_PATH", append_directory);
}

hsrts_status search_add_directory(const char *directory, size_t length)
{
    hsrts_status status = path_prepare();
    return status ? status : append_directory(directory, length);
}

static hsrts_status descriptor_check(struct candidate *candidate, const char *version)
{
    hsrts_status status = records_check(candidate->image.records, candidate->path);
    if (status)
        return status;
    size_t count = 0;
    struct span rest = candidate->image.records;
    for (struct line line; records_next(&rest, &line);)
        if (line.kind == HSRTS_KIND_MODULE && !count++)
            candidate->module = line;
    if (count != 1 || !*candidate->module.name)
        return report_fail(HSRTS_NOT_A_MODULE,
                           "%s: not a module: it needs one HSRTS_MODULE with a name, and has %u",
                           candidate->path, (unsigned)count);
    if (!version_satisfies(candidate->module.detail, version))
        return report_fail(HSRTS_WRONG_VERSION, "%s is version %s, but %s is required",
                           candidate->path, candidate->module.detail, version);
    return HSRTS_OK;
}

static hsrts_status candidate_read(struct candidate *candidate, const char *version, bool whole)
{
    hsrts_status status = image_open(&candidate->image, candidate->path, whole);
    if (!status)
        status = descriptor_check(candidate, version);
    if (status)
        image_close(&candidate->image);
    return status;
}

static hsrts_status candidate_try(struct candidate *candidate, const char *const parts[3],
                                  const char *version)
{
    size_t length = 0;
    for (int i = 0; i < 3; i++) {
        size_t size = strlen(parts[i]);
        if (length + size >= PATH_LIMIT)
            return report_fail(HSRTS_CANNOT_OPEN, "%.100s...: a path can have %d bytes", parts[1],
                               PATH_LIMIT - 1);
        memcpy(candidate->path + length, parts[i], size + 1);
        length += size;
    }
    hsrts_status status = candidate_read(candidate, version, false);
    if (status || !records_find(candidate->image.records, HSRTS_KIND_RELOADABLE).record)
        return status;
    image_close(&candidate->image);
    return candidate_read(candidate, version, true);
}

static hsrts_status fail_not_on_path(const char *file)
{
    if (!directories)
        return report_fail(HSRTS_NOT_FOUND,
                           "module %s is not found: the load path is empty; set "
                           "$HSRTS_MODULE_PATH or call hsrts_path_add",
                           file);
    report_fail(HSRTS_NOT_FOUND, "module %s is not found; the load path is", file);
    for (const struct directory *directory = directories; directory; directory = directory->next)
        report_fail(HSRTS_NOT_FOUND, "%s %s", hsrts_error(), directory->prefix);
    return HSRTS_NOT_FOUND;
}

/* A file of another version is passed over. Any other fault stops the search, so that a damaged
 * module is never silently replaced by a later one. */
static hsrts_status search_path(struct candidate *candidate, const char *name,
                                const char *extension, const char *version)
{
    hsrts_status outcome = HSRTS_NOT_FOUND;
    for (const struct directory *directory = directories; directory; directory = directory->next) {
        hsrts_status status =
            candidate_try(candidate, (const char *[]){directory->prefix, name, extension}, version);
        if (status != HSRTS_NOT_FOUND && status != HSRTS_WRONG_VERSION)
            return status;
        outcome = status == HSRTS_WRONG_VERSION ? status : outcome;
    }
    return outcome;
}

/* Tries the name with every `from` as `to`, if it has one. */
static hsrts_status search_respelled(struct candidate *candidate, const char *name, char from,
                                     char to, const char *extension, const char *version)
{
    char other[PATH_LIMIT];
    size_t size = strlen(name) + 1;
    if (size > sizeof other || !strchr(name, from))
        return HSRTS_NOT_FOUND;
    for (size_t i = 0; i < size; i++)
        other[i] = (char)(name[i] == from ? to : name[i]);
    return search_path(candidate, other, extension, version);
}

hsrts_status search_open(struct candidate *candidate, const char *file, const char *version)
{
    size_t length = strlen(file), tail = strlen(platform_extension);
    bool has_extension = length >= tail && strcmp(file + length - tail, platform_extension) == 0;
    const char *extension = has_extension ? "" : platform_extension;
    hsrts_status status = path_prepare();
    if (status)
        return status;
    if (platform_is_path(file)) {
        status = candidate_try(candidate, (const char *[]){"", file, extension}, version);
        if (status == HSRTS_NOT_FOUND && !has_extension)
            status = candidate_try(candidate, (const char *[]){"", file, ""}, version);
        return status == HSRTS_NOT_FOUND
                   ? report_fail(HSRTS_CANNOT_OPEN, "%s: cannot open it: no such file", file)
                   : status;
    }
    status = search_path(candidate, file, extension, version);
    if (status == HSRTS_NOT_FOUND)
        status = search_respelled(candidate, file, '-', '_', extension, version);
    if (status == HSRTS_NOT_FOUND)
        status = search_respelled(candidate, file, '_', '-', extension, version);
    return status == HSRTS_NOT_FOUND ? fail_not_on_path(file) : status;
}

/* Package directories change places only within a run that no other entry interrupts, so each of
 * the user's entries has the same directories before it and after it as it had. */
#include "flavours/order/search.h"

#include <string.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"

/* With fewer directories, one more entry costs about what it saves. */
enum {
    MERGE_MINIMUM = 12
};

struct entry {
    const char *text;
    size_t place;
    struct strlist mergeable; /* the files it supplies that do not care where they are found */
    size_t supplied;          /* all the files it supplies */
    bool is_package;
};

static bool uses_origin(const struct dso *dso)
{
    AUTO_FREE char *needed = strlist_join(&dso->needed, ":");
    return strchr(needed, '$') || (dso->runpath && strchr(dso->runpath, '$')) ||
           (dso->rpath && strchr(dso->rpath, '$'));
}

static void entry_survey(struct entry *entry, const struct link_map *map,
                         const struct family *family, const char *databases)
{
    if (*entry->text != '/' || strchr(entry->text, '$'))
        return;
    for (size_t i = 1; i < map->count; i++) {
        const struct loaded *object = map->objects[i];
        const char *rest = object->path ? text_after(object->path, entry->text) : NULL;
        if (!rest || object->path_owner != map->objects[0] || *rest != '/' ||
            !text_equal(rest + 1, object->name))
            continue;
        entry->supplied++;
        if (text_after(object->name, "libHS") && !uses_origin(object->dso))
            strlist_add(&entry->mergeable, object->path);
        entry->is_package = entry->is_package || search_is_package_directory(
                                                     family, databases, entry->text, object->name);
    }
}

/* If no library is in two of the directories, their order cannot matter, even to dlopen. */
static bool run_is_unambiguous(const struct entry *run, size_t count)
{
    AUTO_STRLIST struct strlist libraries = {0};
    for (size_t i = 0; i < count; i++) {
        AUTO_STRLIST struct strlist names = {0};
        struct error ignored;
        if (!file_list_directory(run[i].text, &names, &ignored) ||
            strlist_contains(&names, "glibc-hwcaps"))
            return false;
        for (size_t name = 0; name < names.count; name++)
            if (strstr(names.items[name], ".so"))
                strlist_add(&libraries, names.items[name]);
    }
    strlist_sort(&libraries);
    for (size_t i = 1; i < libraries.count; i++)
        if (text_equal(libraries.items[i - 1], libraries.items[i]))
            return false;
    return true;
}

/* The merged directories stay behind the new one, so that a binary still runs without it. */
static void run_merge(struct entry *run, size_t count, const struct family *family,
                      struct strlist *planned)
{
    AUTO_STRLIST struct strlist files = {0};
    size_t directories = 0;
    for (size_t i = 0; i < count; i++) {
        strlist_add_vector(&files, run[i].mergeable.items);
        directories += run[i].mergeable.count > 0;
    }
    strlist_sort(&files);
    AUTO_FREE char *merged = directories >= MERGE_MINIMUM ? search_merge(family, &files) : NULL;
    if (!merged)
        return;
    strlist_add_unique(planned, merged);
    for (size_t i = 0; i < count; i++)
        run[i].supplied -= run[i].mergeable.count;
}

static int compare_busiest(const void *left, const void *right)
{
    const struct entry *a = left, *b = right;
    if (a->supplied != b->supplied)
        return a->supplied > b->supplied ? -1 : 1;
    return (a->place > b->place) - (a->place < b->place);
}

char *search_shorten(const struct link_map *map, const struct family *family, const char *databases)
{
    const char *old = map->objects[0]->dso->runpath;
    AUTO_STRLIST struct strlist texts = {0}, planned = {0};
    strlist_add_fields(&texts, old, ":");
    AUTO_FREE struct entry *entries = XCNEWVEC(struct entry, texts.count);
    for (size_t i = 0; i < texts.count; i++) {
        entries[i] = (struct entry){.text = texts.items[i], .place = i};
        entry_survey(&entries[i], map, family, databases);
    }
    for (size_t start = 0, end; start < texts.count; start = end) {
        for (end = start + 1;
             end < texts.count && entries[start].is_package && entries[end].is_package;)
            end++;
        if (end - start > 1 && run_is_unambiguous(entries + start, end - start)) {
            run_merge(entries + start, end - start, family, &planned);
            qsort(entries + start, end - start, sizeof *entries, compare_busiest);
        }
        for (size_t i = start; i < end; i++) {
            strlist_add(&planned, entries[i].text);
            strlist_free(&entries[i].mergeable);
        }
    }
    AUTO_FREE char *runpath = strlist_join(&planned, ":");
    return old && !text_equal(runpath, old) ? xstrdup(runpath) : NULL;
}

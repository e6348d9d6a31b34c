/* The new RUNPATH: the flavour first, then the user's entries as they were spelled. */
#include "base/alloc.h"
#include "base/path.h"
#include "base/text.h"
#include "elf/search_path.h"
#include "layouts/retarget/subject.h"

void runpath_directories(const struct subject *subject, struct strlist *directories)
{
    search_path_expand(directories, dso_search_path(&subject->dso), subject->origin);
}

const struct family *runpath_layout(struct catalogue *catalogue, const char *directory)
{
    /* A relative entry depends on where the program is started, not on where we are. */
    if (*directory != '/')
        return NULL;
    const struct flavour *flavour;
    AUTO_FREE char *real = path_resolve(directory);
    if (path_exists(real))
        return catalogue_directory(catalogue, real, &flavour);
    AUTO_FREE char *parent = path_parent(real);
    const struct family *family = catalogue_directory(catalogue, parent, &flavour);
    return family && path_same_file(family->directory, parent) ? family : NULL;
}

bool runpath_drops(const struct subject *subject, const char *directory)
{
    const struct family *family = subject->family;
    const struct family *layout = runpath_layout(subject->catalogue, directory);
    if (layout)
        return text_equal(layout->soname, family->soname);
    return *directory == '/' && family->stock_directory &&
           path_same_file(directory, family->stock_directory);
}

static bool entry_leads_to(const struct subject *subject, const char *entry, const char *directory)
{
    AUTO_STRLIST struct strlist expanded = {0};
    search_path_expand(&expanded, entry, subject->origin);
    return expanded.count == 1 && path_same_file(expanded.items[0], directory);
}

/* The flavour's directory by way of an old $ORIGIN entry, or NULL if that is another layout's. */
static char *respell_relative(const struct subject *subject, const char *entry)
{
    const struct family *family = subject->family;
    AUTO_FREE char *directory = family_flavour_directory(family, subject->flavour);
    if (entry_leads_to(subject, entry, directory))
        return xstrdup(entry);
    AUTO_FREE char *absolute = family_runpath_entry(family, subject->flavour);
    AUTO_FREE char *parent = path_parent(entry);
    AUTO_FREE char *above = path_join(entry, "..");
    const char *layouts[] = {parent, entry, above};
    for (size_t i = 0; i < COUNT_OF(layouts); i++)
        if (*layouts[i] == '$' && entry_leads_to(subject, layouts[i], family->directory))
            return path_join(layouts[i], lbasename(absolute));
    return NULL;
}

char *runpath_plan(const struct subject *subject)
{
    AUTO_STRLIST struct strlist entries = {0}, directories = {0}, planned = {0};
    strlist_add_fields(&entries, dso_search_path(&subject->dso), ":");
    runpath_directories(subject, &directories);
    AUTO_FREE char *relative = NULL;
    strlist_take(&planned, family_runpath_entry(subject->family, subject->flavour));
    for (size_t i = 0; i < entries.count; i++) {
        if (!runpath_drops(subject, directories.items[i]))
            strlist_add(&planned, entries.items[i]);
        else if (!relative && *entries.items[i] == '$')
            relative = respell_relative(subject, entries.items[i]);
    }
    if (relative) {
        free(planned.items[0]);
        planned.items[0] = xstrdup(relative);
    }
    return strlist_join(&planned, ":");
}

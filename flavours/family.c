#include "flavours/family.h"

#include <ctype.h>
#include <strings.h>

#include "base/alloc.h"
#include "base/path.h"
#include "base/text.h"

void family_free(struct family *family)
{
    for (size_t i = 0; i < family->flavour_count; i++) {
        free(family->flavours[i].name);
        free(family->flavours[i].stock_name);
    }
    for (size_t i = 0; i < family->setting_count; i++) {
        free(family->settings[i].section);
        free(family->settings[i].key);
        free(family->settings[i].value);
    }
    free(family->flavours);
    free(family->settings);
    free(family->directory);
    free(family->name);
    free(family->soname);
    free(family->version);
    free(family->default_name);
    free(family->witness);
    free(family->needs_threads);
    free(family->fallback_block);
    free(family->clients);
    free(family->stock_directory);
    *family = (struct family){0};
}

struct flavour *family_add_flavour(struct family *family, const char *name)
{
    family->flavours = array_grow(family->flavours, family->flavour_count, sizeof(struct flavour));
    struct flavour *flavour = &family->flavours[family->flavour_count++];
    *flavour = (struct flavour){.name = xstrdup(name), .traits = traits_of_name(name)};
    return flavour;
}

static char *in_lower_case(const char *text)
{
    char *copy = xstrdup(text);
    for (char *at = copy; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    return copy;
}

void family_set(struct family *family, const char *section, const char *key, const char *value)
{
    family->settings = array_grow(family->settings, family->setting_count, sizeof(struct setting));
    family->settings[family->setting_count++] =
        (struct setting){in_lower_case(section), in_lower_case(key), xstrdup(value)};
}

const char *family_get(const struct family *family, const char *section, const char *key)
{
    for (size_t i = family->setting_count; i-- > 0;) {
        const struct setting *setting = &family->settings[i];
        if (strcasecmp(setting->section, section) == 0 && strcasecmp(setting->key, key) == 0)
            return setting->value;
    }
    return NULL;
}

static const struct flavour *find_exact(const struct family *family, const char *name)
{
    for (size_t i = 0; i < family->flavour_count; i++)
        if (strcasecmp(family->flavours[i].name, name) == 0)
            return &family->flavours[i];
    return NULL;
}

/* A flavour answers a request that mentions every part of its name and nothing it cannot do. So
 * "debug_l" is debug, and "l" is vanilla in a family whose every flavour logs events. */
static const struct flavour *find_by_traits(const struct family *family, unsigned wanted)
{
    const struct flavour *best = NULL;
    int best_parts = -1;
    for (size_t i = 0; i < family->flavour_count; i++) {
        const struct flavour *flavour = &family->flavours[i];
        unsigned named;
        if (traits_parse(flavour->name, &named) && !(named & ~wanted) &&
            !(wanted & ~flavour->traits) && __builtin_popcount(named) > best_parts) {
            best = flavour;
            best_parts = __builtin_popcount(named);
        }
    }
    return best;
}

const struct flavour *family_default(const struct family *family)
{
    return find_exact(family, family->default_name);
}

const struct flavour *family_find(const struct family *family, const char *name,
                                  struct error *error)
{
    const struct flavour *flavour = find_exact(family, name);
    unsigned traits;
    if (!flavour && traits_parse(name, &traits))
        flavour = find_by_traits(family, traits);
    if (flavour)
        return flavour;

    AUTO_STRLIST struct strlist names = {0};
    for (size_t i = 0; i < family->flavour_count; i++)
        strlist_add(&names, family->flavours[i].name);
    AUTO_FREE char *known = strlist_join(&names, ", ");
    error_format(error, 0, "unknown flavour '%s'; the flavours of %s are: %s", name, family->soname,
                 known);
    return NULL;
}

const struct flavour *family_find_traits(const struct family *family, unsigned traits,
                                         struct error *error)
{
    AUTO_FREE char *name = traits_name(traits);
    return family_find(family, name, error);
}

const struct flavour *family_find_stock(const struct family *family, const char *file_name)
{
    if (text_equal(file_name, family->soname))
        return NULL;
    for (size_t i = 0; i < family->flavour_count; i++)
        if (text_equal(family->flavours[i].stock_name, file_name))
            return &family->flavours[i];
    return NULL;
}

bool family_has_name(const struct family *family, const char *name)
{
    return name && (text_equal(name, family->soname) || family_find_stock(family, name));
}

const struct flavour *family_find_file(const struct family *family, const char *path)
{
    for (size_t i = 0; i < family->flavour_count; i++) {
        AUTO_FREE char *file = family_flavour_file(family, &family->flavours[i]);
        if (path_same_file(file, path))
            return &family->flavours[i];
    }
    return NULL;
}

char *family_flavour_directory(const struct family *family, const struct flavour *flavour)
{
    return flavour == family_default(family) ? xstrdup(family->directory)
                                             : path_join(family->directory, flavour->name);
}

char *family_flavour_file(const struct family *family, const struct flavour *flavour)
{
    AUTO_FREE char *directory = family_flavour_directory(family, flavour);
    return path_join(directory, family->soname);
}

char *family_runpath_entry(const struct family *family, const struct flavour *flavour)
{
    /* "LAYOUT/.", because Meson's install strips an entry that is spelled like a -L directory. */
    return path_join(family->directory, flavour == family_default(family) ? "." : flavour->name);
}

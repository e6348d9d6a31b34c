/* A growing list of strings that it owns. A zeroed list is empty. Once it has an item, `items`
 * ends with NULL and can serve as an argv. AUTO_STRLIST frees a local list at the end of scope. */
#ifndef SOFLAV_BASE_STRLIST_H
#define SOFLAV_BASE_STRLIST_H

#include <stdbool.h>
#include <stddef.h>

struct strlist {
    char **items;
    size_t count, capacity;
};

#define AUTO_STRLIST __attribute__((cleanup(strlist_free)))

void strlist_add(struct strlist *list, const char *text);
/* Adds a string from malloc without copying it. */
void strlist_take(struct strlist *list, char *text);
/* Adds `text` unless it is there. Linear in the list: for short lists. */
void strlist_add_unique(struct strlist *list, const char *text);
/* Adds each argument up to a NULL. */
void strlist_add_each(struct strlist *list, ...) __attribute__((sentinel));
/* Adds each string of a NULL-terminated vector, which may itself be NULL. */
void strlist_add_vector(struct strlist *list, char *const *vector);
/* Adds the fields between any of `separators`, empty ones too. NULL or "" has no fields. */
void strlist_add_fields(struct strlist *list, const char *text, const char *separators);
/* The same without the empty fields. */
void strlist_add_words(struct strlist *list, const char *text, const char *separators);

bool strlist_contains(const struct strlist *list, const char *text);
void strlist_sort(struct strlist *list);
/* The caller frees the result. */
char *strlist_join(const struct strlist *list, const char *separator);
void strlist_free(struct strlist *list);

#endif

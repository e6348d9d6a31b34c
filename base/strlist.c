#include "base/strlist.h"

#include <stdarg.h>
#include <string.h>

#include "base/alloc.h"

void strlist_take(struct strlist *list, char *text)
{
    if (list->count + 2 > list->capacity) {
        list->capacity = 2 * list->capacity + 8;
        list->items = XRESIZEVEC(char *, list->items, list->capacity);
    }
    list->items[list->count++] = text;
    list->items[list->count] = NULL;
}

void strlist_add(struct strlist *list, const char *text)
{
    strlist_take(list, xstrdup(text));
}

void strlist_add_unique(struct strlist *list, const char *text)
{
    if (!strlist_contains(list, text))
        strlist_add(list, text);
}

void strlist_add_each(struct strlist *list, ...)
{
    va_list texts;
    va_start(texts, list);
    for (const char *text; (text = va_arg(texts, const char *));)
        strlist_add(list, text);
    va_end(texts);
}

void strlist_add_vector(struct strlist *list, char *const *vector)
{
    while (vector && *vector)
        strlist_add(list, *vector++);
}

static void split(struct strlist *list, const char *text, const char *separators, bool keep_empty)
{
    if (!text || !*text)
        return;
    do {
        size_t length = strcspn(text, separators);
        if (length || keep_empty)
            strlist_take(list, xmemdup(text, length, length + 1));
        text += length;
    } while (*text++);
}

void strlist_add_fields(struct strlist *list, const char *text, const char *separators)
{
    split(list, text, separators, true);
}

void strlist_add_words(struct strlist *list, const char *text, const char *separators)
{
    split(list, text, separators, false);
}

bool strlist_contains(const struct strlist *list, const char *text)
{
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i], text) == 0)
            return true;
    return false;
}

static int compare_strings(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

void strlist_sort(struct strlist *list)
{
    if (list->count)
        qsort(list->items, list->count, sizeof(char *), compare_strings);
}

char *strlist_join(const struct strlist *list, const char *separator)
{
    size_t size = 1;
    for (size_t i = 0; i < list->count; i++)
        size += strlen(list->items[i]) + strlen(separator);
    char *text = xcalloc(size, 1), *end = text;
    for (size_t i = 0; i < list->count; i++)
        end = stpcpy(stpcpy(end, i ? separator : ""), list->items[i]);
    return text;
}

void strlist_free(struct strlist *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i]);
    free(list->items);
    *list = (struct strlist){0};
}

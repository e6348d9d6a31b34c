#include "host/module/items.h"

#include <string.h>

#include "base/alloc.h"

static const char *keep(struct items *items, const char *text)
{
    strlist_add(&items->text, text);
    return items->text.items[items->text.count - 1];
}

static void collect(const hsrts_item *item, void *context)
{
    struct items *items = context;
    hsrts_item copy = *item;
    copy.name = keep(items, item->name);
    copy.detail = keep(items, item->detail);
    copy.doc = keep(items, item->doc);
    copy.module = keep(items, item->module);
    copy.file = keep(items, item->file);
    items->at = array_grow(items->at, items->count, sizeof copy);
    items->at[items->count++] = copy;
}

char *items_file_name(const char *file)
{
    return concat(strchr(file, '/') ? "" : "./", file, NULL);
}

bool items_of_file(struct items *items, const char *file, struct error *error)
{
    AUTO_FREE char *path = items_file_name(file);
    return hsrts_inspect(path, collect, items) == HSRTS_OK || fail(error, "%s", hsrts_error());
}

void items_of_process(struct items *items)
{
    hsrts_list(collect, items);
}

void items_free(struct items *items)
{
    free(items->at);
    strlist_free(&items->text);
}

/* A hash table from strings to pointers. It copies its keys. A zeroed table is empty. */
#ifndef SOFLAV_BASE_TABLE_H
#define SOFLAV_BASE_TABLE_H

struct table {
    struct htab *entries;
};

/* The value of `key`, or NULL. */
void *table_get(const struct table *table, const char *key);
/* Where the value of `key` is kept, NULL at first. The place stays valid until table_free. */
void **table_slot(struct table *table, const char *key);
/* Calls `free_value`, if there is one, on each value that is not NULL. */
void table_free(struct table *table, void (*free_value)(void *));

#endif

/* The modules that are here, and everything that can be found by name. Call these under the
 * platform's lock. The registry owns modules and entries. */
#ifndef RTS_MODULE_REGISTRY_H
#define RTS_MODULE_REGISTRY_H

#include "rts/module/records.h"

enum state {
    DORMANT,
    LOADING,
    ACTIVE
};

struct module {
    struct module *previous, *next;
    const char *name; /* "" for a host's own records */
    const char *file; /* "" if it is linked into a host, whose descriptor it then shares */
    enum state state;
    struct span records;
    struct mapping mapping;
    struct span *covered; /* the extent of a withdrawn module with the same mapping */
    struct identity identity;
    unsigned flags;

    struct entry *entries, **last_entry;
    struct module *loader; /* while it loads: the one that asked for it */
    struct module **needs;
    size_t need_count, user_count;
};

/* An entry of this kind is a hook, waiting for the feature of its name. */
#define KIND_HOOK ((hsrts_kind)0)

struct entry {
    struct entry *next_owned;
    struct entry *older, *newer; /* a ring of those with this kind and name */
    struct entry *next_name;     /* in the bucket, which holds the oldest of each ring */
    uint64_t serial;             /* rises with each entry that is added */
    struct module *owner;
    hsrts_kind kind;
    const char *name, *detail, *doc;
    hsrts_function *function;
    void *data;
};

/* Those that return a pointer give NULL, with the error recorded, if memory runs out. */
struct module *module_add(const char *name, const char *file);
/* Takes the module's entries away, and its claim on what it needs. */
void module_withdraw(struct module *module);
void module_remove(struct module *module);
struct module *module_first(void);
/* Lets module_at find it, once it is mapped. */
hsrts_status module_note_mapping(struct module *module);
struct module *module_at(const void *address);
/* The next line that is the module's own. */
bool module_next_line(const struct module *module, struct span *rest, struct line *line);
/* Adds entries for the features, primitives and tables in its descriptor. The module moves to the
 * end of the list, behind what it required, so that the list has the order of the entries. */
hsrts_status module_publish(struct module *module);
hsrts_status module_note_need(struct module *user, struct module *needed);

/* Copies the name and the detail; the doc must outlive the entry. */
struct entry *entry_add(struct module *owner, hsrts_kind kind, const char *name, const char *detail,
                        const char *doc);
/* The first entry of that kind and name after `after`, which may be NULL; oldest first. */
struct entry *entry_find(hsrts_kind kind, const char *name, const struct entry *after);
/* How many entries were ever taken away. While it stands still, pointers to entries stay good. */
uint64_t entries_removed(void);
/* Takes away the entries that a module gained after `mark`, its `last_entry` at some time. */
void entries_truncate(struct module *module, struct entry **mark);

hsrts_status out_of_memory(void);

#endif

/* Per-thread records that other threads can walk without a lock. A record is never freed: when
 * its thread ends it passes, contents and all, to the next thread that asks. */
#ifndef RTS_SLOT_H
#define RTS_SLOT_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

/* The first member of each record. */
struct slot {
    struct slot *next;
    unsigned index; /* from 0, in order of creation */
    atomic_bool taken;
    struct slot **home; /* the owner's thread-local pointer, cleared when it ends */
};

struct slots {
    struct slot *_Atomic first;
    pthread_key_t key;
};

/* Once for each set. Returns 0 or an errno value. */
int slots_create(struct slots *slots);

/* Points *home at a free record, or at a new one that is zeroed and then given to prepare (which
 * may be null). Returns null when out of memory. */
struct slot *slot_take(struct slots *slots, struct slot **home, size_t size,
                       void (*prepare)(struct slot *));

/* In a child of fork: frees the records of the threads that did not come along. */
void slots_release_others(struct slots *slots, const struct slot *own);

#endif

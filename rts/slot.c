#include "rts/slot.h"

#include <stdlib.h>

static void slot_release(void *record)
{
    struct slot *slot = record;
    *slot->home = NULL;
    slot->taken = false;
}

int slots_create(struct slots *slots)
{
    return pthread_key_create(&slots->key, slot_release);
}

static struct slot *slot_add(struct slots *slots, size_t size, void (*prepare)(struct slot *))
{
    struct slot *slot = calloc(1, size);
    if (!slot)
        return NULL;
    slot->taken = true;
    if (prepare)
        prepare(slot);
    slot->next = slots->first;
    do
        slot->index = slot->next ? slot->next->index + 1 : 0;
    while (!atomic_compare_exchange_weak(&slots->first, &slot->next, slot));
    return slot;
}

struct slot *slot_take(struct slots *slots, struct slot **home, size_t size,
                       void (*prepare)(struct slot *))
{
    struct slot *slot = slots->first;
    while (slot && atomic_exchange(&slot->taken, true))
        slot = slot->next;
    if (!slot && !(slot = slot_add(slots, size, prepare)))
        return NULL;
    slot->home = home;
    pthread_setspecific(slots->key, slot);
    return *home = slot;
}

void slots_release_others(struct slots *slots, const struct slot *own)
{
    for (struct slot *slot = slots->first; slot; slot = slot->next)
        slot->taken = slot == own;
}

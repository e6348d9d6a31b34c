/* A Chase-Lev work-stealing deque of fixed size. One thread pushes and pops at the bottom; any
 * thread steals from the top. All zeroes is empty. It does not own the tasks. */
#ifndef RTS_TASKS_DEQUE_H
#define RTS_TASKS_DEQUE_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

enum {
    DEQUE_SIZE = 4096
};

/* The items lie between the two ends to keep those on different cache lines. */
struct deque {
    atomic_llong top;
    struct task *_Atomic items[DEQUE_SIZE];
    atomic_llong bottom;
};

static inline struct task *_Atomic *deque_item(struct deque *deque, long long position)
{
    return &deque->items[(unsigned long long)position % DEQUE_SIZE];
}

static inline bool deque_is_empty(struct deque *deque)
{
    return deque->top >= deque->bottom;
}

/* False when full. A push onto an empty deque is sequentially consistent, so that the pusher and
 * a thread going to sleep cannot both miss each other; the others need no fence. */
static inline bool deque_push(struct deque *deque, struct task *task)
{
    long long bottom = atomic_load_explicit(&deque->bottom, memory_order_relaxed);
    long long count = bottom - atomic_load_explicit(&deque->top, memory_order_acquire);
    if (count >= DEQUE_SIZE)
        return false;
    atomic_store_explicit(deque_item(deque, bottom), task, memory_order_relaxed);
    if (count)
        atomic_store_explicit(&deque->bottom, bottom + 1, memory_order_release);
    else
        deque->bottom = bottom + 1;
    return true;
}

static inline struct task *deque_pop(struct deque *deque)
{
    long long last = atomic_load_explicit(&deque->bottom, memory_order_relaxed) - 1;
    deque->bottom = last;
    long long top = deque->top;
    struct task *task = atomic_load_explicit(deque_item(deque, last), memory_order_relaxed);
    if (top < last)
        return task;
    /* The only item goes to whoever advances the top. */
    if (top > last || !atomic_compare_exchange_strong(&deque->top, &top, top + 1))
        task = NULL;
    atomic_store_explicit(&deque->bottom, last + 1, memory_order_release);
    return task;
}

/* Null when empty, or when another thread won the item. */
static inline struct task *deque_steal(struct deque *deque)
{
    long long top = deque->top;
    if (top >= deque->bottom)
        return NULL;
    struct task *task = atomic_load_explicit(deque_item(deque, top), memory_order_relaxed);
    return atomic_compare_exchange_strong(&deque->top, &top, top + 1) ? task : NULL;
}

#endif

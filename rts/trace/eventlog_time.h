/* The log's time: nanoseconds of CLOCK_MONOTONIC since time_prepare. Where the kernel itself keeps
 * time by the cycle counter, the clock is read about once a millisecond, and a scale turns cycles
 * into time in between. All threads share each scale, and one starts no earlier than the last
 * ended, so times are in order across threads. */
#ifndef RTS_TRACE_EVENTLOG_TIME_H
#define RTS_TRACE_EVENTLOG_TIME_H

#include <stdbool.h>
#include <stdint.h>

/* Covers length cycles from start; zeroed, it covers none. */
struct time_scale {
    uint64_t start, length;
    uint64_t time, slope; /* at start; nanoseconds a cycle, times 2^TIME_SHIFT */
};

enum {
    TIME_SHIFT = 32
};

/* Once, before the rest. */
void time_prepare(void);

/* The time now. Stores the current scale in copy. */
uint64_t time_renew(struct time_scale *copy);

/* Around fork. */
void time_hold(void);
void time_release(void);

/* Unless ordered, the processor may read the counter ahead of earlier loads, and so ahead of
 * something that another thread did first. */
static inline uint64_t time_cycles(bool ordered)
{
#ifdef __x86_64__
    if (ordered)
        __builtin_ia32_lfence();
    return __builtin_ia32_rdtsc();
#else
    (void)ordered;
    return 0;
#endif
}

/* The time now, from the caller's own copy of the scale. */
static inline uint64_t time_read(struct time_scale *copy, bool ordered)
{
    if (copy->length) {
        uint64_t cycles = time_cycles(ordered) - copy->start;
        if (cycles < copy->length)
            return copy->time + (cycles * copy->slope >> TIME_SHIFT);
    }
    return time_renew(copy);
}

#endif

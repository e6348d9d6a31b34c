#include "rts/trace/eventlog_time.h"

#include "rts/clock.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

/* In cycles. */
enum {
    MAX_SCALE = 1 << 21,
    MAX_READING = 1 << 11 /* a slower reading of the clock was interrupted */
};

static uint64_t origin;
static bool counter_trusted;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct time_scale current;
static uint64_t sample_cycles, sample_time;

/* The kernel picks "tsc" only if its rate is steady and it agrees between processors. */
static bool counter_is_kernels(void)
{
    char name[8] = "";
    FILE *file = fopen("/sys/devices/system/clocksource/clocksource0/current_clocksource", "re");
    if (!file)
        return false;
    bool found = fgets(name, sizeof name, file) && !strcmp(name, "tsc\n");
    fclose(file);
    return found;
}

void time_prepare(void)
{
    counter_trusted = counter_is_kernels() && time_cycles(true);
    origin = clock_read(CLOCK_MONOTONIC);
}

void time_hold(void)
{
    pthread_mutex_lock(&lock);
}

void time_release(void)
{
    pthread_mutex_unlock(&lock);
}

/* A scale is no longer than the interval its rate was measured over, which bounds its error, and
 * it aims at where the clock will be when it ends, so that errors do not add up. */
static void scale_advance(void)
{
    uint64_t last_end = current.time + (current.length * current.slope >> TIME_SHIFT);
    uint64_t before = time_cycles(true);
    uint64_t time = clock_read(CLOCK_MONOTONIC) - origin;
    uint64_t cycles = time_cycles(true);
    current = (struct time_scale){.start = cycles, .time = time > last_end ? time : last_end};
    if (cycles - before > MAX_READING)
        return;
    if (sample_cycles && cycles > sample_cycles) {
        uint64_t interval = cycles - sample_cycles;
        uint64_t length = interval < MAX_SCALE ? interval : MAX_SCALE;
        uint64_t end =
            time + (uint64_t)((double)(time - sample_time) * (double)length / (double)interval);
        if (end > current.time && end - current.time < CLOCK_SECOND) {
            current.length = length;
            current.slope = ((end - current.time) << TIME_SHIFT) / length;
        }
    }
    sample_cycles = cycles;
    sample_time = time;
}

uint64_t time_renew(struct time_scale *copy)
{
    if (!counter_trusted)
        return clock_read(CLOCK_MONOTONIC) - origin;
    time_hold();
    uint64_t cycles = time_cycles(true) - current.start;
    if (cycles >= current.length) {
        scale_advance();
        cycles = 0;
    }
    *copy = current;
    time_release();
    return copy->time + (cycles * copy->slope >> TIME_SHIFT);
}

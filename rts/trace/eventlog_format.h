/* GHC's eventlog encoding (its EventLogFormat.h): big-endian; a header that lists the event types
 * and their sizes; then events, each a type, a time and a payload. Every function writes at out,
 * where the caller has made room, and returns the end of what it wrote. */
#ifndef RTS_TRACE_EVENTLOG_FORMAT_H
#define RTS_TRACE_EVENTLOG_FORMAT_H

#include <endian.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum event_type {
    EVENT_CREATE_THREAD = 0,
    EVENT_RUN_THREAD = 1,
    EVENT_STOP_THREAD = 2,
    EVENT_BLOCK_MARKER = 18,
    EVENT_USER_MSG = 19,
    EVENT_CAPSET_CREATE = 25,
    EVENT_CAPSET_ASSIGN_CAP = 27,
    EVENT_RTS_IDENTIFIER = 29,
    EVENT_PROGRAM_ARGS = 30,
    EVENT_OSPROCESS_PID = 32,
    EVENT_OSPROCESS_PPID = 33,
    EVENT_WALL_CLOCK_TIME = 43,
    EVENT_CAP_CREATE = 45,
    EVENT_USER_MARKER = 58,
    EVENT_DATA_END = 0xffff,
};

enum {
    THREAD_YIELDING = 3,
    THREAD_FINISHED = 5
};

enum {
    FORMAT_MAX_TEXT = 0xffff,
    FORMAT_MAX_ARGUMENTS = FORMAT_MAX_TEXT - 4,
    FORMAT_MAX_FIXED = 64, /* any event without its text; a capability; a block marker */
    FORMAT_MAX_OPENING = 2048 + FORMAT_MAX_TEXT,
};

/* The low size bytes of value. */
static inline unsigned char *format_number(unsigned char *out, uint64_t value, size_t size)
{
    uint64_t big = htobe64(value << (64 - 8 * size));
    memcpy(out, &big, size);
    return out + size;
}

static inline unsigned char *format_event(unsigned char *out, enum event_type type, uint64_t time)
{
    return format_number(format_number(out, type, 2), time, 8);
}

/* Each byte that is not part of valid UTF-8 becomes '?': one would make readers drop the log. */
unsigned char *format_any_text(unsigned char *out, const char *text, size_t size);

/* The same, but ASCII is copied and checked in one pass, a word at a time. */
static inline unsigned char *format_text(unsigned char *out, const char *text, size_t size)
{
    uint64_t word, seen = 0;
    if (size < sizeof word)
        return format_any_text(out, text, size);
    size_t last = size - sizeof word;
    for (size_t at = 0; at < last; at += sizeof word) {
        memcpy(&word, text + at, sizeof word);
        memcpy(out + at, &word, sizeof word);
        seen |= word;
    }
    memcpy(&word, text + last, sizeof word);
    memcpy(out + last, &word, sizeof word);
    if ((seen | word) & UINT64_C(0x8080808080808080))
        return format_any_text(out, text, size);
    return out + size;
}

/* The header and the events that describe the process. arguments are separated by nulls. */
unsigned char *format_opening(unsigned char *out, uint64_t time, uint64_t wall_time,
                              const char *arguments, size_t size);

unsigned char *format_capability(unsigned char *out, uint64_t time, unsigned capability);

/* Says that the size bytes of events that follow it belong to the capability. */
unsigned char *format_block(unsigned char *out, const unsigned char *events, size_t size,
                            uint64_t end_time, unsigned capability);

#endif

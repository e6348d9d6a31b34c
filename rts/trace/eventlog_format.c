#include "rts/trace/eventlog_format.h"

#include "rts/clock.h"
#include "rts/flavour.h"

#include <stdio.h>
#include <unistd.h>

enum {
    VARIABLE = 0xffff,
    BLOCK_MARKER_SIZE = 24
};

/* Capability sets, and GHC's numbers for their kinds. */
enum {
    PROCESS_SET = 0,
    CLOCK_SET = 1,
    PROCESS_KIND = 2,
    CLOCK_KIND = 3
};

static const struct {
    enum event_type type;
    unsigned size;
    const char *description;
} types[] = {
    {EVENT_CREATE_THREAD, 4, "Task spawned"},
    {EVENT_RUN_THREAD, 4, "Task running"},
    {EVENT_STOP_THREAD, 10, "Task stopped"},
    {EVENT_BLOCK_MARKER, 14, "Block marker"},
    {EVENT_USER_MSG, VARIABLE, "User message"},
    {EVENT_CAPSET_CREATE, 6, "Capability set created"},
    {EVENT_CAPSET_ASSIGN_CAP, 6, "Capability added to set"},
    {EVENT_RTS_IDENTIFIER, VARIABLE, "Runtime version"},
    {EVENT_PROGRAM_ARGS, VARIABLE, "Program arguments"},
    {EVENT_OSPROCESS_PID, 8, "Process ID"},
    {EVENT_OSPROCESS_PPID, 8, "Parent process ID"},
    {EVENT_WALL_CLOCK_TIME, 16, "Wall clock time"},
    {EVENT_CAP_CREATE, 2, "Capability created"},
    {EVENT_USER_MARKER, VARIABLE, "User marker"},
};

/* The length of the multi-byte character at text, or 0 if there is none. */
static size_t character_length(const unsigned char *text, size_t size)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    size_t length = *text >= 0xf0 ? 4 : *text >= 0xe0 ? 3 : 2;
    if (*text < 0xc0 || *text >= 0xf8 || length > size)
        return 0;
    uint32_t code = *text & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (text[i] & 0x3f);
    }
    bool surrogate = code >= 0xd800 && code <= 0xdfff;
    return code < least[length] || code > 0x10ffff || surrogate ? 0 : length;
}

unsigned char *format_any_text(unsigned char *out, const char *text, size_t size)
{
    unsigned char *end = mempcpy(out, text, size);
    while (out < end) {
        size_t length = *out < 0x80 ? 1 : character_length(out, (size_t)(end - out));
        if (!length)
            *out++ = '?';
        out += length;
    }
    return end;
}

static unsigned char *header_format(unsigned char *out)
{
    out = mempcpy(out, "hdrbhetb", 8);
    for (size_t i = 0; i < sizeof types / sizeof *types; i++) {
        size_t length = strlen(types[i].description);
        out = mempcpy(out, "etb", 4);
        out = format_number(out, types[i].type, 2);
        out = format_number(out, types[i].size, 2);
        out = mempcpy(format_number(out, length, 4), types[i].description, length);
        out = format_number(out, 0, 4); /* no extension */
        out = mempcpy(out, "ete", 4);
    }
    return mempcpy(out, "hetehdredatb", 12);
}

static unsigned char *set_event_format(unsigned char *out, enum event_type type, uint64_t time,
                                       unsigned set, uint64_t value, size_t size)
{
    return format_number(format_number(format_event(out, type, time), set, 4), value, size);
}

static unsigned char *process_text_format(unsigned char *out, enum event_type type, uint64_t time,
                                          const char *text, size_t size)
{
    out = format_number(format_event(out, type, time), 4 + size, 2);
    return format_text(format_number(out, PROCESS_SET, 4), text, size);
}

unsigned char *format_opening(unsigned char *out, uint64_t time, uint64_t wall_time,
                              const char *arguments, size_t size)
{
    char name[64];
    snprintf(name, sizeof name, "hsrts-" RTS_VERSION " %s", hsrts_flavour());
    out = header_format(out);
    out = set_event_format(out, EVENT_CAPSET_CREATE, time, PROCESS_SET, PROCESS_KIND, 2);
    out = set_event_format(out, EVENT_CAPSET_CREATE, time, CLOCK_SET, CLOCK_KIND, 2);
    out =
        set_event_format(out, EVENT_WALL_CLOCK_TIME, time, CLOCK_SET, wall_time / CLOCK_SECOND, 8);
    out = format_number(out, wall_time % CLOCK_SECOND, 4);
    out = set_event_format(out, EVENT_OSPROCESS_PID, time, PROCESS_SET, (uint64_t)getpid(), 4);
    out = set_event_format(out, EVENT_OSPROCESS_PPID, time, PROCESS_SET, (uint64_t)getppid(), 4);
    out = process_text_format(out, EVENT_RTS_IDENTIFIER, time, name, strlen(name));
    return process_text_format(out, EVENT_PROGRAM_ARGS, time, arguments, size);
}

unsigned char *format_capability(unsigned char *out, uint64_t time, unsigned capability)
{
    out = format_number(format_event(out, EVENT_CAP_CREATE, time), capability, 2);
    out = set_event_format(out, EVENT_CAPSET_ASSIGN_CAP, time, PROCESS_SET, capability, 2);
    return set_event_format(out, EVENT_CAPSET_ASSIGN_CAP, time, CLOCK_SET, capability, 2);
}

unsigned char *format_block(unsigned char *out, const unsigned char *events, size_t size,
                            uint64_t end_time, unsigned capability)
{
    out = format_number(out, EVENT_BLOCK_MARKER, 2);
    out = mempcpy(out, events + 2, 8); /* the time of the first event */
    out = format_number(out, BLOCK_MARKER_SIZE + size, 4);
    return format_number(format_number(out, end_time, 8), capability, 2);
}

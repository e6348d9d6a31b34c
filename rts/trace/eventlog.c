/* The eventlog. Each thread appends to a buffer of its own, shown in the log as a capability, and
 * takes the lock only when that is full. Any thread can flush what the others have committed. */

#include "rts/clock.h"
#include "rts/flavour.h"
#include "rts/report.h"
#include "rts/slot.h"
#include "rts/task.h"
#include "rts/trace.h"
#include "rts/trace/eventlog_file.h"
#include "rts/trace/eventlog_format.h"
#include "rts/trace/eventlog_time.h"

#include <errno.h>
#include <stdlib.h>

const char trace_kind[] = "eventlog";
atomic_uint trace_classes;

enum {
    BUFFER_SIZE = 1 << 20 /* the kernel takes large writes faster */
};

struct buffer {
    struct slot slot;
    atomic_size_t committed; /* the end of the last whole event; only the owner stores it */
    size_t flushed;
    struct time_scale scale;
    unsigned char bytes[BUFFER_SIZE];
};

static struct slots buffers;
static _Thread_local struct slot *own_slot;

/* Tasks up to this one began before the log. Readers reject a thread that was never created. */
static _Atomic uint32_t last_earlier_task;

/* PENDING is a child's log before its first event, so that fork and exec leave no file. */
enum log_state {
    LOG_CLOSED,
    LOG_PENDING,
    LOG_OPEN,
    LOG_BROKEN
};

/* Guards what follows, each buffer's flushed, and every call of the writer. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static enum log_state state;
static hsrts_writer host_writer;
static const hsrts_writer *writer = &file_writer;
static int log_error;
static bool prepared, runtime_started, writer_opened;
static unsigned chosen_classes, capability_count;
static uint64_t log_time, log_wall_time;
static char arguments[FORMAT_MAX_ARGUMENTS];
static size_t arguments_size;

static uint64_t time_now(void)
{
    return time_renew(&(struct time_scale){0});
}

static void log_hold(void)
{
    pthread_mutex_lock(&lock);
}

static void log_release(void)
{
    pthread_mutex_unlock(&lock);
}

static hsrts_status log_release_with(hsrts_status status)
{
    log_release();
    return status;
}

static const char *log_name(void)
{
    return writer == &file_writer ? file_name() : "the host's writer";
}

static hsrts_status log_status(void)
{
    if (state != LOG_BROKEN)
        return HSRTS_OK;
    return report_fail(HSRTS_FAILED, "cannot write the eventlog to %s: %s", log_name(),
                       strerror(log_error));
}

static void log_break(int error)
{
    state = LOG_BROKEN;
    log_error = error;
    trace_classes = 0;
}

static void log_report_break(void)
{
    report_print("cannot write the eventlog to %s: %s; going on without it", log_name(),
                 strerror(log_error));
}

static void log_write(const unsigned char *bytes, const unsigned char *end)
{
    int error =
        state == LOG_OPEN ? writer->write(writer->context, bytes, (size_t)(end - bytes)) : 0;
    if (error) {
        log_break(error);
        log_report_break();
    }
}

static void log_open(void)
{
    static unsigned char opening[FORMAT_MAX_OPENING];
    int error = writer->open ? writer->open(writer->context) : 0;
    if (error) {
        log_break(error);
        return;
    }
    state = LOG_OPEN;
    writer_opened = true;
    log_write(opening, format_opening(opening, log_time, log_wall_time, arguments, arguments_size));
}

/* Drops events left from an earlier log, or from the parent process. */
static void log_begin(void)
{
    state = LOG_PENDING;
    writer_opened = false;
    capability_count = 0;
    last_earlier_task = runtime_started ? (uint32_t)(task_count() % UINT32_MAX) : 0;
    log_time = time_now();
    log_wall_time = clock_read(CLOCK_REALTIME);
    for (struct slot *slot = buffers.first; slot; slot = slot->next)
        ((struct buffer *)slot)->flushed = ((struct buffer *)slot)->committed;
}

static void buffer_flush(struct buffer *buffer)
{
    unsigned char fixed[FORMAT_MAX_FIXED];
    const unsigned char *events = buffer->bytes + buffer->flushed;
    size_t size = buffer->committed - buffer->flushed;
    if (!size)
        return;
    buffer->flushed += size;
    if (state == LOG_PENDING) {
        log_open();
        if (!writer_opened)
            log_report_break();
    }
    while (capability_count <= buffer->slot.index)
        log_write(fixed, format_capability(fixed, log_time, capability_count++));
    log_write(fixed, format_block(fixed, events, size, time_now(), buffer->slot.index));
    log_write(events, events + size);
}

static void log_flush(void)
{
    for (struct slot *slot = buffers.first; slot; slot = slot->next)
        buffer_flush((struct buffer *)slot);
}

static hsrts_status log_start(void)
{
    log_begin();
    log_open();
    hsrts_status status = writer_opened ? HSRTS_OK : log_status();
    if (status)
        state = LOG_CLOSED;
    if (state == LOG_OPEN)
        trace_classes = chosen_classes;
    return status;
}

static hsrts_status log_stop(void)
{
    unsigned char end[2];
    trace_classes = 0;
    log_flush();
    log_write(end, format_number(end, EVENT_DATA_END, sizeof end));
    if (writer_opened && writer->close)
        writer->close(writer->context);
    hsrts_status status = log_status();
    writer_opened = false;
    state = LOG_CLOSED;
    return status;
}

static void fork_hold(void)
{
    log_hold();
    time_hold();
}

static void fork_release(void)
{
    time_release();
    log_release();
}

static void log_leave_parent(void)
{
    time_release();
    slots_release_others(&buffers, own_slot);
    file_leave_parent();
    writer_opened = false;
    if (state == LOG_OPEN || state == LOG_PENDING)
        log_begin();
    log_release();
}

__attribute__((noinline)) static void buffer_empty(struct buffer *buffer)
{
    int saved = errno;
    log_hold();
    buffer_flush(buffer);
    buffer->committed = buffer->flushed = 0;
    log_release();
    errno = saved;
}

/* Room for an event in this thread's buffer, or null when there is no memory for one. */
__attribute__((always_inline)) static inline unsigned char *
event_begin(struct buffer **own, enum event_type type, size_t text_size)
{
    struct slot *slot = own_slot;
    if (!slot && !(slot = slot_take(&buffers, &own_slot, sizeof(struct buffer), NULL)))
        return NULL;
    struct buffer *buffer = *own = (struct buffer *)slot;
    size_t used = atomic_load_explicit(&buffer->committed, memory_order_relaxed);
    if (used + FORMAT_MAX_FIXED + text_size > BUFFER_SIZE) {
        buffer_empty(buffer);
        used = 0;
    }
    /* While there is one buffer, there is no other thread's event to come after. */
    bool ordered = atomic_load_explicit(&buffers.first, memory_order_acquire)->index;
    return format_event(buffer->bytes + used, type, time_read(&buffer->scale, ordered));
}

static void event_commit(struct buffer *buffer, const unsigned char *end)
{
    atomic_store_explicit(&buffer->committed, (size_t)(end - buffer->bytes), memory_order_release);
}

__attribute__((noinline)) static void text_record(enum event_type type, const char *text)
{
    struct buffer *buffer;
    size_t size = strnlen(text, FORMAT_MAX_TEXT);
    unsigned char *out = event_begin(&buffer, type, size);
    if (out)
        event_commit(buffer, format_text(format_number(out, size, 2), text, size));
}

void hsrts_trace(const char *message)
{
    if (trace_wants(EVENTS_USER) && message)
        text_record(EVENT_USER_MSG, message);
}

void hsrts_marker(const char *name)
{
    if (trace_wants(EVENTS_USER) && name)
        text_record(EVENT_USER_MARKER, name);
}

int hsrts_tracing(void)
{
    return trace_wants(EVENTS_USER);
}

void trace_task(enum task_event event, uint32_t id)
{
    static const enum event_type types[] = {
        [TASK_CREATED] = EVENT_CREATE_THREAD,
        [TASK_RUNNING] = EVENT_RUN_THREAD,
        [TASK_PAUSED] = EVENT_STOP_THREAD,
        [TASK_FINISHED] = EVENT_STOP_THREAD,
    };
    struct buffer *buffer;
    if (event == TASK_CREATED && id == UINT32_MAX)
        last_earlier_task = 0; /* the numbers start again */
    bool wanted = trace_wants(EVENTS_TASKS) && id > last_earlier_task;
    unsigned char *out = wanted ? event_begin(&buffer, types[event], 0) : NULL;
    if (!out)
        return;
    out = format_number(out, id, 4);
    if (types[event] == EVENT_STOP_THREAD) {
        out = format_number(out, event == TASK_PAUSED ? THREAD_YIELDING : THREAD_FINISHED, 2);
        out = format_number(out, 0, 4); /* blocked on no thread */
    }
    event_commit(buffer, out);
}

static void argument_keep(const char *argument)
{
    size_t room = sizeof arguments - arguments_size;
    if (!room)
        return;
    size_t size = strnlen(argument, room - 1);
    memcpy(arguments + arguments_size, argument, size);
    arguments_size += size;
    arguments[arguments_size++] = '\0';
}

/* Lifecycle calls are serialised, so this runs once without a lock. */
static hsrts_status trace_prepare(void)
{
    int error = slots_create(&buffers);
    if (!error)
        error = pthread_atfork(fork_hold, fork_release, log_leave_parent);
    /* A program that calls exit without hsrts_exit still gets a whole log. */
    if (!error && atexit(trace_stop))
        error = ENOMEM;
    if (error)
        return report_fail(HSRTS_FAILED, "cannot set up the eventlog: %s", strerror(error));
    time_prepare();
    prepared = true;
    return HSRTS_OK;
}

hsrts_status trace_start(const struct flags *flags, int argc, char **argv)
{
    if (!prepared && trace_prepare())
        return HSRTS_FAILED;
    log_hold();
    arguments_size = 0;
    argument_keep(argc > 0 ? argv[0] : program_invocation_name);
    for (int i = 1; i < argc; i++)
        argument_keep(argv[i]);
    chosen_classes = flags->events;
    file_choose(flags->eventlog_path);
    hsrts_status status = flags->eventlog ? log_start() : HSRTS_OK;
    runtime_started = !status;
    return log_release_with(status);
}

void trace_stop(void)
{
    log_hold();
    runtime_started = false;
    log_release_with(log_stop());
}

hsrts_status hsrts_eventlog_set_writer(const hsrts_writer *replacement)
{
    if (replacement && !replacement->write)
        return report_fail(HSRTS_INVALID, "an eventlog writer needs a write function");
    log_hold();
    if (state != LOG_CLOSED)
        return log_release_with(
            report_fail(HSRTS_INVALID, "a log is open; call hsrts_eventlog_stop first"));
    if (replacement)
        host_writer = *replacement;
    writer = replacement ? &host_writer : &file_writer;
    return log_release_with(HSRTS_OK);
}

hsrts_status hsrts_eventlog_start(void)
{
    log_hold();
    if (!runtime_started)
        return log_release_with(report_fail(HSRTS_INVALID, "call hsrts_init first"));
    if (state != LOG_CLOSED)
        return log_release_with(report_fail(HSRTS_INVALID, "a log is already open"));
    return log_release_with(log_start());
}

hsrts_status hsrts_eventlog_flush(void)
{
    log_hold();
    log_flush();
    return log_release_with(log_status());
}

hsrts_status hsrts_eventlog_stop(void)
{
    log_hold();
    return log_release_with(log_stop());
}

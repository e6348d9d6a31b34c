/* No eventlog: events are dropped, and asking for a log names the flavour that has one. */

#include "rts/flavour.h"
#include "rts/trace.h"

const char trace_kind[] = "none";
atomic_uint trace_classes;

hsrts_status trace_start(const struct flags *flags, int argc, char **argv)
{
    (void)flags, (void)argc, (void)argv;
    return HSRTS_OK;
}

void trace_stop(void)
{
}

void trace_task(enum task_event event, uint32_t id)
{
    (void)event, (void)id;
}

void hsrts_trace(const char *message)
{
    (void)message;
}

void hsrts_marker(const char *name)
{
    (void)name;
}

int hsrts_tracing(void)
{
    return 0;
}

hsrts_status hsrts_eventlog_set_writer(const hsrts_writer *writer)
{
    (void)writer;
    return hsrts_supports(HSRTS_EVENTLOG);
}

hsrts_status hsrts_eventlog_start(void)
{
    return hsrts_supports(HSRTS_EVENTLOG);
}

hsrts_status hsrts_eventlog_flush(void)
{
    return hsrts_supports(HSRTS_EVENTLOG);
}

hsrts_status hsrts_eventlog_stop(void)
{
    return hsrts_supports(HSRTS_EVENTLOG);
}

#include "rts/report.h"

#include "rts/system.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MESSAGE_SIZE = 2048
};

static _Thread_local char last_error[MESSAGE_SIZE];

const char *hsrts_error(void)
{
    return last_error;
}

hsrts_status report_fail(hsrts_status status, const char *format, ...)
{
    char message[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    memcpy(last_error, message, strlen(message) + 1);
    return status;
}

__attribute__((format(printf, 1, 0))) static void line_print(const char *format, va_list arguments)
{
    char message[MESSAGE_SIZE];
    vsnprintf(message, sizeof message, format, arguments);
    fprintf(stderr, "%s: hsrts: %s\n", system_program_name(), message);
}

void report_print(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    line_print(format, arguments);
    va_end(arguments);
}

void report_abort(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    line_print(format, arguments);
    va_end(arguments);
    hsrts_eventlog_flush();
    abort();
}

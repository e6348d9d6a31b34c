#include "rts/report.h"

#include "rts/system.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MESSAGE_SIZE = 2048,
    PROGRAM_SIZE = 260
};

static _Thread_local char last_error[MESSAGE_SIZE];

const char *hsrts_error(void)
{
    return last_error;
}

/* The bytes in the UTF-8 character at `at`; 0 if it is a control character, or none. */
static size_t visible_size(const unsigned char *at)
{
    static const unsigned long smallest[] = {0xa0, 0x800, 0x10000};
    if (*at < 0xc0 || *at > 0xf4)
        return *at >= ' ' && *at <= '~';
    size_t size = *at < 0xe0 ? 2 : *at < 0xf0 ? 3 : 4;
    unsigned long code = *at & (0x7fU >> size);
    for (size_t i = 1; i < size; i++) {
        if ((at[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (at[i] & 0x3f);
    }
    return code >= smallest[size - 2] && code <= 0x10ffff && code >> 11 != 0x1b ? size : 0;
}

static void text_escape(char *out, size_t room, const char *text, bool keep_lines)
{
    for (const char *end = out + room; *text && end - out > 4;) {
        size_t size = keep_lines && *text == '\n' ? 1 : visible_size((const unsigned char *)text);
        memcpy(out, text, size);
        out += size ? size : (size_t)snprintf(out, 5, "\\x%02x", (unsigned char)*text);
        text += size ? size : 1;
    }
    *out = '\0';
}

void report_escape(char *out, size_t room, const char *text)
{
    text_escape(out, room, text, false);
}

hsrts_status report_fail(hsrts_status status, const char *format, ...)
{
    char message[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    report_escape(last_error, sizeof last_error, message);
    return status;
}

__attribute__((format(printf, 1, 0))) static void line_print(const char *format, va_list arguments)
{
    char message[MESSAGE_SIZE], shown[MESSAGE_SIZE], program[PROGRAM_SIZE];
    vsnprintf(message, sizeof message, format, arguments);
    text_escape(shown, sizeof shown, message, strchr(format, '\n') != NULL);
    report_escape(program, sizeof program, system_program_name());
    fprintf(stderr, "%s: hsrts: %s\n", program, shown);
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

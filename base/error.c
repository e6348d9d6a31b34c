#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <string.h>

#include "base/text.h"

static void append_cause(struct error *error, const char *cause)
{
    size_t length = strlen(error->text), room = sizeof error->text - length;
    if (room > sizeof ": ")
        snprintf(error->text + length, room, ": %.*s", (int)(room - sizeof ": "), cause);
}

void error_format(struct error *error, int errnum, const char *format, ...)
{
    if (errnum < 0)
        errnum = errno;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->text, sizeof error->text, format, arguments);
    va_end(arguments);
    if (errnum)
        append_cause(error, strerror(errnum));
}

void error_prepend(struct error *error, const char *format, ...)
{
    struct error cause = *error;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->text, sizeof error->text, format, arguments);
    va_end(arguments);
    append_cause(error, cause.text);
}

void error_print(const struct error *error)
{
    fputs("soflav: ", stderr);
    text_print_line(stderr, error->text);
}

#include "base/alloc.h"

#include <stdarg.h>
#include <stdio.h>

/* These two stand in for libiberty's, which size the result with a format parser of their own that
 * misreads %zu and every argument after it. */

char *xvasprintf(const char *format, va_list arguments)
{
    char *text;
    if (vasprintf(&text, format, arguments) < 0)
        xmalloc_failed(BUFSIZ);
    return text;
}

char *xasprintf(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = xvasprintf(format, arguments);
    va_end(arguments);
    return text;
}

#include "rts/report.h"

#include "rts/module/module.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stdarg.h>
#include <stdint.h>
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
    fprintf(stderr, "%s: hsrts: %s\n", program_invocation_short_name, message);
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

struct site_name report_site(const void *return_address)
{
    struct site_name name;
    const char *call = (const char *)return_address - 1;
    Dl_info info;
    if (!dladdr(call, &info)) {
        snprintf(name.text, sizeof name.text, "%p (in no loaded module)", (const void *)call);
        return name;
    }
    const ElfW(Ehdr) *header = info.dli_fbase;
    size_t offset = (uintptr_t)call - (header->e_type == ET_EXEC ? 0 : (uintptr_t)header);
    const char *module = modules_name_at ? modules_name_at(call) : NULL;
    if (module)
        snprintf(name.text, sizeof name.text, "module %s (%s+%#zx)", module, info.dli_fname,
                 offset);
    else if (info.dli_sname)
        snprintf(name.text, sizeof name.text, "%s (%s+%#zx)", info.dli_sname, info.dli_fname,
                 offset);
    else
        snprintf(name.text, sizeof name.text, "%s+%#zx", info.dli_fname, offset);
    return name;
}

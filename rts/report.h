/* What the runtime says. A failure that the caller can handle is kept per thread for
 * hsrts_error; the rest goes to standard error, a whole line at a time. Names come from
 * files, so both kinds are escaped. */
#ifndef RTS_REPORT_H
#define RTS_REPORT_H

#include <hsrts.h>

#define REPORT_FORMAT(n) __attribute__((format(printf, n, (n) + 1)))

/* Copies as much as fits, with \xNN for control characters and for bytes that are not UTF-8. */
void report_escape(char *out, size_t room, const char *text);

/* Records the message and returns status. The arguments may include hsrts_error(). */
REPORT_FORMAT(2) hsrts_status report_fail(hsrts_status status, const char *format, ...);

/* A format of several lines needs arguments that are escaped already, as sites are. */
REPORT_FORMAT(1) void report_print(const char *format, ...);

/* Prints, flushes the eventlog so that it shows what led here, and aborts. */
REPORT_FORMAT(1) _Noreturn void report_abort(const char *format, ...);

struct site_name {
    char text[512];
};

/* "FILE+0xOFFSET" for a return address, with the module's name if it has one; the offset suits
 * addr2line. Takes a lock of the loader's, so hold none of the runtime's. */
struct site_name report_site(const void *return_address);

#endif

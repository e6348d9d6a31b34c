/* The default writer: a file. Its state is static, and the eventlog's lock guards it. */
#ifndef RTS_TRACE_EVENTLOG_FILE_H
#define RTS_TRACE_EVENTLOG_FILE_H

#include <hsrts.h>

extern const hsrts_writer file_writer;

/* Chooses the file for later logs; an empty path means PROGRAM.eventlog. */
void file_choose(const char *path);

/* The file last opened, or tried. */
const char *file_name(void);

/* In a child of fork: lets go of the parent's file, and names later ones after this process. */
void file_leave_parent(void);

#endif

/* Reading a descriptor, in a file's image or in memory. Text is borrowed from it. */
#ifndef RTS_MODULE_RECORDS_H
#define RTS_MODULE_RECORDS_H

#include "rts/module/platform.h"

struct line {
    hsrts_record *record;
    hsrts_kind kind;
    const char *name, *detail, *doc;
};

/* Fails unless every record is whole and of a known format and kind. `file` is for the message. */
hsrts_status records_check(struct span records, const char *file);
/* Takes the next record off a checked span. False at its end. */
bool records_next(struct span *records, struct line *line);
/* The first line of a kind; its record is NULL if there is none. */
struct line records_find(struct span records, hsrts_kind kind);

/* A line as visitors see it. */
hsrts_item line_item(const struct line *line, const char *module, const char *file);
void digest_spell(char text[17], uint64_t digest);

#endif

/* What the checked heap knows of its blocks and of the calls that made them. It is kept apart from
 * the blocks, so a wild write cannot spoil a report and a foreign pointer is never read. The
 * caller holds the heap's lock. Nothing here is ever freed. */
#ifndef RTS_HEAP_CHECKED_RECORDS_H
#define RTS_HEAP_CHECKED_RECORDS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    RECORD_SPAN = 64 /* no two blocks may start closer together than this */
};

struct record {
    uint64_t size : 57;
    uint64_t offset : 6;             /* of the block in its span */
    uint64_t is_reached : 1;         /* from a root, during the search for leaks */
    uint32_t allocated_at, freed_at; /* sites: both 0 if unused, and freed_at while live */
};

/* The place for a new block's record, or NULL without memory. */
struct record *record_place(const void *bytes);

/* The record of the block that starts exactly here, or NULL. */
struct record *record_find(const void *bytes);

typedef void record_visitor(unsigned char *bytes, struct record *record, void *context);
void records_visit(record_visitor *visitor, void *context);

/* A site is a call into the heap, numbered from 1 and named while its code is still loaded. Both
 * return 0 on failure. */
uint32_t site_find(const void *return_address);
uint32_t site_add(const void *return_address, const char *name);
const char *site_text(uint32_t site);

/* Sites in this range keep their names, but are not found again. */
void sites_retire(const void *start, size_t size);

#endif

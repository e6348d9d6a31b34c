/* Records lie in address order, one a span, so neighbouring blocks share cache lines here too. */

#include "rts/heap/checked_records.h"

#include <stdlib.h>
#include <string.h>

enum {
    REGION_RECORDS = 1024,
    REGION_BYTES = REGION_RECORDS * RECORD_SPAN,
    REGION_BUCKETS = 65521,
    SITE_BUCKETS = 4093
};

struct region {
    struct region *next_in_bucket, *next;
    unsigned char *start;
    struct record records[REGION_RECORDS];
};

struct site {
    const void *address; /* null once retired */
    char *name;
    uint32_t next_in_bucket;
};

static struct region *regions, *region_buckets[REGION_BUCKETS];
static struct site *sites;
static uint32_t site_count, site_capacity, site_buckets[SITE_BUCKETS];

static struct region **region_link(const void *bytes)
{
    uintptr_t number = (uintptr_t)bytes / REGION_BYTES;
    struct region **link = &region_buckets[(uint32_t)number % REGION_BUCKETS];
    while (*link && (uintptr_t)(*link)->start / REGION_BYTES != number)
        link = &(*link)->next_in_bucket;
    return link;
}

struct record *record_place(const void *bytes)
{
    struct region **link = region_link(bytes);
    size_t offset = (uintptr_t)bytes % REGION_BYTES;
    if (!*link) {
        if (!(*link = calloc(1, sizeof **link)))
            return NULL;
        (*link)->start = (unsigned char *)bytes - offset;
        (*link)->next = regions;
        regions = *link;
    }
    return &(*link)->records[offset / RECORD_SPAN];
}

struct record *record_find(const void *bytes)
{
    struct region *region = *region_link(bytes);
    if (!region)
        return NULL;
    struct record *record = &region->records[(uintptr_t)bytes % REGION_BYTES / RECORD_SPAN];
    return record->allocated_at && record->offset == (uintptr_t)bytes % RECORD_SPAN ? record : NULL;
}

void records_visit(record_visitor *visitor, void *context)
{
    for (struct region *region = regions; region; region = region->next)
        for (size_t i = 0; i < REGION_RECORDS; i++) {
            struct record *record = &region->records[i];
            if (record->allocated_at)
                visitor(region->start + i * RECORD_SPAN + record->offset, record, context);
        }
}

uint32_t site_find(const void *return_address)
{
    uint32_t site = site_buckets[(uint32_t)(uintptr_t)return_address % SITE_BUCKETS];
    while (site && sites[site].address != return_address)
        site = sites[site].next_in_bucket;
    return site;
}

uint32_t site_add(const void *return_address, const char *name)
{
    if (site_count + 1 >= site_capacity) {
        uint32_t capacity = site_capacity * 2 + 64;
        struct site *grown = realloc(sites, capacity * sizeof *grown);
        if (!grown)
            return 0;
        sites = grown;
        site_capacity = capacity;
    }
    char *copy = strdup(name);
    if (!copy)
        return 0;
    uint32_t *bucket = &site_buckets[(uint32_t)(uintptr_t)return_address % SITE_BUCKETS];
    sites[++site_count] = (struct site){return_address, copy, *bucket};
    return *bucket = site_count;
}

const char *site_text(uint32_t site)
{
    return site && site <= site_count ? sites[site].name : "an unrecorded place";
}

void sites_retire(const void *start, size_t size)
{
    for (uint32_t site = 1; site <= site_count; site++)
        if ((uintptr_t)sites[site].address - (uintptr_t)start < size)
            sites[site].address = NULL;
}

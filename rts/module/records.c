#include "rts/module/records.h"

#include "rts/module/matching.h"
#include "rts/report.h"

#include <string.h>

enum {
    ALIGNMENT = 8,
    FORMAT_SHIFT = 24
};

static void advance(struct span *span, size_t size)
{
    size = (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    size = size < span->size ? size : span->size;
    span->start += size;
    span->size -= size;
}

static hsrts_record *skip_padding(struct span *span)
{
    while (span->size >= ALIGNMENT && !((hsrts_record *)span->start)->magic)
        advance(span, ALIGNMENT);
    return span->size >= ALIGNMENT ? (hsrts_record *)span->start : NULL;
}

static bool has_three_fields(const hsrts_record *record)
{
    const char *text = (const char *)(record + 1), *end = (const char *)record + record->size;
    for (int field = 0; field < 3; field++, text++)
        if (!(text = memchr(text, '\0', (size_t)(end - text))))
            return false;
    return true;
}

hsrts_status records_check(struct span records, const char *file)
{
    for (hsrts_record *record; (record = skip_padding(&records)); advance(&records, record->size)) {
        unsigned difference = record->magic ^ HSRTS_MAGIC;
        if (difference && !(difference << (32 - FORMAT_SHIFT)))
            return report_fail(HSRTS_WRONG_INTERFACE,
                               "%s: its descriptor has format %u, and this runtime reads %u", file,
                               record->magic >> FORMAT_SHIFT, HSRTS_MAGIC >> FORMAT_SHIFT);
        if (difference || records.size < sizeof *record || record->size < sizeof *record ||
            record->size > records.size || !has_three_fields(record))
            return report_fail(HSRTS_DAMAGED, "%s: its descriptor is damaged; build it again",
                               file);
        if (!record->kind || record->kind > HSRTS_KIND_OWN_LIBRARIES)
            return report_fail(HSRTS_WRONG_INTERFACE,
                               "%s: it has a record of kind %u, which needs a newer runtime", file,
                               record->kind);
    }
    return HSRTS_OK;
}

bool records_next(struct span *records, struct line *line)
{
    hsrts_record *record = skip_padding(records);
    if (!record)
        return false;
    *line = (struct line){
        .record = record, .kind = (hsrts_kind)record->kind, .name = (const char *)(record + 1)};
    line->detail = line->name + strlen(line->name) + 1;
    line->doc = line->detail + strlen(line->detail) + 1;
    advance(records, record->size);
    return true;
}

struct line records_find(struct span records, hsrts_kind kind)
{
    for (struct line line; records_next(&records, &line);)
        if (line.kind == kind)
            return line;
    return (struct line){.name = "", .detail = "", .doc = ""};
}

void digest_spell(char text[17], uint64_t digest)
{
    for (int i = 16; i-- > 0; digest >>= 4)
        text[i] = "0123456789abcdef"[digest & 15];
    text[16] = '\0';
}

hsrts_item line_item(const struct line *line, const char *module, const char *file)
{
    hsrts_item item = {line->kind, line->name, line->detail, line->doc, module, file, ""};
    if (line->kind == HSRTS_KIND_EXPORT || line->kind == HSRTS_KIND_IMPORT ||
        line->kind == HSRTS_KIND_STUB)
        digest_spell(item.digest, digest_of_interface(line->detail));
    return item;
}

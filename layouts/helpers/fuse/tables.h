/* What the fuser leaves for the start-up code of a fused object. Addresses count from the start of
 * the object. */
#ifndef SOFLAV_STARTER_TABLES_H
#define SOFLAV_STARTER_TABLES_H

#include <stdint.h>

struct starter_span {
    uint32_t address, size;
};

/* The word at `address` gets slot number `slot` of the GOT added to it. */
struct starter_import {
    uint32_t address, slot;
};

struct starter_tables {
    uint32_t self, got;
    struct starter_span written;  /* starter_span: the pages that hold relocations */
    struct starter_span pointers; /* uint64_t: relative relocations, in DT_RELR's format */
    struct starter_span imports;  /* starter_import, in address order */
    struct starter_span sealed;   /* starter_span: each member's PT_GNU_RELRO */
};

#endif

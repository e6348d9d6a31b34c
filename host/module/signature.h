/* Reading a primitive's recorded type, such as "long (long a, const char *b)". */
#ifndef SOFLAV_HOST_MODULE_SIGNATURE_H
#define SOFLAV_HOST_MODULE_SIGNATURE_H

#include "base/error.h"

enum {
    SIGNATURE_LIMIT = 32
};

struct c_type {
    enum {
        TYPE_VOID,
        TYPE_BOOL,
        TYPE_SIGNED,
        TYPE_UNSIGNED,
        TYPE_REAL,
        TYPE_STRING
    } form;
    size_t size;
};

struct signature {
    struct c_type result, parameters[SIGNATURE_LIMIT];
    unsigned count;
};

/* Fails on any type but C's integers, float, double and strings. */
bool signature_parse(struct signature *signature, const char *text, struct error *error);

#endif

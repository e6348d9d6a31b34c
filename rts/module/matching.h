/* When two names, versions, types or interfaces agree. Pure functions on text. */
#ifndef RTS_MODULE_MATCHING_H
#define RTS_MODULE_MATCHING_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define DIGEST_START UINT64_C(0xcbf29ce484222325)

/* FNV-1a. It tells builds apart; it is no defence against forgery. */
uint64_t digest_add(uint64_t digest, const void *bytes, size_t size);
/* Of text without its white space. */
uint64_t digest_of_interface(const char *text);

/* A hyphen and an underscore are the same. */
bool name_equal(const char *a, const char *b);
uint64_t name_hash(const char *name);

/* Whether a request is numbers between dots, or "=" and any text. */
bool version_is_well_formed(const char *wanted);
/* `wanted` is null or "" for any, "1.2" for a 1.x from 1.2 on, or "=1.2". */
bool version_satisfies(const char *version, const char *wanted);
/* Whether two function types are spelled alike, but for spacing and the names of parameters. */
bool type_equal(const char *a, const char *b);
/* Whether `slots` starts with the slots in `wanted`. */
bool interface_satisfies(const char *slots, const char *wanted);

#endif

/* A descriptor is the records that these macros put in one section. Their text can be read from
 * the file; their pointers matter only once it is loaded. Modules and hosts both use them, through
 * hsrts_module.h and hsrts_host.h. Each macro is a declaration at file scope. */
#ifndef HSRTS_RECORDS_H
#define HSRTS_RECORDS_H

#include "hsrts.h"

/* Defines a function that others can find by name:
 *     HSRTS_PRIMITIVE(long, add, (long a, long b), "Adds two numbers.") { return a + b; } */
#define HSRTS_PRIMITIVE(result, name, parameters, doc)                                             \
    static result name parameters;                                                                 \
    HSRTS_RECORD(HSRTS_KIND_PRIMITIVE, #name, #result " " #parameters, doc, name, 0, 0);           \
    static result name parameters

/* Declares `name` as a pointer to someone else's primitive. It is set before any code can use it:
 * when a module loads, or when a host calls hsrts_init. */
#define HSRTS_USE(result, name, parameters)                                                        \
    static result(*name) parameters;                                                               \
    HSRTS_RECORD(HSRTS_KIND_USE, #name, #result " " #parameters, "", 0, &name, 0)

/* A table's slots are the text of the macro NAME_interface, in a header that both sides include:
 *     #define shapes_interface double (*area)(double); const char *(*unit)(void);
 *     HSRTS_INTERFACE(shapes);
 * Slots may be added at the end. Any other change makes older users fail to load. */
#define HSRTS_INTERFACE(name)                                                                      \
    struct name##_table {                                                                          \
        name##_interface                                                                           \
    }

/*     HSRTS_EXPORT(shapes) = {.area = area, .unit = unit}; */
#define HSRTS_EXPORT(name)                                                                         \
    static const struct name##_table hsrts_exported_##name;                                        \
    HSRTS_RECORD(HSRTS_KIND_EXPORT, #name, HSRTS_TEXT(name##_interface), "", 0,                    \
                 &hsrts_exported_##name, 0);                                                       \
    static const struct name##_table hsrts_exported_##name

/* Declares `name` as a pointer to the table, which is set as for HSRTS_USE: shapes->area(2). */
#define HSRTS_IMPORT(name)                                                                         \
    static const struct name##_table *name;                                                        \
    HSRTS_RECORD(HSRTS_KIND_IMPORT, #name, HSRTS_TEXT(name##_interface), "", 0, &name, 0)

/* An expression: the table if it is here now and fits, or null. */
#define HSRTS_TABLE(name)                                                                          \
    ((const struct name##_table *)hsrts_table(#name, HSRTS_TEXT(name##_interface)))

/* Loads a feature first. The version is as for hsrts_require, or "". */
#define HSRTS_REQUIRE(feature, version)                                                            \
    HSRTS_RECORD(HSRTS_KIND_REQUIRE, feature, version, "", 0, 0, 0)

/* Requires exactly the build of a module whose digest `soflav module info` shows. */
#define HSRTS_PIN(module, digest) HSRTS_RECORD(HSRTS_KIND_PIN, module, digest, "", 0, 0, 0)

/* Refuses to run on a flavour without HSRTS_THREADS, HSRTS_CHECKS or HSRTS_EVENTLOG. */
#define HSRTS_NEEDS(feature) HSRTS_RECORD(HSRTS_KIND_NEEDS, #feature, "", "", 0, 0, feature)

/* Blocks that can be reached from this variable are not leaks. */
#define HSRTS_ROOT(variable)                                                                       \
    HSRTS_RECORD(HSRTS_KIND_ROOT, #variable, "", "", 0, &variable, sizeof variable)

/* The rest is the format, which is part of the ABI. A record is followed by its name, detail and
 * doc, each ended by a NUL. Linkers may put zeros between records. */

#define HSRTS_SECTION "hsrts"
#define HSRTS_MAGIC 0x01747273u /* "srt", and the format's version in the high byte */

typedef struct hsrts_record {
    unsigned magic;
    unsigned kind;
    unsigned size;    /* with the text */
    unsigned number;  /* a slot, a feature or a size */
    const char *unit; /* the module's name, or "" in a host */
    hsrts_function *function;
    const void *data;
} hsrts_record;

#if defined(__has_attribute) && defined(__ELF__)
#if __has_attribute(retain)
#define HSRTS_RETAIN retain,
#endif
#endif
#ifndef HSRTS_RETAIN
#define HSRTS_RETAIN
#endif

/* An optimising gcc would emit a file's records backwards. */
#if defined(__GNUC__) && !defined(__clang__) && !defined(__TINYC__)
#define HSRTS_IN_ORDER no_reorder,
#else
#define HSRTS_IN_ORDER
#endif

#define HSRTS_TEXT(...) HSRTS_TEXT_(__VA_ARGS__)
#define HSRTS_TEXT_(...) #__VA_ARGS__
#define HSRTS_JOIN(a, b) HSRTS_JOIN_(a, b)
#define HSRTS_JOIN_(a, b) a##b

/* Spelled __attribute, because glibc defines __attribute__ away for compilers such as tcc. */
#define HSRTS_DEFINE(variable, unit, kind, text, function, data, number)                           \
    static struct {                                                                                \
        hsrts_record head;                                                                         \
        char fields[sizeof(text)];                                                                 \
    } variable                                                                                     \
        __attribute((section(HSRTS_SECTION), used, HSRTS_RETAIN HSRTS_IN_ORDER aligned(8))) = {    \
            {HSRTS_MAGIC, kind, sizeof(hsrts_record) + sizeof(text), number, unit,                 \
             (hsrts_function *)(function), (const void *)(data)},                                  \
            text}

#define HSRTS_RECORD(kind, name, detail, doc, function, data, number)                              \
    HSRTS_DEFINE(HSRTS_JOIN(hsrts_record_, __COUNTER__), hsrts_unit, kind,                         \
                 name "\0" detail "\0" doc, function, data, number)

#endif

/* Calling a primitive with arguments that are text, converted by its recorded type. */
#ifndef SOFLAV_HOST_MODULE_CALL_H
#define SOFLAV_HOST_MODULE_CALL_H

#include "base/error.h"

/* `name` is NAME or MODULE:NAME, and `arguments` ends with NULL. Prints the result. Nothing is
 * called unless every argument converts. */
bool call_primitive(const char *name, char **arguments, struct error *error);

#endif

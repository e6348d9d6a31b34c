/* Printing floating-point results. */
#ifndef SOFLAV_HOST_REAL_H
#define SOFLAV_HOST_REAL_H

#include <stddef.h>

/* Prints no more digits than it takes to read the value back into its type, of `size` bytes. */
void real_print(long double value, size_t size);

#endif

#include "host/real.h"

#include <float.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

void real_print(long double value, size_t size)
{
    bool is_float = size == sizeof(float), is_double = size == sizeof(double);
    char text[64];
    int digits = is_float ? FLT_DIG : is_double ? DBL_DIG : LDBL_DIG;
    for (; digits <= LDBL_DECIMAL_DIG; digits++) {
        snprintf(text, sizeof text, "%.*Lg", digits, value);
        if (value == (is_float    ? strtof(text, NULL)
                      : is_double ? strtod(text, NULL)
                                  : strtold(text, NULL)))
            break;
    }
    fputs(text, stdout);
}

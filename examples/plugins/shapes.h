/* The table that the shapes plugin exports. New slots go at the end. */
#include <hsrts_records.h>

#define shapes_interface                                                                           \
    double (*circle_area)(double radius);                                                          \
    const char *(*unit)(void);
HSRTS_INTERFACE(shapes);

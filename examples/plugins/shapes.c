#include <hsrts_module.h>

#include "shapes.h"

HSRTS_MODULE("shapes", "1.2", "Measures shapes.");

static double circle_area(double radius)
{
    return 3.141592653589793 * radius * radius;
}

static const char *unit(void)
{
    return "cm2";
}

HSRTS_EXPORT(shapes) = {.circle_area = circle_area, .unit = unit};

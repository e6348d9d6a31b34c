#include <hsrts_module.h>
#include <stdio.h>

#include "shapes.h"

HSRTS_MODULE("pizza", "1.0", "Describes pizzas, with the table of the shapes plugin.");
HSRTS_REQUIRE("shapes", "1.0");
HSRTS_IMPORT(shapes);

HSRTS_PRIMITIVE(void, describe, (int width), "Prints the area of a pizza.")
{
    printf("a %d cm pizza has %.0f %s\n", width, shapes->circle_area(width / 2.0), shapes->unit());
}

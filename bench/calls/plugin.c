/* modules/stamp.c numbers the copies. As plugins do, they all have a primitive of one name. */
#include <hsrts_module.h>

HSRTS_MODULE("m00000", "1.0", "Has a little of everything.");
HSRTS_RELOADABLE;

HSRTS_PRIMITIVE(long, run, (void), "Every copy has this.")
{
    return 0;
}

HSRTS_PRIMITIVE(long, m00000_own, (void), "Only this copy has this.")
{
    return 1;
}

#define m00000_interface long (*run)(void);
HSRTS_INTERFACE(m00000);
HSRTS_EXPORT(m00000) = {.run = run};

/* Reaches the runtime only through the library, and still chooses its flavour. */
#include <stdio.h>

#include "greet.h"

int main(void)
{
    return puts(greet_flavour()) < 0;
}

#include "rts/flavour.h"

const char heap_kind[] = "checked";

#include "rts/flavour.h"

const char tasks_kind[] = "threaded";

#include "rts/flavour.h"

const char trace_kind[] = "eventlog";

/* The one way a finding is shown, as text and as JSON. */
#ifndef SOFLAV_CLI_FINDINGS_PRINT_H
#define SOFLAV_CLI_FINDINGS_PRINT_H

#include <jansson.h>

#include "flavours/findings.h"

/* Prints "FILE: error: CAUSE [CODE]" and "  fix: FIX" for each, in colour if asked. */
void findings_print(FILE *out, const struct findings *findings, bool colour);
/* A new array of {"code", "severity", "file", "cause", "fix"}. */
json_t *findings_json(const struct findings *findings);

#endif

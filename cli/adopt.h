/* What both kinds of adoption print. */
#ifndef SOFLAV_CLI_ADOPT_H
#define SOFLAV_CLI_ADOPT_H

#include "flavours/abi.h"

/* Summarises how the flavours of the new layout at `directory` differ, and says nothing if they do
 * not. Returns the exit status of a successful adoption. */
int adopt_summarise(const char *directory, const struct abi_report *report);

#endif

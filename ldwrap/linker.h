/* Which linker a program is, for the few rules in which they differ. */
#ifndef SOFLAV_LDWRAP_LINKER_H
#define SOFLAV_LDWRAP_LINKER_H

enum linker {
    LINKER_BFD,
    LINKER_GOLD,
    LINKER_LLD,
    LINKER_MOLD
};

/* By its name, or that of the file it links to; GNU ld if neither says. That takes system calls, so
 * ask only when the answer counts. */
enum linker linker_identify(const char *path);

#endif

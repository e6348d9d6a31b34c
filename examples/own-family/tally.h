/* The one interface of every flavour: functions, and no data. */
#ifndef TALLY_H
#define TALLY_H

const char *tally_flavour(void);
/* On overflow the fast flavour wraps, and the checked one ends the program. */
int tally_add(int a, int b);

#endif

#ifndef GREET_H
#define GREET_H

/* The flavour that this library finds itself on. */
const char *greet_flavour(void);

#endif

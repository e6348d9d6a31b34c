/* The bundled runtime, libHSrts. */
#ifndef HSRTS_H
#define HSRTS_H
#ifdef __cplusplus
extern "C" {
#endif
void hsrts_init(int *argc, char ***argv);
void hsrts_exit(void);
const char *hsrts_flavour(void);
void hsrts_trace(const char *message);
#ifdef __cplusplus
}
#endif
#endif

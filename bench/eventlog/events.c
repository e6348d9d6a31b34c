/* Prints the nanoseconds of CPU time, the kernel's included, that one 16-byte message takes.
 * Built with -DGHC for GHC's runtime, and with -DCALL for an empty function in a library. */
#include "rts/clock.h"

#include <pthread.h>
#include <stdio.h>

#define MESSAGE "sixteen bytes ok"

#ifdef GHC
extern char MainCapability[];
void hs_init(int *argc, char ***argv);
void hs_exit(void);
void traceUserMsg(void *capability, const char *message);
#define hsrts_init hs_init
#define hsrts_exit hs_exit
#define EVENT() traceUserMsg(MainCapability, MESSAGE)
#else
#include <hsrts.h>
#ifdef CALL
void nothing(const char *message);
#define EVENT() nothing(MESSAGE)
#else
#define EVENT() hsrts_trace(MESSAGE)
#endif
#endif

enum {
    EVENTS = 1000000
};

static void *event_log(void *unused)
{
    EVENT();
    return unused;
}

int main(int argc, char **argv)
{
    hsrts_init(&argc, &argv);
    event_log(NULL);
    pthread_t other; /* with an argument, a second thread has logged too */
    if (argc > 1 && (pthread_create(&other, NULL, event_log, NULL) || pthread_join(other, NULL)))
        return 1;
    uint64_t start = clock_read(CLOCK_PROCESS_CPUTIME_ID);
    for (int i = 0; i < EVENTS; i++)
        EVENT();
    printf("%.1f\n", (double)(clock_read(CLOCK_PROCESS_CPUTIME_ID) - start) / EVENTS);
    hsrts_exit();
    return 0;
}

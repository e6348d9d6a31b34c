#include <hsrts.h>

void hsrts_init(int *argc, char ***argv)
{
    (void)argc;
    (void)argv;
}
void hsrts_exit(void)
{
}
void hsrts_trace(const char *message)
{
    (void)message;
}

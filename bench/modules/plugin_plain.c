/* The same plugin for libltdl, which pays for no descriptor. */

int plugin_init(void);

static const char *volatile started;

int plugin_init(void)
{
    started = "m00000";
    return 0;
}

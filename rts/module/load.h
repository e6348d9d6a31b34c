/* A module's life: checked, bound, started, and perhaps stopped and unloaded. A step that fails
 * leaves nothing of the module behind. Call these under the platform's lock. */
#ifndef RTS_MODULE_LOAD_H
#define RTS_MODULE_LOAD_H

#include "rts/module/registry.h"

hsrts_status load_file(const char *file, unsigned flags);
/* `user`, which may be NULL, then keeps the feature's module from being unloaded. */
hsrts_status load_require(const char *feature, const char *version, struct module *user);
/* Binds a module that is in memory and published, and runs its entry points. */
hsrts_status load_start(struct module *module);
hsrts_status load_unload(const char *name);
hsrts_status load_reload(const char *name);

/* The module that is being loaded, or NULL. */
struct module *load_current(void);
/* The module or further feature of that name, running or not; or NULL. */
struct entry *load_find_feature(const char *name);
void load_run_hooks(const char *feature);

#endif

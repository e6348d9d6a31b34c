/* What the rest of the runtime needs from modules. */
#ifndef RTS_MODULE_MODULE_H
#define RTS_MODULE_MODULE_H

#include <hsrts.h>

#include <stdbool.h>

/* Weak, so that a static program that hosts no modules links neither them nor dlopen. */
#ifdef __ELF__
#define MODULE_OPTIONAL __attribute__((weak))
#else
#define MODULE_OPTIONAL
#endif

/* Loads the primitive libraries and binds what hosts declared. Each hsrts_init calls it. */
MODULE_OPTIONAL hsrts_status modules_start(void);

/* hsrts_module_at for reports of misuse: NULL if another thread has the lock, as it may be waiting
 * for this one. */
MODULE_OPTIONAL const char *modules_name_at(const void *address);

typedef void root_visitor(const void *start, size_t size, void *context);
MODULE_OPTIONAL void modules_visit_roots(root_visitor *visitor, void *context);

#endif

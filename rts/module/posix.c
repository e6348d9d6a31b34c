/* Names, the environment and the lock on ELF systems. Files are in posix_image.c and
 * posix_mapping.c. */
#include "rts/module/module.h"
#include "rts/module/platform.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

const char platform_extension[] = ".so";
const char platform_list_separator = ':';

bool platform_is_path(const char *name)
{
    return strchr(name, '/');
}

const char *platform_getenv(const char *name)
{
    return secure_getenv(name);
}

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local unsigned lock_depth;

static void lock_prepare(void)
{
    pthread_atfork(platform_lock, platform_unlock, platform_unlock);
}

void platform_lock(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, lock_prepare);
    if (!lock_depth++)
        pthread_mutex_lock(&lock);
}

void platform_unlock(void)
{
    if (!--lock_depth)
        pthread_mutex_unlock(&lock);
}

const char *modules_name_at(const void *address)
{
    if (!lock_depth && pthread_mutex_trylock(&lock) != 0)
        return NULL;
    lock_depth++;
    const char *name = hsrts_module_at(address);
    platform_unlock();
    return name;
}

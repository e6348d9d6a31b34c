#include "host/toolchain.h"

#include <string.h>

#include "base/alloc.h"
#include "base/path.h"

char *toolchain_headers(void)
{
    AUTO_FREE char *self = path_of_self();
    AUTO_FREE char *directory = path_parent(self ? self : ".");
    return path_join(directory, "rts/include");
}

bool toolchain_is_tcc(const struct strlist *command)
{
    AUTO_FREE char *program = path_find_program(command->items[0], NULL);
    AUTO_FREE char *real = path_resolve(program ? program : command->items[0]);
    return strstr(lbasename(real), "tcc");
}

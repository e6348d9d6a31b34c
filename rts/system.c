#include "rts/system.h"

#include "rts/module/module.h"
#include "rts/report.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/auxv.h>

bool system_is_set_id(void)
{
    return getauxval(AT_SECURE) != 0;
}

const char *system_program_name(void)
{
    return program_invocation_short_name;
}

struct site_name report_site(const void *return_address)
{
    struct site_name name;
    const char *call = (const char *)return_address - 1;
    Dl_info info;
    if (!dladdr(call, &info)) {
        snprintf(name.text, sizeof name.text, "%p (in no loaded module)", (const void *)call);
        return name;
    }
    const ElfW(Ehdr) *header = info.dli_fbase;
    size_t offset = (uintptr_t)call - (header->e_type == ET_EXEC ? 0 : (uintptr_t)header);
    const char *module = modules_name_at ? modules_name_at(call) : NULL;
    if (module)
        snprintf(name.text, sizeof name.text, "module %s (%s+%#zx)", module, info.dli_fname,
                 offset);
    else if (info.dli_sname)
        snprintf(name.text, sizeof name.text, "%s (%s+%#zx)", info.dli_sname, info.dli_fname,
                 offset);
    else
        snprintf(name.text, sizeof name.text, "%s+%#zx", info.dli_fname, offset);
    return name;
}

#include "rts/system.h"

#include "rts/module/module.h"
#include "rts/report.h"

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

struct place {
    uintptr_t address;
    const char *module;
    struct site_name name;
};

static int place_match(struct dl_phdr_info *file, size_t size, void *context)
{
    (void)size;
    struct place *place = context;
    size_t offset = place->address - file->dlpi_addr;
    const char *path = *file->dlpi_name ? file->dlpi_name : program_invocation_name;
    char *text = place->name.text;
    for (size_t i = 0; i < file->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &file->dlpi_phdr[i];
        if (segment->p_type != PT_LOAD || offset - segment->p_vaddr >= segment->p_memsz)
            continue;
        if (place->module)
            snprintf(text, sizeof place->name, "module %s (%s+%#zx)", place->module, path, offset);
        else
            snprintf(text, sizeof place->name, "%s+%#zx", path, offset);
        return 1;
    }
    return 0;
}

/* Not dladdr: it waits for constructors, and one of them may be waiting for this thread. */
struct site_name report_site(const void *return_address)
{
    const char *call = (const char *)return_address - 1;
    struct place place = {.address = (uintptr_t)call,
                          .module = modules_name_at ? modules_name_at(call) : NULL};
    if (!dl_iterate_phdr(place_match, &place))
        snprintf(place.name.text, sizeof place.name, "%p (in no loaded module)",
                 (const void *)call);
    struct site_name shown;
    report_escape(shown.text, sizeof shown.text, place.name.text);
    return shown;
}

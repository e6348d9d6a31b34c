/* Maps a checked file, and finds its descriptor in memory. */
#include "rts/module/posix_handle.h"
#include "rts/module/posix_static.h"
#include "rts/report.h"

#include <dlfcn.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static bool path_would_expand(const char *path)
{
    const char *dollar = strchr(path, '$');
    return dollar &&
           (strstr(dollar, "ORIGIN") || strstr(dollar, "LIB") || strstr(dollar, "PLATFORM"));
}

hsrts_status mapping_open(struct mapping *mapping, struct image *image, bool share_names)
{
    struct image_file *file = image->file;
    if (!file->is_whole && path_would_expand(file->path))
        return report_fail(HSRTS_CANNOT_OPEN,
                           "%s: the loader would expand the $ in this path; rename it", file->path);
    int mode = RTLD_NOW | (share_names ? RTLD_GLOBAL : RTLD_LOCAL);
    hsrts_status status = runtime_is_static() ? handle_open_in_static(&mapping->handle, file, mode)
                                              : handle_open(&mapping->handle, file, mode);
    if (status)
        return status;

    struct link_map *map;
    dlinfo(mapping->handle, RTLD_DI_LINKMAP, &map);
    unsigned char *base = (unsigned char *)map->l_addr;
    for (const ElfW(Phdr) *at = file->segments; at < file->segments + file->header->e_phnum; at++) {
        if (at->p_type == PT_DYNAMIC && base + at->p_vaddr != (unsigned char *)map->l_ld)
            return report_fail(HSRTS_DAMAGED, "%s changed while it was being loaded", file->path);
        if (at->p_type != PT_LOAD)
            continue;
        unsigned char *start = mapping->extent.size ? mapping->extent.start : base + at->p_vaddr;
        mapping->extent = (struct span){start, (size_t)(base + at->p_vaddr + at->p_memsz - start)};
    }
    mapping->records = (struct span){base + file->descriptor->sh_addr, file->descriptor->sh_size};
    if (!(file->home->p_flags & PF_W))
        mapping->protection = PROT_READ | (file->home->p_flags & PF_X ? PROT_EXEC : 0);
    return HSRTS_OK;
}

void mapping_set_writable(const struct mapping *mapping, bool writable)
{
    if (!mapping->protection)
        return;
    size_t skipped = (uintptr_t)mapping->records.start % (size_t)sysconf(_SC_PAGESIZE);
    mprotect(mapping->records.start - skipped, skipped + mapping->records.size,
             writable ? PROT_READ | PROT_WRITE : mapping->protection);
}

bool mapping_close(struct mapping *mapping)
{
    Dl_info info;
    dlclose(mapping->handle);
    return !dladdr(mapping->records.start, &info);
}

struct span platform_keep_records(void *start, void *stop)
{
    Dl_info info;
    if (start != stop && dladdr(start, &info))
        dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
    return (struct span){start, (size_t)((char *)stop - (char *)start)};
}

/* The steps of fusing, in order: plan, lay out, relocate, write. */
#include "layouts/fuse.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/path.h"
#include "base/stage.h"
#include "layouts/fuse/joined.h"
#include "layouts/fuse/pack.h"
#include "layouts/fuse/place.h"
#include "layouts/fuse/plan.h"
#include "layouts/fuse/tables.h"
#include "layouts/fuse/unwind.h"
#include "layouts/fuse/write.h"
#include "layouts/helpers/fuse/tables.h"

/* Bounds on what the fuser adds of its own. */
enum {
    OWN_SEGMENTS = 16,
    OWN_TAGS = 32
};

struct build_note {
    Elf64_Nhdr header;
    char owner[4];
    XXH128_canonical_t id;
};

struct fusion {
    const struct fuse_request *request;
    struct parts parts;
    struct part **members; /* in the order in which they are initialised */
    size_t count;

    struct canvas canvas;
    struct starter starter;
    struct interface interface;
    struct fixups fixups;
    struct bytes sealed, dynamic;
    struct names names;
    Elf64_Shdr thread_locals;
    size_t note_section;
};

static void list_members(struct fusion *fusion, struct fuse_result *result)
{
    const struct parts *parts = &fusion->parts;
    fusion->members = XNEWVEC(struct part *, parts->count);
    for (size_t i = 0; i < parts->count; i++) {
        struct part *part = parts->init_order[i];
        if (part->is_member) {
            fusion->members[fusion->count++] = part;
            strlist_add(&result->members, part->file->dso.path);
        } else if (part->reason) {
            strlist_add(&result->kept, part->file->dso.path);
            strlist_add(&result->reasons, part->reason);
        }
    }
}

static void reserve_headers(struct fusion *fusion)
{
    struct canvas *canvas = &fusion->canvas;
    size_t segments = OWN_SEGMENTS;
    for (size_t i = 0; i < fusion->count; i++) {
        const struct dso *dso = &fusion->members[i]->file->dso;
        for (size_t at = 0; at < dso->segment_count; at++)
            segments += dso->segments[at].p_type == PT_LOAD;
    }
    canvas_begin_segment(canvas, PF_R);
    canvas->size = sizeof(Elf64_Ehdr) + segments * sizeof(Elf64_Phdr);
    Elf64_Shdr note = {
        .sh_type = SHT_NOTE, .sh_size = sizeof(struct build_note), .sh_addralign = 4};
    fusion->note_section = canvas_add(canvas, ".note.gnu.build-id", note, NULL);
    canvas_cover(canvas, PT_NOTE, fusion->note_section);
    Elf64_Phdr stack = {.p_type = PT_GNU_STACK, .p_flags = PF_R | PF_W};
    BYTES_ADD(&canvas->segments, stack);
}

/* musl gives malloc the rest of a writable segment's first and last pages, which sealing would then
 * make read-only. Segments of whole pages have no rest. */
static void claim_whole_pages(struct canvas *canvas)
{
    Elf64_Phdr *load = canvas->loads.data;
    for (size_t left = BYTES_COUNT(&canvas->loads, Elf64_Phdr); left--; load++) {
        if (!(load->p_flags & PF_W))
            continue;
        GElf_Xword before = load->p_vaddr % load->p_align;
        load->p_vaddr -= before;
        load->p_filesz += before;
        load->p_memsz = align_up(load->p_memsz + before, load->p_align);
    }
}

static bool lay_out(struct fusion *fusion, const char *scratch, struct error *error)
{
    canvas_init(&fusion->canvas, machine_of(&fusion->members[0]->file->dso));
    reserve_headers(fusion);
    if (!starter_place(&fusion->starter, &fusion->canvas, fusion->request->compiler, scratch,
                       error))
        return false;
    for (size_t i = 0; i < fusion->count; i++) {
        struct part *member = fusion->members[i];
        const struct dso *dso = &member->file->dso;
        if (!place_library(&fusion->canvas, dso, lbasename(dso->path), &member->bias, error))
            return false;
        const GElf_Phdr *relro = dso_segment(dso, PT_GNU_RELRO);
        if (relro) {
            struct starter_span span = {(uint32_t)(relro->p_vaddr + member->bias),
                                        (uint32_t)relro->p_memsz};
            BYTES_ADD(&fusion->sealed, span);
        }
    }
    if (fusion->request->maps[0].is_musl)
        claim_whole_pages(&fusion->canvas);
    fusion->thread_locals = joined_plan_thread_locals(fusion->members, fusion->count);
    return true;
}

static void relocate(struct fusion *fusion)
{
    interface_gather(&fusion->interface, &fusion->parts);
    for (size_t i = 0; i < fusion->count; i++)
        relocate_member(&fusion->canvas, &fusion->parts, fusion->members[i], &fusion->interface,
                        &fusion->fixups);
}

/* Named for its contents, so that another bundle's fused object can never stand in for it. */
static char *name_object(struct fusion *fusion)
{
    struct canvas *canvas = &fusion->canvas;
    XXH64_hash_t seed = fusion->request->form;
    for (const struct entry *entry = fusion->interface.entries; entry; entry = entry->hh.next)
        seed = XXH3_64bits_withSeed(entry->key, strlen(entry->key), seed);
    XXH128_hash_t digest = XXH3_128bits_withSeed(canvas->memory, canvas->size, seed);
    struct build_note note = {.header = {sizeof note.owner, sizeof note.id, NT_GNU_BUILD_ID},
                              .owner = "GNU"};
    XXH128_canonicalFromHash(&note.id, digest);
    memcpy(canvas->memory + canvas_section(canvas, fusion->note_section)->sh_addr, &note,
           sizeof note);
    return xasprintf("libsoflav-fused-%016llx.so", (unsigned long long)digest.high64);
}

static void tag_list(struct fusion *fusion, GElf_Sxword tag, GElf_Sxword size_tag, size_t index)
{
    const Elf64_Shdr *section = canvas_section(&fusion->canvas, index);
    tables_tag(&fusion->dynamic, tag, section->sh_addr);
    tables_tag(&fusion->dynamic, size_tag, section->sh_size);
}

static void tag_flags(struct fusion *fusion)
{
    GElf_Xword flags = DF_BIND_NOW, flags_1 = DF_1_NOW;
    for (size_t i = 0; i < fusion->count; i++) {
        flags |= dso_tag(&fusion->members[i]->file->dso, DT_FLAGS) & DF_STATIC_TLS;
        flags_1 |= dso_tag(&fusion->members[i]->file->dso, DT_FLAGS_1) & DF_1_NODELETE;
    }
    tables_tag(&fusion->dynamic, DT_FLAGS, flags);
    tables_tag(&fusion->dynamic, DT_FLAGS_1, flags_1);
}

/* The fuser's own writable segment, all of which becomes read-only after relocation. Returns the
 * index of .dynamic, which is filled in last. */
static size_t add_own_data(struct fusion *fusion, struct packing *packing)
{
    struct canvas *canvas = &fusion->canvas;
    canvas_begin_segment(canvas, PF_R | PF_W);
    Elf64_Phdr relro = {
        .p_type = PT_GNU_RELRO, .p_flags = PF_R, .p_vaddr = canvas->size, .p_align = 1};
    joined_add_thread_locals(canvas, fusion->members, fusion->count, fusion->thread_locals);
    tag_list(fusion, DT_INIT_ARRAY, DT_INIT_ARRAYSZ,
             joined_add_constructors(canvas, fusion->members, fusion->count, fusion->starter.seal));
    tag_list(fusion, DT_FINI_ARRAY, DT_FINI_ARRAYSZ,
             joined_add_destructors(canvas, fusion->members, fusion->count));
    tag_flags(fusion);

    size_t tags = OWN_TAGS + fusion->interface.needed.count;
    Elf64_Shdr dynamic = {.sh_type = SHT_DYNAMIC,
                          .sh_size = tags * sizeof(Elf64_Dyn),
                          .sh_entsize = sizeof(Elf64_Dyn)};
    size_t index = canvas_add(canvas, ".dynamic", dynamic, NULL);
    canvas_cover(canvas, PT_DYNAMIC, index);
    /* The loader protects whole pages, so the GOT runs to the end of one. */
    packing->got = canvas->size;
    packing->got_count = fusion->interface.import_count + 1;
    GElf_Addr end =
        align_up(packing->got + packing->got_count * sizeof(GElf_Addr), canvas->machine->page_size);
    canvas_add(canvas, ".got", (Elf64_Shdr){.sh_type = SHT_PROGBITS, .sh_size = end - packing->got},
               NULL);
    relro.p_filesz = relro.p_memsz = end - relro.p_vaddr;
    BYTES_ADD(&canvas->segments, relro);
    return index;
}

static void add_own_segments(struct fusion *fusion, const char *name)
{
    const struct fuse_request *request = fusion->request;
    struct canvas *canvas = &fusion->canvas;
    bool is_musl = request->maps[0].is_musl;
    struct packing packing = {
        /* musl has no indirect relocations. */
        .form = is_musl && request->form == FUSE_FAST ? FUSE_PLAIN : request->form,
        .starter = &fusion->starter,
        .fixups = &fusion->fixups,
        .sealed = &fusion->sealed,
    };
    size_t dynamic_section = add_own_data(fusion, &packing);

    canvas_begin_segment(canvas, PF_R);
    packing.symbol_section = tables_add(canvas, &fusion->interface, name, request->runpath,
                                        packing.form == FUSE_RELR && !is_musl, &fusion->dynamic);
    pack_relocations(canvas, &packing, &fusion->dynamic);
    unwind_add(canvas, fusion->members, fusion->count);

    Elf64_Shdr *dynamic = canvas_section(canvas, dynamic_section);
    dynamic->sh_link = canvas_section(canvas, packing.symbol_section)->sh_link;
    memcpy(canvas->memory + dynamic->sh_addr, fusion->dynamic.data, fusion->dynamic.size);
}

static bool run_steps(struct fusion *fusion, struct fuse_result *result, struct error *error)
{
    const struct fuse_request *request = fusion->request;
    if (!parts_build(&fusion->parts, request, error) || !plan_members(&fusion->parts, error))
        return false;
    list_members(fusion, result);
    if (!fusion->count)
        return true;

    AUTO_FREE char *unnamed = path_join(request->directory, "fused");
    AUTO_STAGE struct stage scratch = {0};
    if (!stage_begin(&scratch, unnamed, error) || !lay_out(fusion, scratch.holder, error))
        return false;
    relocate(fusion);
    result->name = name_object(fusion);
    add_own_segments(fusion, result->name);
    names_gather(&fusion->names, &fusion->canvas, fusion->members, fusion->count);
    AUTO_FREE char *path = path_join(request->directory, result->name);
    return write_canvas(&fusion->canvas, &fusion->names, path, error);
}

bool fuse(const struct fuse_request *request, struct fuse_result *result, struct error *error)
{
    *result = (struct fuse_result){0};
    struct fusion fusion = {.request = request};
    bool fused = run_steps(&fusion, result, error);
    struct bytes *const lists[] = {
        &fusion.fixups.imports, &fusion.fixups.others, &fusion.fixups.indirect, &fusion.sealed,
        &fusion.dynamic,        &fusion.names.symbols, &fusion.names.strings};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        bytes_free(lists[i]);
    interface_free(&fusion.interface);
    canvas_free(&fusion.canvas);
    free(fusion.members);
    parts_free(&fusion.parts);
    return fused;
}

void fuse_result_free(struct fuse_result *result)
{
    free(result->name);
    strlist_free(&result->members);
    strlist_free(&result->kept);
    strlist_free(&result->reasons);
    *result = (struct fuse_result){0};
}

#include "elf/edit/rewrite.h"

#include <string.h>

#include "base/alloc.h"
#include "elf/symbols.h"

/* A string to be written, and the field that will refer to it. */
struct name {
    const char *text;
    size_t record; /* a file offset */
    struct field field;
    size_t offset; /* in the string table; 0 until it is placed */
};

struct rewrite {
    struct image *image;
    const struct goal *goal;

    /* A working copy of the string table. Linkers let a string be the tail of another, so use is
     * tracked byte by byte. */
    char *strings, *used;
    size_t strings_at, strings_size;

    size_t dynamic_at, capacity; /* not counting the final DT_NULL */
    GElf_Dyn *entries;
    size_t entry_count;
    struct name *names;
    size_t name_count;
    size_t base_version; /* the definition that takes the new SONAME, or 0 */
};

static void rewrite_free(struct rewrite *rewrite)
{
    free(rewrite->strings);
    free(rewrite->used);
    free(rewrite->entries);
    free(rewrite->names);
}

static bool keep_string(struct rewrite *rewrite, size_t offset)
{
    if (offset >= rewrite->strings_size)
        return false;
    for (; !rewrite->used[offset]; offset++) {
        rewrite->used[offset] = true;
        if (!rewrite->strings[offset])
            break;
    }
    return true;
}

static void add_name(struct rewrite *rewrite, const char *text, size_t record, struct field field)
{
    rewrite->names = array_grow(rewrite->names, rewrite->name_count, sizeof *rewrite->names);
    rewrite->names[rewrite->name_count++] = (struct name){text, record, field, 0};
}

static size_t entry_at(const struct rewrite *rewrite, size_t index)
{
    return rewrite->dynamic_at + index * IMAGE_SIZEOF(rewrite->image, Dyn);
}

static void add_entry(struct rewrite *rewrite, GElf_Sxword tag, GElf_Xword value)
{
    rewrite->entries = array_grow(rewrite->entries, rewrite->entry_count, sizeof(GElf_Dyn));
    rewrite->entries[rewrite->entry_count++] = (GElf_Dyn){tag, {value}};
}

static void add_named_entry(struct rewrite *rewrite, GElf_Sxword tag, const char *text)
{
    if (!text)
        return;
    add_name(rewrite, text, entry_at(rewrite, rewrite->entry_count),
             FIELD(rewrite->image, Dyn, d_un));
    add_entry(rewrite, tag, 0);
}

static bool plan_entries(struct rewrite *rewrite)
{
    const struct goal *goal = rewrite->goal;
    const struct dso *dso = &rewrite->image->dso;
    for (size_t i = 0; i < goal->needed.count; i++)
        add_named_entry(rewrite, DT_NEEDED, goal->needed.items[i]);
    add_named_entry(rewrite, DT_SONAME, goal->soname);
    add_named_entry(rewrite, DT_RPATH, goal->rpath);
    add_named_entry(rewrite, DT_RUNPATH, goal->runpath);
    if (goal->flags)
        add_entry(rewrite, DT_FLAGS_1, goal->flags);
    for (size_t i = 0; i < dso->dynamic_count; i++) {
        GElf_Sxword tag = dso->dynamic[i].d_tag;
        GElf_Xword value = dso->dynamic[i].d_un.d_val;
        bool is_string = tag == DT_AUXILIARY || tag == DT_FILTER || tag == DT_CONFIG ||
                         tag == DT_AUDIT || tag == DT_DEPAUDIT;
        if (is_string && !keep_string(rewrite, value))
            return false;
        if (!goal_states_tag(tag))
            add_entry(rewrite, tag, value);
    }
    return true;
}

/* `count` is what the loader can reach. The section may hold more, which linkers read. */
static bool keep_symbol_names(struct rewrite *rewrite, size_t count)
{
    const struct image *image = rewrite->image;
    GElf_Addr address = dso_tag(&image->dso, DT_SYMTAB);
    size_t size = IMAGE_SIZEOF(image, Sym);
    const GElf_Shdr *section = image_find_section(image, SHT_DYNSYM, address);
    if (section && section->sh_size / size > count)
        count = section->sh_size / size;
    size_t at = image_offset(image, address, count * size);
    for (size_t i = 0; i < count; i++)
        if (!at || !keep_string(rewrite, IMAGE_GET(image, at + i * size, Sym, st_name)))
            return false;
    return true;
}

/* Keeps the names in a chain of auxiliary version records. */
static bool keep_chain(struct rewrite *rewrite, GElf_Addr address, struct field name,
                       struct field next)
{
    for (size_t step = 1; step; address += step) {
        size_t at = image_offset(rewrite->image, address, next.offset + next.size);
        if (!at || !keep_string(rewrite, image_get(rewrite->image, at, name)))
            return false;
        step = image_get(rewrite->image, at, next);
    }
    return true;
}

static bool plan_needed_versions(struct rewrite *rewrite)
{
    const struct image *image = rewrite->image;
    GElf_Addr address = dso_tag(&image->dso, DT_VERNEED);
    for (size_t step = address != 0; step; address += step) {
        size_t at = image_offset(image, address, sizeof(GElf_Verneed));
        if (!at || IMAGE_GET(image, at, Verneed, vn_file) >= rewrite->strings_size ||
            !keep_chain(rewrite, address + IMAGE_GET(image, at, Verneed, vn_aux),
                        FIELD(image, Vernaux, vna_name), FIELD(image, Vernaux, vna_next)))
            return false;
        size_t file = rewrite->strings_at + IMAGE_GET(image, at, Verneed, vn_file);
        add_name(rewrite, goal_rename(rewrite->goal, (const char *)image->bytes + file), at,
                 FIELD(image, Verneed, vn_file));
        step = IMAGE_GET(image, at, Verneed, vn_next);
    }
    return true;
}

/* The base definition repeats the SONAME, and follows it. But under --default-symver, ld shares its
 * name record with a version that symbols have, and then it must stay. */
static bool plan_defined_versions(struct rewrite *rewrite)
{
    const struct image *image = rewrite->image;
    const char *soname = rewrite->goal->edit->soname;
    GElf_Addr address = dso_tag(&image->dso, DT_VERDEF);
    size_t base_name = 0;
    for (size_t step = address != 0; step; address += step) {
        size_t at = image_offset(image, address, sizeof(GElf_Verdef));
        GElf_Addr names = at ? address + IMAGE_GET(image, at, Verdef, vd_aux) : 0;
        size_t name = image_offset(image, names, sizeof(GElf_Verdaux));
        if (!at || !name)
            return false;
        if (soname && !base_name && (IMAGE_GET(image, at, Verdef, vd_flags) & VER_FLG_BASE)) {
            rewrite->base_version = at;
            base_name = name;
        } else {
            if (name == base_name)
                rewrite->base_version = 0;
            if (!keep_chain(rewrite, names, FIELD(image, Verdaux, vda_name),
                            FIELD(image, Verdaux, vda_next)))
                return false;
        }
        step = IMAGE_GET(image, at, Verdef, vd_next);
    }
    if (rewrite->base_version)
        add_name(rewrite, soname, base_name, FIELD(image, Verdaux, vda_name));
    return true;
}

static bool find_tables(struct rewrite *rewrite)
{
    const struct image *image = rewrite->image;
    const GElf_Phdr *segment = dso_segment(&image->dso, PT_DYNAMIC);
    size_t size = dso_tag(&image->dso, DT_STRSZ);
    rewrite->strings_at = image_offset(image, dso_tag(&image->dso, DT_STRTAB), size);
    if (!segment || !size || !rewrite->strings_at || image->bytes[rewrite->strings_at + size - 1])
        return false;
    rewrite->strings = xmemdup(image->bytes + rewrite->strings_at, size, size);
    rewrite->used = xcalloc(size, 1);
    rewrite->strings_size = size;
    rewrite->dynamic_at = image_offset(image, segment->p_vaddr, segment->p_filesz);
    rewrite->capacity = segment->p_filesz / IMAGE_SIZEOF(image, Dyn) - 1;
    return rewrite->dynamic_at && keep_string(rewrite, 0) && keep_string(rewrite, size - 1);
}

static bool place_on_equal_string(struct rewrite *rewrite, struct name *name)
{
    const char *found =
        memmem(rewrite->strings + 1, rewrite->strings_size - 1, name->text, strlen(name->text) + 1);
    if (found)
        name->offset = (size_t)(found - rewrite->strings);
    return found && keep_string(rewrite, name->offset);
}

static bool place_in_unused_bytes(struct rewrite *rewrite, struct name *name)
{
    size_t size = strlen(name->text) + 1;
    AUTO_FREE char *gap = xcalloc(size, 1);
    const char *found = memmem(rewrite->used, rewrite->strings_size, gap, size);
    if (!found)
        return false;
    name->offset = (size_t)(found - rewrite->used);
    memcpy(rewrite->strings + name->offset, name->text, size);
    return keep_string(rewrite, name->offset);
}

/* Returns how many bytes found no place. */
static size_t place_names(struct rewrite *rewrite)
{
    for (size_t i = 0; i < rewrite->name_count; i++)
        place_on_equal_string(rewrite, &rewrite->names[i]);
    /* So that no old path lingers in the file. */
    for (size_t i = 0; i < rewrite->strings_size; i++)
        if (!rewrite->used[i])
            rewrite->strings[i] = '\0';
    size_t missing = 0;
    for (size_t i = 0; i < rewrite->name_count; i++) {
        struct name *name = &rewrite->names[i];
        if (!name->offset && !place_on_equal_string(rewrite, name) &&
            !place_in_unused_bytes(rewrite, name))
            missing += strlen(name->text) + 1;
    }
    return missing;
}

static void clear_executable_stack(struct image *image)
{
    for (size_t i = 0; i < image->dso.segment_count; i++)
        if (image->dso.segments[i].p_type == PT_GNU_STACK)
            IMAGE_SET(image, image_segment(image, i), Phdr, p_flags,
                      image->dso.segments[i].p_flags & ~(GElf_Word)PF_X);
}

static void weaken_import(struct image *image, const struct goal *goal,
                          const struct symbols *symbols)
{
    size_t size = IMAGE_SIZEOF(image, Sym);
    size_t at = image_offset(image, dso_tag(&image->dso, DT_SYMTAB), symbols->count * size);
    for (size_t i = 1; i < symbols->count; i++) {
        struct symbol symbol = symbols_at(symbols, i);
        if (goal_weakens(goal, &symbol))
            IMAGE_SET(image, at + i * size, Sym, st_info, GELF_ST_INFO(STB_WEAK, symbol.type));
    }
}

static void write_plan(const struct rewrite *rewrite)
{
    struct image *image = rewrite->image;
    const struct edit *edit = rewrite->goal->edit;
    for (size_t i = 0; i <= rewrite->capacity; i++) {
        GElf_Dyn entry = i < rewrite->entry_count ? rewrite->entries[i] : (GElf_Dyn){0};
        IMAGE_SET(image, entry_at(rewrite, i), Dyn, d_tag, (uint64_t)entry.d_tag);
        IMAGE_SET(image, entry_at(rewrite, i), Dyn, d_un, entry.d_un.d_val);
    }
    for (size_t i = 0; i < rewrite->name_count; i++) {
        const struct name *name = &rewrite->names[i];
        image_set(image, name->record, name->field, name->offset);
    }
    memcpy(image->bytes + rewrite->strings_at, rewrite->strings, rewrite->strings_size);
    if (rewrite->base_version)
        IMAGE_SET(image, rewrite->base_version, Verdef, vd_hash, elf_hash(edit->soname));
    if (edit->no_executable_stack)
        clear_executable_stack(image);
}

bool rewrite_image(struct image *image, const struct goal *goal, struct shortfall *shortfall,
                   struct error *error)
{
    __attribute__((cleanup(rewrite_free))) struct rewrite rewrite = {.image = image, .goal = goal};
    AUTO_SYMBOLS struct symbols symbols = {0};
    if (!symbols_read(&symbols, &image->dso, error))
        return false;
    if (!find_tables(&rewrite) || !plan_entries(&rewrite) ||
        !keep_symbol_names(&rewrite, symbols.count) || !plan_needed_versions(&rewrite) ||
        !plan_defined_versions(&rewrite))
        return fail(error, "damaged: its dynamic tables point outside the file");
    *shortfall = (struct shortfall){.bytes = place_names(&rewrite)};
    if (rewrite.entry_count > rewrite.capacity)
        shortfall->entries = rewrite.entry_count - rewrite.capacity;
    if (!shortfall->entries && !shortfall->bytes) {
        write_plan(&rewrite);
        weaken_import(image, goal, &symbols);
    }
    return true;
}

#include "layouts/fuse/relocate.h"

#include "elf/relocations.h"
#include "layouts/fuse/relr.h"

enum {
    WORD = sizeof(GElf_Addr)
};

struct relocator {
    struct canvas *canvas;
    struct parts *parts;
    struct part *member;
    struct interface *interface;
    struct fixups *fixups;
    struct entry **entries; /* by the member's symbol index, as they are met */
    struct bytes *offsets;  /* fixup: thread-local offsets, which are written last */
};

static void point(const struct relocator *relocator, GElf_Addr address, GElf_Addr target)
{
    struct fixup fixup = {address, (GElf_Sxword)target, NULL, KIND_RELATIVE};
    if (address % WORD)
        BYTES_ADD(&relocator->fixups->others, fixup);
    else
        canvas_set_pointer(relocator->canvas, address, target);
}

static void leave_symbolic(const struct relocator *relocator, struct fixup fixup, size_t index)
{
    if (!relocator->entries[index])
        relocator->entries[index] =
            interface_refer(relocator->interface, relocator->parts, relocator->member, index);
    fixup.symbol = relocator->entries[index];
    bool is_import = fixup.kind == KIND_ADDRESS && fixup.address % WORD == 0;
    BYTES_ADD(is_import ? &relocator->fixups->imports : &relocator->fixups->others, fixup);
}

/* `base` is where the provider's thread-local data lies in the joined block. */
static void bind_thread_local(const struct relocator *relocator, struct fixup fixup, GElf_Addr base,
                              GElf_Addr value)
{
    struct canvas *canvas = relocator->canvas;
    if (fixup.kind == KIND_TLS_MODULE) /* the next word is an offset, maybe with no relocation */
        canvas_set_word(canvas, fixup.address + WORD,
                        canvas_word(canvas, fixup.address + WORD) + base);
    else
        fixup.addend = (GElf_Sxword)((GElf_Addr)fixup.addend + base + value);
    BYTES_ADD(fixup.kind == KIND_TLS_OFFSET ? relocator->offsets : &relocator->fixups->others,
              fixup);
}

static void bind_to_symbol(const struct relocator *relocator, struct fixup fixup, size_t index)
{
    struct binding binding = {.provider = relocator->member};
    struct symbol target = {.section = SHN_ABS};
    if (index) {
        binding = parts_binding(relocator->parts, relocator->member, index);
        if (binding.provider)
            target = symbols_at(&binding.provider->file->symbols, binding.index);
    }
    /* The loader keeps one instance of a unique symbol for the whole process. */
    if (!binding.provider || !binding.provider->is_member || binding.is_interposed ||
        target.binding == STB_GNU_UNIQUE) {
        leave_symbolic(relocator, fixup, index);
        return;
    }
    GElf_Addr value = interface_value(binding.provider, &target);
    if (fixup.kind != KIND_ADDRESS) {
        bind_thread_local(relocator, fixup, binding.provider->tls_offset, target.value);
    } else if (target.type == STT_GNU_IFUNC) {
        fixup = (struct fixup){fixup.address, (GElf_Sxword)value, NULL, KIND_INDIRECT};
        BYTES_ADD(&relocator->fixups->indirect, fixup);
    } else if (target.section == SHN_ABS) {
        canvas_set_word(relocator->canvas, fixup.address, value + (GElf_Addr)fixup.addend);
    } else {
        point(relocator, fixup.address, value + (GElf_Addr)fixup.addend);
    }
}

static void relocate_entry(const struct relocator *relocator, struct relocation entry)
{
    GElf_Addr bias = relocator->member->bias;
    struct fixup fixup = {entry.address + bias, entry.addend, NULL,
                          machine_kind(relocator->canvas->machine, entry.type)};
    if (fixup.kind == KIND_GOT || fixup.kind == KIND_PLT)
        fixup.kind = KIND_ADDRESS;
    if (fixup.kind == KIND_RELATIVE) {
        point(relocator, fixup.address, (GElf_Addr)entry.addend + bias);
    } else if (fixup.kind == KIND_INDIRECT) {
        fixup.addend = (GElf_Sxword)((GElf_Addr)entry.addend + bias);
        BYTES_ADD(&relocator->fixups->indirect, fixup);
    } else if (fixup.kind != KIND_NONE) {
        bind_to_symbol(relocator, fixup, entry.symbol);
    }
}

static void relocate_packed(const struct relocator *relocator)
{
    struct relr cursor;
    relr_begin(&cursor, &relocator->member->file->dso);
    GElf_Addr bias = relocator->member->bias;
    for (GElf_Addr at; relr_next(&cursor, &at);)
        point(relocator, at + bias, canvas_word(relocator->canvas, at + bias) + bias);
}

void relocate_member(struct canvas *canvas, struct parts *parts, struct part *member,
                     struct interface *interface, struct fixups *fixups)
{
    AUTO_FREE struct entry **entries = XCNEWVEC(struct entry *, member->file->symbols.count + 1);
    AUTO_BYTES struct bytes offsets = {0};
    struct relocator relocator = {canvas, parts, member, interface, fixups, entries, &offsets};
    relocate_packed(&relocator);
    struct relocations cursor;
    struct error checked_by_the_plan;
    relocations_begin(&cursor, &member->file->dso, &checked_by_the_plan);
    for (struct relocation entry; relocations_next(&cursor, &entry);)
        relocate_entry(&relocator, entry);
    const struct fixup *offset = offsets.data;
    for (size_t left = BYTES_COUNT(&offsets, struct fixup); left--; offset++)
        canvas_set_word(canvas, offset->address, (uint64_t)offset->addend);
}

/* An ELF file's dynamic section, symbols, versions, relocations and constructors. */
#include "tests/fuzz/fuzz.h"

#include "base/text.h"
#include "elf/constructors.h"
#include "elf/relocations.h"

static void read_symbols(const struct dso *dso)
{
    AUTO_SYMBOLS struct symbols symbols = {0};
    struct error error;
    if (!symbols_read(&symbols, dso, &error))
        return;
    for (size_t i = 0; i < symbols.count; i++) {
        struct symbol symbol = symbols_at(&symbols, i);
        text_touch(symbol.version);
        text_touch(symbol.version_file);
        size_t found = symbols_find(&symbols, symbol.name, 0);
        assert(!found || text_equal(symbols_at(&symbols, found).name, symbol.name));
        size_t next = found ? symbols_find(&symbols, symbol.name, found) : 0;
        assert(!next || (next > found && next < symbols.count));
    }
    constructors_matter(dso, &symbols);
    constructor_is_idle(dso, &symbols, dso_tag(dso, DT_INIT));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    input_write("input", data, size);
    /* A sanitizer sees the bounds of what is read, and not of what is mapped. */
    for (enum dso_access access = DSO_READ; access <= DSO_MAPPED; access++) {
        AUTO_DSO struct dso dso = {0};
        struct error error;
        if (!dso_open(&dso, "input", access, &error))
            continue;
        dso_is_program(&dso);
        read_symbols(&dso);
        struct relocations cursor;
        struct relocation relocation;
        for (bool more = relocations_begin(&cursor, &dso, &error); more;)
            more = relocations_next(&cursor, &relocation);
    }
    return 0;
}

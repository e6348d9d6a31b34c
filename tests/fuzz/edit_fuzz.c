/* An ELF file that is edited: the result records what was asked for, or there is none. */
#include "tests/fuzz/fuzz.h"

#include <unistd.h>

#include "base/text.h"
#include "elf/dso.h"
#include "elf/edit.h"

static void check_edit(const struct edit *edit)
{
    struct error error;
    if (!edit_copy("input", "output", edit, &error)) {
        assert(access("output", F_OK) != 0);
        return;
    }
    AUTO_DSO struct dso dso = {0};
    assert(dso_open(&dso, "output", DSO_READ, &error));
    assert(!edit->soname || text_equal(dso.soname, edit->soname));
    assert(*edit->runpath ? text_equal(dso.runpath, edit->runpath) : !dso.runpath);
    unlink("output");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    input_write("input", data, size);
    unlink("output");
    AUTO_STRLIST struct strlist needed = {0};
    AUTO_STRLIST struct strlist renamed = {0};
    strlist_add_each(&needed, "a", "b", "c", "d", "e", "f", "g", "libc.so.6", "libtoy.so.1", NULL);
    strlist_add_each(&renamed, "libc.so.6", "libc-with-a-longer-name.so.6", NULL);
    check_edit(&(struct edit){.runpath = "", .weakened = "puts", .no_executable_stack = true});
    check_edit(&(struct edit){.runpath = "$ORIGIN/../lib", .renamed = &renamed});
    check_edit(
        &(struct edit){.runpath = "/", .soname = "new.so", .needed = &needed, .no_delete = true});
    return 0;
}

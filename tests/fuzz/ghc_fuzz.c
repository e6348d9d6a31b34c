/* What an installation says of itself. The one input is its `ghc --info`, its statistics file and
 * its only package description. */
#include "tests/fuzz/fuzz.h"

#include <string.h>
#include <sys/stat.h>

#include "base/process.h"
#include "base/text.h"
#include "layouts/ghc_install.h"

static const char *answer;

__typeof__(process_run) run_on_paper __asm__("__wrap_process_run");
__typeof__(ghc_packages_read) read_really __asm__("__real_ghc_packages_read");
__typeof__(ghc_packages_read) read_scratch __asm__("__wrap_ghc_packages_read");

bool run_on_paper(char *const argv[], char **output, struct error *error)
{
    (void)error;
    if (output)
        *output = xstrdup(answer);
    for (; *argv; argv++)
        if (text_after(*argv, "-t"))
            input_write(*argv + 2, answer, strlen(answer));
    return true;
}

bool read_scratch(struct ghc_packages *packages, const char *database, const char *libdir,
                  const char *suffix, struct error *error)
{
    text_touch(database);
    return read_really(packages, "./database", libdir, suffix, error);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_FREE char *text = input_text(data, size);
    answer = text;
    mkdir("database", 0700);
    input_write("database/package.conf", data, size);
    struct ghc_install install;
    struct error error;
    if (ghc_install_read(&install, "/bin/false", &error))
        assert(install.version && install.packages.runtime_directories.count);
    ghc_install_free(&install);
    answer = NULL;
    return 0;
}

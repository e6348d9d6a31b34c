#include "cli/hosted.h"

const struct command command_repl = {
    .name = "repl",
    .arguments = "[--cc COMPILER] [--path DIRECTORY]...",
    .summary = "Compile, load and run C a phrase at a time.",
    .options = "  --cc COMPILER     the compiler and its options; the default is $CC, then cc\n"
               "  --path DIRECTORY  add to the load path of `require`\n",
    .example = "echo '6 * 7' | soflav repl --cc tcc",
    .run = hosted_run,
};

/* The module commands that run in host/module/, which has the runtime. */
#include "cli/hosted.h"

const struct command command_module_build = {
    .name = "module build",
    .arguments = "[OPTIONS] SOURCE...",
    .summary = "Build a module from C sources, objects and archives, with $CC.",
    .options =
        "  -o FILE          the file to write, or its directory (default: the module's name)\n"
        "  -c               make an object to link into a host\n"
        "  --whole-archive  take every member of the archives, needed or not\n"
        "  -I, -D, -L, -l and any other flag go to the compiler, in order\n",
    .example = "soflav module build hello.c -lm",
    .run = hosted_run,
};

const struct command command_module_info = {
    .name = "module info",
    .arguments = "[--json] FILE",
    .summary = "Show what a module provides and requires, and its docs, without running it.",
    .options = "  --json  print one JSON object\n",
    .example = "soflav module info hello.so",
    .run = hosted_run,
};

const struct command command_module_load = {
    .name = "module load",
    .arguments = "[--path DIR] FILE... [--call PRIMITIVE [ARG...]]",
    .summary = "Try modules in a host, and call a primitive.",
    .options = "  --path DIR                 look here for required modules; may be repeated\n"
               "  --call PRIMITIVE [ARG...]  call it and print the result; comes last\n"
               "  +RTS FLAG... -RTS          flags for the runtime\n",
    .example = "soflav module load hello.so --call hello_add 2 3",
    .run = hosted_run,
};

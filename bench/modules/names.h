/* Where the benchmark's plugins are: plugin N is KIND/(N mod DIRECTORIES)/mN.so. Every KIND has
 * five letters, because the system's loader compares each new path with all earlier ones. */
#ifndef BENCH_MODULES_NAMES_H
#define BENCH_MODULES_NAMES_H

enum {
    DIRECTORIES = 20,
    NAME_SIZE = 4096
};

#define NAME_FORMAT "m%05ld"
#define DIRECTORY_FORMAT "%s/%02ld"
#define FILE_FORMAT DIRECTORY_FORMAT "/" NAME_FORMAT ".so"

#endif

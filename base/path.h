/* File names. Every string returned here is the caller's to free. For a path's last component,
 * use libiberty's lbasename. */
#ifndef SOFLAV_BASE_PATH_H
#define SOFLAV_BASE_PATH_H

#include "base/error.h"

char *path_join(const char *directory, const char *name);
/* The directory part: "." for a bare name. */
char *path_parent(const char *path);
/* Absolute, with links followed as far as the path exists. The rest of it need not. */
char *path_resolve(const char *path);
bool path_exists(const char *path);
bool path_is_directory(const char *path);
/* Whether both exist and are one file, by device and inode. */
bool path_same_file(const char *a, const char *b);
/* Whether `path` is `directory` or lies below it, once links are followed. */
bool path_is_within(const char *path, const char *directory);
/* The running program, absolute and with symbolic links resolved; NULL if it is gone. */
char *path_of_self(void);

/* The first executable file called `name` on $PATH that `reject` (which may be NULL) does not
 * turn down, or NULL. A name with a slash is the only candidate. */
char *path_find_program(const char *name, bool (*reject)(const char *path));
/* The same in the colon-separated directories of `search`, which may be NULL. */
char *path_find_program_in(const char *search, const char *name, bool (*reject)(const char *path));

/* Fails if the loader would misread `directory` as an entry of RUNPATH or LD_LIBRARY_PATH. */
bool path_check_searchable(const char *directory, struct error *error);

#endif

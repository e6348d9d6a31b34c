/* The file system as the modelled process sees it: inside a root, if there is one, and with each
 * answer remembered. It owns every `struct file`; strings returned are the caller's to free. */
#ifndef SOFLAV_ELF_LOADER_FILES_H
#define SOFLAV_ELF_LOADER_FILES_H

#include "base/table.h"
#include "elf/dso.h"

struct files {
    char *root;               /* absolute and resolved; NULL for the real one */
    char *cwd;                /* inside the root */
    struct table by_identity; /* the newest reading of each file; it owns the older ones */
    struct table by_path, directories, real_directories;
};

struct file {
    int open_errno; /* 0 if it can be opened */
    char *damage;   /* why it cannot be read as ELF, with its name; NULL if `dso` is valid */
    struct dso dso; /* detached. If it is damaged: only what there is of e_ident and e_machine */
    char identity[sizeof(dev_t) * 2 + sizeof(ino_t) * 2 + 2]; /* device and inode, as a key */
    struct file *older; /* the same file, read before under this or another name */
    bool is_stale;      /* its name is to be read again */
};

void files_init(struct files *files, const char *root);
void files_free(struct files *files);

const struct file *files_open(struct files *files, const char *path);
/* Makes every name that led to this file be read again. */
void files_forget(struct files *files, const struct dso *dso);
bool files_is_directory(struct files *files, const char *path);
/* A regular file's contents and a NUL. NULL, with errno, if it cannot be read or is over 64 MiB. */
char *files_read(const struct files *files, const char *path, size_t *size);
/* The directory that really holds a file. */
char *files_real_parent(struct files *files, const char *path);
/* The name inside the root of a file that the user named from inside or from outside. */
char *files_name_inside(const struct files *files, const char *path);

#endif

/* Writing and removing files, with every error checked. These write in place and never over an
 * existing file, so they are for a place that nobody reads yet: see base/stage.h. New files and
 * directories get their modes from the umask. */
#ifndef SOFLAV_BASE_FILE_H
#define SOFLAV_BASE_FILE_H

#include "base/error.h"
#include "base/strlist.h"

bool file_write_text(const char *path, const char *text, struct error *error);
/* Makes `path` a symbolic link that holds `text`. */
bool file_write_link(const char *path, const char *text, struct error *error);
/* Makes a directory and its parents. It may exist. */
bool file_make_directory(const char *path, struct error *error);

/* Copies a regular file, following links. The copy can be run if the source can. */
bool file_copy(const char *source, const char *target, struct error *error);
/* Copies a file, or merges a directory's contents into `target`, following links. Refuses a tree
 * more than 32 directories deep. */
bool file_copy_tree(const char *source, const char *target, struct error *error);
/* Removes a file or a tree, following no link. It need not exist. */
bool file_remove_tree(const char *path, struct error *error);

/* Adds a directory's entries to `names`, without "." and "..", and sorts the list. */
bool file_list_directory(const char *path, struct strlist *names, struct error *error);

#endif

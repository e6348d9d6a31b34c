/* The one way to write safely: make the new file or tree beside its target, then rename it.
 *
 *     AUTO_STAGE struct stage stage = {0};
 *     return stage_begin(&stage, target, error) && file_write_text(stage.path, text, error) &&
 *            stage_commit(&stage, error);
 *
 * The work happens in a private, locked directory with an unpredictable name. Any number of
 * processes may stage one target; the last to commit wins. What a killed process left behind is
 * removed by the next to stage in that directory. A stage owns its strings until stage_end. */
#ifndef SOFLAV_BASE_STAGE_H
#define SOFLAV_BASE_STAGE_H

#include "base/error.h"

#define STAGE_PREFIX ".soflav-stage-"

struct stage {
    char *path;   /* where the caller creates the file or directory; it does not exist yet */
    char *target; /* absolute, with links followed: a link's file is replaced, not the link */
    char *holder; /* the private directory around `path`; scratch files may go here too */
    int lock;
};

#define AUTO_STAGE __attribute__((cleanup(stage_end)))

/* Makes the target's parent directories if they are missing. */
bool stage_begin(struct stage *stage, const char *target, struct error *error);
/* A second name for the file at `path`, in the target's directory, where $ORIGIN has its final
 * meaning; or `path` itself on a file system without hard links. It lasts as long as the stage.
 * The caller frees the string, which is NULL on failure. */
char *stage_trial(const struct stage *stage, struct error *error);
/* Flushes `path` to disk and puts it in the target's place in one step. A directory replaces a
 * directory whatever that holds, so check first that it may go. Programs that have the old files
 * open keep them. Where directories cannot be exchanged, the old one is set aside first, and if
 * the new one does not follow, stage_end or the next sweep puts it back. */
bool stage_commit(struct stage *stage, struct error *error);
/* Removes what was not committed and what was replaced. Safe on a zeroed stage. */
void stage_end(struct stage *stage);
/* Removes what killed processes left beside a resolved target, as stage_begin does. For a caller
 * that finds nothing to write: the run before may have died just after its commit. */
void stage_sweep(const char *target);
/* Puts back a directory that a killed process had set aside. Call it before looking at a directory
 * that will be replaced. */
void stage_recover(const char *target);

#endif

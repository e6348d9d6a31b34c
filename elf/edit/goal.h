/* Everything an edited file must record, whether the edit changes it or not. A goal borrows from
 * the source and the edit, and owns only `needed`. */
#ifndef SOFLAV_ELF_EDIT_GOAL_H
#define SOFLAV_ELF_EDIT_GOAL_H

#include "elf/edit.h"
#include "elf/symbols.h"

struct goal {
    const struct edit *edit;
    struct strlist needed;
    const char *soname, *rpath, *runpath; /* NULL where absent */
    GElf_Xword flags;                     /* DT_FLAGS_1 */
};

#define AUTO_GOAL __attribute__((cleanup(goal_free)))

/* Fails if the source cannot be edited, or if the result could not be loaded. */
bool goal_make(struct goal *goal, const struct dso *source, const struct edit *edit,
               struct error *error);
void goal_free(struct goal *goal);

/* What the dependency `name` is called after the edit. NULL gives NULL. */
const char *goal_rename(const struct goal *goal, const char *name);
/* Whether the goal states this tag's value. All other entries are carried over. */
bool goal_states_tag(GElf_Sxword tag);
/* Whether the edit makes this symbol weak. */
bool goal_weakens(const struct goal *goal, const struct symbol *symbol);

#endif

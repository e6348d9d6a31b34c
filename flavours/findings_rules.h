/* What the files that make findings share. Nothing outside flavours/findings*.c includes it. */
#ifndef SOFLAV_FLAVOURS_FINDINGS_RULES_H
#define SOFLAV_FLAVOURS_FINDINGS_RULES_H

#include "elf/bindings.h"
#include "flavours/findings.h"

void finding_free(struct finding *finding);

/* Whether a name is that of GHC's runtime, which is known even where no layout is. */
bool runtime_has_ghc_name(const char *name);
/* Whether the object is a build of some family, or GHC's runtime, and not a stub. */
bool runtime_is(struct catalogue *catalogue, const struct loaded *object);
/* The first build of the family in the map, or NULL. */
const struct loaded *runtime_find(struct catalogue *catalogue, const struct link_map *map,
                                  const struct family *family);
/* Whether the file needs the family's SONAME, or one of its stock names. */
bool runtime_is_named(const struct family *family, const struct dso *dso);

/* Whether the launch, and no file, chose it. */
bool runtime_is_overridden(const struct loaded *runtime);

/* The commands that fix most things. The caller frees them. With no family, the fix starts by
 * adopting GHC; with no flavour, it takes the default. */
char *fix_retarget(const struct family *family, const struct flavour *flavour, const char *file);
char *fix_layout(const struct family *family);

void findings_of_symbols(struct findings *findings, struct bindings *bindings,
                         const struct link_map *map, struct catalogue *catalogue);
void findings_of_copies(struct findings *findings, struct bindings *bindings,
                        const struct link_map *map, struct catalogue *catalogue);
void findings_of_choice(struct findings *findings, const struct link_map *map,
                        struct catalogue *catalogue);
void findings_of_runtimes(struct findings *findings, const struct link_map *map,
                          struct catalogue *catalogue);
void findings_of_searches(struct findings *findings, struct loader *loader,
                          const struct link_map *map, struct catalogue *catalogue);

#endif

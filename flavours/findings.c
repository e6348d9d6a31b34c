#include "flavours/findings.h"

#include "base/alloc.h"
#include "base/path.h"
#include "base/text.h"
#include "flavours/adopted.h"
#include "flavours/findings_rules.h"

struct finding *findings_add(struct findings *findings, const char *code, const char *file,
                             char *cause, char *fix)
{
    findings->items = array_grow(findings->items, findings->count, sizeof *findings->items);
    struct finding *finding = &findings->items[findings->count++];
    *finding = (struct finding){.code = code, .file = xstrdup(file)};
    finding->cause = cause;
    finding->fix = fix;
    return finding;
}

void finding_free(struct finding *finding)
{
    free(finding->file);
    free(finding->cause);
    free(finding->fix);
    free(finding->key);
}

void findings_free(struct findings *findings)
{
    for (size_t i = 0; i < findings->count; i++)
        finding_free(&findings->items[i]);
    free(findings->items);
    *findings = (struct findings){0};
}

void findings_of_map(struct findings *findings, struct loader *loader, const struct link_map *map,
                     struct catalogue *catalogue)
{
    catalogue_learn(catalogue, map);
    findings_of_runtimes(findings, map, catalogue);
    findings_of_choice(findings, map, catalogue);
    findings_of_searches(findings, loader, map, catalogue);
}

char *fix_retarget(const struct family *family, const struct flavour *flavour, const char *file)
{
    AUTO_FREE char *word = text_shell_word(file);
    const char *guard = *file == '-' ? "./" : "";
    if (!family)
        return xasprintf("soflav adopt ghc rts && soflav --layout rts retarget vanilla %s%s", guard,
                         word);
    AUTO_FREE char *layout = text_shell_word(family->directory);
    AUTO_FREE char *name = text_shell_word(flavour ? flavour->name : family->default_name);
    return xasprintf("soflav --layout %s retarget %s %s%s", layout, name, guard, word);
}

char *fix_layout(const struct family *family)
{
    AUTO_FREE char *layout = text_shell_word(family->directory);
    if (!runtime_has_ghc_name(family->soname))
        return xasprintf(
            "reinstall the layout, or make it again: soflav adopt libs %s NAME=FILE...", layout);
    const char *program = family_get(family, ADOPTED_SECTION, "program");
    AUTO_FREE char *ghc = text_shell_word(program && path_exists(program) ? program : "ghc");
    AUTO_FREE char *name = text_shell_word(family->default_name);
    return xasprintf("soflav adopt ghc %s --ghc %s --default %s", layout, ghc, name);
}

#include "flavours/explanation.h"

#include "base/alloc.h"

/* Adds a finding for each runtime that is linked in and also loads as a library. */
static void find_static_beside_shared(struct explanation *explanation)
{
    const struct verdicts *verdicts = &explanation->verdicts;
    for (size_t i = 0; i < verdicts->count; i++) {
        const struct verdict *copy = &verdicts->items[i];
        for (size_t j = 0; copy->decider == DECIDER_STATIC && j < i; j++) {
            if (verdicts->items[j].family != copy->family)
                continue;
            findings_add(&explanation->findings, "static-runtime", explanation->file,
                         concat("it has the runtime linked statically, and a second one loads, ",
                                verdicts->items[j].runtime->path, NULL),
                         xasprintf("relink %s with the shared runtime, -l%s", explanation->file,
                                   copy->family->name));
            break;
        }
    }
}

bool explanation_make(struct explanation *explanation, struct inquiry *inquiry, const char *file,
                      struct error *error)
{
    *explanation = (struct explanation){.file = file, .dlopens = &inquiry->dlopens};
    struct link_map *map = &explanation->map;
    struct catalogue *catalogue = &inquiry->catalogue;
    if (!loader_start(inquiry->loader, file, map, error))
        return false;
    GElf_Half type = map->objects[0]->dso->header.e_type;
    if (type != ET_EXEC && type != ET_DYN)
        return fail(error, "%s: not a program or a shared library", file);
    size_t groups = inquiry->dlopens.count + 1;
    explanation->opened = XCNEWVEC(const struct loaded *, groups);
    explanation->refused = XCNEWVEC(bool, groups);
    explanation->opened[0] = map->objects[0];
    catalogue_learn(catalogue, map);
    for (size_t group = 1; group < groups; group++) {
        const char *name = inquiry->dlopens.items[group - 1];
        explanation->opened[group] = loader_dlopen(inquiry->loader, map, name);
        catalogue_learn(catalogue, map);
        explanation->refused[group] = findings_refuse_dlopen(map, catalogue);
        if (explanation->refused[group])
            loader_undo_dlopen(map);
    }
    verdicts_of_map(&explanation->verdicts, map, catalogue);
    verdicts_add_static(&explanation->verdicts, map, catalogue, inquiry->thorough);
    findings_of_map(&explanation->findings, inquiry->loader, map, catalogue);
    find_static_beside_shared(explanation);
    return true;
}

bool explanation_starts(const struct explanation *explanation)
{
    for (size_t i = 0; i < explanation->map.count; i++) {
        const struct loaded *object = explanation->map.objects[i];
        /* The loader only complains of a missing preload. */
        bool optional = !object->needed_by && object->found_by != FOUND_INTERPRETER;
        if (!object->path && object->group == 0 && !optional)
            return false;
    }
    return true;
}

bool explanation_is_sound(const struct explanation *explanation)
{
    for (size_t i = 0; i < explanation->findings.count; i++)
        if (!explanation->findings.items[i].is_warning)
            return false;
    for (size_t i = 0; i < explanation->dlopens->count; i++)
        if (explanation->refused[i + 1])
            return false;
    return explanation_starts(explanation);
}

void explanation_free(struct explanation *explanation)
{
    findings_free(&explanation->findings);
    verdicts_free(&explanation->verdicts);
    link_map_free(&explanation->map);
    free(explanation->opened);
    free(explanation->refused);
    *explanation = (struct explanation){0};
}

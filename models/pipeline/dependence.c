#include "models/pipeline/dependence.h"

#include "models/base/names.h"

bool *dependence_mark_used(const GPtrArray *stages, const Layout *needs)
{
    Stage *stage = stages->pdata[stages->len - 1];
    g_autofree bool *marks = memset(g_new(bool, stage->in->width), true, stage->in->width);
    for (size_t s = stages->len - 1; s-- > 0;) {
        stage = stages->pdata[s];
        if (stage->method->resamples && stage->out == needs)
            break;
        g_free(stage->needed);
        const bool *later = stage->needed = g_steal_pointer(&marks);
        marks = stage->idle ? g_memdup2(later, stage->in->width) : g_new0(bool, stage->in->width);
        if (!stage->idle && stage->method->trace)
            stage->method->trace(stage, later, marks);
        else if (!stage->idle)
            memset(marks, true, stage->in->width);
    }
    return memchr(marks, false, needs->width) ? g_steal_pointer(&marks) : NULL;
}

bool *dependence_mark_selected(const GPtrArray *stages, const Layout *needs)
{
    const Stage *selector = chain_last_selector(stages);
    if (!selector)
        return NULL;
    const Layout *chosen = selector->out;
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t j = 0; j < chosen->width; j++)
        g_hash_table_add(names, chosen->names[j]);
    bool *decisive = g_new(bool, needs->width);
    for (size_t j = 0; j < needs->width; j++)
        decisive[j] =
            g_hash_table_contains(names, needs->names[j]) || g_hash_table_contains(names, layout_gene(needs, j));
    return decisive;
}

size_t dependence_last_legible(const GPtrArray *stages)
{
    size_t s = 0;
    while (s + 1 < stages->len && !((const Stage *)stages->pdata[s])->method->obscures)
        s++;
    return s;
}

Origin *dependence_find_origins(const GPtrArray *stages, Span among)
{
    const Stage *const *chain = (const Stage *const *)stages->pdata;
    size_t last = among.first + among.n - 1;
    const Layout *wanted = chain[last]->in;
    Origin *origins = g_new(Origin, wanted->width);
    for (size_t j = 0; j < wanted->width; j++)
        origins[j] = (Origin){last, j};
    for (size_t s = last; s-- > among.first && chain[s]->in->names;) {
        g_autofree size_t *columns = chain[s]->in == chain[s]->out
                                         ? NULL
                                         : layout_find(chain[s]->in, (const char *const *)wanted->names, wanted->width);
        for (size_t j = 0; j < wanted->width; j++)
            if (origins[j].stage == s + 1 && (!columns || columns[j]))
                origins[j] = (Origin){s, columns ? columns[j] - 1 : origins[j].column};
    }
    return origins;
}

#include "models/pipeline/chain.h"

GPtrArray *chain_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)stage_free);
}

const Stage *chain_last_selector(const GPtrArray *chain)
{
    for (size_t s = chain->len; s-- > 0;)
        if (((const Stage *)chain->pdata[s])->method->selects)
            return chain->pdata[s];
    return NULL;
}

Stage *part_fit(const Recipe *recipe, size_t part, size_t candidate, const Cohort *training, Random random,
                GError **error)
{
    Setting chosen = part_setting(&recipe->parts[part], candidate);
    return stage_fit(chosen.method, chosen.params, training, random_stream(random, chosen.method->name, part), error);
}

Cohort *chain_fit(GPtrArray *chain, const Recipe *recipe, Span parts, size_t candidate, const Cohort *training,
                  Random random, GError **error)
{
    g_autoptr(Cohort) current = cohort_select(training, NULL);
    for (size_t p = parts.first; p < parts.first + parts.n; p++) {
        Stage *stage = part_fit(recipe, p, candidate, current, random, error);
        if (!stage)
            return NULL;
        g_ptr_array_add(chain, stage);
        if (stage->idle || (p + 1 == recipe->n_parts && recipe->has_learner))
            continue;
        g_autoptr(Cohort) input = g_steal_pointer(&current);
        current = stage_apply_all(stage, input, NULL, error);
        if (!current)
            return NULL;
    }
    return g_steal_pointer(&current);
}

Cohort *chain_apply(const GPtrArray *chain, Span stages, const Cohort *cohort, GError **error)
{
    Cohort *current = cohort_select(cohort, NULL);
    for (size_t s = stages.first; current && s < stages.first + stages.n; s++) {
        if (((const Stage *)chain->pdata[s])->idle)
            continue;
        g_autoptr(Cohort) input = current;
        current = stage_apply_all(chain->pdata[s], input, NULL, error);
    }
    return current;
}

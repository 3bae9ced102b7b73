#include "models/pipeline/chain.h"

#include "models/numerics/linalg.h"

GPtrArray *chain_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)stage_free);
}

Stage *part_fit(const Recipe *recipe, size_t part, size_t candidate, const Cohort *training, Random random,
                GError **error)
{
    const Part *chosen = &recipe->parts[part];
    return stage_fit(chosen->method, part_setting(chosen, candidate), training,
                     random_stream(random, chosen->method->name, part), error);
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
        if (p + 1 == recipe->n_parts && recipe->has_learner)
            break;
        g_autoptr(Cohort) input = g_steal_pointer(&current);
        current = stage_apply_all(stage, input, NULL, error);
        if (!current)
            return NULL;
    }
    return g_steal_pointer(&current);
}

bool chain_score(const Stage *const *stages, size_t n, const Member *member, Remarks remarks, double *score,
                 GError **error)
{
    Member current = *member;
    g_autoptr(Matrix) rows = NULL;
    for (size_t s = 0; s < n; s++) {
        g_autoptr(Matrix) input UNUSED = g_steal_pointer(&rows);
        current.rows = rows = stage_apply(stages[s], &current, remarks, error);
        if (!rows)
            return false;
    }
    *score = mean_of(current.rows->data, current.rows->rows);
    return true;
}

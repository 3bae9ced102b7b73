#include "models/stats/bootstrap.h"

#include "models/numerics/linalg.h"
#include "models/stats/distributions.h"

#include <math.h>

enum { DRAWS = 2000, STRATA = 16 };

/* The subjects of each stratum. Its four bits say in which class of which subgroup a subject appears. */
static void stratify(const Cohort *cohort, size_t subjects, const bool *first, const bool *second, GArray **strata)
{
    g_autofree unsigned *stratum = g_new0(unsigned, subjects);
    for (size_t i = 0; i < cohort->n; i++)
        stratum[cohort->members[i].subject] |= (first[i] + 2U * second[i]) << (cohort->members[i].label ? 2U : 0U);
    for (size_t k = 0; k < STRATA; k++)
        strata[k] = g_array_new(FALSE, FALSE, sizeof(size_t));
    for (size_t s = 0; s < subjects; s++)
        g_array_append_val(strata[stratum[s]], s);
}

Verdict bootstrap_auc_difference(const Predictions *predictions, const bool *first, const bool *second, Random random)
{
    g_autoptr(GPtrArray) a = predictions_rank(predictions, first);
    g_autoptr(GPtrArray) b = predictions_rank(predictions, second);
    size_t subjects = ((const Ranking *)a->pdata[0])->subject_limit;
    GArray *strata[STRATA];
    stratify(predictions->cohort, subjects, first, second, strata);

    g_autofree double *differences = g_new(double, DRAWS);
    g_autofree double *draws = g_new(double, subjects);
    size_t defined = 0;
    for (size_t d = 0; d < DRAWS; d++) {
        memset(draws, 0, subjects * sizeof *draws);
        for (size_t k = 1; k < STRATA; k++)
            for (size_t i = 0; i < strata[k]->len; i++)
                draws[g_array_index(strata[k], size_t, random_below(&random, strata[k]->len))]++;
        differences[defined] = rankings_auc(a, draws) - rankings_auc(b, draws);
        defined += !isnan(differences[defined]);
    }
    for (size_t k = 0; k < STRATA; k++)
        g_array_unref(strata[k]);

    double observed = rankings_auc(a, NULL) - rankings_auc(b, NULL);
    double sd = defined > 1 ? sqrt(scatter_of(differences, defined) / (double)(defined - 1)) : NAN;
    return (Verdict){observed, sd > 0 ? normal_two_sided(observed / sd) : NAN};
}

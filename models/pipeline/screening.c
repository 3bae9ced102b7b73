#include "models/pipeline/screening.h"

#include <math.h>

/* Rows of fewer values can be equal by chance. */
enum { FEWEST_TELLING_VALUES = 10 };

static guint hash_values(const void *sample)
{
    const Matrix *values = ((const Sample *)sample)->values;
    guint64 hash = 0;
    for (size_t j = 0; j < values->cols; j += 1 + values->cols / 256) {
        guint64 bits = 0;
        memcpy(&bits, &values->data[j], sizeof bits);
        hash = (hash ^ bits ^ (hash >> 29U)) * 0x9E3779B97F4A7C15U;
    }
    return (guint)(hash >> 32U);
}

static gboolean same_values(const void *a, const void *b)
{
    const Matrix *values = ((const Sample *)a)->values;
    return memcmp((const void *)values->data, ((const Sample *)b)->values->data, matrix_bytes(values)) == 0;
}

static size_t root_of(size_t *parent, size_t group)
{
    while (parent[group] != group)
        group = parent[group] = parent[parent[group]];
    return group;
}

Copies screen_duplicates(Cohort *cohort)
{
    Copies copies = {0};
    if (cohort->n == 0 || !cohort->members[0].rows || cohort->layout->width < FEWEST_TELLING_VALUES)
        return copies;
    g_autoptr(GHashTable) seen = g_hash_table_new(hash_values, same_values);
    g_autofree size_t *parent = g_new(size_t, cohort->n);
    for (size_t g = 0; g < cohort->n; g++)
        parent[g] = g;
    for (Member *member = cohort->members; member < cohort->members + cohort->n; member++)
        for (size_t r = 0; r < member->specimen->len; r++) {
            void *sample = NULL;
            const Member *original = NULL;
            g_hash_table_lookup_extended(seen, member->specimen->pdata[r], &sample, (void **)&original);
            if (original)
                parent[root_of(parent, member->group)] = root_of(parent, original->group);
            else
                g_hash_table_insert(seen, member->specimen->pdata[r], member);
            if (original && original->subject != member->subject)
                copies = (Copies){copies.n + 1, member->specimen->pdata[r], sample};
        }
    for (size_t i = 0; i < cohort->n; i++)
        cohort->members[i].group = root_of(parent, cohort->members[i].group);
    return copies;
}

bool screen_missing(const Cohort *cohort, GError **error)
{
    if (cohort->n == 0 || !cohort->members[0].rows || cohort->layout->n_axes == 1)
        return true;
    g_autoptr(Matrix) shares = cohort_missing_shares(cohort);
    for (const Member *member = cohort->members; member < cohort->members + cohort->n; member++) {
        g_autoptr(Matrix) mean = member->rows->rows > 1 ? mean_row(&member->rows, 1) : NULL;
        const double *values = (mean ? mean : member->rows)->data;
        size_t usual = 0;
        size_t missing = 0;
        for (size_t j = 0; j < shares->cols; j++) {
            usual += shares->data[j] <= 0.5;
            missing += shares->data[j] <= 0.5 && isnan(values[j]);
        }
        if (2 * missing > usual)
            return fail(error, ERROR_INVALID,
                        "sample %s lacks %zu of the %zu values that the others have; leave it out with `exclude`",
                        member_name(member), missing, usual);
    }
    return true;
}

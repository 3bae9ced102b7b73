/* Moves each batch's mean onto the mean of all training rows. It does not see the labels, so it cannot inflate a
 * figure; where a batch holds mostly one class, it removes that part of the signal too. */
#include "models/base/method.h"
#include "models/numerics/linalg.h"

#include <math.h>

enum { KEYS, OFFSETS };

enum { MOST_BATCHES = 500 };

static const Param params[] = {
    {"covariate", PARAM_TEXT, "The covariate that names each sample's batch.", .fallback = "\"batch\""},
    {0},
};

/* States hold numbers, so a batch is known by 53 bits of a hash of its name. NaN where the sample names none. */
static double batch_key(const Stage *stage, const Sample *sample)
{
    const json_t *value = sample_covariate(sample, json_get_text(stage->params, "covariate"));
    if (!value)
        return NAN;
    g_autofree char *text = covariate_text(value);
    g_autofree char *folded = g_utf8_casefold(text, -1);
    return (double)(random_stream(random_seeded(0), folded, 0).state >> 11U);
}

static size_t find_key(const double *keys, size_t n, double key)
{
    size_t batch = 0;
    while (batch < n && keys[batch] != key)
        batch++;
    return batch;
}

/* The samples behind one of a member's rows. */
static Span samples_of_row(const Member *member, size_t row)
{
    return member->rows->rows == member->specimen->len ? (Span){row, 1} : (Span){0, member->specimen->len};
}

static bool fit(Stage *stage, const Cohort *training, GError **error)
{
    double keys[MOST_BATCHES] = {0};
    double counts[MOST_BATCHES] = {0};
    g_autoptr(GPtrArray) sums = g_ptr_array_new_with_free_func(g_free);
    size_t width = stage->in->width;
    for (const Member *member = training->members; member < training->members + training->n; member++)
        for (size_t r = 0; r < member->rows->rows; r++) {
            Span samples = samples_of_row(member, r);
            for (size_t s = samples.first; s < samples.first + samples.n; s++) {
                double key = batch_key(stage, member->specimen->pdata[s]);
                size_t batch = find_key(keys, sums->len, key);
                if (isnan(key) || batch == MOST_BATCHES)
                    return fail(error, ERROR_INVALID,
                                "sample %s lacks the covariate `%s`, or that has more than %d values",
                                sample_name(member->specimen->pdata[s]), json_get_text(stage->params, "covariate"),
                                MOST_BATCHES);
                if (batch == sums->len)
                    g_ptr_array_add(sums, g_new0(double, width));
                keys[batch] = key;
                counts[batch] += 1 / (double)samples.n;
                add_scaled(sums->pdata[batch], 1 / (double)samples.n, matrix_row(member->rows, r), width);
            }
        }
    g_autoptr(Matrix) mean = cohort_mean(training);
    stage->state[KEYS] = matrix_from(keys, 1, sums->len);
    stage->state[OFFSETS] = matrix_new(sums->len, width);
    for (size_t batch = 0; batch < sums->len; batch++) {
        add_scaled(matrix_row(stage->state[OFFSETS], batch), 1 / counts[batch], sums->pdata[batch], width);
        add_scaled(matrix_row(stage->state[OFFSETS], batch), -1, mean->data, width);
    }
    return true;
}

static void apply(const Stage *stage, Row *row)
{
    const Matrix *keys = stage->state[KEYS];
    memcpy(row->out, row->in, stage->in->width * sizeof *row->out);
    for (size_t s = 0; s < row->n_samples && !row->refusal; s++) {
        double key = batch_key(stage, row->samples[s]);
        size_t batch = find_key(keys->data, keys->cols, key);
        if (isnan(key))
            row_refuse(row, "it needs the covariate `%s`", json_get_text(stage->params, "covariate"));
        else if (batch == keys->cols)
            json_append_flag(row->remarks.flags, "unknown-batch",
                             "no training sample had the `%s` of sample %s, so it was not adjusted",
                             json_get_text(stage->params, "covariate"), sample_name(row->samples[s]));
        else
            add_scaled(row->out, -1 / (double)row->n_samples, matrix_row(stage->state[OFFSETS], batch),
                       stage->in->width);
    }
}

const Method batch_adjust_step = {
    .name = "batch-adjust",
    .summary = "Subtract the offset that each batch had among the training samples.",
    .params = params,
    .accepts = LAYOUT_ANY,
    .learns = LEARNS_FROM_VALUES,
    .keeps_layout = true,
    .arrays = {{.name = "keys", .shape = "1b"}, {.name = "offsets", .shape = "bi"}},
    .fit = fit,
    .apply = apply,
};

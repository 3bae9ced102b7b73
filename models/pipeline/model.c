#include "models/pipeline/model.h"

#include "models/numerics/resample.h"
#include "models/pipeline/screening.h"

#include <math.h>

static const double MOST_MISSING = 0.2;

enum { NEVER_SEEN = 2 };

static bool *mark_decisive(const GPtrArray *stages)
{
    const Layout *measured = ((const Stage *)stages->pdata[0])->in;
    const Layout *chosen = NULL;
    for (size_t s = 0; s < stages->len; s++)
        chosen = ((const Stage *)stages->pdata[s])->method->selects ? ((const Stage *)stages->pdata[s])->out : chosen;
    if (!chosen || !measured->names)
        return NULL;
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t j = 0; j < chosen->width; j++)
        g_hash_table_add(names, chosen->names[j]);
    bool *decisive = g_new(bool, measured->width);
    for (size_t j = 0; j < measured->width; j++)
        decisive[j] =
            g_hash_table_contains(names, measured->names[j]) || g_hash_table_contains(names, layout_gene(measured, j));
    return decisive;
}

Model *model_new(GPtrArray *stages, Calibration calibration, json_t *about)
{
    Model *model = g_atomic_rc_box_new(Model);
    *model = (Model){stages, calibration, NULL, mark_decisive(stages), about};
    return model;
}

Model *model_ref(Model *model)
{
    return g_atomic_rc_box_acquire(model);
}

static void model_clear(void *data)
{
    Model *model = data;
    g_ptr_array_unref(model->stages);
    matrix_free(model->usually_missing);
    g_free(model->decisive);
    json_decref(model->about);
}

void model_unref(Model *model)
{
    if (model)
        g_atomic_rc_box_release_full(model, model_clear);
}

const char *model_modality(const Model *model)
{
    return json_get_text(json_object_get(model->about, "recipe"), "modality");
}

/* The stage that picks the points, if nothing but the averaging of replicates comes before it. A new sample is put
 * straight onto that stage's output, and skips it. */
static const Stage *leading_resampler(const Model *model)
{
    const Stage *const *stage = (const Stage *const *)model->stages->pdata;
    while ((*stage)->method->regroup && (*stage)->in == (*stage)->out)
        stage++;
    return (*stage)->method->resamples ? *stage : NULL;
}

static const Layout *training_layout(const Model *model)
{
    return ((const Stage *)model->stages->pdata[0])->in;
}

const Layout *model_needs(const Model *model)
{
    const Stage *resampler = leading_resampler(model);
    return resampler ? resampler->out : training_layout(model);
}

void model_note_missing(Model *model, const Cohort *training)
{
    g_autoptr(Matrix) shares = missing_shares(training);
    g_autoptr(Matrix) marks = matrix_new(1, model_needs(model)->width);
    g_autoptr(Resampler) resampler = resampler_new(training->layout, model_needs(model), NULL, NULL);
    resample_row(resampler, shares->data, marks->data);
    bool any = false;
    for (size_t j = 0; j < marks->cols; j++) {
        marks->data[j] = marks->data[j] > 1 - 1e-9 ? NEVER_SEEN : marks->data[j] > 0.5;
        any |= marks->data[j] != 0;
    }
    model->usually_missing = any ? g_steal_pointer(&marks) : NULL;
}

/* Flags values that are missing from every replicate though training samples had them. False where too many are.
 * `among` narrows that to some columns. */
static bool check_missing(const Model *model, const Matrix *rows, const bool *among, json_t *flags)
{
    size_t expected = 0;
    size_t missing = 0;
    size_t first = 0;
    for (size_t j = rows->cols; j-- > 0;) {
        if ((among && !among[j]) || (model->usually_missing && model->usually_missing->data[j] != 0))
            continue;
        size_t r = 0;
        while (r < rows->rows && isnan(matrix_row(rows, r)[j]))
            r++;
        expected++;
        missing += r == rows->rows;
        first = r == rows->rows ? j : first;
    }
    bool usable = (double)missing <= MOST_MISSING * (double)expected;
    g_autofree char *name = missing ? layout_column_name(model_needs(model), first) : NULL;
    if (missing > 0)
        json_append_flag(flags, usable ? "missing-values" : "too-much-missing",
                         "%zu of the model's %zu %s are missing, from %s on; %s", missing, expected,
                         among ? "selected features" : "values", name,
                         usable ? "they were estimated" : "it can do without a fifth at most");
    return usable;
}

bool model_accepts(const Model *model, const Batch *batch, GError **error)
{
    if (!g_str_equal(model_modality(model), batch->modality))
        return fail(error, ERROR_INVALID, "it takes the modality %s", model_modality(model));
    g_autoptr(json_t) frozen = json_copy(json_object_get(model->about, "declared"));
    return declarations_merge(frozen, batch->declared, error);
}

static Matrix *align_replicates(const Model *model, const GPtrArray *specimen, json_t *flags, GError **error)
{
    const Layout *needs = model_needs(model);
    g_autoptr(Matrix) rows = matrix_new(specimen->len, needs->width);
    for (size_t r = 0; r < specimen->len; r++) {
        const Sample *sample = specimen->pdata[r];
        g_autoptr(Resampler) resampler = resampler_new(sample->layout, needs, training_layout(model), error);
        if (!resampler)
            return fail_null_within(error, "sample %s: ", sample_name(sample));
        resample_row(resampler, sample->values->data, matrix_row(rows, r));
        /* Nothing was learnt about a cell that no training sample had, so its value must not count. */
        for (size_t j = 0; model->usually_missing && j < rows->cols; j++)
            matrix_row(rows, r)[j] = model->usually_missing->data[j] == NEVER_SEEN ? NAN : matrix_row(rows, r)[j];
        if (resampler_interpolates(resampler))
            json_append_flag(flags, "interpolated", "sample %s was interpolated onto the model's grid",
                             sample_name(sample));
    }
    return g_steal_pointer(&rows);
}

json_t *model_describe_scores(const Model *model, const double *scores, const double *probabilities)
{
    const json_t *classes = json_object_get(model->about, "classes");
    if (json_array_size(classes) == 2)
        return json_pack("{so so}", "score", json_figure(*scores), "probability", json_figure(*probabilities));
    json_t *described = json_pack("{s{} s{}}", "scores", "probabilities");
    for (size_t c = 0; c < json_array_size(classes); c++) {
        const char *name = json_string_value(json_array_get(classes, c));
        json_object_set_new(json_object_get(described, "scores"), name, json_figure(scores[c]));
        json_object_set_new(json_object_get(described, "probabilities"), name, json_figure(probabilities[c]));
    }
    return described;
}

static json_t *indeterminate(json_t *flags, json_t *details)
{
    return json_pack("{sn sn ss sO sO}", "score", "probability", "call", "indeterminate", "flags", flags, "details",
                     details);
}

json_t *model_score(const Model *model, const GPtrArray *specimen, GError **error)
{
    g_autoptr(json_t) flags = json_array();
    g_autoptr(json_t) details = json_pack("{so}", "replicates", json_count(specimen->len));
    if (specimen->len > 1 && !specimen_field(specimen, FIELD_SPECIMEN) && !specimen_field(specimen, FIELD_VISIT))
        json_append_flag(
            flags, "replicates-assumed",
            "%u samples of this subject were merged as replicates; a `visit` or `specimen` keeps them apart",
            specimen->len);
    g_autoptr(Matrix) rows = align_replicates(model, specimen, flags, error);
    if (!rows)
        return NULL;
    if (!check_missing(model, rows, NULL, flags) ||
        (model->decisive && !check_missing(model, rows, model->decisive, flags)))
        return indeterminate(flags, details);
    g_autoptr(GPtrArray) stages = g_ptr_array_sized_new(model->stages->len);
    g_ptr_array_extend(stages, model->stages, NULL, NULL);
    g_ptr_array_remove(stages, (Stage *)leading_resampler(model));
    const json_t *classes = json_object_get(model->about, "classes");
    size_t width = scores_for(json_array_size(classes));
    g_autofree double *scores = g_new0(double, width);
    g_autofree double *probabilities = g_new0(double, width);
    if (!chain_score((const Stage *const *)stages->pdata, stages->len, &(Member){.specimen = specimen, .rows = rows},
                     (Remarks){flags, details}, scores, error))
        return NULL;
    if (json_has_flag(flags, FLAG_UNLIKE_TRAINING))
        return indeterminate(flags, details);
    calibration_apply(model->calibration, scores, width, probabilities);
    size_t called = (size_t)call_from(probabilities, width);
    json_t *result = json_pack("{so so sO sO sO}", "score", json_figure(scores[called % width]), "probability",
                               json_figure(probabilities[called % width]), "call", json_array_get(classes, called),
                               "flags", flags, "details", details);
    json_object_update_new(result, model_describe_scores(model, scores, probabilities));
    return result;
}

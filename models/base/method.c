#include "models/base/method.h"

#include "models/base/parallel.h"

#include <math.h>

/* Below this many values, starting threads costs more than it saves. */
enum { WORTH_THREADS = 20000 };

Stage *stage_new(const Method *method, json_t *params, const Layout *in, GError **error)
{
    if (!(method->accepts & in->kind))
        return fail_null(error, ERROR_INVALID, "%s cannot work on %s input; check the order of the recipe's steps",
                         method->name, layout_kind_name(in->kind));
    Stage *stage = g_new0(Stage, 1);
    stage->method = method;
    stage->params = json_incref(params);
    stage->in = layout_ref(in);
    return stage;
}

void stage_free(Stage *stage)
{
    if (!stage)
        return;
    if (stage->tables)
        stage->free_tables(stage->tables);
    for (size_t a = 0; a < MOST_ARRAYS; a++)
        matrix_free(stage->state[a]);
    json_decref(stage->params);
    layout_unref(stage->in);
    layout_unref(stage->out);
    g_free(stage);
}

void stage_keep(Stage *stage, void *tables, GDestroyNotify free_tables)
{
    stage->tables = tables;
    stage->free_tables = free_tables;
}

static bool size_fits(size_t *bound, char letter, size_t size)
{
    if (g_ascii_isdigit(letter))
        return size == (size_t)g_ascii_digit_value(letter);
    size_t *expected = &bound[(unsigned char)letter];
    if (*expected == 0)
        *expected = size + 1;
    return *expected == size + 1;
}

static bool check_state(const Stage *stage, GError **error)
{
    size_t bound[128] = {['i'] = stage->in->width + 1}; /* each letter's size, plus one */
    for (size_t a = 0; a < MOST_ARRAYS && stage->method->arrays[a].name; a++) {
        const ArraySpec *spec = &stage->method->arrays[a];
        const Matrix *array = stage->state[a];
        if (!array || !size_fits(bound, spec->shape[0], array->rows) || !size_fits(bound, spec->shape[1], array->cols))
            return fail(error, ERROR_INVALID, "its array `%s` is missing or has the wrong shape", spec->name);
    }
    return true;
}

bool stage_prepare(Stage *stage, GError **error)
{
    if (!check_state(stage, error) || (stage->method->prepare && !stage->method->prepare(stage, error)))
        return fail_within(error, "%s: ", stage->method->name);
    if (!stage->out)
        stage->out = layout_ref(stage->in);
    return true;
}

Stage *stage_fit(const Method *method, json_t *params, const Cohort *training, Random random, GError **error)
{
    g_autoptr(Stage) stage = stage_new(method, params, training->layout, error);
    if (!stage)
        return NULL;
    stage->random = random;
    if (method->learns != LEARNS_NOTHING && !method->fit(stage, training, error))
        return fail_null_within(error, "%s: ", method->name);
    return stage_prepare(stage, error) ? g_steal_pointer(&stage) : NULL;
}

VECTORISED static bool all_finite(const double *values, size_t n)
{
    double poisoned = 0;
#pragma omp simd reduction(+ : poisoned)
    for (size_t j = 0; j < n; j++)
        poisoned += values[j] * 0;
    return poisoned == 0;
}

static void check_output(const Stage *stage, Row *row)
{
    if (row->refusal || all_finite(row->out, stage->out->width))
        return;
    size_t column = 0;
    while (isfinite(row->out[column]))
        column++;
    g_autofree char *name = layout_column_name(stage->out, column);
    row_refuse(row, "its values make %s undefined or infinite", name);
}

Matrix *stage_apply(const Stage *stage, const Member *member, Remarks remarks, GError **error)
{
    const Method *method = stage->method;
    if (method->regroup)
        return method->regroup(stage, member->rows);
    g_autoptr(Matrix) out = matrix_new(member->rows->rows, stage->out->width);
    for (size_t r = 0; r < out->rows; r++) {
        Row row = {.in = matrix_row(member->rows, r), .out = matrix_row(out, r), .remarks = remarks};
        method->apply(stage, &row);
        check_output(stage, &row);
        if (row.refusal) {
            const Sample *sample = member->specimen->pdata[out->rows == member->specimen->len ? r : 0];
            g_propagate_prefixed_error(error, row.refusal, "sample %s fails at %s: ", sample_name(sample),
                                       method->name);
            return NULL;
        }
    }
    return g_steal_pointer(&out);
}

typedef struct {
    const Stage *stage;
    const Cohort *from;
    Cohort *to;
    size_t chunk;
} Application;

static bool apply_chunk(void *context, size_t chunk, GError **error)
{
    const Application *work = context;
    for (size_t i = chunk * work->chunk; i < MIN((chunk + 1) * work->chunk, work->from->n); i++) {
        Matrix *rows = stage_apply(work->stage, &work->from->members[i], (Remarks){0}, error);
        if (!rows)
            return false;
        work->to->members[i] = work->from->members[i];
        cohort_give_rows(work->to, i, rows);
    }
    return true;
}

Cohort *stage_apply_all(const Stage *stage, const Cohort *cohort, GError **error)
{
    g_autoptr(Cohort) out = cohort_new(stage->out, cohort->n);
    Application work = {stage, cohort, out, 1 + WORTH_THREADS / stage->in->width};
    size_t chunks = (cohort->n + work.chunk - 1) / work.chunk;
    return parallel_for(chunks, apply_chunk, &work, error) ? g_steal_pointer(&out) : NULL;
}

const Method *method_find(const Method *const *methods, const char *kind, const char *name, GError **error)
{
    for (; *methods; methods++)
        if (g_str_equal((*methods)->name, name))
            return *methods;
    return fail_null(error, ERROR_INVALID, "there is no %s called `%.100s`; GET /v1/steps lists them", kind, name);
}

void methods_describe(const Method *const *methods, const char *kind, json_t *list)
{
    static const char *const learns[] = {"nothing", "values", "labels"};
    for (; *methods; methods++) {
        const Method *method = *methods;
        json_t *accepts = json_array();
        for (unsigned layout = 1; layout < LAYOUT_ANY; layout *= 2)
            if (method->accepts & layout)
                json_array_append_new(accepts, json_string(layout_kind_name(layout)));
        json_array_append_new(list, json_pack("{ss ss ss ss so so}", "kind", kind, "name", method->name, "summary",
                                              method->summary, "learns", learns[method->learns], "accepts", accepts,
                                              "parameters", params_describe(method->params)));
    }
}

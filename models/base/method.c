#include "models/base/method.h"

#include "models/base/names.h"
#include "models/base/parallel.h"

#include <math.h>

/* Below this many values, starting threads costs more than it saves. */
enum { WORTH_THREADS = 20000 };

Stage *stage_new(const Method *method, json_t *params, const Layout *in, size_t n_classes, GError **error)
{
    if (!(method->accepts & in->kind))
        return fail_null(error, ERROR_INVALID, "%s cannot work on %s input; check the order of the recipe's steps",
                         method->name, layout_kind_name(in->kind));
    if (method->learns == LEARNS_FROM_LABELS && method->task == (n_classes == 1 ? TASK_CLASSES : TASK_TARGET))
        return fail_null(error, ERROR_INVALID,
                         n_classes == 1
                             ? "%s needs classes; for a `target`, use a recipe with the learner svr or pls"
                             : "%s predicts a number; give `target`, a numeric covariate, instead of classes",
                         method->name);
    Stage *stage = g_new0(Stage, 1);
    stage->method = method;
    stage->params = json_incref(params);
    stage->in = layout_ref(in);
    stage->n_classes = n_classes;
    return stage;
}

Stage *stage_within(const Stage *outer, const Method *const *methods, const char *kind, const json_t *entry,
                    GError **error)
{
    g_autoptr(json_t) given = NULL;
    const Method *method = method_of_entry(methods, kind, entry, &given, error);
    if (!method)
        return NULL;
    g_autoptr(json_t) params = params_resolve(method->params, given, error);
    return params ? stage_new(method, params, outer->in, outer->n_classes, error)
                  : fail_null_within(error, "%s: ", method->name);
}

void trace_by_name(const Stage *stage, const bool *out, bool *in)
{
    g_autofree size_t *sources =
        stage->in->names ? layout_find(stage->in, (const char *const *)stage->out->names, stage->out->width) : NULL;
    memset(in, !sources, stage->in->width);
    for (size_t j = 0; sources && j < stage->out->width; j++)
        if (sources[j])
            in[sources[j] - 1] = out[j];
}

void stage_free(Stage *stage)
{
    if (!stage)
        return;
    if (stage->tables)
        stage->free_tables(stage->tables);
    for (size_t a = 0; a < MOST_ARRAYS; a++)
        matrix_free(stage->state[a]);
    g_free(stage->needed);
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
    size_t bound[128] = {['i'] = stage->in->width + 1,
                         ['k'] = stage->n_classes + 1,
                         ['o'] = scores_for(stage->n_classes) + 1}; /* each letter's size, plus one */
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

bool stage_check(const Stage *stage, size_t rows, GError **error)
{
    return !stage->method->check || stage->method->check(stage, rows, error) ||
           fail_within(error, "%s: ", stage->method->name);
}

/* The first value that is infinite, or missing where that is not allowed; n where there is none. */
VECTORISED static size_t first_unusable(const double *values, size_t n, bool may_be_missing)
{
    size_t unusable = 0;
    for (size_t j = 0; j < n; j++)
        unusable += may_be_missing ? fabs(values[j]) > DBL_MAX : !(fabs(values[j]) <= DBL_MAX);
    size_t j = unusable ? 0 : n;
    while (j < n && (isfinite(values[j]) || (may_be_missing && isnan(values[j]))))
        j++;
    return j;
}

/* Spectra never have holes. */
static bool check_complete(const Stage *stage, const Member *member, GError **error)
{
    size_t n = member->rows->rows * member->rows->cols;
    size_t hole = stage->method->takes_missing || stage->in->kind == LAYOUT_SPECTRUM
                      ? n
                      : first_unusable(member->rows->data, n, false);
    if (hole == n)
        return true;
    g_autofree char *name = layout_column_name(stage->in, hole % member->rows->cols);
    return fail(
        error, ERROR_INVALID,
        "sample %s has no value at %s, and %s cannot work with missing values; the recipe has no step that fills them",
        member_name(member), name, stage->method->name);
}

Stage *stage_fit(const Method *method, json_t *params, const Cohort *training, Random random, GError **error)
{
    g_autoptr(Stage) stage = stage_new(method, params, training->layout, training->n_classes, error);
    if (!stage || !stage_check(stage, cohort_count_rows(training), error))
        return NULL;
    stage->random = random;
    for (size_t i = 0; method->learns != LEARNS_NOTHING && i < training->n; i++)
        if (!check_complete(stage, &training->members[i], error))
            return NULL;
    if (method->learns != LEARNS_NOTHING && !method->fit(stage, training, error))
        return fail_null_within(error, "%s: ", method->name);
    return stage_prepare(stage, error) ? g_steal_pointer(&stage) : NULL;
}

static double running_mean(const json_t *earlier, const Row *row, double value)
{
    return json_number_value(earlier) + row->share * value;
}

void row_add_detail(const Row *row, const char *name, const double *values, size_t n)
{
    if (!row->remarks.details)
        return;
    const json_t *earlier = json_object_get(row->remarks.details, name);
    json_t *list = json_array();
    for (size_t i = 0; i < n; i++)
        json_array_append_new(list, json_figure(running_mean(json_array_get(earlier, i), row, values[i])));
    json_object_set_new(row->remarks.details, name, list);
}

void row_add_figure(const Row *row, const char *name, double value)
{
    json_object_set_new(row->remarks.details, name,
                        json_figure(running_mean(json_object_get(row->remarks.details, name), row, value)));
}

void row_flag_gaps(const Stage *stage, const Row *row, const bool *made, const char *code, const char *why)
{
    size_t needed = 0;
    size_t missing = 0;
    size_t gaps = 0;
    size_t first = 0;
    for (size_t j = stage->out->width; j-- > 0;) {
        if (stage->needed && !stage->needed[j])
            continue;
        needed++;
        missing += isnan(row->out[j]) != 0;
        gaps += made[j];
        first = made[j] ? j : first;
    }
    if (gaps > 0)
        json_append_flag(
            row->remarks.flags, (double)missing > MOST_MISSING * (double)needed ? FLAG_TOO_MUCH_MISSING : code,
            "%zu of %zu values, from %s on, %s, and count as missing", gaps, needed, stage->out->names[first], why);
}

void review_name_outlier(const Review *review, size_t member, const char *reason)
{
    json_t *found = json_array_get(review->members, member);
    if (!json_object_get(found, "outlier"))
        json_object_set_new(found, "outlier", json_array());
    json_array_append_new(json_object_get(found, "outlier"), json_string(reason));
}

static void check_output(const Stage *stage, Row *row)
{
    size_t column =
        row->refusal ? stage->out->width : first_unusable(row->out, stage->out->width, stage->method->takes_missing);
    if (column == stage->out->width)
        return;
    g_autofree char *name = layout_column_name(stage->out, column);
    row_refuse(row, "its values make %s undefined or infinite", name);
}

Matrix *stage_apply(const Stage *stage, const Member *member, Remarks remarks, GError **error)
{
    const Method *method = stage->method;
    if (stage->idle)
        return matrix_copy(member->rows);
    if (!check_complete(stage, member, error))
        return NULL;
    if (method->regroup)
        return method->regroup(stage, member, remarks, error);
    g_autoptr(Matrix) out = matrix_new(member->rows->rows, stage->out->width);
    const Sample *const *samples = (const Sample *const *)member->specimen->pdata;
    bool row_each = out->rows == member->specimen->len;
    for (size_t r = 0; r < out->rows; r++) {
        Row row = {matrix_row(member->rows, r),
                   matrix_row(out, r),
                   row_each ? samples + r : samples,
                   row_each ? 1 : member->specimen->len,
                   1 / (double)out->rows,
                   remarks,
                   NULL};
        method->apply(stage, &row);
        check_output(stage, &row);
        if (row.refusal) {
            g_propagate_prefixed_error(error, row.refusal, "sample %s fails at %s: ", sample_name(row.samples[0]),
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
    json_t *details;
    size_t chunk;
} Application;

static bool apply_chunk(void *context, size_t chunk, GError **error)
{
    const Application *work = context;
    for (size_t i = chunk * work->chunk; i < MIN((chunk + 1) * work->chunk, work->from->n); i++) {
        Matrix *rows = stage_apply(work->stage, &work->from->members[i],
                                   (Remarks){.details = json_array_get(work->details, i)}, error);
        if (!rows)
            return false;
        work->to->members[i] = work->from->members[i];
        cohort_give_rows(work->to, i, rows);
    }
    return true;
}

Cohort *stage_apply_all(const Stage *stage, const Cohort *cohort, json_t *details, GError **error)
{
    g_autoptr(Cohort) out = cohort_new(stage->out, cohort->n);
    out->n_classes = cohort->n_classes;
    size_t values =
        stage->in->kind == LAYOUT_IMAGE ? SIZE_MAX : stage->in->width * (cohort->n ? cohort->members[0].rows->rows : 1);
    Application work = {stage, cohort, out, details, 1 + WORTH_THREADS / values};
    size_t chunks = (cohort->n + work.chunk - 1) / work.chunk;
    return parallel_for(chunks, apply_chunk, &work, error) ? g_steal_pointer(&out) : NULL;
}

Matrix *stages_apply(const Stage *const *stages, size_t n, const Member *member, Remarks remarks, GError **error)
{
    Member current = *member;
    Matrix *rows = n ? NULL : matrix_copy(member->rows);
    for (size_t s = 0; s < n && current.rows; s++) {
        g_autoptr(Matrix) input UNUSED = rows;
        current.rows = rows = stage_apply(stages[s], &current, remarks, error);
    }
    return rows;
}

bool stages_score(const Stage *const *stages, size_t n, const Member *member, Remarks remarks, double *scores,
                  GError **error)
{
    g_autoptr(Matrix) rows = stages_apply(stages, n, member, remarks, error);
    if (!rows)
        return false;
    memset(scores, 0, rows->cols * sizeof *scores);
    for (size_t r = 0; r < rows->rows; r++)
        for (size_t c = 0; c < rows->cols; c++)
            scores[c] += matrix_row(rows, r)[c] / (double)rows->rows;
    return true;
}

const Method *method_find(const Method *const *methods, const char *kind, const char *name, GError **error)
{
    for (; *methods; methods++)
        if (g_str_equal((*methods)->name, name))
            return *methods;
    return fail_null(error, ERROR_INVALID, "there is no %s called `%.100s`; GET /v1/steps lists them", kind, name);
}

const Method *method_of_entry(const Method *const *methods, const char *kind, const json_t *entry, json_t **given,
                              GError **error)
{
    const char *name = json_get_text(entry, kind);
    if (!name)
        return fail_null(error, ERROR_INVALID, "each %s is an object that names it, as in {\"%s\": \"NAME\"}", kind,
                         kind);
    *given = json_copy((json_t *)entry);
    json_object_del(*given, kind);
    return method_find(methods, kind, name, error);
}

void methods_describe(const Method *const *methods, const char *kind, json_t *list)
{
    static const char *const tasks[] = {"classes", "target", "either"};
    static const char *const learns[] = {"nothing", "values", "labels"};
    for (; *methods; methods++) {
        const Method *method = *methods;
        json_t *accepts = json_array();
        for (unsigned layout = 1; layout <= LAYOUT_IMAGE; layout *= 2)
            if (method->accepts & layout)
                json_array_append_new(accepts, json_string(layout_kind_name(layout)));
        json_array_append_new(
            list, json_pack("{ss ss ss ss* ss so so}", "kind", kind, "name", method->name, "summary", method->summary,
                            "task", method->learns == LEARNS_FROM_LABELS ? tasks[method->task] : NULL, "learns",
                            learns[method->learns], "accepts", accepts, "parameters", params_describe(method->params)));
    }
}

/* Lets the Python tests call the engine directly: a JSON question on each line of input, and an answer on each line of
 * output. */
#include "models/learners/registry.h"
#include "models/numerics/linalg.h"
#include "models/stats/confusion.h"
#include "models/stats/contingency.h"
#include "models/stats/kendall.h"
#include "models/stats/kennard_stone.h"
#include "models/stats/roc.h"
#include "models/steps/registry.h"

#include <math.h>
#include <stdio.h>

static Matrix *read_row(const json_t *list)
{
    Matrix *row = matrix_new(1, json_array_size(list));
    for (size_t j = 0; j < row->cols; j++)
        row->data[j] = json_is_null(json_array_get(list, j)) ? NAN : json_number_value(json_array_get(list, j));
    return row;
}

static Cohort *read_cohort(const Layout *layout, const json_t *rows, const json_t *labels, const GPtrArray *specimen)
{
    Cohort *cohort = cohort_new(layout, json_array_size(rows));
    for (size_t i = 0; i < cohort->n; i++) {
        cohort->members[i] = (Member){specimen, i,
                                      i,        (int)json_integer_value(json_array_get(labels, i)),
                                      NULL,     json_number_value(json_array_get(labels, i))};
        if (json_is_real(json_array_get(labels, i)))
            cohort->n_classes = 1;
        cohort->n_classes = MAX(cohort->n_classes, (size_t)cohort->members[i].label + 1);
        cohort_give_rows(cohort, i, read_row(json_array_get(rows, i)));
    }
    return cohort;
}

/* Fits one step or learner on "rows" and "labels", and applies it to "new". */
static json_t *try_method(const json_t *question, GError **error)
{
    const char *name = json_get_text(question, "method");
    const Method *method = method_find(all_steps, "step", name, NULL);
    method = method ? method : method_find(all_learners, "learner", name, error);
    g_autoptr(json_t) params =
        method ? params_resolve(method->params, json_object_get(question, "params"), error) : NULL;
    g_autoptr(Layout) layout = params ? layout_from_json(question, error) : NULL;
    if (!layout)
        return NULL;
    g_autoptr(GPtrArray) specimen = samples_new();
    g_autoptr(json_t) description = json_pack("{ss}", "sample", "probe");
    g_ptr_array_add(specimen, sample_from_description(description));
    g_autoptr(Cohort) training =
        read_cohort(layout, json_object_get(question, "rows"), json_object_get(question, "labels"), specimen);
    g_autoptr(Cohort) fresh = read_cohort(layout, json_object_get(question, "new"), NULL, specimen);
    g_autoptr(Stage) stage = stage_fit(method, params, training, random_seeded(1), error);
    g_autoptr(Cohort) applied = stage ? stage_apply_all(stage, fresh, NULL, error) : NULL;
    if (!applied)
        return NULL;
    g_autoptr(Matrix) out = cohort_stack(applied);
    return json_pack("{so so so*}", "out", matrix_to_json(out), "layout", layout_to_json(stage->out), "findings",
                     method->describe ? method->describe(stage) : NULL);
}

static json_t *try_tests(const json_t *question)
{
    g_autoptr(Matrix) a = read_row(json_object_get(question, "a"));
    g_autoptr(Matrix) b = read_row(json_object_get(question, "b"));
    Group first = {a->data, a->cols};
    Group second = {b->data, b->cols};
    size_t used = 0;
    g_autoptr(Matrix) differences = matrix_copy(a);
    add_scaled(differences->data, -1, b->data, MIN(a->cols, b->cols));
    Group paired = {differences->data, a->cols};
    Group thirds[] = {first, {b->data, b->cols / 2}, {b->data + b->cols / 2, b->cols - b->cols / 2}};
    return json_pack(
        "{so so so so so so so so}", "paired_t", verdict_describe(paired_t_test(paired), "t"), "wilcoxon",
        verdict_describe(wilcoxon_test(paired), "w"), "kruskal", verdict_describe(kruskal_wallis_test(thirds, 3), "h"),
        "kendall", verdict_describe(kendall_test(a->data, b->data, MIN(a->cols, b->cols), &used), "tau"), "student",
        verdict_describe(student_t_test(first, second), "t"), "mann_whitney",
        verdict_describe(mann_whitney_test(first, second), "u"), "pearson",
        verdict_describe(pearson_test(a->data, b->data, MIN(a->cols, b->cols)), "r"), "first", group_describe(first));
}

/* "rows" hold points for Kennard-Stone, whose first coordinate serves as a score. */
static json_t *try_points(const json_t *question)
{
    const json_t *rows = json_object_get(question, "rows");
    g_autoptr(Layout) layout = layout_numbered("x", json_array_size(json_array_get(rows, 0)));
    g_autoptr(Cohort) cohort = read_cohort(layout, rows, json_object_get(question, "labels"), NULL);
    g_autoptr(Matrix) points = cohort_stack(cohort);
    g_autoptr(Matrix) columns = matrix_transpose(points);
    g_autoptr(Ranking) ranking = ranking_new(cohort, columns->data, NULL);
    g_autofree size_t *order = kennard_stone_order(points);
    json_t *picks = json_array();
    for (size_t i = 0; i < cohort->n; i++)
        json_array_append_new(picks, json_count(order[i]));
    return json_pack("{so so so so}", "auc", json_figure(ranking_auc(ranking, NULL)), "variance",
                     json_figure(ranking_auc_variance(ranking)), "sensitivity_at_a_fifth",
                     json_figure(ranking_sensitivity_at(ranking, 0.2)), "kennard_stone", picks);
}

static json_t *try_table(const json_t *question)
{
    g_autoptr(Matrix) counts = read_row(json_object_get(question, "counts"));
    counts->rows = json_get_count(question, "height");
    counts->cols /= counts->rows;
    bool simulated = false;
    double p = fisher_exact_test(counts, json_get_count(question, "draws"), random_seeded(1), &simulated);
    return json_pack("{so so sb so*}", "chi_square", verdict_describe(chi_square_test(counts), "x"), "fisher",
                     json_figure(p), "simulated", simulated, "bowker",
                     counts->rows == counts->cols ? verdict_describe(bowker_test(counts), "x") : NULL);
}

static json_t *answer(const json_t *question, GError **error)
{
    if (json_object_get(question, "method"))
        return try_method(question, error);
    if (json_object_get(question, "counts"))
        return try_table(question);
    if (json_object_get(question, "tp"))
        return confusion_describe((Confusion){json_get_number(question, "tp"), json_get_number(question, "fn"),
                                              json_get_number(question, "fp"), json_get_number(question, "tn")});
    return json_object_get(question, "a") ? try_tests(question) : try_points(question);
}

int main(void)
{
    if (!linalg_start(NULL))
        return 1;
    for (json_t *next = NULL; (next = json_loadf(stdin, JSON_DISABLE_EOF_CHECK, NULL)); json_decref(next)) {
        g_autoptr(GError) error = NULL;
        g_autoptr(json_t) reply = answer(next, &error);
        reply = reply ? reply : json_pack("{ss}", "error", error ? error->message : "");
        g_autofree char *text = json_write_exact(reply);
        g_print("%s\n", text);
    }
    return 0;
}

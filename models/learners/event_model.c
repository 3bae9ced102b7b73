/* Disease stages by the scaled event-based model; see numerics/events.h. Each marker is standardised, and gets a
 * mixture of a normal and an abnormal component. The score is the log-odds of the expected stage over the last one. */
#include "models/base/names.h"
#include "models/base/order.h"
#include "models/learners/learner.h"
#include "models/numerics/events.h"
#include "models/numerics/linalg.h"
#include "models/numerics/mixture.h"

#include <math.h>

enum { CENTRE, SPREAD, MIXTURES, CLUSTERS, POSITIONS, FIT };
enum { LOG_LIKELIHOOD, POSTERIOR, ENUMERATED, BY_CLASS, N_FIGURES };
enum { MOST_MARKERS = 200, MOST_ORDERS = 5000000 };

static const Param params[] = {
    {"clusters", PARAM_ANY,
     "How many clusters of events there are, of equal size and at most one a marker; or a list of their sizes.",
     .fallback = "4"},
    {"left_out", PARAM_INTEGER, "How many markers take no part. The search picks them.", "0", .low = 0,
     .high = MOST_MARKERS},
    {"mixtures", PARAM_TEXT,
     "Fitted on the `pooled` values, or with a weight for each class. `auto` keeps the likelier whole model.",
     "\"auto\"", .choices = "auto pooled by-class"},
    {"search", PARAM_TEXT, "`auto` enumerates where the orders are at most a tenth of `draws`.", "\"auto\"",
     .choices = "auto enumerate mcmc"},
    {"starts", PARAM_INTEGER, "Greedy searches, from random orders.", "30", .low = 1, .high = 1000},
    {"tries", PARAM_INTEGER, "Swaps that each of those tries.", "800", .low = 0, .high = 100000},
    {"draws", PARAM_INTEGER, "Steps of the Markov chain.", "500000", .low = 100, .high = 1e7},
    {"burn_in", PARAM_NUMBER, "The share of those that is discarded.", "0.6", .low = 0, .high = 0.95},
    {"order", PARAM_LIST, .help = "Instead of searching: a list of clusters, each a list of markers."},
    {"rising", PARAM_TEXTS,
     .help = "The markers that are expected to rise with disease. One that does otherwise gets a warning."},
    {0},
};

/* Returns how many clusters there are, or 0. */
static size_t choose_sizes(const Stage *stage, size_t *sizes, GError **error)
{
    const json_t *given = json_object_get(stage->params, "clusters");
    size_t left_out = json_get_count(stage->params, "left_out");
    size_t used = stage->in->width - MIN(left_out, stage->in->width);
    size_t n =
        json_is_integer(given) ? (size_t)CLAMP(json_integer_value(given), 0, (json_int_t)used) : json_array_size(given);
    size_t total = 0;
    for (size_t k = 0; k < n && n <= used; k++) {
        json_int_t listed = json_integer_value(json_array_get(given, k));
        sizes[k] = json_is_array(given) ? (size_t)CLAMP(listed, 0, MOST_MARKERS) : used / n + (k < used % n);
        total += sizes[k] > 0 ? sizes[k] : used + 1;
    }
    if (n > 0 && total == used)
        return n;
    error_set(
        error, ERROR_INVALID,
        "`clusters` is a whole number from 1, or a list of sizes that add up to the %zu markers that are not left out",
        used);
    return 0;
}

static size_t read_order(const Stage *stage, size_t *clusters, GError **error)
{
    const json_t *order = json_object_get(stage->params, "order");
    size_t n = json_array_size(order);
    for (size_t i = 0; i < stage->in->width; i++)
        clusters[i] = n;
    for (size_t k = 0; k < n; k++) {
        g_autofree size_t *columns = layout_require(stage->in, json_array_get(order, k), "order", error);
        for (size_t i = 0; columns && i < json_array_size(json_array_get(order, k)); i++) {
            if (clusters[columns[i]] < n)
                return fail(error, ERROR_INVALID, "`order` names %s twice", stage->in->names[columns[i]]);
            clusters[columns[i]] = k;
        }
        if (!columns)
            return 0;
    }
    return n > 0 ? n : fail(error, ERROR_INVALID, "`order` needs at least one cluster");
}

static bool check(const Stage *stage, size_t rows UNUSED, GError **error)
{
    if (stage->n_classes != 2)
        return fail(error, ERROR_INVALID, "it is for two classes");
    if (stage->in->width > MOST_MARKERS)
        return fail(error, ERROR_INVALID, "it takes at most %d markers, not %zu; select some first", MOST_MARKERS,
                    stage->in->width);
    return json_object_get(stage->params, "order") ? read_order(stage, (size_t[MOST_MARKERS]){0}, error)
                                                   : choose_sizes(stage, (size_t[MOST_MARKERS]){0}, error);
}

static double z_score(const Stage *stage, size_t marker, double value)
{
    return (value - stage->state[CENTRE]->data[marker]) / stage->state[SPREAD]->data[marker];
}

/* The z-scores that are present, the negative class first. `ends` gets where each class ends. */
static double *standardise(const Stage *stage, size_t marker, const double *values, const double *labels, size_t n,
                           size_t *ends)
{
    double *present = g_new0(double, n);
    for (size_t c = 0; c < 2; c++) {
        ends[c] = c ? ends[0] : 0;
        for (size_t i = 0; i < n; i++)
            if (labels[i] == (double)c && !isnan(values[i]))
                present[ends[c]++] = values[i];
    }
    stage->state[CENTRE]->data[marker] = mean_of(present, ends[1]);
    stage->state[SPREAD]->data[marker] = sqrt(scatter_of(present, ends[1]) / (double)ends[1]);
    for (size_t i = 0; i < ends[1]; i++)
        present[i] = z_score(stage, marker, present[i]);
    return present;
}

static EventOrder *find_order(const Stage *stage, EventProblem problem, bool *enumerates, GError **error)
{
    size_t listed[MOST_MARKERS] = {0};
    if (json_object_get(stage->params, "order")) {
        problem.sizes = (const size_t[MOST_MARKERS]){0};
        problem.n_clusters = read_order(stage, listed, error);
        return events_given(&problem, listed);
    }
    problem.sizes = listed;
    problem.n_clusters = choose_sizes(stage, listed, error);
    size_t steps = json_get_count(stage->params, "draws");
    const char *search = json_get_text(stage->params, "search");
    double orders = events_count_orders(&problem);
    *enumerates = g_str_equal(search, "auto") ? 10 * orders <= (double)steps : g_str_equal(search, "enumerate");
    if (*enumerates && orders > MOST_ORDERS)
        return fail_null(error, ERROR_INVALID, "%.3g orders are too many to enumerate; %d are the most", orders,
                         MOST_ORDERS);
    EventChain chain = {json_get_count(stage->params, "starts"), json_get_count(stage->params, "tries"), steps,
                        (size_t)(json_get_number(stage->params, "burn_in") * (double)steps)};
    return *enumerates ? events_enumerate(&problem) : events_sample(&problem, chain, stage->random);
}

/* Fits one kind of mixture and its order, and keeps them unless the state holds a likelier model. */
static bool try_mixtures(Stage *stage, const Cohort *training, bool by_class, GError **error)
{
    g_autoptr(Matrix) evidence = cohort_columns(training, (Span){0, stage->in->width});
    g_autoptr(Matrix) mixtures = matrix_new(evidence->rows, MIXTURE_SIZE);
    g_autofree double *labels = cohort_row_labels(training);
    g_autofree double *alone = g_new0(double, evidence->rows);
    double all_normal = 0;
    for (size_t m = 0; m < evidence->rows; m++) {
        double *values = matrix_row(evidence, m);
        double *mixture = matrix_row(mixtures, m);
        size_t ends[2] = {0};
        g_autofree double *present = standardise(stage, m, values, labels, evidence->cols, ends);
        if (!mixture_fit_marker(present, ends[0], ends[1], by_class, mixture))
            return fail(error, ERROR_INVALID,
                        "%s does not vary within one of the classes, so it has no mixture; drop it",
                        stage->in->names[m]);
        for (size_t i = 0; i < evidence->cols; i++) {
            double z = z_score(stage, m, values[i]);
            values[i] = isnan(z) ? 0 : mixture_log_ratio(mixture, z);
            all_normal += isnan(z) ? 0 : mixture_log_density(mixture, 0, z);
            alone[m] += log_sum_exp(
                (double[]){log(mixture[MIXTURE_WEIGHT]), log(1 - mixture[MIXTURE_WEIGHT]) + values[i]}, 2, 2);
        }
    }
    bool enumerated = false;
    g_autoptr(EventOrder) order =
        find_order(stage, (EventProblem){.evidence = evidence, .alone = alone}, &enumerated, error);
    if (!order ||
        (stage->state[MIXTURES] && all_normal + order->log_likelihood <= stage->state[FIT]->data[LOG_LIKELIHOOD]))
        return order != NULL;
    for (size_t m = 0; m < evidence->rows; m++)
        stage->state[CLUSTERS]->data[m] = (double)order->cluster[m];
    matrix_free(stage->state[MIXTURES]);
    matrix_free(stage->state[POSITIONS]);
    stage->state[MIXTURES] = g_steal_pointer(&mixtures);
    stage->state[POSITIONS] = g_steal_pointer(&order->positions);
    memcpy(stage->state[FIT]->data,
           (double[N_FIGURES]){all_normal + order->log_likelihood, order->posterior, enumerated, by_class},
           N_FIGURES * sizeof(double));
    return true;
}

/* A pooled mixture can mistake a marker that turns late, and so is rarely abnormal, for one that turns early. */
static bool fit(Stage *stage, const Cohort *training, GError **error)
{
    stage->state[CENTRE] = matrix_new(1, stage->in->width);
    stage->state[SPREAD] = matrix_new(1, stage->in->width);
    stage->state[CLUSTERS] = matrix_new(1, stage->in->width);
    stage->state[FIT] = matrix_new(1, N_FIGURES);
    const char *kind = json_get_text(stage->params, "mixtures");
    return (g_str_equal(kind, "by-class") || try_mixtures(stage, training, false, error)) &&
           (g_str_equal(kind, "pooled") || try_mixtures(stage, training, true, error));
}

static bool prepare(Stage *stage, GError **error)
{
    size_t stages = stage->state[POSITIONS]->cols;
    for (size_t i = 0; i < stage->in->width; i++)
        if (!(stage->state[CLUSTERS]->data[i] >= 0 && stage->state[CLUSTERS]->data[i] < (double)stages) || stages < 2)
            return fail(error, ERROR_INVALID, "its clusters are out of range");
    return learner_prepare(stage, error);
}

/* A missing marker says nothing. Of equally likely stages, the lowest is taken. */
static void apply(const Stage *stage, Row *row)
{
    size_t stages = stage->state[POSITIONS]->cols;
    g_autoptr(Matrix) work = matrix_new(3, stages + 1);
    double *logs = matrix_row(work, 0);
    for (size_t i = 0; i < stage->in->width; i++)
        if (!isnan(row->in[i]))
            logs[(size_t)stage->state[CLUSTERS]->data[i] + 1] +=
                mixture_log_ratio(matrix_row(stage->state[MIXTURES], i), z_score(stage, i, row->in[i]));
    for (size_t k = 0; k < stages; k++) {
        logs[k] += k > 0 ? logs[k - 1] : 0;
        matrix_row(work, 1)[k] = logs[k] + log((double)k);
        matrix_row(work, 2)[k] = logs[k] + log((double)(stages - 1 - k));
    }
    row->out[0] = log_sum_exp(matrix_row(work, 1), stages, 0) - log_sum_exp(matrix_row(work, 2), stages, stages - 1);
    if (!row->remarks.details)
        return;
    double total = log_sum_exp(logs, stages, stages);
    for (size_t k = 0; k < stages; k++)
        logs[k] = exp(logs[k] - total);
    row_add_detail(row, "stage_probabilities", logs, stages);
    for (size_t k = 0; k < stages; k++)
        logs[k] = json_number_value(json_array_get(json_object_get(row->remarks.details, "stage_probabilities"), k));
    json_object_set_new(row->remarks.details, "stage", json_count(index_of_highest(logs, stages)));
}

static bool rises(const Stage *stage, size_t marker)
{
    const double *mixture = matrix_row(stage->state[MIXTURES], marker);
    return mixture[MIXTURE_MEAN + 1] > mixture[MIXTURE_MEAN];
}

static json_t *describe_marker(const Stage *stage, size_t marker)
{
    const double *mixture = matrix_row(stage->state[MIXTURES], marker);
    return json_pack("{ss sb sf sf s{sf sf} s{sf sf} sf}", "feature", stage->in->names[marker], "rises",
                     rises(stage, marker), "centre", stage->state[CENTRE]->data[marker], "spread",
                     stage->state[SPREAD]->data[marker], "normal", "mean", mixture[MIXTURE_MEAN], "sd",
                     mixture[MIXTURE_SD], "abnormal", "mean", mixture[MIXTURE_MEAN + 1], "sd", mixture[MIXTURE_SD + 1],
                     "normal_weight", mixture[MIXTURE_WEIGHT]);
}

static json_t *describe(const Stage *stage)
{
    const Matrix *positions = stage->state[POSITIONS];
    g_autoptr(json_t) order = json_array();
    json_t *markers = json_array();
    g_autoptr(json_t) variance = json_object();
    for (size_t k = 0; k < positions->cols; k++)
        json_array_append_new(order, json_array());
    for (size_t i = 0; i < stage->in->width; i++) {
        json_array_append_new(json_array_get(order, (size_t)stage->state[CLUSTERS]->data[i]),
                              json_string(stage->in->names[i]));
        json_array_append_new(markers, describe_marker(stage, i));
        json_object_set_new(variance, stage->in->names[i], json_figures(matrix_row(positions, i), positions->cols - 1));
    }
    json_t *findings = json_pack("{sO sO so}", "order", order, "markers_left_out",
                                 json_array_get(order, positions->cols - 1), "markers", markers);
    json_array_remove(order, positions->cols - 1);
    const double *figures = stage->state[FIT]->data;
    json_object_set_new(findings, "mixtures", json_string(figures[BY_CLASS] != 0 ? "by-class" : "pooled"));
    if (!json_object_get(stage->params, "order"))
        json_object_update_new(findings, json_pack("{sO sf sf ss}", "positional_variance", variance, "log_likelihood",
                                                   figures[LOG_LIKELIHOOD], "posterior", figures[POSTERIOR], "search",
                                                   figures[ENUMERATED] != 0 ? "enumerate" : "mcmc"));
    return findings;
}

static bool review(const Stage *stage, const Review *review, GError **error UNUSED)
{
    size_t clusters = stage->state[POSITIONS]->cols - 1;
    if (!json_object_get(stage->params, "order") && json_get_count(stage->params, "clusters") > clusters)
        json_append_text(review->warnings, "there are only %zu markers to order, so the stages run from 0 to %zu",
                         clusters, clusters);
    const json_t *rising = json_object_get(stage->params, "rising");
    g_autofree bool *expected = g_new0(bool, stage->in->width + 1);
    for (size_t i = 0; i < json_array_size(rising); i++)
        expected[layout_find_one(stage->in, json_string_value(json_array_get(rising, i)))] = true;
    for (size_t i = 0; rising && i < stage->in->width; i++)
        if (rises(stage, i) != expected[i + 1])
            json_append_text(review->warnings,
                             "%s %s with disease in this cohort, which is the opposite of what was expected",
                             stage->in->names[i], rises(stage, i) ? "rises" : "falls");
    return true;
}

const Method event_model_learner = {
    .name = "event-model",
    .summary = "Find the order in which markers turn abnormal, and give each sample its stage.",
    .params = params,
    .accepts = LAYOUT_FEATURES,
    .learns = LEARNS_FROM_LABELS,
    .takes_missing = true,
    .arrays = {{.name = "centre", .shape = "1i"},
               {.name = "spread", .shape = "1i"},
               {.name = "mixtures", .shape = "i5"},
               {.name = "clusters", .shape = "1i"},
               {.name = "positions", .shape = "ic"},
               {.name = "fit", .shape = "14"}},
    .check = check,
    .fit = fit,
    .prepare = prepare,
    .apply = apply,
    .describe = describe,
    .review = review,
};

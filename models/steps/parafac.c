#include "models/numerics/parafac.h"

#include "models/base/parallel.h"
#include "models/numerics/parafac_checks.h"
#include "models/steps/factors.h"

#include <math.h>

enum { TRIPLE_COSINE = FACTOR_OWN_ARRAYS };

static const double DEGENERATE = -0.85;

static const Param params[] = {
    FACTOR_PARAMS,
    {"non_negative", PARAM_FLAG, "Keep the loadings and scores from going below zero.", .fallback = "true"},
    {"starts", PARAM_INTEGER, "Random starts, of which the best goes on.", "6", .low = 1, .high = 100},
    {"ranks", PARAM_NUMBERS, .help = "The ranks that the findings compare. By default one below to one above its own."},
    {0},
};

static ParafacOptions options_of(const Stage *stage)
{
    const json_t *given = stage->params;
    return (ParafacOptions){json_get_count(given, "components"), json_get_count(given, "starts"),
                            json_get_count(given, "iterations"), json_get_flag(given, "non_negative"),
                            json_get_number(given, "tolerance")};
}

static bool check(const Stage *stage, size_t rows, GError **error)
{
    const json_t *ranks = json_object_get(stage->params, "ranks");
    for (size_t r = 0; r < json_array_size(ranks); r++) {
        double rank = json_number_value(json_array_get(ranks, r));
        if (rank < 1 || rank > params[0].high || rank != floor(rank) || (double)r >= params[0].high)
            return fail(error, ERROR_INVALID, "`ranks` lists whole numbers from 1 to %g", params[0].high);
    }
    return factors_check(stage, rows, error);
}

static bool fit(Stage *stage, const Cohort *training, GError **error)
{
    g_autoptr(Cube) cube = factors_cube(training, error);
    if (!cube)
        return false;
    g_autoptr(Parafac) model = parafac_fit(cube, options_of(stage), stage->random);
    factors_keep_fit(stage, cube, model->residual, model->iterations, model->converged);
    stage->state[TRIPLE_COSINE] = matrix_from(&(double){lowest_triple_cosine(model->modes)}, 1, 1);
    stage->state[FACTOR_EMISSION] = g_steal_pointer(&model->modes[EMISSION_MODE]);
    stage->state[FACTOR_EXCITATION] = g_steal_pointer(&model->modes[EXCITATION_MODE]);
    return true;
}

static bool prepare(Stage *stage, GError **error UNUSED)
{
    factors_prepare(stage, outer_products(stage->state[FACTOR_EMISSION], stage->state[FACTOR_EXCITATION]),
                    json_get_flag(stage->params, "non_negative"));
    return true;
}

static json_t *describe(const Stage *stage)
{
    json_t *findings = factors_describe(stage);
    json_object_update_new(findings,
                           json_pack("{sO sb}", "non_negative", json_object_get(stage->params, "non_negative"),
                                     "degenerate", stage->state[TRIPLE_COSINE]->data[0] < DEGENERATE));
    return findings;
}

/* The further fits of a review: one for each other rank, and then one for each half of the subjects. */
typedef struct {
    const Stage *stage;
    const Cohort *cohort;
    Cube *cube;
    const json_t *own_row; /* of the table of ranks */
    GArray *ranks;
    json_t **rows;
    Parafac *halves[2];
} Refits;

static json_t *rank_row(const Cube *cube, Matrix *const *modes, double residual, bool converged)
{
    return json_pack("{so so so sb sb}", "components", json_count(modes[0]->rows), "explained_variance",
                     json_figure(100 * (1 - fmax(residual, 0) / cube->observed)), "core_consistency",
                     json_figure(core_consistency(cube, modes)), "converged", converged, "degenerate",
                     lowest_triple_cosine(modes) < DEGENERATE);
}

static void refit_rank(const Refits *refits, size_t index)
{
    ParafacOptions options = options_of(refits->stage);
    if (options.rank == g_array_index(refits->ranks, size_t, index)) {
        refits->rows[index] = json_deep_copy(refits->own_row);
        return;
    }
    options.rank = g_array_index(refits->ranks, size_t, index);
    g_autoptr(Cube) copy = refits->cube->missing->len ? cube_copy(refits->cube) : NULL;
    Cube *cube = copy ? copy : refits->cube;
    g_autoptr(Parafac) model = parafac_fit(cube, options, refits->stage->random);
    refits->rows[index] = rank_row(cube, model->modes, model->residual, model->converged);
}

/* Subjects alternate between the halves, which spreads any order in the upload over both. */
static void refit_half(Refits *refits, size_t half)
{
    g_autofree bool *inside = g_new(bool, refits->cohort->n);
    for (size_t i = 0; i < refits->cohort->n; i++)
        inside[i] = refits->cohort->members[i].subject % 2 == half;
    g_autoptr(Cohort) members = cohort_select(refits->cohort, inside);
    g_autoptr(Cube) cube =
        factors_check(refits->stage, cohort_count_rows(members), NULL) ? factors_cube(members, NULL) : NULL;
    if (cube)
        refits->halves[half] =
            parafac_fit(cube, options_of(refits->stage), random_stream(refits->stage->random, "half", half));
}

/* The highest ranks take longest, so they go first. */
static bool refit(void *context, size_t task, GError **error UNUSED)
{
    Refits *refits = context;
    if (task < refits->ranks->len)
        refit_rank(refits, refits->ranks->len - 1 - task);
    else
        refit_half(refits, task - refits->ranks->len);
    return true;
}

static GArray *ranks_to_compare(const Stage *stage, const Cube *cube)
{
    const json_t *given = json_object_get(stage->params, "ranks");
    GArray *ranks = g_array_new(FALSE, FALSE, sizeof(size_t));
    for (size_t r = 0; r < (given ? json_array_size(given) : 3); r++) {
        size_t rank = given ? (size_t)json_number_value(json_array_get(given, r)) : options_of(stage).rank + r - 1;
        if (rank >= 1 && rank <= MIN(cube->dims[0], MIN(cube->dims[1], cube->dims[2])))
            g_array_append_val(ranks, rank);
    }
    return ranks;
}

/* For each component, how alike the two halves found it. */
static json_t *compare_halves(Matrix *const *modes, Parafac *const *halves)
{
    if (!halves[0] || !halves[1])
        return json_null();
    g_autofree size_t *first = match_components(modes, halves[0]->modes);
    g_autofree size_t *second = match_components(halves[0]->modes, halves[1]->modes);
    json_t *components = json_array();
    for (size_t f = 0; f < modes[0]->rows; f++) {
        double alike[N_MODES] = {0};
        for (size_t mode = EMISSION_MODE; mode < N_MODES; mode++)
            alike[mode] = fabs(congruence(halves[0]->modes[mode], first[f], halves[1]->modes[mode], second[first[f]]));
        json_array_append_new(components, json_pack("{so so}", "excitation", json_figure(alike[EXCITATION_MODE]),
                                                    "emission", json_figure(alike[EMISSION_MODE])));
    }
    return components;
}

static bool review(const Stage *stage, const Review *review, GError **error)
{
    g_autoptr(Cube) cube = factors_cube(review->input, error);
    if (!cube)
        return false;
    g_autoptr(Matrix) by_sample = cohort_stack(review->output);
    g_autoptr(Matrix) scores = matrix_transpose(by_sample);
    Matrix *modes[N_MODES] = {scores, stage->state[FACTOR_EMISSION], stage->state[FACTOR_EXCITATION]};
    g_autoptr(Matrix) basis = outer_products(modes[EMISSION_MODE], modes[EXCITATION_MODE]);
    cube_impute(cube, scores, basis);
    g_autoptr(json_t) own_row = rank_row(cube, modes, json_get_number(review->findings, "residual_sum_of_squares"),
                                         json_get_flag(review->findings, "converged"));
    g_autoptr(GArray) ranks = ranks_to_compare(stage, cube);
    g_autofree json_t **rows = g_new0(json_t *, ranks->len + 1);
    Refits refits = {stage, review->input, cube, own_row, ranks, rows, {NULL, NULL}};
    parallel_for(ranks->len + 2, refit, &refits, NULL);
    json_t *table = json_array();
    for (size_t r = 0; r < ranks->len; r++)
        json_array_append_new(table, rows[r]);
    json_object_update_new(review->findings,
                           json_pack("{sO so so}", "core_consistency", json_object_get(own_row, "core_consistency"),
                                     "split_half", compare_halves(modes, refits.halves), "ranks", table));
    parafac_free(refits.halves[0]);
    parafac_free(refits.halves[1]);
    if (json_get_flag(review->findings, "degenerate"))
        json_append_text(review->warnings, "two PARAFAC components cancel each other; use fewer, or `non_negative`");
    factors_review(stage, review);
    return true;
}

const Method parafac_step = {
    .name = "parafac",
    .summary = "Decompose EEMs into fluorophores. A sample's features are its scores, as each one's peak intensity.",
    .params = params,
    .accepts = LAYOUT_EEM,
    .learns = LEARNS_FROM_VALUES,
    .takes_missing = true,
    .arrays = {FACTOR_ARRAYS, {.name = "triple_cosine", .shape = "11"}},
    .check = check,
    .fit = fit,
    .prepare = prepare,
    .apply = factors_apply,
    .describe = describe,
    .describe_column = factors_describe_peak,
    .review = review,
};

/* How a panel compares with random ones of its size. Each is fitted by logistic regression on one part of the subjects,
 * and scored by its AUC on the rest. */
#include "models/analyses/preparation.h"
#include "models/base/names.h"
#include "models/base/order.h"
#include "models/base/parallel.h"
#include "models/numerics/linalg.h"
#include "models/numerics/margin.h"
#include "models/numerics/neighbours.h"
#include "models/pipeline/findings.h"
#include "models/stats/hypothesis.h"

#include <math.h>

enum { DRAWS_A_TASK = 1000, BINS = 50, BEST_SHOWN = 10, MOST_FEATURES = 200 };

static const Param params[] = {
    ANALYSIS_PARAMS,
    CLASS_PARAMS,
    {"size", PARAM_INTEGER, "Features in each panel. By default as many as in the one to rank, or 8.", .low = 1,
     .high = MOST_FEATURES},
    {"draws", PARAM_INTEGER, "How many panels are drawn.", "100000", .low = 1, .high = 1e7},
    {"features", PARAM_TEXTS, .help = "A panel to rank among them."},
    {"model", PARAM_TEXT, .help = "Or the model whose panel that is."},
    {"test_fraction", PARAM_NUMBER, "The share of the subjects that is held out.", "0.2", .low = 0.05, .high = 0.8},
    STANDARDISING_STEPS_PARAM,
    {0},
};

typedef struct {
    const Inquiry *inquiry;
    Random random;
    size_t size, done;
    const Cohort *held;
    const Matrix *held_columns;
    MarginProblem problem;
    Matrix *aucs;
} Contest;

static size_t panel_size(const Inquiry *inquiry)
{
    size_t given = json_get_count(inquiry->params, "size");
    return given ? given : inquiry_features(inquiry) ? json_array_size(inquiry_features(inquiry)) : 8;
}

static Split *hold_out(const Inquiry *inquiry)
{
    return split_hold_out(inquiry->design->cohort, json_get_number(inquiry->params, "test_fraction"),
                          random_seeded(json_get_count(inquiry->params, "seed")));
}

static bool check_size(const Inquiry *inquiry, size_t width, GError **error)
{
    return panel_size(inquiry) <= MIN(width, MOST_FEATURES) ||
           fail(error, ERROR_INVALID, "`size` is %zu, but it can be %zu at most here", panel_size(inquiry),
                MIN(width, MOST_FEATURES));
}

static bool plan(Inquiry *inquiry, GError **error)
{
    if (!(inquiry->design = design_new(inquiry->dataset, inquiry->params, NULL, error)))
        return false;
    const Cohort *cohort = inquiry->design->cohort;
    for (int label = 0; label < 2; label++)
        if (cohort_count_subjects(cohort, label, NULL) < 5)
            return fail(error, ERROR_INVALID, "\"%s\" has fewer than 5 subjects, which is too few to hold some out",
                        inquiry->design->classes[label]);
    const json_t *features = json_object_get(inquiry->params, "steps") ? NULL : inquiry_features(inquiry);
    g_autofree size_t *columns = features ? layout_require(cohort->layout, features, "features", error) : NULL;
    g_autoptr(json_t) steps = inquiry_standardising_steps(inquiry);
    return (!features || columns) && check_size(inquiry, cohort->layout->width, error) &&
           inquiry_check_steps(inquiry, steps, error);
}

/* By Floyd's sampling. */
static void draw_panel(const Contest *contest, size_t draw, size_t *panel)
{
    Random random = random_stream(contest->random, "", draw);
    for (size_t k = 0, limit = contest->held_columns->rows - contest->size; k < contest->size; k++, limit++) {
        panel[k] = random_below(&random, limit + 1);
        for (size_t earlier = 0; earlier < k; earlier++)
            panel[k] = panel[earlier] == panel[k] ? limit : panel[k];
    }
}

static double held_out_auc(const Contest *contest, Margin *margin, const size_t *panel, size_t size)
{
    margin_start(margin, panel, size);
    const double *beta = margin_fit(margin, 1e-8) + 1;
    g_autofree double *scores = g_new0(double, contest->held->n);
    for (size_t k = 0; k < size; k++)
        add_scaled(scores, beta[k], matrix_row(contest->held_columns, panel[k]), contest->held->n);
    g_autoptr(Ranking) ranking = ranking_new(contest->held, scores, NULL);
    return ranking_auc(ranking, NULL);
}

static bool try_panels(void *context, size_t task, GError **error UNUSED)
{
    Contest *contest = context;
    g_autoptr(Margin) margin = margin_new(contest->problem, contest->size);
    size_t panel[MOST_FEATURES] = {0};
    for (size_t draw = task * DRAWS_A_TASK; draw < MIN((task + 1) * DRAWS_A_TASK, contest->aucs->cols); draw++) {
        draw_panel(contest, draw, panel);
        contest->aucs->data[draw] = held_out_auc(contest, margin, panel, contest->size);
    }
#pragma omp critical(random_panels_progress)
    progress_report(contest->inquiry->progress,
                    fmin((double)(contest->done += DRAWS_A_TASK) / (double)contest->aucs->cols, 1));
    return true;
}

static json_t *rank_panel(const Contest *contest, const json_t *features, GError **error)
{
    g_autofree size_t *panel = layout_require(contest->held->layout, features, "features", error);
    if (!panel)
        return NULL;
    g_autoptr(Margin) margin = margin_new(contest->problem, json_array_size(features));
    double auc = held_out_auc(contest, margin, panel, json_array_size(features));
    size_t better = 0;
    size_t as_good = 0;
    for (size_t draw = 0; draw < contest->aucs->cols; draw++) {
        better += contest->aucs->data[draw] > auc + 1e-12;
        as_good += contest->aucs->data[draw] > auc - 1e-12;
    }
    double draws = (double)contest->aucs->cols;
    return json_pack("{sO so so sf sf}", "features", features, "auc", json_figure(auc), "rank", json_count(better + 1),
                     "percentile", 100 * (1 - (double)as_good / draws), "p", ((double)as_good + 1) / (draws + 1));
}

/* The panel that the model's recipe selects when it sees none of the held-out subjects. */
static json_t *select_again(const json_t *model, const Cohort *training, Random random, GError **error)
{
    g_autoptr(Recipe) recipe = recipe_parse(json_object_get(model, "recipe"), NULL, error);
    g_autoptr(GPtrArray) stages = chain_new();
    g_autoptr(Cohort) features =
        recipe ? chain_fit(stages, recipe, (Span){0, recipe->n_parts}, 0, training, random, error) : NULL;
    g_autoptr(Model) refitted = features ? model_new(g_steal_pointer(&stages), calibration_none(), NULL) : NULL;
    return refitted ? model_features(refitted) : NULL;
}

static bool saw_held_out(const json_t *model, const Cohort *held)
{
    const json_t *findings = json_object_get(model, "findings");
    g_autoptr(json_t) subjects = json_object();
    findings_add_subjects(findings, subjects);
    bool saw = false;
    for (size_t i = 0; i < held->n; i++)
        saw |= json_object_get(subjects, specimen_subject(held->members[i].specimen)) != NULL;
    return saw && json_object_get(findings, "selected");
}

/* A panel that was selected on the held-out subjects would flatter itself, so it is selected again without them. */
static bool rank_given(const Contest *contest, const Cohort *training, GError **error)
{
    const Inquiry *inquiry = contest->inquiry;
    const json_t *model = json_object_get(inquiry->inputs, "model");
    g_autoptr(json_t) given = rank_panel(contest, inquiry_features(inquiry), error);
    if (json_array_size(inquiry_features(inquiry)) != contest->size)
        json_append_text(inquiry->warnings,
                         "the panel has %zu features and the random ones %zu, so size alone moves its rank",
                         json_array_size(inquiry_features(inquiry)), contest->size);
    if (given && json_object_get(model, "recalibrates")) {
        json_append_text(
            inquiry->warnings,
            "an earlier version chose this panel, perhaps with the held-out subjects; rank that version instead");
        return json_object_set(inquiry->findings, "apparent", given) == 0;
    }
    if (!given || !saw_held_out(model, contest->held))
        return json_object_set(inquiry->findings, "panel", given) == 0;
    g_autoptr(json_t) features = select_again(model, training, contest->random, error);
    json_object_set(inquiry->findings, "apparent", given);
    json_append_text(inquiry->warnings,
                     "the model's own panel was selected with the held-out subjects, so its rank is under `apparent`; "
                     "`panel` is what its recipe selects without them");
    return features && json_object_set_new(inquiry->findings, "panel", rank_panel(contest, features, error)) == 0;
}

static void summarise(const Contest *contest)
{
    size_t draws = contest->aucs->cols;
    g_autofree double *lowness = g_new(double, draws);
    double counts[BINS] = {0};
    for (size_t draw = 0; draw < draws; draw++) {
        lowness[draw] = -contest->aucs->data[draw];
        counts[MIN((size_t)(contest->aucs->data[draw] * BINS), BINS - 1)]++;
    }
    size_t best[BEST_SHOWN];
    size_t panel[MOST_FEATURES];
    json_t *table = json_array();
    for (size_t k = 0, shown = lowest_of(lowness, draws, BEST_SHOWN, best); k < shown; k++) {
        draw_panel(contest, best[k], panel);
        g_autoptr(Layout) layout = layout_pick(contest->held->layout, panel, contest->size);
        json_array_append_new(
            table, json_pack("{so sf}", "features", json_texts(layout->names), "auc", contest->aucs->data[best[k]]));
    }
    json_object_update_new(contest->inquiry->findings,
                           json_pack("{sO so so so sf so so so}", "cohort", contest->inquiry->design->summary, "size",
                                     json_count(contest->size), "draws", json_count(draws), "n_held_out",
                                     json_count(contest->held->n), "median_auc",
                                     -quantile_in_place(lowness, draws, 0.5), "aucs",
                                     group_describe((Group){contest->aucs->data, draws}), "histogram",
                                     json_figures(counts, BINS), "best", table));
}

static bool run(Inquiry *inquiry, GError **error)
{
    const Cohort *cohort = inquiry->design->cohort;
    g_autoptr(Split) split = hold_out(inquiry);
    g_autofree bool *kept = split_mask(split, cohort, 0, false);
    g_autofree bool *held_out = split_mask(split, cohort, 0, true);
    g_autoptr(json_t) steps = inquiry_standardising_steps(inquiry);
    g_autoptr(Cohort) prepared = inquiry_prepare(inquiry, steps, kept, error);
    if (!prepared || !check_size(inquiry, prepared->layout->width, error))
        return false;
    g_autoptr(Cohort) training = cohort_select(prepared, kept);
    g_autoptr(Cohort) held = cohort_select(prepared, held_out);
    for (int label = 0; label < 2; label++)
        if (cohort_count_subjects(held, label, NULL) == 0 || cohort_count_subjects(training, label, NULL) == 0)
            return fail(error, ERROR_INVALID, "`test_fraction` leaves one side without \"%s\"",
                        inquiry->design->classes[label]);
    Span all = {0, prepared->layout->width};
    g_autoptr(Matrix) columns = cohort_columns(training, all);
    g_autoptr(Matrix) held_columns = cohort_columns(held, all);
    g_autofree double *outcome = cohort_row_labels(training);
    g_autoptr(Matrix) weights = matrix_filled(1, training->n, 1);
    g_autoptr(Matrix) aucs = matrix_new(1, json_get_count(inquiry->params, "draws"));
    for (size_t cell = 0; cell < all.n * prepared->n; cell++)
        if (isnan(prepared->members[cell / all.n].rows->data[cell % all.n]))
            return fail(error, ERROR_INVALID, "sample %s has missing values, and none of `steps` fills them",
                        member_name(&prepared->members[cell / all.n]));
    Contest contest = {inquiry,
                       random_stream(random_seeded(json_get_count(inquiry->params, "seed")), "panels", 0),
                       panel_size(inquiry),
                       0,
                       held,
                       held_columns,
                       {columns, outcome, weights->data, LOSS_LOGISTIC, 1},
                       aucs};
    parallel_for((aucs->cols + DRAWS_A_TASK - 1) / DRAWS_A_TASK, try_panels, &contest, NULL);
    summarise(&contest);
    for (size_t i = 0; i < cohort->n; i++)
        json_object_set_new(json_array_get(inquiry->members, i), "held_out", json_boolean(held_out[i]));
    g_autoptr(Cohort) raw_training = cohort_select(cohort, kept);
    return !inquiry_features(inquiry) || rank_given(&contest, raw_training, error);
}

const Analysis random_panels_analysis = {
    .name = "random-panels",
    .summary = "The held-out AUC of many random panels, and the rank of a given one among them.",
    .params = params,
    .plan = plan,
    .run = run,
};

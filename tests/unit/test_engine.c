#include "models/pipeline/artifact.h"
#include "models/pipeline/outcome.h"
#include "tests/unit/support.h"

#include <omp.h>

/* Beside the named recipes: every step that learns, after a searched one that does not. */
#define KITCHEN_SINK                                                                                                   \
    "{'modality': 'spectrum', 'replicates': 'keep', 'steps': [{'step': 'regrid', 'spacing': 16},"                      \
    " {'step': 'savitzky-golay', 'window': {'search': [5, 9]}}, {'step': 'align'}, {'step': 'msc'}, {'step': 'emsc'}," \
    " {'step': 'average-replicates'}, {'step': 'scale'}, {'step': 'pca', 'components': {'search': [2, 4]}}],"          \
    " 'learner': {'learner': 'svm'}}"

#define SEARCHED_FACTORS                                                                                               \
    "{'modality': 'eem', 'steps': [{'step': 'scatter', 'fill': 'missing'}, {'step': 'msc'},"                           \
    " {'step': 'parafac', 'components': {'search': [1, 2]}, 'tolerance': 0.001}], 'learner': {'learner': 'lda'}}"

static const struct {
    const char *modality, *source;
} recipes[] = {
    {"spectrum", "'ftir-biomarkers'"},
    {"spectrum", "'spectra-pls-da'"},
    {"spectrum", "'spectra-pca-lda'"},
    {"spectrum", "'spectra-svm'"},
    {"spectrum", KITCHEN_SINK},
    {"eem", "'eem-parafac-qda'"},
    {"eem", "'eem-tucker3-qda'"},
    {"eem", SEARCHED_FACTORS},
    {"spectrum", "'spectra-random-forest'"},
    {"spectrum", "'wavelet-umap-svm', 'set': {'wavelet.wavelet': {'search': ['mexh', 'cgau1']}, 'wavelet.scales': 2, "
                 "'power.power': 0.5}"},
    {"image", "'wavelet-kernel-scan', 'set': {'kernels.size': 6, 'kernel-map.wavelet': 'mexh', 'kernel-map.scales': 4,"
              " 'kernel-map.power': {'search': [0.5, 1]}, 'kernel-map.rows': 100, 'region-scan.kernels': 2}"},
    {"panel", "'panel-rfe'"},
    {"panel", "'panel-neighbours'"},
    {"panel", "'panel-staging', 'set': {'event-model.draws': 2000, 'event-model.starts': 2}"},
    {"panel", "'panel-csf-8'"},
    {"expression", "'expression-svm'"},
    {"expression", "'expression-compare'"},
    {"expression",
     "{'modality': 'expression', 'steps': [{'step': 'log2'}, {'step': 'batch-adjust', 'covariate': 'sex'},"
     " {'step': 'variance-filter', 'top': 100}, {'step': 'select', 'score': 'f', 'top': {'search': [5, 20]}}], "
     "'learner': {'learner': 'mlp'}}"},
    {"eem", "{'modality': 'eem', 'steps': [{'step': 'scatter', 'fill': 'missing'}, {'step': 'unfold'}], 'learner': "
            "{'learner': 'pls-da'}}"},
};

static Training *quick_training(const Batch *dataset, const char *recipe)
{
    g_autofree char *fields = g_strdup_printf(
        "{'recipe': %s, 'subgroups': [], 'validation': {'folds': 3, 'repeats': 2, 'permutations': 2}}", recipe);
    return plan_training(dataset, fields);
}

typedef struct {
    GBytes *states;
    double scores[64], probabilities[64];
} FoldOutcome;

/* The first fold of a fixed split, from the raw rows on. */
static FoldOutcome run_first_fold(const Training *training, const Cohort *cohort, const Split *split)
{
    FoldOutcome outcome = {0};
    Problem problem = {training->recipe, training->plan, recipe_count_fixed(training->recipe)};
    g_autoptr(GPtrArray) stages = chain_new();
    g_autoptr(Cohort) prepared =
        chain_fit(stages, problem.recipe, (Span){0, problem.first}, 0, cohort, random_seeded(1), NULL);
    g_autoptr(Predictions) predictions = predictions_new(prepared, 1);
    g_autoptr(Fit) fit =
        validation_fold(&problem, (Fold){split, 0, 0, random_seeded(1), true, NULL}, predictions, NULL);
    cr_assert_not_null(fit);
    memcpy(outcome.scores, predictions->scores->data, matrix_bytes(predictions->scores));
    memcpy(outcome.probabilities, predictions->probabilities->data, matrix_bytes(predictions->probabilities));
    g_ptr_array_extend_and_steal(stages, g_steal_pointer(&fit->stages));
    GString *states = g_string_new_len((const char *)&fit->candidate, sizeof fit->candidate);
    for (size_t s = 0; s < stages->len; s++)
        for (Matrix *const *array = ((Stage *)stages->pdata[s])->state; *array; array++)
            g_string_append_len(states, (const char *)(*array)->data, (gssize)matrix_bytes(*array));
    outcome.states = g_string_free_to_bytes(states);
    return outcome;
}

/* Gives other values and the other label to the members of one fold, but for one witness. */
static Cohort *tamper(const Cohort *cohort, const Split *split, size_t fold, size_t witness, const Cohort *others)
{
    Cohort *changed = cohort_select(cohort, NULL);
    for (size_t i = 0; i < cohort->n; i++)
        if (split->fold[i] == fold && i != witness) {
            changed->members[i].rows = others->members[i].rows;
            changed->members[i].specimen = others->members[i].specimen;
            changed->members[i].label = !cohort->members[i].label;
        }
    return changed;
}

Test(engine, nothing_fitted_for_a_fold_depends_on_what_it_holds_out)
{
    for (size_t r = 0; r < G_N_ELEMENTS(recipes); r++) {
        g_autoptr(Batch) dataset = synthetic_dataset(recipes[r].modality, 12, 1, 1);
        g_autoptr(Batch) other_dataset = synthetic_dataset(recipes[r].modality, 12, 3, 2);
        g_autoptr(Training) training = quick_training(dataset, recipes[r].source);
        g_autoptr(Training) other = quick_training(other_dataset, recipes[r].source);
        const Cohort *cohort = training->design->cohort;
        g_autoptr(Split) split = validation_split(training->plan, cohort, 0, random_seeded(1));
        size_t witness = 0;
        while (split->fold[witness] != 0)
            witness++;
        g_autoptr(Cohort) held_out_changed = tamper(cohort, split, 0, witness, other->design->cohort);
        g_autoptr(Cohort) training_changed = tamper(cohort, split, 1, witness, other->design->cohort);
        FoldOutcome before = run_first_fold(training, cohort, split);
        FoldOutcome after = run_first_fold(training, held_out_changed, split);
        FoldOutcome control = run_first_fold(training, training_changed, split);
        cr_expect(g_bytes_equal(before.states, after.states), "%s leaks", recipes[r].source);
        cr_expect_eq(before.scores[witness], after.scores[witness]);
        cr_expect_eq(before.probabilities[witness], after.probabilities[witness]);
        cr_expect_not(same_bits(before.scores, after.scores, sizeof before.scores));
        cr_expect_not(g_bytes_equal(before.states, control.states));
        g_bytes_unref(before.states);
        g_bytes_unref(after.states);
        g_bytes_unref(control.states);
    }
}

static Trained *train_on_threads(const Training *training, int threads)
{
    omp_set_num_threads(threads);
    g_autoptr(GError) error = NULL;
    Trained *trained = training_run(training, (Progress){0}, &error);
    cr_assert_not_null(trained, "%s", error ? error->message : "");
    return trained;
}

Test(engine, gives_the_same_bits_on_any_number_of_threads_and_after_reloading)
{
    for (size_t r = 0; r < G_N_ELEMENTS(recipes); r++) {
        g_autoptr(Batch) dataset = synthetic_dataset(recipes[r].modality, 9, 2, 3);
        g_autoptr(Training) training = quick_training(dataset, recipes[r].source);
        g_autoptr(Trained) alone = train_on_threads(training, 1);
        g_autoptr(Trained) together = train_on_threads(training, 5);
        g_autoptr(GBytes) artifact = artifact_write(alone->model, NULL);
        g_autoptr(GBytes) twin = artifact_write(together->model, NULL);
        cr_expect(g_bytes_equal(artifact, twin), "%s", recipes[r].source);
        cr_expect(json_equal(alone->findings, together->findings) && json_equal(alone->members, together->members));

        g_autoptr(Model) reloaded = artifact_read(artifact, NULL, NULL);
        cr_assert_not_null(reloaded);
        const GPtrArray *specimen = training->design->specimens->pdata[0];
        g_autoptr(json_t) fresh = model_score(alone->model, specimen, (Wishes){NAN, true}, NULL);
        g_autoptr(json_t) again = model_score(reloaded, specimen, (Wishes){NAN, true}, NULL);
        cr_expect(fresh && json_equal(fresh, again), "%s", recipes[r].source);
    }
}

static GBytes *small_artifact(const Batch *dataset)
{
    g_autoptr(Training) training = quick_training(dataset, "'spectra-pca-lda'");
    g_autoptr(Trained) trained = train_on_threads(training, 1);
    return artifact_write(trained->model, NULL);
}

static void expect_refused_after_edit(GBytes *artifact, const char *from, const char *to, const char *message)
{
    size_t size = g_bytes_get_size(artifact);
    char *copy = g_memdup2(g_bytes_get_data(artifact, NULL), size);
    g_autoptr(GBytes) edited = g_bytes_new_take(copy, size);
    char *place = memmem(copy, size, from, strlen(from));
    cr_assert_not_null(place, "%s", from);
    for (; *to; to++)
        *place++ = *to;
    GError *error = NULL;
    cr_expect_null(artifact_read(edited, NULL, &error));
    expect_error(error, message);
}

Test(artifact, refuses_what_is_damaged)
{
    g_autoptr(Batch) dataset = synthetic_dataset("spectrum", 6, 2, 4);
    g_autoptr(GBytes) artifact = small_artifact(dataset);
    expect_refused_after_edit(artifact, "\"format_version\":\"1\"", "\"format_version\":\"9\"", "format version is 9");
    expect_refused_after_edit(artifact, "\"shape\":[1,701]", "\"shape\":[701,1]",
                              "`mean` is missing or has the wrong shape");
    expect_refused_after_edit(artifact, "\"shape\":[1,701]", "\"shape\":[9,701]", "`mean` is missing");
    expect_refused_after_edit(artifact, "pca.loadings", "pca.loadingz", "`loadings` is missing");
    for (size_t size = 0; size < g_bytes_get_size(artifact); size = size * 3 / 2 + 1) {
        g_autoptr(GBytes) cut = g_bytes_new_from_bytes(artifact, 0, size);
        cr_expect_null(artifact_read(cut, NULL, NULL));
    }
}

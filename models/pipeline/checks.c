#include "models/pipeline/checks.h"

#include "models/base/order.h"
#include "models/numerics/linalg.h"
#include "models/pipeline/covariates.h"
#include "models/pipeline/grouping.h"
#include "models/pipeline/screening.h"
#include "models/stats/contingency.h"
#include "models/stats/distributions.h"
#include "models/stats/splits.h"
#include "models/stats/survey.h"

#include <math.h>

enum { SMALL_CLASS = 10, MOST_NAMED = 10 };

/* A covariate is reported where it explains this share of the label's variation, with a p below that over the number
 * of covariates; a feature, where the label explains that share of its own. */
static const double PREDICTING_SHARE = 0.04;
static const double PREDICTING_P = 0.01;
static const double DISGUISING_SHARE = 0.75;
static const double DISGUISING_SHARE_OF_TARGET = 0.98;

/* Each subject's first member. A target is divided at its median. */
static Cohort *one_for_each_subject(const Cohort *cohort)
{
    g_autofree bool *seen = g_new0(bool, cohort->n);
    g_autofree bool *first = g_new(bool, cohort->n);
    g_autofree double *targets = g_new(double, cohort->n);
    for (size_t i = 0; i < cohort->n; i++) {
        first[i] = !seen[cohort->members[i].subject];
        seen[cohort->members[i].subject] = true;
        targets[i] = cohort->members[i].target;
    }
    Cohort *subjects = cohort_select(cohort, first);
    double median = quantile_in_place(targets, cohort->n, 0.5);
    for (size_t i = 0; cohort_regresses(cohort) && i < subjects->n; i++)
        subjects->members[i].label = subjects->members[i].target > median;
    subjects->n_classes = MAX(cohort->n_classes, 2);
    return subjects;
}

/* The p of a test whose statistic is about the share explained times the subjects; 1 where that share is small. */
static double p_if_large(Verdict verdict, size_t subjects)
{
    return verdict.statistic >= PREDICTING_SHARE * (double)subjects && !isnan(verdict.p) ? verdict.p : 1;
}

/* Its values as groups, as a barcode's are even where they are numbers. */
static double p_as_groups(const Cohort *cohort, const char *name)
{
    g_autoptr(json_t) rows = json_object();
    g_autoptr(Matrix) counts = matrix_new(cohort->n, cohort->n_classes);
    size_t present = 0;
    for (size_t i = 0; i < cohort->n; i++) {
        g_autoptr(json_t) value = specimen_value(cohort->members[i].specimen, name);
        g_autofree char *text = value ? covariate_text(value) : NULL;
        g_autofree char *key = text ? g_utf8_casefold(text, -1) : NULL;
        if (!key)
            continue;
        if (!json_object_get(rows, key))
            json_object_set_new(rows, key, json_count(json_object_size(rows)));
        matrix_row(counts, json_get_count(rows, key))[cohort->members[i].label]++;
        present++;
    }
    counts->rows = json_object_size(rows);
    return counts->rows > 1 && 2 * counts->rows <= present ? p_if_large(chi_square_test(counts), present) : 1;
}

/* A date counts by its digits. */
static double number_of(const json_t *value, bool is_field)
{
    if (!is_field || !json_is_string(value))
        return json_is_number(value) ? json_number_value(value) : NAN;
    g_autoptr(GString) digits = g_string_new(json_string_value(value));
    g_string_replace(digits, "-", "", 0);
    return g_ascii_isdigit(*digits->str) ? g_ascii_strtod(digits->str, NULL) : NAN;
}

static double p_as_numbers(const Cohort *cohort, const char *name, bool is_field)
{
    g_autofree double *numbers = g_new(double, cohort->n);
    g_autofree Group *groups = g_new0(Group, cohort->n_classes);
    size_t present = 0;
    for (size_t c = 0; c < cohort->n_classes; c++) {
        groups[c].values = numbers + present;
        for (size_t i = 0; i < cohort->n; i++) {
            g_autoptr(json_t) value =
                cohort->members[i].label == (int)c ? specimen_value(cohort->members[i].specimen, name) : NULL;
            if (!isnan(number_of(value, is_field)))
                numbers[present + groups[c].n++] = number_of(value, is_field);
        }
        present += groups[c].n;
    }
    return present ? p_if_large(kruskal_wallis_test(groups, cohort->n_classes), present) : 1;
}

void check_labels(const Design *design, json_t *warnings)
{
    const Cohort *cohort = design->cohort;
    for (int label = 0; design->classes[label]; label++)
        if (cohort_count_subjects(cohort, label, NULL) < SMALL_CLASS)
            json_append_text(warnings, "\"%s\" has only %zu subjects, too few events for any figure to be certain",
                             design->classes[label], cohort_count_subjects(cohort, label, NULL));
    g_autoptr(Cohort) subjects = one_for_each_subject(cohort);
    g_autoptr(json_t) names = covariate_names(subjects);
    size_t covariates = json_array_size(names);
    json_array_append_new(names, json_string(sample_field_names[FIELD_ORDER]));
    json_array_append_new(names, json_string(sample_field_names[FIELD_COLLECTED_AT]));
    for (size_t c = 0, named = 0; c < json_array_size(names) && named < MOST_NAMED; c++) {
        const char *name = json_string_value(json_array_get(names, c));
        if (cohort_regresses(cohort) && text_alike(name, design->classes[0]))
            continue;
        double p = fmin(p_as_groups(subjects, name), p_as_numbers(subjects, name, c >= covariates));
        if (p >= PREDICTING_P / (double)MAX(covariates, 1))
            continue;
        named++;
        json_append_text(warnings,
                         "the covariate `%s` predicts the %s (p = %.1g); if it also affects the measurement, a model "
                         "can learn it instead. Match the groups on it, or hold it out with `group_by`",
                         name, cohort_regresses(cohort) ? "target" : "label", p);
    }
}

typedef struct {
    const Cohort *cohort;
    double *outcomes; /* of each row */
    bool *disguised;
} Unmasking;

/* The share of the variance that lies between the classes, or that a line in the target explains. */
static double share_explained(const Unmasking *work, double *values, size_t n, size_t *present)
{
    g_autofree double *outcomes = g_new(double, n);
    for (size_t i = 0; i < n; i++)
        if (!isnan(values[i])) {
            outcomes[*present] = work->outcomes[i];
            values[(*present)++] = values[i];
        }
    if (cohort_regresses(work->cohort))
        return pow(pearson_test(values, outcomes, *present).statistic, 2);
    g_autoptr(Matrix) sums = matrix_new(work->cohort->n_classes, 2);
    double mean = mean_of(values, *present);
    for (size_t i = 0; i < *present; i++) {
        matrix_row(sums, (size_t)outcomes[i])[0]++;
        matrix_row(sums, (size_t)outcomes[i])[1] += values[i] - mean;
    }
    double between = 0;
    for (size_t c = 0; c < sums->rows; c++)
        between += pow(matrix_row(sums, c)[1], 2) / fmax(matrix_row(sums, c)[0], 1);
    double total = scatter_of(values, *present);
    return total > 1e-20 * mean * mean * (double)*present ? between / total : 0;
}

static void unmask_column(void *context, size_t column, double *values, size_t n)
{
    const Unmasking *work = context;
    const Cohort *cohort = work->cohort;
    size_t present = 0;
    double share = fmin(share_explained(work, values, n, &present), 1 - 1e-12);
    double above = (double)MAX(cohort->n_classes, 2) - 1;
    double below = (double)(present * cohort->n) / (double)n - above - 1;
    work->disguised[column] = present > 2 &&
                              share >= (cohort_regresses(cohort) ? DISGUISING_SHARE_OF_TARGET : DISGUISING_SHARE) &&
                              below > 0 &&
                              f_log_upper_tail(share / above / ((1 - share) / below), above, below) <
                                  log(PREDICTING_P / (double)cohort->layout->width);
}

/* "a, b, c", and no more than a few. Returns how many there are in all. */
static size_t list_marked(const bool *marks, size_t n, const char *(*name)(const Cohort *, size_t),
                          const Cohort *cohort, GString *list)
{
    size_t count = 0;
    for (size_t i = 0; i < n; i++)
        if (marks[i] && count++ <= MOST_NAMED)
            g_string_append_printf(list, "%s%s", count > 1 ? ", " : "", count > MOST_NAMED ? "..." : name(cohort, i));
    return count;
}

static const char *feature_name(const Cohort *cohort, size_t column)
{
    return cohort->layout->names[column];
}

static const char *specimen_name(const Cohort *cohort, size_t member)
{
    return member_name(&cohort->members[member]);
}

void check_disguises(const Cohort *cohort, json_t *warnings)
{
    if (!cohort->layout->names)
        return;
    g_autofree double *outcomes = cohort_regresses(cohort) ? cohort_row_targets(cohort) : cohort_row_labels(cohort);
    g_autofree bool *disguised = g_new0(bool, cohort->layout->width);
    cohort_each_column(cohort, unmask_column, &(Unmasking){cohort, outcomes, disguised});
    g_autoptr(GString) names = g_string_new(NULL);
    if (list_marked(disguised, cohort->layout->width, feature_name, cohort, names) > 0)
        json_append_text(warnings,
                         "%s alone all but gives the %s, and may be it in disguise; if it was not measured blind to "
                         "that, remove it with the step `drop`",
                         names->str, cohort_regresses(cohort) ? "target" : "label");
}

static void check_outliers(const Cohort *cohort, json_t *warnings)
{
    g_autofree bool *outlying = survey_outliers(cohort, cohort->layout->names);
    g_autoptr(GString) names = g_string_new(NULL);
    size_t count = list_marked(outlying, cohort->n, specimen_name, cohort, names);
    if (count > 0)
        json_append_text(warnings, "%zu specimens are outliers, far from all the others: %s", count, names->str);
}

static Design *design_by_label(const Batch *batch)
{
    g_autoptr(json_t) request = json_pack("{ss}", "by", "label");
    g_autoptr(Design) design = design_of_groups(batch, request, false, NULL);
    return design && design->cohort->n_classes > 1 ? g_steal_pointer(&design) : NULL;
}

/* So that a rare class is not taken for outliers. */
static void give_labels(Cohort *cohort)
{
    g_autoptr(Levels) levels = levels_new(cohort, "label", NULL, NULL);
    cohort->n_classes = levels ? levels->n + 1 : 1;
    for (size_t i = 0; levels && i < cohort->n; i++)
        cohort->members[i].label = (int)MIN(levels->of_member[i], levels->n);
}

json_t *checks_of_upload(const Batch *dataset, const Batch *loaded)
{
    json_t *warnings = json_array();
    g_autoptr(Design) labelled = design_by_label(dataset);
    if (labelled)
        check_labels(labelled, warnings);
    g_autoptr(Design) loaded_labelled = loaded->layout->names ? design_by_label(loaded) : NULL;
    if (loaded_labelled)
        check_disguises(loaded_labelled->cohort, warnings);
    g_autoptr(Design) everyone = design_of_specimens(loaded, NULL, NULL);
    if (!everyone)
        return warnings;
    Copies copies = screen_duplicates(everyone->cohort);
    if (copies.n > 0)
        json_append_text(warnings, "%zu samples are exact duplicates of another subject's, such as %s of %s", copies.n,
                         sample_name(copies.copy), sample_name(copies.original));
    give_labels(everyone->cohort);
    check_outliers(everyone->cohort, warnings);
    return warnings;
}

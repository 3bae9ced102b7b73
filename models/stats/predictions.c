#include "models/stats/predictions.h"

#include "models/base/order.h"
#include "models/numerics/linalg.h"

#include <math.h>

Predictions *predictions_new(const Cohort *cohort, size_t repeats)
{
    size_t width = scores_for(cohort->n_classes);
    Predictions predictions = {cohort_select(cohort, NULL),
                               width,
                               matrix_filled(repeats, cohort->n * width, NAN),
                               matrix_filled(repeats, cohort->n * width, NAN),
                               NULL,
                               CROSS_VALIDATION_WIDENING};
    return g_memdup2(&predictions, sizeof predictions);
}

void predictions_free(Predictions *predictions)
{
    if (!predictions)
        return;
    cohort_free(predictions->cohort);
    matrix_free(predictions->scores);
    matrix_free(predictions->probabilities);
    matrix_free(predictions->calls);
    g_free(predictions);
}

int call_from(const double *probabilities, size_t width, double threshold)
{
    return width == 1 ? probabilities[0] >= threshold : (int)index_of_highest(probabilities, width);
}

int predictions_call(const Predictions *predictions, size_t repeat, size_t member)
{
    return predictions->calls ? (int)matrix_row(predictions->calls, repeat)[member]
                              : call_from(matrix_row(predictions->probabilities, repeat) + member * predictions->width,
                                          predictions->width, 0.5);
}

Predictions *predictions_against_rest(const Predictions *predictions, int label)
{
    g_autoptr(Cohort) cohort = cohort_select(predictions->cohort, NULL);
    cohort->n_classes = 2;
    for (size_t i = 0; i < cohort->n; i++)
        cohort->members[i].label = cohort->members[i].label == label;
    Predictions *view = predictions_new(cohort, predictions->scores->rows);
    view->widening = predictions->widening;
    view->calls = matrix_new(view->scores->rows, cohort->n);
    for (size_t cell = 0; cell < view->scores->rows * cohort->n; cell++) {
        const double *scores = predictions->scores->data + cell * predictions->width;
        view->scores->data[cell] = scores[label] - log_sum_exp(scores, predictions->width, (size_t)label);
        view->probabilities->data[cell] = predictions->probabilities->data[cell * predictions->width + (size_t)label];
        view->calls->data[cell] = predictions_call(predictions, cell / cohort->n, cell % cohort->n) == label;
    }
    return view;
}

GPtrArray *predictions_rank(const Predictions *predictions, const bool *keep)
{
    GPtrArray *rankings = g_ptr_array_new_with_free_func(g_free);
    for (size_t r = 0; r < predictions->scores->rows; r++)
        g_ptr_array_add(rankings, ranking_new(predictions->cohort, matrix_row(predictions->scores, r), keep));
    return rankings;
}

void mean_add(Mean *mean, double value)
{
    if (!isnan(value))
        *mean = (Mean){mean->sum + value, mean->count + 1};
}

double mean_value(Mean mean)
{
    return mean.count > 0 ? mean.sum / mean.count : NAN;
}

double rankings_auc(const GPtrArray *rankings, const double *draws)
{
    Mean auc = {0};
    for (size_t r = 0; r < rankings->len; r++)
        mean_add(&auc, ranking_auc(rankings->pdata[r], draws));
    return mean_value(auc);
}

size_t rankings_count_subjects(const GPtrArray *rankings)
{
    Mean subjects = {0};
    for (size_t r = 0; r < rankings->len; r++) {
        const Ranking *ranking = rankings->pdata[r];
        mean_add(&subjects, ranking->totals[0] + ranking->totals[1]);
    }
    return (size_t)round(mean_value(subjects));
}

double predictions_mean(const Matrix *predicted, size_t column)
{
    Mean mean = {0};
    for (size_t r = 0; r < predicted->rows; r++)
        mean_add(&mean, matrix_row(predicted, r)[column]);
    return mean_value(mean);
}

#include "models/stats/grades.h"

#include "models/numerics/linalg.h"
#include "models/stats/regression.h"

#include <math.h>

static double log_loss(const Ranking *ranking)
{
    double loss = 0;
    for (const Ranked *entry = ranking->at; entry < ranking->at + ranking->n; entry++) {
        double margin = entry->positive ? entry->score : -entry->score;
        loss += entry->weight * (fmax(-margin, 0) + log1p(exp(-fabs(margin))));
    }
    return loss / (ranking->totals[0] + ranking->totals[1]);
}

Matrix *predictions_grade(const Predictions *predictions)
{
    if (cohort_regresses(predictions->cohort))
        return regression_grade(predictions);
    Matrix *grades = matrix_new(predictions->scores->rows, 2);
    for (size_t label = 0; label < predictions->width; label++) {
        g_autoptr(Predictions) view = predictions->width > 1 ? predictions_against_rest(predictions, (int)label) : NULL;
        g_autoptr(GPtrArray) rankings = predictions_rank(view ? view : predictions, NULL);
        for (size_t r = 0; r < rankings->len; r++)
            add_scaled(matrix_row(grades, r), 1 / (double)predictions->width,
                       (double[]){ranking_auc(rankings->pdata[r], NULL), log_loss(rankings->pdata[r])}, 2);
    }
    return grades;
}

double predictions_auc(const Predictions *predictions)
{
    g_autoptr(Matrix) grades = predictions_grade(predictions);
    return predictions_mean(grades, 0);
}

#include "models/learners/linear.h"

#include "models/numerics/linalg.h"

void linear_keep(Stage *stage, const double *weights, double intercept, const Matrix *mean, const Matrix *sd)
{
    Matrix *kept = stage->state[LINEAR_WEIGHTS] = matrix_from(weights, 1, mean->cols);
    for (size_t j = 0; sd && j < kept->cols; j++)
        kept->data[j] /= sd->data[j];
    intercept -= dot(kept->data, mean->data, kept->cols);
    stage->state[LINEAR_INTERCEPT] = matrix_from(&intercept, 1, 1);
}

void linear_apply(const Stage *stage, Row *row)
{
    row->out[0] =
        stage->state[LINEAR_INTERCEPT]->data[0] + dot(stage->state[LINEAR_WEIGHTS]->data, row->in, stage->in->width);
}

json_t *linear_describe(const Stage *stage)
{
    json_t *findings = layout_to_json(stage->in);
    json_object_set_new(findings, "weights", json_figures(stage->state[LINEAR_WEIGHTS]->data, stage->in->width));
    json_object_set_new(findings, "intercept", json_figure(stage->state[LINEAR_INTERCEPT]->data[0]));
    return findings;
}

bool learner_prepare(Stage *stage, GError **error UNUSED)
{
    stage->out = layout_features(g_strsplit("the score", "\n", 1));
    return true;
}

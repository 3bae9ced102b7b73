#include "models/learners/linear.h"

#include "models/numerics/linalg.h"

void linear_keep(Stage *stage, size_t score, const double *weights, double intercept, const double *mean)
{
    size_t width = stage->in->width;
    if (!stage->state[LINEAR_WEIGHTS]) {
        stage->state[LINEAR_WEIGHTS] = matrix_new(scores_for(stage->n_classes), width);
        stage->state[LINEAR_INTERCEPT] = matrix_new(1, scores_for(stage->n_classes));
    }
    memcpy(matrix_row(stage->state[LINEAR_WEIGHTS], score), weights, width * sizeof *weights);
    stage->state[LINEAR_INTERCEPT]->data[score] = intercept - dot(weights, mean, width);
}

void linear_apply(const Stage *stage, Row *row)
{
    for (size_t o = 0; o < stage->out->width; o++)
        row->out[o] = stage->state[LINEAR_INTERCEPT]->data[o] +
                      dot(matrix_row(stage->state[LINEAR_WEIGHTS], o), row->in, stage->in->width);
}

json_t *linear_rows(const Matrix *array)
{
    return array->rows > 1 ? matrix_to_json(array) : json_figures(array->data, array->cols);
}

json_t *linear_describe(const Stage *stage)
{
    const Matrix *intercept = stage->state[LINEAR_INTERCEPT];
    json_t *findings = layout_to_json(stage->in);
    json_object_set_new(findings, "weights", linear_rows(stage->state[LINEAR_WEIGHTS]));
    json_object_set_new(findings, "intercept",
                        intercept->cols > 1 ? linear_rows(intercept) : json_figure(intercept->data[0]));
    return findings;
}

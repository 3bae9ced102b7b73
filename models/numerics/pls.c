#include "models/numerics/pls.h"

#include "models/numerics/linalg.h"

#include <math.h>

enum { WEIGHT, ROTATION, LOADING, VECTORS };

typedef struct {
    Matrix *vectors;
    double slope;     /* of the response on the scores */
    double explained; /* of the response's sum of squares */
} Component;

struct Pls {
    Matrix *rows;
    Matrix *covariance; /* of each column with what is left of the response */
    double first_length;
    GArray *components;
};

static void component_clear(void *component)
{
    matrix_free(((Component *)component)->vectors);
}

Pls *pls_new(Matrix *centred, const double *response)
{
    Pls *pls = g_new(Pls, 1);
    *pls = (Pls){centred, matrix_new(1, centred->cols), 0, g_array_new(FALSE, FALSE, sizeof(Component))};
    g_array_set_clear_func(pls->components, component_clear);
    double mean = mean_of(response, centred->rows);
    for (size_t i = 0; i < centred->rows; i++)
        add_scaled(pls->covariance->data, response[i] - mean, matrix_row(centred, i), centred->cols);
    pls->first_length = sqrt(dot(pls->covariance->data, pls->covariance->data, centred->cols));
    return pls;
}

void pls_free(Pls *pls)
{
    matrix_free(pls->rows);
    matrix_free(pls->covariance);
    g_array_unref(pls->components);
    g_free(pls);
}

static bool add_component(Pls *pls)
{
    size_t width = pls->rows->cols;
    double *covariance = pls->covariance->data;
    double length = sqrt(dot(covariance, covariance, width));
    if (length <= 1e-10 * pls->first_length || pls->components->len >= MIN(pls->rows->rows - 1, width))
        return false;
    Component next = {.vectors = matrix_new(VECTORS, width)};
    double *weight = matrix_row(next.vectors, WEIGHT);
    double *rotation = matrix_row(next.vectors, ROTATION);
    add_scaled(weight, 1 / length, covariance, width);
    memcpy(rotation, weight, width * sizeof *weight);
    for (size_t k = 0; k < pls->components->len; k++) {
        const Matrix *earlier = g_array_index(pls->components, Component, k).vectors;
        add_scaled(rotation, -dot(matrix_row(earlier, LOADING), weight, width), matrix_row(earlier, ROTATION), width);
    }
    g_autofree double *pull = g_new0(double, width);
    double squares = 0;
    for (size_t i = 0; i < pls->rows->rows; i++) {
        double score = dot(matrix_row(pls->rows, i), rotation, width);
        add_scaled(pull, score, matrix_row(pls->rows, i), width);
        squares += score * score;
    }
    add_scaled(matrix_row(next.vectors, LOADING), 1 / squares, pull, width);
    next.slope = length / squares;
    next.explained = length * next.slope;
    add_scaled(covariance, -next.slope, pull, width);
    g_array_append_val(pls->components, next);
    return true;
}

size_t pls_extend(Pls *pls, size_t components)
{
    while (pls->components->len < components && add_component(pls))
        continue;
    return MIN(components, pls->components->len);
}

Matrix *pls_coefficients(const Pls *pls, size_t components)
{
    Matrix *coefficients = matrix_new(1, pls->rows->cols);
    for (size_t k = 0; k < components; k++) {
        Component component = g_array_index(pls->components, Component, k);
        add_scaled(coefficients->data, component.slope, matrix_row(component.vectors, ROTATION), coefficients->cols);
    }
    return coefficients;
}

Matrix *pls_importance(const Pls *pls, size_t components)
{
    Matrix *importance = matrix_new(1, pls->rows->cols);
    double explained = 0;
    for (size_t k = 0; k < components; k++) {
        Component component = g_array_index(pls->components, Component, k);
        const double *weight = matrix_row(component.vectors, WEIGHT);
        explained += component.explained;
        for (size_t j = 0; j < importance->cols; j++)
            importance->data[j] += component.explained * weight[j] * weight[j];
    }
    for (size_t j = 0; j < importance->cols && explained > 0; j++)
        importance->data[j] = sqrt(importance->data[j] * (double)importance->cols / explained);
    return importance;
}

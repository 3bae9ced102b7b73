#include "models/numerics/elastic_net.h"

#include "models/numerics/linalg.h"
#include "models/numerics/logistic.h"

#include <math.h>

enum { MOST_STEPS = 100, MOST_SWEEPS = 1000, MOST_HALVINGS = 30 };

/* The quadratic approximation at the present coefficients: minus the gradient, and the curvature, for each row. */
typedef struct {
    double *pull, *curvature;
} Quadratic;

static double objective(PenalisedProblem problem, const double *beta, Quadratic quadratic)
{
    size_t p = problem.columns->rows;
    double *eta = quadratic.pull;
    multiply_vector(problem.columns->data, p, problem.columns->cols, true, beta, eta);
    double sum = problem.ridge * dot(beta, beta, p) / 2;
    for (size_t j = 0; j < p; j++)
        sum += problem.lasso * fabs(beta[j]);
    for (size_t i = 0; i < problem.columns->cols; i++) {
        double margin = (2 * problem.outcome[i] - 1) * (eta[i] + beta[p]);
        double chance = sigmoid(eta[i] + beta[p]);
        sum += problem.weights[i] * (fmax(-margin, 0) + log1p(exp(-fabs(margin))));
        quadratic.pull[i] = problem.weights[i] * (problem.outcome[i] - chance);
        quadratic.curvature[i] = problem.weights[i] * fmax(chance * (1 - chance), 1e-10);
    }
    return sum;
}

/* The intercept is the last coordinate. Sweeps visit only the coefficients in use, but for every tenth and the last. */
static void descend_coordinates(PenalisedProblem problem, Quadratic quadratic, double tolerance, double *beta)
{
    size_t p = problem.columns->rows;
    size_t n = problem.columns->cols;
    g_autoptr(Matrix) weighted = matrix_new(p + 1, n);
    g_autoptr(Matrix) ones = matrix_filled(1, n, 1);
    g_autofree double *curvatures = g_new(double, p + 1);
    for (size_t j = 0; j <= p; j++) {
        const double *x = j < p ? matrix_row(problem.columns, j) : ones->data;
        for (size_t i = 0; i < n; i++)
            matrix_row(weighted, j)[i] = x[i] * quadratic.curvature[i];
        curvatures[j] = dot(matrix_row(weighted, j), x, n);
    }
    bool calm = false;
    for (size_t sweep = 0; sweep < MOST_SWEEPS; sweep++) {
        bool whole = calm || sweep % 10 == 0;
        double gain = 0;
        for (size_t j = 0; j <= p; j++) {
            if ((!whole && beta[j] == 0) || curvatures[j] == 0)
                continue;
            double pull =
                dot(j < p ? matrix_row(problem.columns, j) : ones->data, quadratic.pull, n) + curvatures[j] * beta[j];
            double moved = j < p ? copysign(fmax(fabs(pull) - problem.lasso, 0), pull) / (curvatures[j] + problem.ridge)
                                 : pull / curvatures[j];
            add_scaled(quadratic.pull, beta[j] - moved, matrix_row(weighted, j), n);
            gain += curvatures[j] * pow(moved - beta[j], 2);
            beta[j] = moved;
        }
        calm = gain < tolerance;
        if (calm && whole)
            return;
    }
}

Matrix *elastic_net_fit(PenalisedProblem problem)
{
    size_t p = problem.columns->rows;
    g_autoptr(Matrix) work = matrix_new(2, problem.columns->cols);
    Quadratic quadratic = {matrix_row(work, 0), matrix_row(work, 1)};
    Matrix *beta = matrix_new(1, p + 1);
    double best = objective(problem, beta->data, quadratic);
    double gain = best;
    for (size_t step = 0; step < MOST_STEPS && gain > 1e-11 * best; step++) {
        g_autoptr(Matrix) earlier = matrix_copy(beta);
        descend_coordinates(problem, quadratic, 1e-4 * gain, beta->data);
        double reached = objective(problem, beta->data, quadratic);
        for (size_t halving = 0; !(reached <= best * (1 + 1e-13)) && halving < MOST_HALVINGS; halving++) {
            for (size_t j = 0; j <= p; j++)
                beta->data[j] = (beta->data[j] + earlier->data[j]) / 2;
            reached = objective(problem, beta->data, quadratic);
        }
        gain = best - reached;
        best = reached;
    }
    return beta;
}

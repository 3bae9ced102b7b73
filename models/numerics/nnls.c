#include "models/numerics/nnls.h"

#include "models/numerics/cholesky.h"
#include "models/numerics/linalg.h"

#include <math.h>

/* The optimum with every unknown that is not free held at zero. */
static void solve_free(const Matrix *gram, const double *pull, const bool *is_free, double *x)
{
    size_t n = gram->rows;
    g_autoptr(Matrix) part = matrix_new(n, n);
    for (size_t a = 0; a < n; a++) {
        x[a] = is_free[a] ? pull[a] : 0;
        for (size_t b = 0; b < n; b++)
            matrix_row(part, a)[b] = is_free[a] && is_free[b] ? matrix_row(gram, a)[b] : a == b;
    }
    g_autoptr(Matrix) factor = cholesky_factor_ridged(part);
    cholesky_solve(factor->data, n, x);
}

/* Moves towards the optimum of the free unknowns, and holds each one that reaches zero on the way. */
static void settle(const Matrix *gram, const double *pull, bool *is_free, double *x)
{
    size_t n = gram->rows;
    g_autofree double *goal = g_new(double, n);
    for (size_t blocked = 0; blocked < n;) {
        solve_free(gram, pull, is_free, goal);
        double share = 1;
        blocked = n;
        for (size_t a = 0; a < n; a++)
            if (is_free[a] && goal[a] < 0 && x[a] / (x[a] - goal[a]) <= share) {
                share = x[a] / (x[a] - goal[a]);
                blocked = a;
            }
        for (size_t a = 0; a < n; a++)
            x[a] = a == blocked ? 0 : fmax(0, x[a] + share * (goal[a] - x[a]));
        if (blocked < n)
            is_free[blocked] = false;
    }
}

void solve_normal_equations(const Matrix *gram, const double *pull, bool non_negative, double *x)
{
    size_t n = gram->rows;
    g_autofree bool *is_free = g_new(bool, n);
    memset(is_free, true, n);
    memset(x, 0, n * sizeof *x);
    if (!non_negative) {
        solve_free(gram, pull, is_free, x);
        return;
    }
    for (size_t round = 0; round < 3 * n; round++) {
        settle(gram, pull, is_free, x);
        size_t steepest = n;
        double slope = 1e-12 * sqrt(dot(pull, pull, n));
        for (size_t a = 0; a < n; a++)
            if (!is_free[a] && pull[a] - dot(matrix_row(gram, a), x, n) > slope) {
                slope = pull[a] - dot(matrix_row(gram, a), x, n);
                steepest = a;
            }
        if (steepest == n)
            return;
        is_free[steepest] = true;
    }
}

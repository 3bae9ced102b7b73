#include "models/numerics/parafac_checks.h"

#include "models/numerics/cholesky.h"
#include "models/numerics/linalg.h"

#include <math.h>

static double row_length(const Matrix *matrix, size_t row)
{
    return sqrt(dot(matrix_row(matrix, row), matrix_row(matrix, row), matrix->cols));
}

double congruence(const Matrix *a, size_t row_a, const Matrix *b, size_t row_b)
{
    return dot(matrix_row(a, row_a), matrix_row(b, row_b), a->cols) / (row_length(a, row_a) * row_length(b, row_b));
}

/* The pseudo-inverse of a mode, once each component's size is shared equally between the three. */
static Matrix *balanced_inverse(Matrix *const *modes, size_t mode)
{
    g_autoptr(Matrix) balanced = matrix_new(modes[mode]->rows, modes[mode]->cols);
    for (size_t f = 0; f < balanced->rows; f++) {
        double size = cbrt(row_length(modes[0], f) * row_length(modes[1], f) * row_length(modes[2], f));
        add_scaled(matrix_row(balanced, f), size / row_length(modes[mode], f), matrix_row(modes[mode], f),
                   balanced->cols);
    }
    g_autoptr(Matrix) gram = row_gram(balanced);
    g_autoptr(Matrix) inverse = cholesky_inverse(gram);
    return product(inverse, balanced);
}

double core_consistency(const Cube *cube, Matrix *const *modes)
{
    size_t rank = modes[0]->rows;
    g_autoptr(Matrix) core = NULL;
    for (size_t mode = 0; mode < N_MODES; mode++) {
        g_autoptr(Matrix) earlier = g_steal_pointer(&core);
        g_autoptr(Matrix) inverse = balanced_inverse(modes, mode);
        core = turn_modes(earlier ? earlier : cube->values, inverse, mode + 1 < N_MODES ? cube->dims[mode + 1] : rank);
    }
    for (size_t f = 0; f < rank; f++)
        matrix_row(core, f)[f * rank + f] -= 1;
    return 100 * (1 - dot(core->data, core->data, rank * rank * rank) / (double)rank);
}

double lowest_triple_cosine(Matrix *const *modes)
{
    double lowest = 1;
    for (size_t f = 0; f < modes[0]->rows; f++)
        for (size_t g = 0; g < f; g++)
            lowest = fmin(lowest, congruence(modes[0], f, modes[0], g) * congruence(modes[1], f, modes[1], g) *
                                      congruence(modes[2], f, modes[2], g));
    return lowest;
}

size_t *match_components(Matrix *const *modes, Matrix *const *other)
{
    size_t rank = modes[EMISSION_MODE]->rows;
    g_autoptr(Matrix) likeness = matrix_new(rank, rank);
    for (size_t pair = 0; pair < rank * rank; pair++)
        likeness->data[pair] =
            fmax(0, fabs(congruence(modes[EMISSION_MODE], pair / rank, other[EMISSION_MODE], pair % rank) *
                         congruence(modes[EXCITATION_MODE], pair / rank, other[EXCITATION_MODE], pair % rank)));
    size_t *partner = g_new0(size_t, rank);
    for (size_t matched = 0; matched < rank; matched++) {
        size_t best = 0;
        for (size_t pair = 1; pair < rank * rank; pair++)
            best = likeness->data[pair] > likeness->data[best] ? pair : best;
        partner[best / rank] = best % rank;
        for (size_t k = 0; k < rank; k++)
            matrix_row(likeness, best / rank)[k] = matrix_row(likeness, k)[best % rank] = -1;
    }
    return partner;
}

#include "models/numerics/tucker.h"

#include "models/numerics/linalg.h"

#include <math.h>

enum { SPARE_DIRECTIONS = 6 };

void tucker_free(Tucker *model)
{
    matrix_free(model->emission);
    matrix_free(model->excitation);
    matrix_free(model->core);
    g_free(model);
}

Matrix *tucker_basis(const Matrix *core, const Matrix *emission, const Matrix *excitation)
{
    g_autoptr(Matrix) to_emission = matrix_transpose(emission);
    g_autoptr(Matrix) to_excitation = matrix_transpose(excitation);
    g_autoptr(Matrix) by_emission = turn_modes(core, NULL, emission->rows);
    g_autoptr(Matrix) by_excitation = turn_modes(by_emission, to_emission, excitation->rows);
    return turn_modes(by_excitation, to_excitation, core->rows);
}

/* The leading left singular vectors, one in each row. */
static Matrix *leading_vectors(const Matrix *matrix, size_t rank, GError **error)
{
    g_autoptr(Svd) svd = svd_of(matrix_transpose(matrix), error);
    if (svd && svd->rank < rank)
        return fail_null(error, ERROR_INVALID, "the data hold only %zu components, not %zu", svd->rank, rank);
    return svd ? svd_directions(svd, rank) : NULL;
}

/* Takes the new value. */
static bool replace(Matrix **place, Matrix *value)
{
    matrix_free(*place);
    *place = value;
    return value != NULL;
}

/* The loadings and the core, given the cube's product with orthonormal scores. */
static bool fit_loadings(Tucker *model, const Matrix *weighted, const size_t *dims, size_t rank, GError **error)
{
    g_autoptr(Matrix) by_emission = turn_modes(weighted, NULL, dims[EMISSION_MODE]);
    g_autoptr(Matrix) by_excitation = turn_modes(by_emission, model->emission, dims[EXCITATION_MODE]);
    if (!replace(&model->excitation, leading_vectors(by_excitation, rank, error)))
        return false;
    g_autoptr(Matrix) whole = turn_modes(by_emission, NULL, dims[EXCITATION_MODE]);
    g_autoptr(Matrix) by_sample = turn_modes(whole, model->excitation, weighted->rows);
    g_autoptr(Matrix) narrowed = turn_modes(by_sample, NULL, dims[EMISSION_MODE]);
    if (!replace(&model->emission, leading_vectors(narrowed, rank, error)))
        return false;
    g_autoptr(Matrix) small = turn_modes(narrowed, model->emission, rank);
    g_autoptr(Matrix) core = turn_modes(small, NULL, weighted->rows);
    g_autoptr(Matrix) turned = matrix_transpose(core);
    return replace(&model->core, leading_vectors(turned, rank, error));
}

Tucker *tucker_fit(Cube *cube, size_t rank, double tolerance, size_t most_iterations, Random random, GError **error)
{
    g_autoptr(Tucker) model = g_new0(Tucker, 1);
    g_autoptr(Compressed) start = cube_compress(cube, rank + SPARE_DIRECTIONS, random);
    g_autoptr(Matrix) weighted =
        start->bases[SAMPLE_MODE] ? product(start->bases[SAMPLE_MODE], cube->values) : matrix_copy(cube->values);
    for (model->residual = INFINITY; !model->converged && model->iterations < most_iterations; model->iterations++) {
        if (!fit_loadings(model, weighted, cube->dims, rank, error))
            return NULL;
        g_autoptr(Matrix) basis = tucker_basis(model->core, model->emission, model->excitation);
        g_autoptr(Matrix) scores = product_by_transpose(basis, cube->values);
        double residual = cube->total - dot(scores->data, scores->data, scores->rows * scores->cols);
        residual -= cube_impute(cube, scores, basis);
        model->converged = !(model->residual - residual > tolerance * residual + 1e-13 * cube->total);
        model->residual = residual;
        orthonormalise_rows(scores);
        replace(&weighted, product(scores, cube->values));
    }
    return g_steal_pointer(&model);
}

#include "models/numerics/parafac.h"

#include "models/base/order.h"
#include "models/base/parallel.h"
#include "models/numerics/cholesky.h"
#include "models/numerics/linalg.h"

#include <math.h>

enum {
    SPARE_DIRECTIONS = 6, /* that the core keeps beyond the rank */
    CALM_ITERATIONS = 3,
    START_ITERATIONS = 150,
    SWEEPS = 2, /* over the components, in each non-negative update */
    MOST_RECOMPRESSIONS = 25,
    SECOND_THOUGHTS = 3, /* the round in which new starts are tried, now that the missing cells are better known */
};

/* Starts are compared once they are this much short of convergence. */
static const double START_SLACK = 100;

typedef struct {
    Cube *cube;
    const Compressed *compressed; /* NULL to work on the whole cube */
    bool non_negative;
} Problem;

static Parafac *model_copy(const Parafac *model)
{
    Parafac *copy = g_memdup2(model, sizeof *model);
    for (size_t mode = 0; mode < N_MODES; mode++)
        copy->modes[mode] = matrix_copy(model->modes[mode]);
    return copy;
}

void parafac_free(Parafac *model)
{
    for (size_t mode = 0; model && mode < N_MODES; mode++)
        matrix_free(model->modes[mode]);
    g_free(model);
}

static void scale_row(Matrix *matrix, size_t row, double factor)
{
    for (size_t j = 0; j < matrix->cols; j++)
        matrix_row(matrix, row)[j] *= factor;
}

/* Hierarchical ALS (Cichocki and Phan 2009): each component in turn gets its exact non-negative optimum. */
VECTORISED static void update_non_negative(Matrix *factor, const Matrix *gram, const Matrix *pull)
{
    size_t n = factor->cols;
    g_autofree double *sum = g_new(double, n);
    for (size_t turn = 0; turn < SWEEPS * factor->rows; turn++) {
        size_t f = turn % factor->rows;
        memcpy(sum, matrix_row(pull, f), n * sizeof *sum);
        for (size_t g = 0; g < factor->rows; g++)
            if (g != f)
                add_scaled(sum, -matrix_row(gram, f)[g], matrix_row(factor, g), n);
        double *row = matrix_row(factor, f);
        double inverse = 1 / matrix_row(gram, f)[f];
        double kept = 0;
#pragma omp simd reduction(+ : kept)
        for (size_t j = 0; j < n; j++) {
            sum[j] = sum[j] > 0 ? sum[j] * inverse : 0;
            kept += sum[j];
        }
        /* A component that would vanish keeps a trace of its shape, from which it can return. */
        if (kept > 0 && isfinite(kept))
            memcpy(row, sum, n * sizeof *row);
        else if (dot(row, row, n) > 1e-60)
            scale_row(factor, f, 1e-6);
    }
}

static void update_freely(Matrix *factor, const Matrix *gram, const Matrix *pull)
{
    g_autoptr(Matrix) inverse = cholesky_inverse(gram);
    g_autoptr(Matrix) solved = product(inverse, pull);
    memcpy(factor->data, solved->data, matrix_bytes(factor));
}

/* What an iteration keeps up to date for each mode. */
typedef struct {
    Matrix *gram;
    Matrix *reduced; /* the factor in the core's coordinates */
} ModeWork;

static void refresh(const Problem *problem, const Parafac *model, size_t mode, ModeWork *work)
{
    const Matrix *basis = problem->compressed ? problem->compressed->bases[mode] : NULL;
    matrix_free(work[mode].gram);
    matrix_free(work[mode].reduced);
    work[mode] = (ModeWork){row_gram(model->modes[mode]),
                            basis ? product_by_transpose(model->modes[mode], basis) : matrix_copy(model->modes[mode])};
}

/* Solves for one mode, given the data's products with the other two, which it takes. Returns the new residual. */
static double update(const Problem *problem, Parafac *model, size_t mode, Matrix *products, ModeWork *work)
{
    g_autoptr(Matrix) reduced_pull = products;
    const Matrix *basis = problem->compressed ? problem->compressed->bases[mode] : NULL;
    g_autoptr(Matrix) pull = basis ? product(reduced_pull, basis) : g_steal_pointer(&reduced_pull);
    g_autoptr(Matrix) gram = matrix_copy(work[(mode + 1) % N_MODES].gram);
    size_t cells = gram->rows * gram->cols;
    for (size_t i = 0; i < cells; i++)
        gram->data[i] *= work[(mode + 2) % N_MODES].gram->data[i];
    Matrix *factor = model->modes[mode];
    (problem->non_negative ? update_non_negative : update_freely)(factor, gram, pull);
    refresh(problem, model, mode, work);
    return problem->cube->total - 2 * dot(pull->data, factor->data, factor->rows * factor->cols) +
           dot(gram->data, work[mode].gram->data, cells);
}

/* Each row of `weighted` is an emission by excitation matrix. Multiplies it by that row of the other mode. */
static Matrix *contract(const Matrix *weighted, const Matrix *other, size_t mode)
{
    Matrix *products = matrix_new(weighted->rows, weighted->cols / other->cols);
    size_t excitations = mode == EMISSION_MODE ? other->cols : products->cols;
    for (size_t f = 0; f < weighted->rows; f++)
        multiply_vector(matrix_row(weighted, f), weighted->cols / excitations, excitations, mode == EXCITATION_MODE,
                        matrix_row(other, f), matrix_row(products, f));
    return products;
}

/* Moves each component's size into its scores. `size` measures a loading. */
static void rescale(Parafac *model, double (*size)(const double *loading, size_t n))
{
    for (size_t mode = EMISSION_MODE; mode < N_MODES; mode++)
        for (size_t f = 0; f < model->modes[mode]->rows; f++) {
            double factor = size(matrix_row(model->modes[mode], f), model->modes[mode]->cols);
            scale_row(model->modes[mode], f, factor != 0 ? 1 / factor : 1);
            scale_row(model->modes[SAMPLE_MODE], f, factor);
        }
}

static double length_of(const double *loading, size_t n)
{
    return sqrt(dot(loading, loading, n));
}

static double impute(const Problem *problem, const Parafac *model)
{
    if (problem->compressed || problem->cube->missing->len == 0)
        return 0;
    g_autoptr(Matrix) basis = outer_products(model->modes[EMISSION_MODE], model->modes[EXCITATION_MODE]);
    return cube_impute(problem->cube, model->modes[SAMPLE_MODE], basis);
}

/* The data are read twice: the emission and the excitation share their product with the scores. */
static void iterate(const Problem *problem, Parafac *model)
{
    const Matrix *data = problem->compressed ? problem->compressed->core : problem->cube->values;
    ModeWork work[N_MODES] = {0};
    impute(problem, model);
    refresh(problem, model, EMISSION_MODE, work);
    refresh(problem, model, EXCITATION_MODE, work);
    g_autoptr(Matrix) shapes = outer_products(work[EMISSION_MODE].reduced, work[EXCITATION_MODE].reduced);
    update(problem, model, SAMPLE_MODE, product_by_transpose(shapes, data), work);
    g_autoptr(Matrix) weighted = product(work[SAMPLE_MODE].reduced, data);
    update(problem, model, EMISSION_MODE, contract(weighted, work[EXCITATION_MODE].reduced, EMISSION_MODE), work);
    model->residual =
        update(problem, model, EXCITATION_MODE, contract(weighted, work[EMISSION_MODE].reduced, EXCITATION_MODE), work);
    model->residual -= impute(problem, model);
    rescale(model, length_of);
    for (size_t mode = 0; mode < N_MODES; mode++) {
        matrix_free(work[mode].gram);
        matrix_free(work[mode].reduced);
    }
}

VECTORISED static void run_ahead(Matrix *factor, const Matrix *earlier, double momentum, bool non_negative)
{
    /* Never more than half way to zero, so that no component is wiped out. */
    for (size_t i = 0; i < factor->rows * factor->cols; i++) {
        double ahead = factor->data[i] + momentum * (factor->data[i] - earlier->data[i]);
        factor->data[i] = non_negative && ahead < factor->data[i] / 2 ? factor->data[i] / 2 : ahead;
    }
}

static void converge(const Problem *problem, Parafac **best, double tolerance, size_t most_iterations)
{
    g_autoptr(Parafac) earlier = NULL;
    double recent[CALM_ITERATIONS] = {INFINITY, INFINITY, INFINITY};
    /* On a complete cube the core has done the slow part, and each iteration is dear. */
    size_t calm = problem->compressed || problem->cube->missing->len ? CALM_ITERATIONS : 1;
    size_t iterations = (*best)->iterations;
    (*best)->residual = INFINITY;
    (*best)->converged = false;
    for (size_t tried = 0, accepted = 0, streak = 0; tried < most_iterations && !(*best)->converged; tried++) {
        g_autoptr(Parafac) next = model_copy(*best);
        for (size_t mode = 0; streak > 1 && mode < N_MODES; mode++)
            run_ahead(next->modes[mode], earlier->modes[mode], (double)streak / ((double)streak + 2),
                      problem->non_negative);
        iterate(problem, next);
        iterations++;
        if (streak > 1 && !(next->residual <= (*best)->residual)) {
            streak = 1;
            continue;
        }
        double *oldest = &recent[accepted++ % calm];
        next->converged = !(*oldest - next->residual > tolerance * next->residual + 1e-13 * problem->cube->total);
        *oldest = next->residual;
        parafac_free(earlier);
        earlier = *best;
        *best = g_steal_pointer(&next);
        streak++;
    }
    (*best)->iterations = iterations;
}

/* Loadings that are random mixtures of the directions in the data, and scores of almost nothing. */
static Parafac *random_start(const Problem *problem, size_t rank, Random random)
{
    Parafac *model = g_new0(Parafac, 1);
    for (size_t mode = 0; mode < N_MODES; mode++) {
        g_autoptr(Matrix) mixture = matrix_new(rank, problem->compressed->dims[mode]);
        for (size_t i = 0; i < rank * mixture->cols; i++)
            mixture->data[i] = random_normal(&random) * (mode == SAMPLE_MODE ? 1e-9 * sqrt(problem->cube->total) : 1);
        const Matrix *basis = problem->compressed->bases[mode];
        Matrix *factor = model->modes[mode] = basis ? product(mixture, basis) : g_steal_pointer(&mixture);
        for (size_t i = 0; problem->non_negative && i < rank * factor->cols; i++)
            factor->data[i] = fabs(factor->data[i]);
    }
    return model;
}

/* Takes the best so far, which may be NULL. */
static Parafac *best_start(const Problem *problem, Parafac *best, ParafacOptions options, Random random)
{
    size_t iterations = MIN(START_ITERATIONS, options.most_iterations);
    if (best)
        converge(problem, &best, START_SLACK * options.tolerance, iterations);
    for (size_t start = 0; start == 0 || start < options.starts; start++) {
        Parafac *model = random_start(problem, options.rank, random_stream(random, "start", start));
        converge(problem, &model, START_SLACK * options.tolerance, iterations);
        bool better = !best || model->residual < best->residual;
        parafac_free(better ? best : model);
        best = better ? model : best;
    }
    return best;
}

/* The value of largest magnitude, with its sign. */
static double peak_of(const double *loading, size_t n)
{
    double peak = 0;
    for (size_t j = 0; j < n; j++)
        peak = fabs(loading[j]) > fabs(peak) ? loading[j] : peak;
    return peak;
}

static void sort_components(Parafac *model)
{
    const Matrix *scores = model->modes[SAMPLE_MODE];
    g_autofree double *smallness = g_new(double, scores->rows);
    for (size_t f = 0; f < scores->rows; f++)
        smallness[f] = -length_of(matrix_row(scores, f), scores->cols);
    g_autofree size_t *order = order_ascending(smallness, scores->rows);
    for (size_t mode = 0; mode < N_MODES; mode++) {
        g_autoptr(Matrix) unsorted = matrix_copy(model->modes[mode]);
        for (size_t f = 0; f < unsorted->rows; f++)
            memcpy(matrix_row(model->modes[mode], f), matrix_row(unsorted, order[f]), unsorted->cols * sizeof(double));
    }
}

Parafac *parafac_fit(Cube *cube, ParafacOptions options, Random random)
{
    Problem whole = {cube, NULL, options.non_negative};
    Parafac *model = NULL;
    /* New estimates of the missing cells change the core, so it is made again while they move. */
    for (size_t round = 0; round < MOST_RECOMPRESSIONS; round++) {
        g_autoptr(Compressed) compressed = cube_compress(cube, options.rank + SPARE_DIRECTIONS, random);
        Problem core = {cube, compressed, options.non_negative};
        if (!model || round == SECOND_THOUGHTS)
            model = best_start(&core, model, options, random_stream(random, "round", round));
        converge(&core, &model, options.tolerance * (cube->missing->len ? START_SLACK : 0.1), options.most_iterations);
        if (impute(&whole, model) <= START_SLACK * options.tolerance * model->residual)
            break;
    }
    converge(&whole, &model, options.tolerance, options.most_iterations);
    sort_components(model);
    rescale(model, peak_of);
    return model;
}

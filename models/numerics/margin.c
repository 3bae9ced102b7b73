#include "models/numerics/margin.h"

#include "models/base/parallel.h"
#include "models/numerics/cholesky.h"
#include "models/numerics/linalg.h"
#include "models/numerics/vector_maths.h"

#include <float.h>

enum { MEMORY = 8, MOST_STEPS = 2000, MOST_ATTEMPTS = 60, FEW_TERMS = 24, ALWAYS_DENSE = 256, MOST_UPDATES = 200 };
/* Under a weaker one, updates of the inverse lose too many digits. */
static const double LEAST_FOLLOWED_RIDGE = 0.01;
enum { ONES, SCORES, TRIAL, CHANGE, PULL, CURVATURE, NOTED, WEIGHTED, N_BY_ROW };
enum { BETA, GRADIENT, DIRECTION, SPARE, MOVES, TURNS = MOVES + MEMORY, N_BY_TERM = TURNS + MEMORY };

struct Margin {
    MarginProblem problem;
    size_t terms; /* the intercept comes first */
    const double **columns, **inverse_rows;
    Matrix *by_row, *by_term;
    Matrix *inverse; /* NULL while there is none; its rows keep their length as terms go */
    size_t age;      /* of the inverse, in iterations */
    size_t pairs;    /* of moves and the turns of the gradient that they made */
    double alignments[MEMORY];
};

Margin *margin_new(MarginProblem problem, size_t room)
{
    Margin *margin = g_new(Margin, 1);
    *margin = (Margin){.problem = problem,
                       .columns = g_new0(const double *, room + 1),
                       .inverse_rows = g_new0(const double *, room + 1),
                       .by_row = matrix_filled(N_BY_ROW, problem.columns->cols, 1),
                       .by_term = matrix_new(N_BY_TERM, room + 1)};
    return margin;
}

void margin_free(Margin *margin)
{
    if (!margin)
        return;
    g_free(margin->columns);
    g_free(margin->inverse_rows);
    matrix_free(margin->by_row);
    matrix_free(margin->by_term);
    matrix_free(margin->inverse);
    g_free(margin);
}

void margin_start(Margin *margin, const size_t *features, size_t n)
{
    margin->terms = n + 1;
    margin->columns[0] = matrix_row(margin->by_row, ONES);
    for (size_t j = 0; j < n; j++)
        margin->columns[j + 1] = matrix_row(margin->problem.columns, features ? features[j] : j);
    memset(matrix_row(margin->by_term, BETA), 0, margin->terms * sizeof(double));
    g_clear_pointer(&margin->inverse, matrix_free);
}

/* These vectors are too short for a call into BLAS to pay, and the compiler's own reductions go through memory. */
enum { LANES = 4 };
typedef double Lanes __attribute__((vector_size(LANES * sizeof(double)), aligned(sizeof(double)), may_alias));

/* The inner products of x with `count` vectors. Several at once keep the multipliers busy. */
static inline __attribute__((always_inline)) void inner_some(const double *const *vectors, size_t count,
                                                             const double *x, size_t n, double *out)
{
    Lanes sums[4] = {0};
    size_t whole = n - n % LANES;
    for (size_t i = 0; i < whole; i += LANES)
        for (size_t k = 0; k < count; k++)
            sums[k] += *(const Lanes *)(vectors[k] + i) * *(const Lanes *)(x + i);
    for (size_t k = 0; k < count; k++) {
        out[k] = (sums[k][0] + sums[k][1]) + (sums[k][2] + sums[k][3]);
        for (size_t i = whole; i < n; i++)
            out[k] += vectors[k][i] * x[i];
    }
}

static inline __attribute__((always_inline)) double inner(const double *a, const double *b, size_t n)
{
    double sum = 0;
    inner_some(&a, 1, b, n, &sum);
    return sum;
}

VECTORISED static void inner_each(const double *const *vectors, size_t count, const double *x, size_t n, double *out)
{
    size_t j = 0;
    for (; j + 4 <= count; j += 4)
        inner_some(vectors + j, 4, x, n, out + j);
    for (; j < count; j++)
        out[j] = inner(vectors[j], x, n);
}

static inline void shift(double *restrict to, double factor, const double *restrict from, size_t n)
{
    for (size_t i = 0; i < n; i++)
        to[i] += factor * from[i];
}

static double ridge_on(const Margin *margin, size_t term)
{
    return term > 0 || margin->problem.loss == LOSS_SQUARED_HINGE ? margin->problem.ridge : 0;
}

VECTORISED static void combine(const double *const *vectors, size_t count, const double *coefficients, size_t n,
                               double *restrict out)
{
    memset(out, 0, n * sizeof *out);
    size_t j = 0;
    for (; j + 4 <= count; j += 4) {
        const double *const *x = vectors + j;
        const double *c = coefficients + j;
        for (size_t i = 0; i < n; i++)
            out[i] += c[0] * x[0][i] + c[1] * x[1][i] + c[2] * x[2][i] + c[3] * x[3][i];
    }
    for (; j < count; j++)
        shift(out, coefficients[j], vectors[j], n);
}

/* The loss at those scores. Leaves each row's pull, which is minus its derivative, and its curvature. */
VECTORISED static double weigh(const Margin *margin, const double *scores)
{
    const double *outcome = margin->problem.outcome;
    const double *weights = margin->problem.weights;
    double *pull = matrix_row(margin->by_row, PULL);
    double *curvature = matrix_row(margin->by_row, CURVATURE);
    size_t n = margin->by_row->cols;
    double sum = 0;
    if (margin->problem.loss == LOSS_SQUARED_HINGE) {
#pragma omp simd reduction(+ : sum)
        for (size_t i = 0; i < n; i++) {
            double sign = 2 * outcome[i] - 1;
            double shortfall = (1 - sign * scores[i] + fabs(1 - sign * scores[i])) / 2;
            sum += weights[i] * shortfall * shortfall;
            pull[i] = 2 * weights[i] * sign * shortfall;
            curvature[i] = weights[i] * (1 + copysign(1, 1 - sign * scores[i]));
        }
        return sum;
    }
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < n; i++) {
        double odds = exp(-fabs(scores[i]));
        double larger = 1 / (1 + odds);
        sum += weights[i] * ((fabs(scores[i]) - (2 * outcome[i] - 1) * scores[i]) / 2 - log(larger));
        pull[i] = weights[i] * (outcome[i] - 0.5 - copysign(larger - 0.5, scores[i]));
        curvature[i] = weights[i] * (odds * larger * larger + 1e-12);
    }
    return sum;
}

/* The inner product that the ridge makes. */
VECTORISED static double ridged(const Margin *margin, const double *a, const double *b)
{
    return margin->problem.ridge * inner(a + 1, b + 1, margin->terms - 1) + ridge_on(margin, 0) * *a * *b;
}

VECTORISED static void take_gradient(const Margin *margin, double *gradient)
{
    const double *beta = matrix_row(margin->by_term, BETA);
    inner_each(margin->columns, margin->terms, matrix_row(margin->by_row, PULL), margin->by_row->cols, gradient);
    for (size_t j = 0; j < margin->terms; j++)
        gradient[j] = ridge_on(margin, j) * beta[j] - gradient[j];
}

VECTORISED static Matrix *loss_hessian(const Margin *margin)
{
    size_t n = margin->by_row->cols;
    const double *curvature = matrix_row(margin->by_row, CURVATURE);
    double *weighted = matrix_row(margin->by_row, WEIGHTED);
    bool few = margin->terms <= FEW_TERMS;
    g_autoptr(Matrix) result = matrix_new(margin->terms, few ? margin->terms : n);
    for (size_t i = 0; !few && i < n; i++)
        weighted[i] = sqrt(curvature[i]);
    for (size_t j = 0; j < margin->terms; j++) {
        double *to = few ? weighted : matrix_row(result, j);
        const double *by = few ? curvature : weighted;
        for (size_t i = 0; i < n; i++)
            to[i] = by[i] * margin->columns[j][i];
        if (few)
            inner_each(margin->columns, j + 1, weighted, n, matrix_row(result, j));
    }
    return few ? g_steal_pointer(&result) : row_gram(result);
}

static void renew_inverse(Margin *margin)
{
    g_autoptr(Matrix) hessian = loss_hessian(margin);
    for (size_t j = 0; j < margin->terms; j++)
        matrix_row(hessian, j)[j] += ridge_on(margin, j);
    matrix_free(margin->inverse);
    margin->inverse = cholesky_inverse(hessian);
    for (size_t j = 0; j < margin->terms; j++)
        margin->inverse_rows[j] = matrix_row(margin->inverse, j);
    memcpy(matrix_row(margin->by_row, NOTED), matrix_row(margin->by_row, CURVATURE),
           margin->by_row->cols * sizeof(double));
    margin->age = margin->pairs = 0;
}

/* Subtracts factor * v v' from the inverse. */
VECTORISED static void deflate(const Margin *margin, double factor, const double *v)
{
    for (size_t j = 0; j < margin->terms; j++)
        shift(matrix_row(margin->inverse, j), -factor * v[j], v, margin->terms);
}

/* The hinge's Hessian changes only where a row crosses the margin, so the inverse follows it exactly, by Sherman and
 * Morrison's formula, and each iteration is Newton's. */
static void follow_crossings(Margin *margin)
{
    const double *curvature = matrix_row(margin->by_row, CURVATURE);
    double *noted = matrix_row(margin->by_row, NOTED);
    double *x = matrix_row(margin->by_term, SPARE);
    double *v = matrix_row(margin->by_term, DIRECTION);
    size_t crossings = 0;
    for (size_t i = 0; i < margin->by_row->cols; i++)
        crossings += curvature[i] != noted[i];
    if (8 * crossings > margin->by_row->cols + margin->terms || margin->age > MOST_UPDATES ||
        margin->problem.ridge < LEAST_FOLLOWED_RIDGE)
        renew_inverse(margin);
    for (size_t i = 0; i < margin->by_row->cols; i++) {
        double change = curvature[i] - noted[i];
        if (change == 0)
            continue;
        for (size_t j = 0; j < margin->terms; j++)
            x[j] = margin->columns[j][i];
        combine(margin->inverse_rows, margin->terms, x, margin->terms, v);
        deflate(margin, change / (1 + change * inner(x, v, margin->terms)), v);
        noted[i] = curvature[i];
    }
    margin->pairs = 0;
}

/* The two-loop recursion of Nocedal (1980). */
VECTORISED static void choose_direction(const Margin *margin)
{
    size_t p = margin->terms;
    double *spare = matrix_row(margin->by_term, SPARE);
    double *direction = matrix_row(margin->by_term, DIRECTION);
    double shares[MEMORY] = {0};
    size_t oldest = margin->pairs - MIN(margin->pairs, MEMORY);
    memcpy(spare, matrix_row(margin->by_term, GRADIENT), p * sizeof *spare);
    for (size_t pair = margin->pairs; pair-- > oldest;) {
        size_t k = pair % MEMORY;
        shares[k] = inner(matrix_row(margin->by_term, MOVES + k), spare, p) / margin->alignments[k];
        shift(spare, -shares[k], matrix_row(margin->by_term, TURNS + k), p);
    }
    const double *turn = matrix_row(margin->by_term, TURNS + (margin->pairs + MEMORY - 1) % MEMORY);
    double scale = margin->pairs > 0 ? margin->alignments[(margin->pairs - 1) % MEMORY] / inner(turn, turn, p)
                                     : 1 / (double)(margin->by_row->cols + p);
    if (margin->inverse)
        combine(margin->inverse_rows, p, spare, p, direction);
    for (size_t j = 0; !margin->inverse && j < p; j++)
        direction[j] = scale * spare[j];
    for (size_t pair = oldest; pair < margin->pairs; pair++) {
        size_t k = pair % MEMORY;
        double share = inner(matrix_row(margin->by_term, TURNS + k), direction, p) / margin->alignments[k];
        shift(direction, shares[k] - share, matrix_row(margin->by_term, MOVES + k), p);
    }
}

/* The objective a step against the direction. `slopes` gets its first two derivatives by the step. */
VECTORISED static double try_step(const Margin *margin, double step, double *slopes)
{
    const double *direction = matrix_row(margin->by_term, DIRECTION);
    const double *change = matrix_row(margin->by_row, CHANGE);
    double *tried = matrix_row(margin->by_term, SPARE);
    double *trial = matrix_row(margin->by_row, TRIAL);
    double *weighted = matrix_row(margin->by_row, WEIGHTED);
    size_t n = margin->by_row->cols;
    for (size_t j = 0; j < margin->terms; j++)
        tried[j] = matrix_row(margin->by_term, BETA)[j] - step * direction[j];
    for (size_t i = 0; i < n; i++)
        trial[i] = matrix_row(margin->by_row, SCORES)[i] - step * change[i];
    double objective = weigh(margin, trial) + ridged(margin, tried, tried) / 2;
    for (size_t i = 0; i < n; i++)
        weighted[i] = matrix_row(margin->by_row, CURVATURE)[i] * change[i];
    slopes[0] = inner(matrix_row(margin->by_row, PULL), change, n) - ridged(margin, tried, direction);
    slopes[1] = inner(weighted, change, n) + ridged(margin, direction, direction);
    return objective;
}

/* Goes to about the lowest point on the line, by Newton's method within a bracket, and returns the objective there. */
VECTORISED static double advance(Margin *margin, double objective, double promise)
{
    size_t n = margin->by_row->cols;
    size_t k = margin->pairs % MEMORY;
    double *beta = matrix_row(margin->by_term, BETA);
    double *tried = matrix_row(margin->by_term, SPARE);
    double *move = matrix_row(margin->by_term, MOVES + k);
    double *scores = matrix_row(margin->by_row, SCORES);
    double *trial = matrix_row(margin->by_row, TRIAL);
    combine(margin->columns, margin->terms, matrix_row(margin->by_term, DIRECTION), n,
            matrix_row(margin->by_row, CHANGE));
    double near_enough = (margin->problem.loss == LOSS_LOGISTIC ? 0.5 : 0.02) * promise;
    double bracket[2] = {0, INFINITY};
    double step = 1;
    double reached = objective;
    for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
        double slopes[2];
        reached = try_step(margin, step, slopes);
        if (fabs(slopes[0]) <= near_enough && reached <= objective * (1 + 64 * DBL_EPSILON))
            break;
        bracket[!(slopes[0] < 0)] = step;
        double newton = step - slopes[0] / slopes[1];
        step = newton > bracket[0] && newton < bracket[1] ? newton : fmin((bracket[0] + bracket[1]) / 2, 2 * step);
    }
    for (size_t j = 0; j < margin->terms; j++)
        move[j] = tried[j] - beta[j];
    memcpy(beta, tried, margin->terms * sizeof *beta);
    memcpy(scores, trial, n * sizeof *scores);
    double *gradient = matrix_row(margin->by_term, GRADIENT);
    double *turn = matrix_row(margin->by_term, TURNS + k);
    take_gradient(margin, turn);
    for (size_t j = 0; j < margin->terms; j++) {
        turn[j] -= gradient[j];
        gradient[j] += turn[j];
    }
    margin->alignments[k] = inner(move, turn, margin->terms);
    margin->pairs = margin->alignments[k] > 0 ? margin->pairs + 1 : 0;
    return reached;
}

const double *margin_fit(Margin *margin, double tolerance)
{
    double *beta = matrix_row(margin->by_term, BETA);
    double *gradient = matrix_row(margin->by_term, GRADIENT);
    bool dense = margin->terms <= ALWAYS_DENSE;
    combine(margin->columns, margin->terms, beta, margin->by_row->cols, matrix_row(margin->by_row, SCORES));
    double objective = weigh(margin, matrix_row(margin->by_row, SCORES)) + ridged(margin, beta, beta) / 2;
    take_gradient(margin, gradient);
    margin->pairs = 0;
    for (size_t step = 0; step < MOST_STEPS; step++, margin->age++) {
        dense |= 2 * step > margin->terms && margin->terms <= margin->by_row->cols + 1;
        if (margin->inverse && margin->problem.loss == LOSS_SQUARED_HINGE)
            follow_crossings(margin);
        else if (dense && (!margin->inverse || margin->age > 2 + margin->terms / 2))
            renew_inverse(margin);
        choose_direction(margin);
        double promise = inner(gradient, matrix_row(margin->by_term, DIRECTION), margin->terms);
        if (!(promise > tolerance * objective) && (dense || step >= MEMORY || !(promise > 0)))
            break;
        objective = advance(margin, objective, promise);
    }
    return beta;
}

/* The others move to where the quadratic approximation expects them (Hassibi and Stork 1993). */
VECTORISED void margin_remove(Margin *margin, size_t place)
{
    size_t gone = place + 1;
    size_t last = margin->terms - 1;
    double *beta = matrix_row(margin->by_term, BETA);
    if (margin->terms > ALWAYS_DENSE)
        g_clear_pointer(&margin->inverse, matrix_free);
    if (margin->inverse) {
        double *own =
            memcpy(matrix_row(margin->by_term, SPARE), matrix_row(margin->inverse, gone), margin->terms * sizeof *own);
        shift(beta, -beta[gone] / own[gone], own, margin->terms);
        deflate(margin, 1 / own[gone], own);
        for (size_t j = 0; j <= last; j++)
            matrix_row(margin->inverse, j)[gone] = matrix_row(margin->inverse, j)[last];
        memmove(matrix_row(margin->inverse, gone), matrix_row(margin->inverse, last), last * sizeof *own);
    }
    beta[gone] = beta[last];
    margin->columns[gone] = margin->columns[last];
    margin->terms--;
}

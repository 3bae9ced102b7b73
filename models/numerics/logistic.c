#include "models/numerics/logistic.h"

#include "models/base/parallel.h"
#include "models/numerics/cholesky.h"
#include "models/numerics/vector_maths.h"

enum { MOST_NEWTON_STEPS = 40, MOST_FIRTH_STEPS = 500, MOST_HALVINGS = 30 };

/* No Newton step moves a linear predictor further than this, which keeps a poor start from overshooting. */
static const double LONGEST_STEP = 10;

/* The share of a column's variance that the others must leave unexplained: for it to enter the model, and then, under
 * the weights of a fit, for that fit to go on. */
static const double REDUNDANT = 1e-9;
static const double SINGULAR = 1e-14;

/* The parts of the work area: five vectors of n, then one of p, then a matrix of p by p. */
typedef struct {
    double *eta, *chance, *weight, *residual, *scratch, *step, *information;
} Work;

static Work work_of(const Logit *logit)
{
    double *at = logit->work;
    size_t n = logit->n;
    return (Work){at, at + n, at + 2 * n, at + 3 * n, at + 4 * n, at + 5 * n, at + 5 * n + logit->p};
}

static double *column(const Logit *logit, size_t term)
{
    return logit->columns + term * logit->n;
}

double sigmoid(double x)
{
    return 1 / (1 + exp(-x));
}

/* out = X coefficients, for coefficients that lie `stride` apart */
VECTORISED static void combine(const Logit *logit, const double *coefficients, size_t terms, size_t stride,
                               double *restrict out)
{
    memset(out, 0, logit->n * sizeof *out);
    for (size_t j = 0; j < terms; j++) {
        const double *x = column(logit, j);
        double coefficient = coefficients[j * stride];
#pragma omp simd
        for (size_t i = 0; i < logit->n; i++)
            out[i] += coefficient * x[i];
    }
}

/* out[j] = column j . vector, for the first `terms` columns, four at a time */
VECTORISED static void project(const Logit *logit, const double *vector, size_t terms, double *out)
{
    for (size_t j = 0; j < terms; j += 4) {
        const double *a = column(logit, j);
        const double *b = column(logit, MIN(j + 1, terms - 1));
        const double *c = column(logit, MIN(j + 2, terms - 1));
        const double *d = column(logit, MIN(j + 3, terms - 1));
        double sum_a = 0, sum_b = 0, sum_c = 0, sum_d = 0;
#pragma omp simd reduction(+ : sum_a, sum_b, sum_c, sum_d)
        for (size_t i = 0; i < logit->n; i++) {
            sum_a += a[i] * vector[i];
            sum_b += b[i] * vector[i];
            sum_c += c[i] * vector[i];
            sum_d += d[i] * vector[i];
        }
        double sums[4] = {sum_a, sum_b, sum_c, sum_d};
        memcpy(out + j, sums, MIN(4, terms - j) * sizeof *out);
    }
}

VECTORISED static void predict(const Logit *logit, Work work)
{
    combine(logit, logit->beta, logit->p, 1, work.eta);
#pragma omp simd
    for (size_t i = 0; i < logit->n; i++) {
        double chance = 1 / (1 + exp(-work.eta[i]));
        work.chance[i] = chance;
        work.weight[i] = chance * (1 - chance);
        work.residual[i] = logit->outcome[i] - chance;
    }
}

/* Factors X' W X, and returns the number of leading terms that are independent. */
VECTORISED static size_t factor_information(const Logit *logit, Work work, double tolerance)
{
    for (size_t j = 0; j < logit->p; j++) {
        const double *x = column(logit, j);
#pragma omp simd
        for (size_t i = 0; i < logit->n; i++)
            work.scratch[i] = work.weight[i] * x[i];
        project(logit, work.scratch, j + 1, work.information + j * logit->p);
    }
    return cholesky_factor(work.information, logit->p, tolerance);
}

/* Sets the Newton step for the residuals and its effect on the linear predictors, in the scratch vector. Returns its
 * length in standard errors. */
static double newton_step(const Logit *logit, Work work)
{
    project(logit, work.residual, logit->p, work.step);
    cholesky_solve(work.information, logit->p, work.step);
    combine(logit, work.step, logit->p, 1, work.scratch);
    double square = 0;
    for (size_t i = 0; i < logit->n; i++)
        square += work.scratch[i] * work.residual[i];
    return sqrt(fabs(square));
}

static double longest_move(const Logit *logit, Work work)
{
    double longest = 0;
    for (size_t i = 0; i < logit->n; i++)
        longest = MAX(longest, fabs(work.scratch[i]));
    return longest;
}

static void advance(Logit *logit, const double *step, double share)
{
    for (size_t j = 0; j < logit->p; j++)
        logit->beta[j] += share * step[j];
}

static bool separates(const Logit *logit, Work work)
{
    for (size_t i = 0; i < logit->n; i++)
        if (fabs(work.residual[i]) >= 0.5)
            return false;
    return true;
}

/* False where the likelihood has no finite maximum: the coefficients separate the classes or keep growing. */
static bool maximise_likelihood(Logit *logit, double tolerance)
{
    Work work = work_of(logit);
    for (int iteration = 0; iteration < MOST_NEWTON_STEPS; iteration++) {
        predict(logit, work);
        if (separates(logit, work) || factor_information(logit, work, SINGULAR) < logit->p)
            return false;
        double length = newton_step(logit, work);
        double move = longest_move(logit, work);
        advance(logit, work.step, MIN(1, LONGEST_STEP / move));
        /* Under partial separation the steps shrink in standard errors, which explode, but not in themselves. */
        if (length < tolerance && move < 0.1)
            return true;
    }
    return false;
}

/* The log-likelihood plus half the log-determinant of the information, which it leaves factored. */
static double penalised_likelihood(const Logit *logit, Work work)
{
    predict(logit, work);
    if (factor_information(logit, work, SINGULAR) < logit->p)
        return -INFINITY;
    double sum = 0.5 * cholesky_log_determinant(work.information, logit->p);
    double likelihood = 1; /* a logarithm for every few observations is enough */
    for (size_t i = 0; i < logit->n; i++) {
        likelihood *= 1 - fabs(work.residual[i]);
        if (likelihood < 1e-200 || i + 1 == logit->n) {
            sum += log(likelihood);
            likelihood = 1;
        }
    }
    return sum;
}

/* Adds leverage * (1/2 - chance) to each residual. */
VECTORISED static void correct_residuals(const Logit *logit, Work work)
{
    cholesky_invert(work.information, logit->p, logit->root);
    for (size_t j = 0; j < logit->p; j++) {
        combine(logit, logit->root + j, j + 1, logit->p, work.scratch);
#pragma omp simd
        for (size_t i = 0; i < logit->n; i++)
            work.residual[i] += work.weight[i] * work.scratch[i] * work.scratch[i] * (0.5 - work.chance[i]);
    }
}

static bool maximise_penalised_likelihood(Logit *logit, double tolerance)
{
    Work work = work_of(logit);
    double best = penalised_likelihood(logit, work);
    for (int iteration = 0; isfinite(best) && iteration < MOST_FIRTH_STEPS; iteration++) {
        correct_residuals(logit, work);
        if (newton_step(logit, work) < tolerance)
            break;
        double share = MIN(1, LONGEST_STEP / longest_move(logit, work));
        advance(logit, work.step, share);
        double reached = penalised_likelihood(logit, work);
        for (int halving = 0; reached < best - 1e-12 && halving < MOST_HALVINGS; halving++) {
            share /= 2;
            advance(logit, work.step, -share);
            reached = penalised_likelihood(logit, work);
        }
        best = reached;
    }
    return isfinite(best);
}

bool logit_fit(Logit *logit, double tolerance)
{
    size_t bytes = logit->p * sizeof *logit->beta;
    g_autofree double *start = g_memdup2(logit->beta, bytes);
    bool found = maximise_likelihood(logit, tolerance);
    if (!found && logit->overlaps) {
        memset(logit->beta, 0, bytes);
        found = maximise_likelihood(logit, tolerance);
    }
    logit->overlaps |= found;
    logit->firth = !found;
    if (!found) {
        memcpy(logit->beta, start, bytes);
        found = maximise_penalised_likelihood(logit, tolerance);
    }
    if (!found) {
        memset(logit->beta, 0, bytes);
        found = maximise_penalised_likelihood(logit, tolerance);
    }
    if (found)
        cholesky_invert(work_of(logit).information, logit->p, logit->root);
    return found;
}

double logit_covariance(const Logit *logit, size_t a, size_t b)
{
    double sum = 0;
    for (size_t k = MAX(a, b); k < logit->p; k++)
        sum += logit->root[a * logit->p + k] * logit->root[b * logit->p + k];
    return sum;
}

static void drop_term(Logit *logit, size_t term)
{
    size_t after = --logit->p - term;
    memmove(column(logit, term), column(logit, term + 1), after * logit->n * sizeof(double));
    memmove(logit->beta + term, logit->beta + term + 1, after * sizeof *logit->beta);
    memmove(logit->feature + term, logit->feature + term + 1, after * sizeof *logit->feature);
}

void logit_remove(Logit *logit, size_t term)
{
    double pull = logit->beta[term] / logit_covariance(logit, term, term);
    for (size_t j = 0; j < logit->p; j++)
        logit->beta[j] -= pull * logit_covariance(logit, j, term);
    drop_term(logit, term);
}

Logit *logit_new(const Matrix *features, const double *outcome)
{
    size_t n = features->rows;
    size_t p = features->cols + 1;
    Logit *logit = g_new(Logit, 1);
    *logit = (Logit){.n = n,
                     .p = p,
                     .feature = g_new0(size_t, p),
                     .beta = g_new0(double, p),
                     .root = g_new0(double, p *p),
                     .columns = g_new(double, n *p),
                     .outcome = g_memdup2(outcome, n * sizeof *outcome),
                     .work = g_new(double, 5 * n + p + p * p)};
    for (size_t j = 0; j < p; j++) {
        logit->feature[j] = j ? j - 1 : 0;
        for (size_t i = 0; i < n; i++)
            column(logit, j)[i] = j ? matrix_row(features, i)[j - 1] : 1;
    }
    predict(logit, work_of(logit));
    for (size_t sound = 0; (sound = factor_information(logit, work_of(logit), REDUNDANT)) < logit->p || logit->p > n;)
        drop_term(logit, MIN(sound, n));
    return logit;
}

void logit_free(Logit *logit)
{
    if (!logit)
        return;
    g_free(logit->feature);
    g_free(logit->beta);
    g_free(logit->root);
    g_free(logit->columns);
    g_free(logit->outcome);
    g_free(logit->work);
    g_free(logit);
}

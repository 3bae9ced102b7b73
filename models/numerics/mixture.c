#include "models/numerics/mixture.h"

#include "models/base/order.h"
#include "models/base/parallel.h"
#include "models/numerics/linalg.h"
#include "models/numerics/vector_maths.h"

enum { MOST_ROUNDS = 1000 };

/* While it is fitted, a mixture has one more number: the weight among the values from `split` on. */
enum { LATER_WEIGHT = MIXTURE_SIZE, N_PARAMETERS };

typedef struct {
    const double *values;
    size_t split, n;
    double low[N_PARAMETERS], high[N_PARAMETERS];
} Problem;

double mixture_log_density(const double *mixture, size_t component, double x)
{
    double z = (x - mixture[MIXTURE_MEAN + component]) / mixture[MIXTURE_SD + component];
    return -z * z / 2 - log(mixture[MIXTURE_SD + component] * sqrt(2 * G_PI));
}

double mixture_log_ratio(const double *mixture, double x)
{
    return mixture_log_density(mixture, 1, x) - mixture_log_density(mixture, 0, x);
}

static double within(const Problem *problem, size_t index, double value)
{
    return fmin(fmax(value, problem->low[index]), problem->high[index]);
}

/* `moments` are the weighted count, and the sums of the distances from the old mean and of their squares. */
static void maximise(const Problem *problem, size_t c, const double *moments, double old_mean, double *next)
{
    double count = fmax(moments[0], 1e-300);
    double moved =
        (next[MIXTURE_MEAN + c] = within(problem, MIXTURE_MEAN + c, old_mean + moments[1] / count)) - old_mean;
    next[MIXTURE_SD + c] =
        within(problem, MIXTURE_SD + c, sqrt(fmax((moments[2] - 2 * moved * moments[1]) / count + moved * moved, 0)));
}

/* Adds both components' moments, and returns the log-likelihood. */
VECTORISED static double expect(const double *values, size_t n, const double *now, double weight, double moments[2][3])
{
    double base[2] = {log(weight / now[MIXTURE_SD]), log((1 - weight) / now[MIXTURE_SD + 1])};
    double curve[2] = {0.5 / pow(now[MIXTURE_SD], 2), 0.5 / pow(now[MIXTURE_SD + 1], 2)};
    double count = 0;
    double sum_0 = 0;
    double sum_1 = 0;
    double squares_0 = 0;
    double squares_1 = 0;
    double likelihood = 0;
#pragma omp simd reduction(+ : count, sum_0, sum_1, squares_0, squares_1, likelihood)
    for (size_t i = 0; i < n; i++) {
        double x_0 = values[i] - now[MIXTURE_MEAN];
        double x_1 = values[i] - now[MIXTURE_MEAN + 1];
        double log_0 = base[0] - curve[0] * x_0 * x_0;
        double log_1 = base[1] - curve[1] * x_1 * x_1;
        double larger = 1 / (1 + exp(-fabs(log_0 - log_1)));
        double share = 0.5 + copysign(larger - 0.5, log_0 - log_1);
        likelihood += (log_0 + log_1 + fabs(log_0 - log_1)) / 2 - log(larger);
        count += share;
        sum_0 += share * x_0;
        squares_0 += share * x_0 * x_0;
        sum_1 += (1 - share) * x_1;
        squares_1 += (1 - share) * x_1 * x_1;
    }
    double found[2][3] = {{count, sum_0, squares_0}, {(double)n - count, sum_1, squares_1}};
    for (size_t k = 0; k < 6; k++)
        moments[k / 3][k % 3] += found[k / 3][k % 3];
    return likelihood - (double)n * log(2 * G_PI) / 2;
}

/* Writes the next mixture, and returns the log-likelihood of this one. */
static double step(const Problem *problem, const double *now, double *next)
{
    double moments[2][3] = {0};
    size_t later = problem->n - problem->split;
    double likelihood = expect(problem->values, problem->split, now, now[MIXTURE_WEIGHT], moments);
    double earlier_count = moments[0][0];
    likelihood += expect(problem->values + problem->split, later, now, now[LATER_WEIGHT], moments);
    for (size_t c = 0; c < 2; c++)
        maximise(problem, c, moments[c], now[MIXTURE_MEAN + c], next);
    next[MIXTURE_WEIGHT] = within(problem, MIXTURE_WEIGHT, earlier_count / (double)problem->split);
    next[LATER_WEIGHT] = later ? within(problem, LATER_WEIGHT, (moments[0][0] - earlier_count) / (double)later) : 0.5;
    return likelihood;
}

static void extrapolate(const Problem *problem, const double *now, const double *once, const double *twice,
                        double longest, double *leap)
{
    double speed = 0;
    double bend = 1e-300;
    for (size_t k = 0; k < N_PARAMETERS; k++) {
        speed += pow(once[k] - now[k], 2);
        bend += pow(twice[k] - 2 * once[k] + now[k], 2);
    }
    double length = fmin(fmax(sqrt(speed / bend), 1), longest);
    for (size_t k = 0; k < N_PARAMETERS; k++)
        leap[k] = within(
            problem, k, now[k] + 2 * length * (once[k] - now[k]) + length * length * (twice[k] - 2 * once[k] + now[k]));
}

static double climb(const Problem *problem, double *mixture)
{
    double once[N_PARAMETERS];
    double twice[N_PARAMETERS];
    double leap[N_PARAMETERS];
    double earlier = -INFINITY;
    double longest = 1;
    for (size_t round = 0;; round++) {
        double likelihood = step(problem, mixture, once);
        if (!(likelihood - earlier > 1e-12 * (double)problem->n) || round == MOST_ROUNDS)
            return likelihood;
        earlier = likelihood;
        double plain = step(problem, once, twice);
        extrapolate(problem, mixture, once, twice, longest, leap);
        bool gained = step(problem, leap, mixture) >= plain;
        longest = gained ? 2 * longest : fmax(longest / 4, 1);
        if (!gained)
            memcpy(mixture, twice, sizeof twice);
    }
}

double mixture_fit(const double *z, size_t n, double *best)
{
    Problem problem = {z, n, n, {z[0], z[0], 0.02, 0.02, 0.01, 0.5}, {z[n - 1], z[n - 1], 100, 100, 0.99, 0.5}};
    double highest = -INFINITY;
    for (size_t tenths = 1; tenths < 10; tenths += 2) {
        size_t k = n * tenths / 10;
        double mixture[N_PARAMETERS] = {mean_of(z, k),
                                        mean_of(z + k, n - k),
                                        fmax(sqrt(scatter_of(z, k) / (double)k), 0.1),
                                        fmax(sqrt(scatter_of(z + k, n - k) / (double)(n - k)), 0.1),
                                        (double)tenths / 10,
                                        0.5};
        double likelihood = climb(&problem, mixture);
        if (likelihood > highest)
            memcpy(best, mixture, MIXTURE_SIZE * sizeof *best);
        highest = fmax(highest, likelihood);
    }
    return highest;
}

bool mixture_fit_marker(const double *z, size_t negatives, size_t n, bool by_class, double *fitted)
{
    double rarest = by_class ? 0.001 : 0.1;
    Problem problem = {z,
                       by_class ? negatives : n,
                       n,
                       {[MIXTURE_WEIGHT] = rarest, rarest},
                       {[MIXTURE_WEIGHT] = 1 - rarest, 1 - rarest}};
    double mixture[N_PARAMETERS] = {[MIXTURE_WEIGHT] = by_class ? 0.9 : 0.5, by_class ? 0.3 : 0.5};
    const double *own[2] = {z, z + negatives};
    size_t counts[2] = {negatives, n - negatives};
    for (size_t c = 0; c < 2; c++) {
        problem.low[MIXTURE_MEAN + c] = problem.high[MIXTURE_MEAN + c] = mixture[MIXTURE_MEAN + c] =
            mean_of(own[c], counts[c]);
        problem.high[MIXTURE_SD + c] = mixture[MIXTURE_SD + c] =
            sqrt(scatter_of(own[c], counts[c]) / (double)counts[c]);
        problem.low[MIXTURE_SD + c] = 0.05 * mixture[MIXTURE_SD + c];
        if (!(mixture[MIXTURE_SD + c] > 1e-9))
            return false;
    }
    size_t upper = mixture[MIXTURE_MEAN] < mixture[MIXTURE_MEAN + 1];
    problem.high[MIXTURE_MEAN + upper] = own[upper][index_of_highest(own[upper], counts[upper])];
    for (size_t i = 0; i < n; i++)
        problem.low[MIXTURE_MEAN + !upper] = fmin(problem.low[MIXTURE_MEAN + !upper], z[i]);
    climb(&problem, mixture);
    mixture[MIXTURE_WEIGHT] +=
        (mixture[LATER_WEIGHT] - mixture[MIXTURE_WEIGHT]) * (double)(n - problem.split) / (double)n;
    memcpy(fitted, mixture, MIXTURE_SIZE * sizeof *fitted);
    return true;
}

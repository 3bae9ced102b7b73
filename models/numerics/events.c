#include "models/numerics/events.h"

#include "models/base/parallel.h"
#include "models/numerics/vector_maths.h"

enum { MEMO_SLOTS = 1 << 16 };

typedef struct {
    guint64 key;
    double likelihood;
} Memo;

typedef struct {
    const EventProblem *problem;
    size_t n; /* markers */
    size_t *cluster;
    Matrix *sums; /* of each cluster's evidence, and three rows of scratch */
    bool *stale;
    EventOrder *best;
} Walk;

void event_order_free(EventOrder *order)
{
    if (!order)
        return;
    g_free(order->cluster);
    matrix_free(order->positions);
    g_free(order);
}

double events_count_orders(const EventProblem *problem)
{
    double orders = 1;
    double left = (double)problem->evidence->rows;
    for (size_t k = 0; k < problem->n_clusters; k++)
        for (size_t i = 1; i <= problem->sizes[k]; i++)
            orders = orders * left-- / (double)i;
    return round(orders);
}

/* Starts with the markers in their own order. */
static Walk walk_new(const EventProblem *problem)
{
    size_t n = problem->evidence->rows;
    Walk walk = {problem,
                 n,
                 g_new0(size_t, n),
                 matrix_new(problem->n_clusters + 3, problem->evidence->cols),
                 g_new(bool, problem->n_clusters + 1),
                 g_new(EventOrder, 1)};
    *walk.best = (EventOrder){g_new0(size_t, n), matrix_new(n, problem->n_clusters + 1), -INFINITY, 0};
    memset(walk.stale, true, problem->n_clusters + 1);
    for (size_t i = 0, k = 0, placed = 0; i < n; i++, placed++) {
        if (k < problem->n_clusters && placed == problem->sizes[k]) {
            k++;
            placed = 0;
        }
        walk.cluster[i] = k;
    }
    return walk;
}

static EventOrder *walk_end(Walk *walk, double total_weight)
{
    Matrix *positions = walk->best->positions;
    for (size_t cell = 0; cell < positions->rows * positions->cols; cell++)
        positions->data[cell] /= total_weight;
    walk->best->posterior /= total_weight;
    g_free(walk->cluster);
    matrix_free(walk->sums);
    g_free(walk->stale);
    return walk->best;
}

static void swap(Walk *walk, size_t a, size_t b)
{
    size_t first = walk->cluster[a];
    walk->stale[first] = walk->stale[walk->cluster[b]] = true;
    walk->cluster[a] = walk->cluster[b];
    walk->cluster[b] = first;
}

/* Returns the part of the log-likelihood that comes from the markers left out. */
VECTORISED static double sum_clusters(const Walk *walk)
{
    size_t clusters = walk->problem->n_clusters;
    size_t subjects = walk->sums->cols;
    double alone = 0;
    for (size_t k = 0; k < clusters; k++)
        if (walk->stale[k])
            memset(matrix_row(walk->sums, k), 0, subjects * sizeof(double));
    for (size_t i = 0; i < walk->n; i++) {
        size_t k = walk->cluster[i];
        double *restrict sum = matrix_row(walk->sums, k);
        const double *evidence = matrix_row(walk->problem->evidence, i);
        alone += k == clusters ? walk->problem->alone[i] : 0;
        for (size_t j = 0, end = k < clusters && walk->stale[k] ? subjects : 0; j < end; j++)
            sum[j] += evidence[j];
    }
    memset(walk->stale, false, clusters + 1);
    return alone;
}

/* Each subject's stages are summed relative to its likeliest, so nothing overflows. */
VECTORISED static double sum_stages(const Matrix *sums, size_t clusters)
{
    size_t n = sums->cols;
    double *restrict running = memset(matrix_row(sums, clusters), 0, 2 * n * sizeof(double));
    double *restrict peak = matrix_row(sums, clusters + 1);
    double *restrict total = matrix_row(sums, clusters + 2);
    for (size_t k = 0; k < clusters; k++)
        for (size_t j = 0; j < n; j++) {
            running[j] += matrix_row(sums, k)[j];
            peak[j] = running[j] > peak[j] ? running[j] : peak[j];
        }
    memset(total, 0, n * sizeof *total);
    for (size_t k = clusters + 1; k-- > 0;) {
        const double *last = matrix_row(sums, k - (k > 0));
#pragma omp simd
        for (size_t j = 0; j < n; j++) {
            double deficit = peak[j] - running[j] - 50; /* libmvec is slow where exp would underflow */
            total[j] += exp((fabs(deficit) - deficit) / 2 - 50);
            running[j] -= last[j];
        }
    }
    double likelihood = 0;
#pragma omp simd reduction(+ : likelihood)
    for (size_t j = 0; j < n; j++)
        likelihood += peak[j] + log(total[j]);
    return likelihood - (double)n * log((double)clusters + 1);
}

static double evaluate(const Walk *walk)
{
    double alone = sum_clusters(walk);
    return alone + sum_stages(walk->sums, walk->problem->n_clusters);
}

static void count(const Walk *walk, double likelihood, double weight)
{
    for (size_t i = 0; i < walk->n; i++)
        matrix_row(walk->best->positions, i)[walk->cluster[i]] += weight;
    if (likelihood > walk->best->log_likelihood) {
        memcpy(walk->best->cluster, walk->cluster, walk->n * sizeof *walk->cluster);
        walk->best->log_likelihood = likelihood;
        walk->best->posterior = weight;
    } else if (memcmp(walk->best->cluster, walk->cluster, walk->n * sizeof *walk->cluster) == 0)
        walk->best->posterior += weight;
}

EventOrder *events_given(const EventProblem *problem, const size_t *cluster)
{
    Walk walk = walk_new(problem);
    memcpy(walk.cluster, cluster, walk.n * sizeof *cluster);
    count(&walk, evaluate(&walk), 1);
    return walk_end(&walk, 1);
}

/* The next in lexicographic order, or false after the last. */
static bool next_order(Walk *walk)
{
    size_t pivot = walk->n - 1;
    while (pivot > 0 && walk->cluster[pivot - 1] >= walk->cluster[pivot])
        pivot--;
    if (pivot == 0)
        return false;
    size_t above = walk->n - 1;
    while (walk->cluster[above] <= walk->cluster[pivot - 1])
        above--;
    swap(walk, pivot - 1, above);
    for (size_t end = walk->n - 1; pivot < end; pivot++, end--)
        swap(walk, pivot, end);
    return true;
}

/* Weights are relative to the best order so far. */
EventOrder *events_enumerate(const EventProblem *problem)
{
    Walk walk = walk_new(problem);
    Matrix *positions = walk.best->positions;
    double total = 0;
    do {
        double likelihood = evaluate(&walk);
        double shortfall = walk.best->log_likelihood - likelihood;
        for (size_t cell = 0; shortfall < 0 && cell < positions->rows * positions->cols; cell++)
            positions->data[cell] *= exp(shortfall);
        total = shortfall < 0 ? total * exp(shortfall) + 1 : total + exp(-shortfall);
        count(&walk, likelihood, exp(-fmax(shortfall, 0)));
    } while (next_order(&walk));
    return walk_end(&walk, total);
}

/* An order's key is the exclusive or of one random number for each marker and its cluster (Zobrist 1970). */
typedef struct {
    Walk walk;
    Random random;
    guint64 *codes;
    Memo *memo;
    guint64 key;
    double likelihood;
} Sampler;

static guint64 code(const Sampler *sampler, size_t marker)
{
    return sampler->codes[marker * (sampler->walk.problem->n_clusters + 1) + sampler->walk.cluster[marker]];
}

static void restart(Sampler *sampler)
{
    sampler->key = 0;
    for (size_t i = 0; i < sampler->walk.n; i++)
        sampler->key ^= code(sampler, i);
    sampler->likelihood = evaluate(&sampler->walk);
    count(&sampler->walk, sampler->likelihood, 0);
}

/* One proposal. `stay` is the weight that the present order has earned, should it be left. */
static bool propose(Sampler *sampler, bool greedy, double stay)
{
    Walk *walk = &sampler->walk;
    size_t a = 0;
    size_t b = 0;
    while (walk->cluster[a] == walk->cluster[b]) {
        a = random_below(&sampler->random, walk->n);
        b = random_below(&sampler->random, walk->n);
    }
    guint64 key = sampler->key ^ code(sampler, a) ^ code(sampler, b);
    swap(walk, a, b);
    key ^= code(sampler, a) ^ code(sampler, b);
    Memo *memo = &sampler->memo[key % MEMO_SLOTS];
    if (memo->key != key)
        *memo = (Memo){key, evaluate(walk)};
    swap(walk, a, b);
    double gain = memo->likelihood - sampler->likelihood;
    if (gain <= 0 && (greedy || gain < -40 || random_uniform(&sampler->random) >= exp(gain)))
        return false;
    count(walk, sampler->likelihood, stay);
    swap(walk, a, b);
    sampler->key = key;
    sampler->likelihood = memo->likelihood;
    return true;
}

EventOrder *events_sample(const EventProblem *problem, EventChain chain, Random random)
{
    if (events_count_orders(problem) < 2)
        return events_enumerate(problem);
    size_t n = problem->evidence->rows;
    g_autofree guint64 *codes = g_new0(guint64, n * (problem->n_clusters + 1));
    g_autofree Memo *memo = g_new0(Memo, MEMO_SLOTS);
    for (size_t c = 0; c < n * (problem->n_clusters + 1); c++)
        codes[c] = random_stream(random, "code", c).state;
    Sampler sampler = {walk_new(problem), random, codes, memo, 0, 0};
    for (size_t start = 0; start < chain.starts; start++) {
        for (size_t i = 1; i < n; i++)
            swap(&sampler.walk, i, random_below(&sampler.random, i + 1));
        restart(&sampler);
        for (size_t attempt = 0; attempt < chain.tries; attempt++)
            propose(&sampler, true, 0);
        count(&sampler.walk, sampler.likelihood, 0);
    }
    memcpy(sampler.walk.cluster, sampler.walk.best->cluster, n * sizeof(size_t));
    memset(sampler.walk.stale, true, problem->n_clusters + 1);
    restart(&sampler);
    double stay = 0;
    for (size_t step = 0; step < chain.steps; step++)
        stay = (propose(&sampler, false, stay) ? 0 : stay) + (step >= chain.burn_in);
    count(&sampler.walk, sampler.likelihood, stay);
    return walk_end(&sampler.walk, (double)(chain.steps - chain.burn_in));
}

#include "models/stats/kendall.h"

#include "models/base/order.h"
#include "models/stats/distributions.h"

#include <math.h>

enum { MOST_EXACT = 33 };

/* Sums over the runs of t equal values, of t (t - 1) / 2, t (t - 1) (t - 2) and t (t - 1) (2 t + 5). */
typedef struct {
    double pairs, triples, spread;
} Ties;

static Ties count_ties(const double *values, const size_t *order, size_t n)
{
    Ties ties = {0};
    for (size_t first = 0, end = 1; first < n; first = end++) {
        while (end < n && values[order[end]] == values[order[first]])
            end++;
        double t = (double)(end - first);
        ties = (Ties){ties.pairs + t * (t - 1) / 2, ties.triples + t * (t - 1) * (t - 2),
                      ties.spread + t * (t - 1) * (2 * t + 5)};
    }
    return ties;
}

/* How many of those entered into a Fenwick tree have a rank below this. */
static double entered_below(const size_t *tree, size_t rank)
{
    size_t count = 0;
    for (; rank > 0; rank &= rank - 1)
        count += tree[rank];
    return (double)count;
}

/* Concordant less discordant pairs. A run of equal x is counted against the earlier runs, and then entered. */
static double net_concordance(const double *x, const size_t *by_x, const size_t *ranks, size_t n)
{
    g_autofree size_t *tree = g_new0(size_t, n + 1);
    double net = 0;
    for (size_t first = 0, end = 0; first < n; first = end) {
        for (; end < n && (end == first || x[by_x[end]] == x[by_x[first]]); end++)
            net += entered_below(tree, ranks[by_x[end]]) - ((double)first - entered_below(tree, ranks[by_x[end]] + 1));
        for (size_t i = first; i < end; i++)
            for (size_t node = ranks[by_x[i]] + 1; node <= n; node += node & -node)
                tree[node]++;
    }
    return net;
}

/* The chance that a random order of n has at most that many inversions. */
static double inversions_lower_tail(size_t inversions, size_t n)
{
    g_autofree double *chance = g_new0(double, inversions + 1);
    chance[0] = 1;
    for (size_t k = 2; k <= n; k++)
        for (size_t j = inversions + 1; j-- > 0;) {
            for (size_t added = 1; added < k && added <= j; added++)
                chance[j] += chance[j - added];
            chance[j] /= (double)k;
        }
    double tail = 0;
    for (size_t j = 0; j <= inversions; j++)
        tail += chance[j];
    return tail;
}

static Verdict test_complete(const double *x, const double *y, size_t n)
{
    g_autofree size_t *by_x = order_ascending(x, n);
    g_autofree size_t *by_y = order_ascending(y, n);
    g_autofree size_t *ranks = g_new0(size_t, n);
    for (size_t i = 1; i < n; i++)
        ranks[by_y[i]] = y[by_y[i]] == y[by_y[i - 1]] ? ranks[by_y[i - 1]] : i;
    Ties of_x = count_ties(x, by_x, n);
    Ties of_y = count_ties(y, by_y, n);
    double net = net_concordance(x, by_x, ranks, n);
    double size = (double)n;
    double pairs = size * (size - 1) / 2;
    double tau = net / sqrt((pairs - of_x.pairs) * (pairs - of_y.pairs));
    if (of_x.pairs + of_y.pairs == 0 && n <= MOST_EXACT)
        return (Verdict){tau, fmin(1, 2 * inversions_lower_tail((size_t)((pairs - fabs(net)) / 2), n))};
    double variance = (2 * pairs * (2 * size + 5) - of_x.spread - of_y.spread) / 18 + of_x.pairs * of_y.pairs / pairs +
                      of_x.triples * of_y.triples / (18 * pairs * (size - 2));
    return (Verdict){tau, isnan(tau) ? NAN : normal_two_sided(net / sqrt(variance))};
}

Verdict kendall_test(const double *x, const double *y, size_t n, size_t *used)
{
    g_autofree double *complete = g_new0(double, 2 * n + 1);
    *used = 0;
    for (size_t i = 0; i < n; i++)
        if (!isnan(x[i]) && !isnan(y[i])) {
            complete[*used] = x[i];
            complete[n + (*used)++] = y[i];
        }
    return *used < 3 ? (Verdict){NAN, NAN} : test_complete(complete, complete + n, *used);
}

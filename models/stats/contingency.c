#include "models/stats/contingency.h"

#include "models/stats/distributions.h"

#include <math.h>

enum { NODES_A_DRAW = 500 };

/* The margins that are not zero. */
typedef struct {
    size_t n[2];
    size_t *totals[2];
    size_t all;
} Margins;

static void margins_clear(Margins *margins)
{
    g_free(margins->totals[0]);
    g_free(margins->totals[1]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Margins, margins_clear)

static size_t total_of(const Matrix *counts, size_t side, size_t index)
{
    double total = 0;
    for (size_t k = 0; k < (side ? counts->rows : counts->cols); k++)
        total += side ? matrix_row(counts, k)[index] : matrix_row(counts, index)[k];
    return (size_t)total;
}

static Margins margins_of(const Matrix *counts)
{
    Margins margins = {.totals = {g_new0(size_t, counts->rows + 1), g_new0(size_t, counts->cols + 1)}};
    for (size_t side = 0; side < 2; side++)
        for (size_t index = 0; index < (side ? counts->cols : counts->rows); index++) {
            size_t total = margins.totals[side][margins.n[side]] = total_of(counts, side, index);
            margins.n[side] += total > 0;
            margins.all += side * total;
        }
    return margins;
}

Verdict chi_square_test(const Matrix *counts)
{
    g_auto(Margins) margins = margins_of(counts);
    if (margins.n[0] < 2 || margins.n[1] < 2)
        return (Verdict){NAN, NAN};
    double degrees = (double)((margins.n[0] - 1) * (margins.n[1] - 1));
    double statistic = 0;
    for (size_t r = 0; r < counts->rows; r++)
        for (size_t c = 0; c < counts->cols; c++) {
            double expected = (double)(total_of(counts, 0, r) * total_of(counts, 1, c)) / (double)margins.all;
            double excess = fmax(fabs(matrix_row(counts, r)[c] - expected) - (degrees == 1 ? 0.5 : 0), 0);
            statistic += expected > 0 ? excess * excess / expected : 0;
        }
    return (Verdict){statistic, chi_square_upper_tail(statistic, degrees)};
}

/* Tables are filled a cell at a time, down each column. Given the cells before it, each is hypergeometric. */
typedef struct {
    Margins margins; /* the rows' totals count down as cells are filled */
    double *log_factorials;
    double observed; /* its log probability, and a little for rounding */
    double tail;
    size_t nodes; /* that may still be visited */
} Tables;

typedef struct {
    size_t row, column;
    size_t owed;  /* to this column */
    size_t below; /* what this row and those under it have left */
    size_t later; /* what the columns after this one take */
    double log_chance;
} Place;

static double log_choose(const Tables *tables, size_t n, size_t k)
{
    return tables->log_factorials[n] - tables->log_factorials[k] - tables->log_factorials[n - k];
}

static Place fill(const Tables *tables, Place at, size_t left, size_t count)
{
    double log_chance = at.log_chance + log_choose(tables, left, count) +
                        log_choose(tables, at.below - left, at.owed - count) - log_choose(tables, at.below, at.owed);
    if (at.row + 1 < tables->margins.n[0])
        return (Place){at.row + 1, at.column, at.owed - count, at.below - left, at.later, log_chance};
    size_t next = tables->margins.totals[1][at.column + 1];
    return (Place){0, at.column + 1, next, at.later, at.later - next, log_chance};
}

/* No table is likelier than the branch that leads to it, so an unlikely branch counts whole. */
// NOLINTNEXTLINE(misc-no-recursion): one level for each cell
static void walk(Tables *tables, Place at)
{
    if (at.log_chance <= tables->observed)
        tables->tail += exp(at.log_chance);
    if (at.log_chance <= tables->observed || at.later == 0)
        return;
    size_t *row = &tables->margins.totals[0][at.row];
    size_t left = *row;
    for (size_t count = at.owed - MIN(at.owed, at.below - left); count <= MIN(left, at.owed) && tables->nodes > 0;
         count++) {
        tables->nodes--;
        *row = left - count;
        walk(tables, fill(tables, at, left, count));
    }
    *row = left;
}

static double draw_log_chance(const Tables *tables, Place at, size_t *rows, Random *random)
{
    memcpy(rows, tables->margins.totals[0], tables->margins.n[0] * sizeof *rows);
    while (at.later > 0) {
        size_t left = rows[at.row];
        size_t count =
            (size_t)hypergeometric_quantile(random_uniform(random), (double)left, (double)at.below, (double)at.owed);
        rows[at.row] -= count;
        at = fill(tables, at, left, count);
    }
    return at.log_chance;
}

double fisher_exact_test(const Matrix *counts, size_t draws, Random random, bool *simulated)
{
    g_auto(Margins) margins = margins_of(counts);
    *simulated = false;
    if (margins.n[0] < 2 || margins.n[1] < 2)
        return NAN;
    g_autofree double *log_factorials = g_new0(double, margins.all + 1);
    for (size_t k = 2; k <= margins.all; k++)
        log_factorials[k] = log_factorials[k - 1] + log((double)k);
    Tables tables = {margins, log_factorials, 1e-7 - log_factorials[margins.all], 0, draws * NODES_A_DRAW};
    for (size_t side = 0; side < 2; side++)
        for (size_t k = 0; k < margins.n[side]; k++)
            tables.observed += log_factorials[margins.totals[side][k]];
    for (size_t cell = 0; cell < counts->rows * counts->cols; cell++)
        tables.observed -= log_factorials[(size_t)counts->data[cell]];
    Place first = {0, 0, margins.totals[1][0], margins.all, margins.all - margins.totals[1][0], 0};
    walk(&tables, first);
    *simulated = tables.nodes == 0;
    g_autofree size_t *rows = g_new(size_t, margins.n[0]);
    double as_rare = 1;
    for (size_t draw = 0; *simulated && draw < draws; draw++)
        as_rare += draw_log_chance(&tables, first, rows, &random) <= tables.observed;
    return *simulated ? as_rare / (double)(draws + 1) : fmin(tables.tail, 1);
}

Verdict bowker_test(const Matrix *counts)
{
    double statistic = 0;
    double used = 0;
    for (size_t a = 0; a < counts->rows; a++)
        used += total_of(counts, 0, a) + total_of(counts, 1, a) > 0;
    for (size_t a = 0; a < counts->rows; a++)
        for (size_t b = 0; b < a; b++) {
            double both = matrix_row(counts, a)[b] + matrix_row(counts, b)[a];
            double gap = fmax(fabs(matrix_row(counts, a)[b] - matrix_row(counts, b)[a]) - (used == 2), 0);
            statistic += both > 0 ? gap * gap / both : 0;
        }
    return used < 2 ? (Verdict){NAN, NAN}
                    : (Verdict){statistic, chi_square_upper_tail(statistic, used * (used - 1) / 2)};
}

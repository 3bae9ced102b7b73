#include "models/base/cohort.h"

#include "models/base/parallel.h"

#include <math.h>

static Cohort *view_new(const Layout *layout, size_t room)
{
    Cohort *cohort = g_new0(Cohort, 1);
    cohort->layout = layout_ref(layout);
    cohort->n_classes = 2;
    cohort->members = g_new0(Member, room);
    return cohort;
}

Cohort *cohort_new(const Layout *layout, size_t n)
{
    Cohort *cohort = view_new(layout, n);
    cohort->n = n;
    cohort->owned = g_new0(Matrix *, n);
    return cohort;
}

void cohort_give_rows(Cohort *cohort, size_t member, Matrix *rows)
{
    cohort->owned[member] = rows;
    cohort->members[member].rows = rows;
}

Cohort *cohort_select(const Cohort *cohort, const bool *keep)
{
    Cohort *view = view_new(cohort->layout, cohort->n);
    view->n_classes = cohort->n_classes;
    for (size_t i = 0; i < cohort->n; i++)
        if (!keep || keep[i])
            view->members[view->n++] = cohort->members[i];
    return view;
}

Cohort *cohort_of_class(const Cohort *cohort, int label)
{
    g_autofree bool *keep = g_new(bool, cohort->n);
    for (size_t i = 0; i < cohort->n; i++)
        keep[i] = cohort->members[i].label == label;
    return cohort_select(cohort, keep);
}

Cohort *cohort_like(const Cohort *cohort, const Layout *layout, size_t rows)
{
    Cohort *like = cohort_new(layout, cohort->n);
    like->n_classes = cohort->n_classes;
    for (size_t i = 0; i < cohort->n; i++) {
        like->members[i] = cohort->members[i];
        cohort_give_rows(like, i, matrix_new(rows ? rows : cohort->members[i].rows->rows, layout->width));
    }
    return like;
}

Cohort *cohort_pick_columns(const Cohort *cohort, const size_t *columns, size_t n)
{
    g_autoptr(Layout) layout = layout_pick(cohort->layout, columns, n);
    Cohort *picked = cohort_like(cohort, layout, 0);
    for (size_t i = 0; i < cohort->n; i++)
        for (size_t r = 0; r < picked->owned[i]->rows; r++)
            for (size_t j = 0; j < n; j++)
                matrix_row(picked->owned[i], r)[j] = matrix_row(cohort->members[i].rows, r)[columns[j]];
    return picked;
}

void cohort_retain(Cohort *cohort, const bool *keep)
{
    g_autofree size_t *numbers = g_new0(size_t, cohort->n); /* plus one */
    size_t subjects = 0;
    size_t n = 0;
    for (size_t i = 0; i < cohort->n; i++) {
        Member member = cohort->members[i];
        g_autoptr(Matrix) rows = cohort->owned ? g_steal_pointer(&cohort->owned[i]) : NULL;
        if (!keep[i])
            continue;
        numbers[member.subject] = numbers[member.subject] ? numbers[member.subject] : ++subjects;
        member.subject = member.group = numbers[member.subject] - 1;
        if (rows)
            cohort->owned[n] = g_steal_pointer(&rows);
        cohort->members[n++] = member;
    }
    cohort->n = n;
}

void cohort_free(Cohort *cohort)
{
    if (!cohort)
        return;
    for (size_t i = 0; cohort->owned && i < cohort->n; i++)
        matrix_free(cohort->owned[i]);
    g_datalist_clear(&cohort->memo);
    layout_unref(cohort->layout);
    g_free(cohort->owned);
    g_free(cohort->members);
    g_free(cohort);
}

size_t cohort_count_rows(const Cohort *cohort)
{
    size_t rows = 0;
    for (size_t i = 0; i < cohort->n; i++)
        rows += cohort->members[i].rows->rows;
    return rows;
}

Matrix *cohort_stack(const Cohort *cohort)
{
    Matrix *stack = matrix_new(cohort_count_rows(cohort), cohort->layout->width);
    for (size_t i = 0, row = 0; i < cohort->n; i++) {
        const Matrix *rows = cohort->members[i].rows;
        memcpy(matrix_row(stack, row), rows->data, matrix_bytes(rows));
        row += rows->rows;
    }
    return stack;
}

static double *row_outcomes(const Cohort *cohort, bool targets)
{
    double *outcomes = g_new(double, cohort_count_rows(cohort));
    for (size_t i = 0, row = 0; i < cohort->n; i++)
        for (size_t r = 0; r < cohort->members[i].rows->rows; r++)
            outcomes[row++] = targets ? cohort->members[i].target : cohort->members[i].label;
    return outcomes;
}

double *cohort_row_labels(const Cohort *cohort)
{
    return row_outcomes(cohort, false);
}

double *cohort_row_targets(const Cohort *cohort)
{
    return row_outcomes(cohort, true);
}

Matrix *cohort_columns(const Cohort *cohort, Span columns)
{
    Matrix *turned = matrix_new(columns.n, cohort_count_rows(cohort));
    for (size_t i = 0, row = 0; i < cohort->n; i++)
        for (size_t r = 0; r < cohort->members[i].rows->rows; r++, row++)
            for (size_t j = 0; j < columns.n; j++)
                matrix_row(turned, j)[row] = matrix_row(cohort->members[i].rows, r)[columns.first + j];
    return turned;
}

enum { COLUMNS_A_TASK = 64 };

typedef struct {
    const Cohort *cohort;
    ColumnWork *work;
    void *context;
} ColumnLoop;

static bool visit_columns(void *context, size_t task, GError **error UNUSED)
{
    const ColumnLoop *loop = context;
    size_t first = task * COLUMNS_A_TASK;
    g_autoptr(Matrix) columns =
        cohort_columns(loop->cohort, (Span){first, MIN(COLUMNS_A_TASK, loop->cohort->layout->width - first)});
    for (size_t j = 0; j < columns->rows; j++)
        loop->work(loop->context, first + j, matrix_row(columns, j), columns->cols);
    return true;
}

void cohort_each_column(const Cohort *cohort, ColumnWork *work, void *context)
{
    parallel_for((cohort->layout->width + COLUMNS_A_TASK - 1) / COLUMNS_A_TASK, visit_columns,
                 &(ColumnLoop){cohort, work, context}, NULL);
}

Matrix *cohort_mean(const Cohort *cohort)
{
    g_autofree const Matrix **rows = g_new0(const Matrix *, cohort->n);
    for (size_t i = 0; i < cohort->n; i++)
        rows[i] = cohort->members[i].rows;
    Matrix *mean = mean_row(rows, cohort->n);
    for (size_t j = 0; j < mean->cols; j++)
        mean->data[j] = isnan(mean->data[j]) ? 0 : mean->data[j];
    return mean;
}

Matrix *cohort_missing_shares(const Cohort *cohort)
{
    Matrix *shares = matrix_new(1, cohort->layout->width);
    double share = 1 / (double)cohort_count_rows(cohort);
    for (const Member *member = cohort->members; member < cohort->members + cohort->n; member++)
        for (size_t r = 0; r < member->rows->rows; r++)
            for (size_t j = 0; j < shares->cols; j++)
                shares->data[j] += isnan(matrix_row(member->rows, r)[j]) ? share : 0;
    return shares;
}

Matrix *cohort_draw_rows(const Cohort *cohort, size_t most, Random random)
{
    size_t left = cohort_count_rows(cohort);
    Matrix *drawn = matrix_new(MIN(most, left), cohort->layout->width);
    size_t taken = 0;
    for (const Member *member = cohort->members; member < cohort->members + cohort->n; member++)
        for (size_t r = 0; r < member->rows->rows; r++)
            if (random_below(&random, left--) < drawn->rows - taken)
                memcpy(matrix_row(drawn, taken++), matrix_row(member->rows, r), drawn->cols * sizeof(double));
    return drawn;
}

Matrix *cohort_member_means(const Cohort *cohort)
{
    Matrix *means = matrix_new(cohort->n, cohort->layout->width);
    for (size_t i = 0; i < cohort->n; i++) {
        g_autoptr(Matrix) mean = mean_row(&cohort->members[i].rows, 1);
        memcpy(matrix_row(means, i), mean->data, matrix_bytes(mean));
    }
    return means;
}

void *cohort_recall(const Cohort *cohort, const char *key)
{
    return g_datalist_get_data(&((Cohort *)cohort)->memo, key);
}

void *cohort_remember(const Cohort *cohort, const char *key, void *work, GDestroyNotify free_work)
{
    g_datalist_set_data_full(&((Cohort *)cohort)->memo, key, work, free_work);
    return work;
}

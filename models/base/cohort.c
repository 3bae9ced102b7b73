#include "models/base/cohort.h"

#include <math.h>

static Cohort *view_new(const Layout *layout, size_t room)
{
    Cohort *cohort = g_new0(Cohort, 1);
    cohort->layout = layout_ref(layout);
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
    for (size_t i = 0; i < cohort->n; i++)
        if (!keep || keep[i])
            view->members[view->n++] = cohort->members[i];
    return view;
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

double *cohort_row_labels(const Cohort *cohort)
{
    double *labels = g_new(double, cohort_count_rows(cohort));
    for (size_t i = 0, row = 0; i < cohort->n; i++)
        for (size_t r = 0; r < cohort->members[i].rows->rows; r++)
            labels[row++] = cohort->members[i].label;
    return labels;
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

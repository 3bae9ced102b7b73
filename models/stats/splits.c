#include "models/stats/splits.h"

#include "models/base/order.h"

#include <math.h>

typedef struct {
    size_t subjects, groups, classes;
} Bounds;

static Bounds bounds_of(const Cohort *cohort)
{
    Bounds bounds = {1, 1, cohort->n_classes};
    for (const Member *member = cohort->members; member < cohort->members + cohort->n; member++)
        bounds =
            (Bounds){MAX(bounds.subjects, member->subject + 1), MAX(bounds.groups, member->group + 1), bounds.classes};
    return bounds;
}

size_t cohort_count_subjects(const Cohort *cohort, int label, const bool *keep)
{
    g_autofree bool *seen = g_new0(bool, bounds_of(cohort).subjects);
    size_t count = 0;
    for (size_t i = 0; i < cohort->n; i++) {
        const Member *member = &cohort->members[i];
        if ((label < 0 || member->label == label) && (!keep || keep[i]) && !seen[member->subject]) {
            seen[member->subject] = true;
            count++;
        }
    }
    return count;
}

/* A row for each group: the share of each class that it holds. Subjects weigh the same. */
static Matrix *group_shares(const Cohort *cohort)
{
    Bounds bounds = bounds_of(cohort);
    g_autofree double *members = g_new0(double, bounds.subjects);
    g_autofree double *totals = g_new0(double, bounds.classes);
    for (size_t i = 0; i < cohort->n; i++)
        members[cohort->members[i].subject]++;
    for (size_t i = 0; i < cohort->n; i++)
        totals[cohort->members[i].label] += 1 / members[cohort->members[i].subject];
    Matrix *shares = matrix_new(bounds.groups, bounds.classes);
    for (const Member *member = cohort->members; member < cohort->members + cohort->n; member++)
        matrix_row(shares, member->group)[member->label] += 1 / members[member->subject] / totals[member->label];
    return shares;
}

static double row_total(const Matrix *matrix, size_t row)
{
    double total = 0;
    for (size_t c = 0; c < matrix->cols; c++)
        total += matrix_row(matrix, row)[c];
    return total;
}

/* The groups that are present: the largest first, and those of one size in random order. */
static GArray *groups_by_size(const Matrix *shares, Random random)
{
    g_autofree size_t *shuffled = random_order(&random, shares->rows);
    g_autofree double *keys = g_new(double, shares->rows);
    for (size_t k = 0; k < shares->rows; k++)
        keys[k] = -ceil(row_total(shares, shuffled[k]) * 1e9);
    g_autofree size_t *order = order_ascending(keys, shares->rows);
    GArray *groups = g_array_new(FALSE, FALSE, sizeof(size_t));
    for (size_t k = 0; k < shares->rows && keys[order[k]] < 0; k++)
        g_array_append_val(groups, shuffled[order[k]]);
    return groups;
}

size_t cohort_count_groups(const Cohort *cohort)
{
    g_autoptr(Matrix) shares = group_shares(cohort);
    size_t count = 0;
    for (size_t g = 0; g < shares->rows; g++)
        count += row_total(shares, g) > 0;
    return count;
}

static Split *split_from_groups(const Cohort *cohort, const size_t *fold_of_group, size_t n_folds)
{
    Split *split = g_malloc(sizeof(Split) + cohort->n * sizeof(size_t));
    split->n_folds = n_folds;
    for (size_t i = 0; i < cohort->n; i++)
        split->fold[i] = fold_of_group[cohort->members[i].group];
    return split;
}

static double preference(const Matrix *held, size_t fold)
{
    return row_total(held, fold) > 0 ? row_total(held, fold) : DBL_MAX;
}

/* The fold that has least of the group's classes; of those an empty one, or else the fullest. So what is left over of
 * each class shares a fold, and training keeps the cohort's proportions. Where it does not, a learner leans away from
 * the class that is held out, and a small cohort's pooled AUC falls. */
static size_t neediest_fold(const Matrix *held, const double *share)
{
    size_t best = 0;
    double least = INFINITY;
    for (size_t f = 0; f < held->rows; f++) {
        double overlap = 0;
        for (size_t c = 0; c < held->cols; c++)
            overlap += matrix_row(held, f)[c] * share[c];
        if (overlap < least * (1 - 1e-9) ||
            (overlap <= least * (1 + 1e-9) && preference(held, f) > preference(held, best) + 1e-9)) {
            least = overlap;
            best = f;
        }
    }
    return best;
}

/* Each run of as many groups as there are folds, in the order of their mean targets, is dealt out at random. */
static void deal_by_target(const Cohort *cohort, const GArray *groups, size_t folds, Random random,
                           size_t *fold_of_group)
{
    g_autoptr(Matrix) sums = matrix_new(bounds_of(cohort).groups, 2);
    for (const Member *member = cohort->members; member < cohort->members + cohort->n; member++) {
        matrix_row(sums, member->group)[0] += member->target;
        matrix_row(sums, member->group)[1]++;
    }
    g_autofree double *targets = g_new0(double, groups->len);
    for (size_t k = 0; k < groups->len; k++)
        targets[k] = matrix_row(sums, g_array_index(groups, size_t, k))[0] /
                     matrix_row(sums, g_array_index(groups, size_t, k))[1];
    g_autofree size_t *order = order_ascending(targets, groups->len);
    for (size_t first = 0; first < groups->len; first += folds) {
        g_autofree size_t *dealt = random_order(&random, folds);
        for (size_t k = first; k < MIN(first + folds, groups->len); k++)
            fold_of_group[g_array_index(groups, size_t, order[k])] = dealt[k - first];
    }
}

Split *split_stratified(const Cohort *cohort, size_t folds, Random random)
{
    g_autoptr(Matrix) shares = group_shares(cohort);
    g_autoptr(GArray) groups = groups_by_size(shares, random);
    g_autoptr(Matrix) held = matrix_new(MIN(folds, groups->len), shares->cols);
    g_autofree size_t *fold_of_group = g_new0(size_t, shares->rows);
    if (cohort_regresses(cohort))
        deal_by_target(cohort, groups, held->rows, random_stream(random, "deal", 0), fold_of_group);
    for (size_t k = 0; k < groups->len && !cohort_regresses(cohort); k++) {
        size_t group = g_array_index(groups, size_t, k);
        fold_of_group[group] = neediest_fold(held, matrix_row(shares, group));
        for (size_t c = 0; c < shares->cols; c++)
            matrix_row(held, fold_of_group[group])[c] += matrix_row(shares, group)[c];
    }
    return split_from_groups(cohort, fold_of_group, held->rows);
}

Split *split_leave_one_out(const Cohort *cohort)
{
    g_autoptr(Matrix) shares = group_shares(cohort);
    g_autofree size_t *fold_of_group = g_new0(size_t, shares->rows);
    size_t folds = 0;
    for (size_t g = 0; g < shares->rows; g++)
        if (row_total(shares, g) > 0)
            fold_of_group[g] = folds++;
    return split_from_groups(cohort, fold_of_group, folds);
}

Split *split_hold_out(const Cohort *cohort, double share, Random random)
{
    g_autoptr(Matrix) shares = group_shares(cohort);
    g_autofree size_t *order = random_order(&random, shares->rows);
    g_autofree size_t *fold_of_group = g_new0(size_t, shares->rows);
    g_autofree double *held = g_new0(double, shares->cols);
    for (size_t k = 0; k < shares->rows; k++) {
        const double *own = matrix_row(shares, order[k]);
        double nearer = 0; /* by how much taking it cuts the squared distance from the wanted shares */
        bool opens_class = false;
        for (size_t c = 0; c < shares->cols; c++) {
            nearer += own[c] * (2 * (share - held[c]) - own[c]);
            opens_class |= held[c] == 0 && own[c] > 0;
        }
        fold_of_group[order[k]] = nearer > 0 || opens_class ? 0 : NEVER_HELD_OUT;
        for (size_t c = 0; c < shares->cols && fold_of_group[order[k]] == 0; c++)
            held[c] += own[c];
    }
    return split_from_groups(cohort, fold_of_group, 1);
}

bool *split_mask(const Split *split, const Cohort *cohort, size_t fold, bool held_out)
{
    bool *mask = g_new(bool, cohort->n);
    for (size_t i = 0; i < cohort->n; i++)
        mask[i] = (split->fold[i] == fold) == held_out;
    return mask;
}

size_t split_fewest_training(const Split *split, const Cohort *cohort, int *label)
{
    Bounds bounds = bounds_of(cohort);
    size_t fewest = SIZE_MAX;
    for (int c = 0; c < (int)bounds.classes; c++) {
        g_autofree bool *seen = g_new0(bool, bounds.subjects);
        g_autofree size_t *held = g_new0(size_t, split->n_folds);
        size_t total = 0;
        size_t most_held = 0;
        for (size_t i = 0; i < cohort->n; i++) {
            if (cohort->members[i].label != c || seen[cohort->members[i].subject])
                continue;
            seen[cohort->members[i].subject] = true;
            total++;
            if (split->fold[i] != NEVER_HELD_OUT && ++held[split->fold[i]] > most_held)
                most_held++;
        }
        if (total - most_held < fewest) {
            fewest = total - most_held;
            *label = c;
        }
    }
    return fewest;
}

enum { UNSEEN = 0, MIXED = -1 };

/* Notes a label, plus one, in a place that turns MIXED once it has seen two. */
static void note_label(int *seen, int label)
{
    *seen = *seen == UNSEEN || *seen == label + 1 ? label + 1 : MIXED;
}

/* Numbers each member's exchangeable unit, and gives each unit the stratum within which it may trade. */
static void find_units(const Cohort *cohort, Bounds bounds, size_t *unit, double *stratum)
{
    g_autofree int *of_group = g_new0(int, bounds.groups);
    g_autofree int *of_subject = g_new0(int, bounds.subjects);
    for (const Member *member = cohort->members; member < cohort->members + cohort->n; member++) {
        note_label(&of_group[member->group], member->label);
        note_label(&of_subject[member->subject], member->label);
    }
    for (size_t i = 0; i < cohort->n; i++) {
        const Member *member = &cohort->members[i];
        if (of_group[member->group] != MIXED) {
            unit[i] = member->group;
            stratum[unit[i]] = 1;
        } else if (of_subject[member->subject] != MIXED) {
            unit[i] = bounds.groups + member->subject;
            stratum[unit[i]] = (double)(2 + member->group);
        } else {
            unit[i] = bounds.groups + bounds.subjects + i;
            stratum[unit[i]] = (double)(2 + bounds.groups + member->subject);
        }
    }
}

static void permute_classes(Cohort *cohort, Random random)
{
    Bounds bounds = bounds_of(cohort);
    size_t units = bounds.groups + bounds.subjects + cohort->n;
    g_autofree size_t *unit = g_new0(size_t, cohort->n);
    g_autofree double *stratum = g_new0(double, units);
    g_autofree int *labels = g_new0(int, units);
    find_units(cohort, bounds, unit, stratum);
    for (size_t i = 0; i < cohort->n; i++)
        labels[unit[i]] = cohort->members[i].label;

    g_autofree size_t *order = order_ascending(stratum, units);
    for (size_t k = 0, first = 0; k < units; k++) {
        if (stratum[order[k]] != stratum[order[first]])
            first = k;
        size_t other = order[first + random_below(&random, k - first + 1)];
        int traded = labels[other];
        labels[other] = labels[order[k]];
        labels[order[k]] = traded;
    }
    for (size_t i = 0; i < cohort->n; i++)
        cohort->members[i].label = labels[unit[i]];
}

/* Each distinct target is a class for the purpose. */
void permute_labels(Cohort *cohort, Random random)
{
    size_t n = cohort_regresses(cohort) ? cohort->n : 0;
    g_autofree double *targets = g_new0(double, n + 1);
    for (size_t i = 0; i < n; i++)
        targets[i] = cohort->members[i].target;
    g_autofree size_t *order = order_ascending(targets, n);
    for (size_t k = 0, first = 0; k < n; k++) {
        first = targets[order[k]] == targets[order[first]] ? first : k;
        cohort->members[order[k]].label = (int)order[first];
    }
    permute_classes(cohort, random);
    for (size_t i = 0; i < n; i++) {
        cohort->members[i].target = targets[cohort->members[i].label];
        cohort->members[i].label = 0;
    }
}

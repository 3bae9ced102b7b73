#include "tests/unit/support.h"

enum { TRIALS = 100 };

/* Subjects with one to three members, in groups of `group_size`. */
static Cohort *random_cohort(Random *random, size_t group_size)
{
    size_t subjects = 20 + random_below(random, 60);
    g_autoptr(Layout) layout = layout_numbered("x", 1);
    Cohort *cohort = cohort_new(layout, 3 * subjects);
    cohort->n = 0;
    for (size_t s = 0; s < subjects; s++)
        for (size_t left = 1 + random_below(random, 3); left > 0; left--)
            cohort->members[cohort->n++] = (Member){.subject = s, .group = s / group_size, .label = s % 3 == 0};
    return cohort;
}

static size_t held_subjects(const Split *split, const Cohort *cohort, size_t fold, int label)
{
    g_autofree bool *held = split_mask(split, cohort, fold, true);
    return cohort_count_subjects(cohort, label, held);
}

Test(splits, never_divide_a_group)
{
    Random random = random_seeded(1);
    for (size_t trial = 0; trial < TRIALS; trial++) {
        g_autoptr(Cohort) cohort = random_cohort(&random, 1 + trial % 7);
        Split *splits[] = {split_stratified(cohort, 5, random), split_leave_one_out(cohort),
                           split_hold_out(cohort, 0.3, random)};
        for (size_t k = 0; k < G_N_ELEMENTS(splits); k++) {
            g_autoptr(Split) split = splits[k];
            for (size_t i = 1; i < cohort->n; i++)
                cr_assert(cohort->members[i].group != cohort->members[i - 1].group ||
                          split->fold[i] == split->fold[i - 1]);
            for (size_t fold = 0; fold < split->n_folds; fold++)
                cr_assert_gt(held_subjects(split, cohort, fold, -1), 0);
        }
    }
}

Test(splits, share_each_class_evenly)
{
    Random random = random_seeded(2);
    for (size_t trial = 0; trial < TRIALS; trial++) {
        g_autoptr(Cohort) cohort = random_cohort(&random, 1);
        g_autoptr(Split) folds = split_stratified(cohort, 5, random);
        g_autoptr(Split) hold_out = split_hold_out(cohort, 0.3, random);
        for (int label = 0; label < 2; label++) {
            double subjects = (double)cohort_count_subjects(cohort, label, NULL);
            for (size_t fold = 0; fold < 5; fold++)
                cr_assert_float_eq((double)held_subjects(folds, cohort, fold, label), subjects / 5, 0.99);
            cr_assert_float_eq((double)held_subjects(hold_out, cohort, 0, label), 0.3 * subjects, 0.51);
        }
    }
}

Test(splits, differ_between_repeats)
{
    Random random = random_seeded(3);
    g_autoptr(Cohort) cohort = random_cohort(&random, 1);
    g_autoptr(Split) first = split_stratified(cohort, 5, random_stream(random, "split", 0));
    g_autoptr(Split) second = split_stratified(cohort, 5, random_stream(random, "split", 1));
    cr_expect_not(same_bits(first->fold, second->fold, cohort->n * sizeof(size_t)));
}

Test(permutations, move_whole_subjects_and_stay_within_mixed_groups)
{
    Random random = random_seeded(4);
    for (size_t trial = 0; trial < TRIALS; trial++) {
        size_t group_size = trial % 2 ? 6 : 1;
        g_autoptr(Cohort) cohort = random_cohort(&random, group_size);
        g_autoptr(Cohort) shuffled = cohort_select(cohort, NULL);
        permute_labels(shuffled, random);
        size_t moved = 0;
        g_autofree bool *first_group = g_new(bool, cohort->n);
        for (size_t i = 0; i < cohort->n; i++) {
            const Member *member = &shuffled->members[i];
            cr_assert(i == 0 || member->subject != member[-1].subject || member->label == member[-1].label);
            moved += member->label != cohort->members[i].label;
            first_group[i] = member->group == 0;
        }
        cr_assert_gt(moved, 0);
        const bool *counted = group_size > 1 ? first_group : NULL;
        cr_assert_eq(cohort_count_subjects(shuffled, 1, counted), cohort_count_subjects(cohort, 1, counted));
    }
}

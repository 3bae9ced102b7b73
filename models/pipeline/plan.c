#include "models/pipeline/plan.h"

const Param plan_params[] = {
    {"method", PARAM_TEXT, "How subjects are held out.", "\"k-fold\"", .choices = "k-fold leave-one-out hold-out"},
    {"folds", PARAM_INTEGER, "For k-fold.", "5", .low = 2, .high = 100},
    {"repeats", PARAM_INTEGER, "How many random splits are made.", "5", .low = 1, .high = 100},
    {"test_fraction", PARAM_NUMBER, "For hold-out: the share of subjects that is held out.", "0.3", .low = 0.05,
     .high = 0.8},
    {"group_by", PARAM_TEXT, .help = "A covariate, such as the site, whose groups are held out whole."},
    {"permutations", PARAM_INTEGER, "How often the whole validation is repeated on shuffled labels.", "0", .low = 0,
     .high = 9999},
    {"inner_folds", PARAM_INTEGER, "Folds within each training fold, for searches and calibration.", "5", .low = 2,
     .high = 20},
    {"search", PARAM_TEXT,
     "`nested` refits every step in the inner folds; `staged` fits those before the search once in each training fold; "
     "`ranked` does that with every step, and refits only the learner.",
     "\"nested\"", .choices = "nested staged ranked"},
    {"calibration", PARAM_TEXT,
     "`nested` refits within each fold to place the threshold; `boundary` saves that and keeps the learner's own.",
     "\"nested\"", .choices = "nested boundary"},
    {"learning_curve", PARAM_FLAG, "Refit on a quarter and a half of each training fold.", .fallback = "true"},
    {"apparent", PARAM_TEXTS, "A paper's own protocols, reported apart from the merit.", "[]",
     .choices = "resubstitution kennard-stone"},
    {0},
};

static json_t *resolve(const json_t *defaults, const json_t *requested, ThresholdRule rule, GError **error)
{
    g_autoptr(json_t) given = json_object();
    json_object_update(given, (json_t *)defaults);
    json_object_update(given, (json_t *)requested);
    if (rule.kind != RULE_PROBABILITY || rule.value != 0.5) {
        if (g_strcmp0(json_get_text(requested, "calibration"), "boundary") == 0)
            return fail_null(error, ERROR_INVALID,
                             "a `threshold` is chosen within each fold, so `calibration` has to be nested");
        json_object_set_new(given, "calibration", json_string("nested"));
    }
    return params_resolve(plan_params, given, error);
}

Plan *plan_parse(const json_t *defaults, const json_t *requested, const json_t *threshold, GError **error)
{
    ThresholdRule rule = THRESHOLD_AT_HALF;
    if (!threshold_rule_parse(threshold, &rule, error))
        return NULL;
    json_t *fields = resolve(defaults, requested, rule, error);
    if (!fields)
        return fail_null_within(error, "validation: ");
    const char *method = json_get_text(fields, "method");
    Scheme scheme = g_str_equal(method, "k-fold")     ? SCHEME_K_FOLD
                    : g_str_equal(method, "hold-out") ? SCHEME_HOLD_OUT
                                                      : SCHEME_LEAVE_ONE_OUT;
    /* A recipe's repeats were meant for its own method. */
    bool asks_for_repeats =
        json_object_get(requested, "repeats") ||
        (json_object_get(defaults, "repeats") && g_strcmp0(json_get_text(defaults, "method"), method) == 0);
    if (scheme == SCHEME_LEAVE_ONE_OUT || (scheme == SCHEME_HOLD_OUT && !asks_for_repeats))
        json_object_set_new(fields, "repeats", json_integer(1));
    const char *search = json_get_text(fields, "search");
    bool nested = g_str_equal(json_get_text(fields, "calibration"), "nested");
    Plan plan = {
        .fields = fields,
        .scheme = scheme,
        .folds = json_get_count(fields, "folds"),
        .repeats = json_get_count(fields, "repeats"),
        .permutations = json_get_count(fields, "permutations"),
        .inner_folds = json_get_count(fields, "inner_folds"),
        .test_fraction = json_get_number(fields, "test_fraction"),
        .nested_calibration = nested,
        .learning_curve = json_get_flag(fields, "learning_curve") && scheme != SCHEME_LEAVE_ONE_OUT,
        .threshold = nested ? rule : (ThresholdRule){RULE_BOUNDARY, 0},
        .search = g_str_equal(search, "nested")   ? SEARCH_NESTED
                  : g_str_equal(search, "staged") ? SEARCH_STAGED
                                                  : SEARCH_RANKED,
        .group_by = json_get_text(fields, "group_by"),
    };
    return g_memdup2(&plan, sizeof plan);
}

void plan_free(Plan *plan)
{
    if (plan)
        json_decref(plan->fields);
    g_free(plan);
}

Split *plan_split(const Plan *plan, const Cohort *cohort, Random random)
{
    if (plan->scheme == SCHEME_LEAVE_ONE_OUT)
        return split_leave_one_out(cohort);
    return plan->scheme == SCHEME_HOLD_OUT ? split_hold_out(cohort, plan->test_fraction, random)
                                           : split_stratified(cohort, plan->folds, random);
}

Split *plan_inner_split(const Plan *plan, const Cohort *training, Random random)
{
    g_autoptr(Split) split = split_stratified(training, plan->inner_folds, random);
    int label = 0;
    if (!plan->group_by || split_fewest_training(split, training, &label) > 0)
        return g_steal_pointer(&split);
    g_autoptr(Cohort) ungrouped = cohort_select(training, NULL);
    for (size_t i = 0; i < ungrouped->n; i++)
        ungrouped->members[i].group = ungrouped->members[i].subject;
    return split_stratified(ungrouped, plan->inner_folds, random);
}

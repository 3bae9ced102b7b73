#include "models/pipeline/review.h"

/* In columns prepared. The check runs in the server, so what is larger is left to the job. */
enum { MOST_EARLY_WORK = 200000 };

static bool check_side(const Recipe *recipe, const Cohort *cohort, Side side, json_t *warnings, GError **error)
{
    const Method *user = NULL;
    for (const Part *part = recipe->parts; part < recipe->parts + recipe->n_parts; part++)
        user = part_setting(part, 0).method->needs[side] ? part_setting(part, 0).method : user;
    bool present = false;
    for (const Member *member = cohort->members; member < cohort->members + cohort->n; member++)
        for (size_t r = 0; r < member->specimen->len; r++) {
            const Sample *sample = member->specimen->pdata[r];
            present |= sample->sides[side] != NULL;
            if (user && !sample->sides[side])
                return fail(error, ERROR_INVALID, "%s needs each sample's %s, in the part `%s`, and sample %s has none",
                            user->name, side_names[side], side_names[side], sample_name(sample));
        }
    if (present && !user)
        json_append_text(warnings, "the dataset has a part `%s`, but no step uses it", side_names[side]);
    return true;
}

/* The layout after a part, where that is known before fitting. Otherwise NULL, with or without an error. */
static Layout *check_part(const Part *part, const Layout *in, size_t rows, size_t n_classes, GError **error)
{
    g_autoptr(Layout) out = NULL;
    for (size_t s = 0; s < part->settings->len; s++) {
        const Method *method = g_array_index(part->settings, Setting, s).method;
        g_autoptr(Stage) stage =
            stage_new(method, g_array_index(part->settings, Setting, s).params, in, n_classes, error);
        if (!stage || !stage_check(stage, rows, error) ||
            (method->learns == LEARNS_NOTHING && !stage_prepare(stage, error)))
            return NULL;
        layout_unref(out);
        out = stage->out ? layout_ref(stage->out) : method->keeps_layout ? layout_ref(in) : NULL;
    }
    return g_steal_pointer(&out);
}

static bool check_order(const Recipe *recipe, GError **error)
{
    for (size_t p = 0; p < recipe->n_parts; p++)
        for (size_t before = 0; before < p; before++) {
            const Method *method = part_setting(&recipe->parts[p], 0).method;
            const char *earlier = part_setting(&recipe->parts[before], 0).method->name;
            if (method->may_follow && !strstr(method->may_follow, earlier))
                return fail(error, ERROR_INVALID, "%s has to come before %s; it may follow only: %s", method->name,
                            earlier, method->may_follow);
        }
    return true;
}

bool recipe_check(const Recipe *recipe, const Cohort *cohort, double share, json_t *warnings, GError **error)
{
    if (!check_order(recipe, error))
        return false;
    for (Side side = 0; side < N_SIDES; side++)
        if (!check_side(recipe, cohort, side, warnings, error))
            return false;
    size_t rows = 0;
    for (size_t i = 0; i < cohort->n; i++)
        rows += recipe->n_hidden ? 1 : cohort->members[i].specimen->len;
    GError *mismatch = NULL;
    g_autoptr(Layout) layout = layout_ref(cohort->layout);
    for (size_t p = 0, work = 0; layout && p < recipe->n_parts; p++) {
        work += part_setting(&recipe->parts[p], 0).method->learns ? 0 : layout->width * recipe->parts[p].settings->len;
        if (work > MOST_EARLY_WORK)
            break;
        g_autoptr(Layout) in = g_steal_pointer(&layout);
        layout = check_part(&recipe->parts[p], in, (size_t)((double)rows * share + 1e-9), cohort->n_classes, &mismatch);
    }
    if (mismatch)
        g_propagate_prefixed_error(error, mismatch, "the steps do not fit the dataset: ");
    return !mismatch;
}

static void warn_of_outliers(Review review)
{
    size_t outliers = 0;
    for (size_t i = 0; i < json_array_size(review.members); i++)
        outliers += json_object_get(json_array_get(review.members, i), "outlier") != NULL;
    if (outliers > 0)
        json_append_text(review.warnings,
                         "%zu specimens are outliers; `findings.outliers` names them, and `exclude` leaves them out",
                         outliers);
}

size_t chain_first_reviewed(const GPtrArray *stages, size_t wanted)
{
    for (size_t s = 0; s < wanted; s++)
        if (((const Stage *)stages->pdata[s])->method->review)
            return 0;
    return wanted;
}

void chain_describe(const GPtrArray *stages, json_t *findings)
{
    for (size_t s = 0; s < stages->len; s++) {
        const Stage *stage = stages->pdata[s];
        if (stage->method->describe)
            json_object_set_new(findings, stage->method->name, stage->method->describe(stage));
    }
}

bool chain_review(const GPtrArray *stages, size_t first, Review review, GError **error)
{
    chain_describe(stages, review.findings);
    size_t end = first;
    for (size_t s = first; s < stages->len; s++) {
        const Method *method = ((const Stage *)stages->pdata[s])->method;
        end = method->review || method->details_members ? s + 1 : end;
    }
    g_autoptr(Cohort) current = cohort_select(review.input, NULL);
    for (size_t s = first; s < end; s++) {
        const Stage *stage = stages->pdata[s];
        if (stage->idle)
            continue;
        g_autoptr(Cohort) input = g_steal_pointer(&current);
        current = stage_apply_all(stage, input, review.members, error);
        Review own = {input,          current,         json_object_get(review.findings, stage->method->name),
                      review.members, review.warnings, review.classes};
        if (!current || (stage->method->review && !stage->method->review(stage, &own, error)))
            return false;
    }
    warn_of_outliers(review);
    return true;
}

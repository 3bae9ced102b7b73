#include "models/pipeline/recalibration.h"

#include "models/pipeline/labels.h"
#include "models/steps/registry.h"

static const Method *method_of(const json_t *entry)
{
    return method_find(all_steps, "step", json_get_text(entry, "step"), NULL);
}

static bool chooses_columns(const json_t *entry)
{
    const Method *method = method_of(entry);
    return method && method->accepts & LAYOUT_FEATURES &&
           (method->selects || method->resamples || g_str_equal(method->name, "missing-filter"));
}

/* The steps that chose the markers give way to one that keeps them, before whatever needs only them. */
static json_t *keep_markers(const json_t *steps, json_t *markers)
{
    json_t *kept = json_array();
    size_t place = 0;
    for (size_t s = 0; s < json_array_size(steps); s++) {
        json_t *entry = json_array_get(steps, s);
        const Method *method = method_of(entry);
        if (chooses_columns(entry))
            continue;
        json_array_append(kept, entry);
        place = method && method->trace == trace_by_name ? place : json_array_size(kept);
    }
    json_array_insert_new(kept, place, json_pack("{ss sO}", "step", "keep", "features", markers));
    return kept;
}

static json_t *recalibrated_recipe(const json_t *recipe, const json_t *staging)
{
    g_autoptr(json_t) used = json_array();
    g_autoptr(json_t) rises = json_object();
    json_t *order = json_object_get(staging, "order");
    const json_t *markers = json_object_get(staging, "markers");
    for (size_t i = 0; i < json_array_size(markers); i++)
        json_object_set(rises, json_get_text(json_array_get(markers, i), "feature"),
                        json_object_get(json_array_get(markers, i), "rises"));
    for (size_t k = 0; k < json_array_size(order); k++)
        json_array_extend(used, json_array_get(order, k));
    json_t *rising = json_array();
    for (size_t i = 0; i < json_array_size(used); i++)
        if (json_get_flag(rises, json_string_value(json_array_get(used, i))))
            json_array_append(rising, json_array_get(used, i));
    json_t *changed = json_copy((json_t *)recipe);
    json_object_update_new(changed, json_pack("{ss so s{ss sO so}}", "summary",
                                              "An earlier order of events, with its mixtures fitted anew.", "steps",
                                              keep_markers(json_object_get(recipe, "steps"), used), "learner",
                                              "learner", "event-model", "order", order, "rising", rising));
    json_object_del(json_object_get(changed, "validation"), "group_by");
    return changed;
}

bool recalibration_complete(json_t *request, const json_t *earlier, GError **error)
{
    const json_t *staging = json_object_get(json_object_get(earlier, "findings"), "event-model");
    if (!staging)
        return fail(error, ERROR_INVALID,
                    "only a model with the learner event-model can be recalibrated; train any other anew");
    const json_t *steps = json_object_get(json_object_get(earlier, "recipe"), "steps");
    for (size_t s = 0; s < json_array_size(steps); s++) {
        const Method *method = method_of(json_array_get(steps, s));
        if (method && method->learns && !method->keeps_layout && !chooses_columns(json_array_get(steps, s)))
            return fail(error, ERROR_INVALID,
                        "its markers come from %s, and would be others on a new cohort; train anew", method->name);
    }
    if (json_object_get(request, "recipe"))
        return fail(error, ERROR_INVALID, "a recalibration takes its `recipe` from the model");
    json_object_set_new(request, "recipe", recalibrated_recipe(json_object_get(earlier, "recipe"), staging));
    g_auto(GStrv) positive = labels_of_class(json_get_text(earlier, "positive"));
    g_auto(GStrv) negative = labels_of_class(json_get_text(earlier, "negative"));
    json_object_update_missing_new(request,
                                   json_pack("{sO so so}", "name", json_object_get(earlier, "name"), "positive",
                                             json_texts(positive), "negative", json_texts(negative)));
    return true;
}

void recalibration_review(const Training *training, const json_t *earlier_subjects, Trained *trained)
{
    const Cohort *cohort = training->design->cohort;
    size_t shared = 0;
    for (size_t i = 0; i < cohort->n; i++)
        shared += json_object_get(earlier_subjects, specimen_subject(cohort->members[i].specimen)) != NULL;
    if (shared == 0)
        return;
    json_object_set(json_object_get(trained->card, "apparent"), "shared-subjects",
                    json_object_get(trained->card, "merit"));
    json_object_set_new(trained->card, "merit", json_object());
    json_object_set_new(trained->model->about, "merit", json_object());
    json_append_text(
        json_object_get(trained->card, "warnings"),
        "%zu specimens are of subjects that the order of events was found on, so the figures are only apparent; "
        "`exclude` those subjects to get a merit",
        shared);
}

#include "models/pipeline/controls.h"

#include "models/numerics/linalg.h"
#include "models/pipeline/design.h"
#include "models/pipeline/outcome.h"
#include "models/stats/distributions.h"

enum { FEWEST_BASELINE_RUNS = 5, BASELINE_RUNS = 20 };

/* The share of a stable control's runs that stay under the upper limit, as with three standard deviations. */
static const double LIMIT_LEVEL = 0.99865;

json_t *specimen_batch(const GPtrArray *specimen)
{
    const json_t *value = specimen_covariate(specimen, "batch");
    g_autofree char *text = value ? covariate_text(value) : NULL;
    return text ? json_text(text) : NULL;
}

/* Student's prediction interval, so that few runs give wide limits rather than false alarms. */
static Range limits_from(const json_t *earlier, const char *material)
{
    double scores[BASELINE_RUNS];
    size_t n = 0;
    for (size_t i = 0; i < json_array_size(earlier) && n < BASELINE_RUNS; i++) {
        const json_t *control = json_array_get(earlier, i);
        if (json_get_flag(control, "passed") && g_strcmp0(json_get_text(control, "material"), material) == 0)
            scores[n++] = json_get_number(control, "score");
    }
    if (n < FEWEST_BASELINE_RUNS || !(scatter_of(scores, n) > 1e-20))
        return (Range){NAN, NAN};
    double runs = (double)n;
    double reach = student_quantile(LIMIT_LEVEL, runs - 1) * sqrt(scatter_of(scores, n) / (runs - 1) * (1 + 1 / runs));
    return (Range){mean_of(scores, n) - reach, mean_of(scores, n) + reach};
}

static bool is_miscalled(const Model *model, const char *label, const char *call)
{
    const json_t *classes = json_object_get(model->about, "classes");
    for (size_t c = 0; label && call && c < json_array_size(classes); c++)
        if (classes_overlap(json_string_value(json_array_get(classes, c)), label))
            return !classes_overlap(call, label);
    return false;
}

static json_t *find_fault(const Model *model, const GPtrArray *specimen, const json_t *outcome, Range limits)
{
    const json_t *flags = json_object_get(outcome, "flags");
    const char *label = specimen_field(specimen, FIELD_LABEL);
    double score = json_get_number(outcome, "score");
    if (outcome_is_indeterminate(outcome))
        return json_incref(json_object_get(json_array_get(flags, json_array_size(flags) - 1), "detail"));
    if (is_miscalled(model, label, json_get_text(outcome, "call")))
        return json_sprintf("it does not score as its label, %s", label);
    return score < limits.low || score > limits.high
               ? json_sprintf("its score, %.3g, is outside this material's limits, %.3g to %.3g", score, limits.low,
                              limits.high)
               : NULL;
}

json_t *control_judge(const Model *model, const GPtrArray *specimen, const json_t *earlier, GError **error)
{
    g_autoptr(json_t) outcome = model_score(model, specimen, PLAIN_SCORE, error);
    if (!outcome)
        return NULL;
    Range limits = limits_from(earlier, specimen_subject(specimen));
    json_t *fault = find_fault(model, specimen, outcome, limits);
    return json_pack("{ss so so? sO so so so sb so?}", "material", specimen_subject(specimen), "samples",
                     specimen_sample_names(specimen), "batch", specimen_batch(specimen), "score",
                     json_object_get(outcome, "score"), "target", json_figure((limits.low + limits.high) / 2), "low",
                     json_figure(limits.low), "high", json_figure(limits.high), "passed", !fault, "reason", fault);
}

json_t *controls_chart(const Model *model, const GPtrArray *specimens, json_t *warnings)
{
    g_autoptr(json_t) chart = json_array();
    size_t failed = 0;
    for (size_t i = 0; i < specimens->len; i++) {
        const GPtrArray *specimen = specimens->pdata[i];
        if (!sample_is_control(specimen->pdata[0]))
            continue;
        json_t *control = control_judge(model, specimen, chart, NULL);
        failed += !json_get_flag(control, "passed");
        json_array_append_new(chart, control);
    }
    if (failed > 0)
        json_append_text(warnings, "%zu of the dataset's controls failed; `findings.controls` gives their batches",
                         failed);
    return json_array_size(chart) > 0 ? g_steal_pointer(&chart) : NULL;
}

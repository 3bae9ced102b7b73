#include "models/service/quality.h"

#include "models/pipeline/controls.h"
#include "models/store/controls.h"
#include "models/store/results.h"

json_t *quality_judge(Assay assay, const GPtrArray *specimens, GError **error)
{
    g_autoptr(json_t) controls = json_array();
    g_autoptr(json_t) baselines = json_object();
    for (size_t i = 0; i < specimens->len; i++) {
        const char *material = specimen_subject(specimens->pdata[i]);
        if (!json_object_get(baselines, material) &&
            json_object_set_new(
                baselines, material,
                controls_baseline(assay.store, assay.study, json_get_text(assay.identity, "id"), material, error)) != 0)
            return NULL;
        json_t *earlier = json_object_get(baselines, material);
        json_t *control = control_judge(assay.model, specimens->pdata[i], earlier, error);
        if (!control)
            return NULL;
        json_object_set(control, "model", assay.identity);
        json_array_append(earlier, control);
        json_array_append_new(controls, control);
    }
    return g_steal_pointer(&controls);
}

bool quality_flag(Assay assay, const json_t *controls, const json_t *results, GError **error)
{
    bool batched = false;
    for (size_t i = 0; i < json_array_size(results); i++)
        batched |= json_get_text(json_array_get(results, i), "batch") != NULL;
    g_autoptr(json_t) failed =
        batched ? controls_failed_batches(assay.store, assay.study, json_get_text(assay.identity, "id"), error)
                : json_object();
    bool any = false;
    bool everywhere = false;
    for (size_t c = 0; c < json_array_size(controls); c++) {
        const json_t *control = json_array_get(controls, c);
        if (json_get_flag(control, "passed"))
            continue;
        any = true;
        everywhere |= !json_get_text(control, "batch");
        json_object_set_new(failed, json_get_text(control, "batch"), json_true());
    }
    for (size_t i = 0; failed && i < json_array_size(results); i++) {
        const char *batch = json_get_text(json_array_get(results, i), "batch");
        if (everywhere || (batch ? json_object_get(failed, batch) != NULL : any))
            result_flag_control(json_array_get(results, i));
    }
    return failed != NULL;
}

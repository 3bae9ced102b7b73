/* The scalogram of a spectrum, and its compression by a power. */
#include "models/steps/wavelets.h"

#include "models/numerics/wavelet.h"

static const Param wavelet_params[] = {WAVELET_PARAMS, {0}};
static const Param power_params[] = {POWER_PARAMS, {0}};

ScalogramShape wavelets_shape(const Stage *stage)
{
    const json_t *params = stage->params;
    return (ScalogramShape){json_get_text(params, "wavelet"),         stage->in->width,
                            json_get_count(params, "scales"),         json_get_number(params, "lowest_scale"),
                            json_get_number(params, "highest_scale"), json_get_count(params, "precision")};
}

bool wavelets_check(const Stage *stage, size_t rows UNUSED, GError **error)
{
    ScalogramShape shape = wavelets_shape(stage);
    return wavelet_parse(shape.wavelet, &(Wavelet){0}, error) &&
           (shape.low < shape.high || shape.scales == 1 ||
            fail(error, ERROR_INVALID, "`lowest_scale` has to be below `highest_scale`"));
}

json_t *wavelets_describe(const Stage *stage)
{
    ScalogramShape shape = wavelets_shape(stage);
    json_t *scales = json_array();
    for (size_t s = 0; s < shape.scales; s++)
        json_array_append_new(scales, json_real(scalogram_scale(shape, s)));
    json_t *findings = json_pack("{ss so sO*}", "wavelet", shape.wavelet, "scales", scales, "power",
                                 json_object_get(stage->params, "power"));
    json_object_update_new(findings, layout_to_json(stage->in));
    return findings;
}

static bool prepare(Stage *stage, GError **error)
{
    ScalogramShape shape = wavelets_shape(stage);
    Scalogram *scalogram = scalogram_new(shape, error);
    if (!scalogram)
        return false;
    stage_keep(stage, scalogram, (GDestroyNotify)scalogram_free);
    g_autoptr(Layout) positions = layout_pick(stage->in, NULL, shape.points);
    char **names = g_new0(char *, scalogram_width(scalogram) + 1);
    for (size_t band = 0; band * shape.points < scalogram_width(scalogram); band++) {
        g_autofree char *scale =
            g_strdup_printf("%s, scale %.5g, at ", band < shape.scales ? "real" : "imaginary",
                            scalogram_scale(shape, band < shape.scales ? band : band - shape.scales));
        for (size_t j = 0; j < shape.points; j++)
            names[band * shape.points + j] = g_strconcat(scale, positions->names[j], NULL);
    }
    stage->out = layout_features(names);
    stage->out->band = shape.points;
    return true;
}

static void apply(const Stage *stage, Row *row)
{
    scalogram_apply(stage->tables, row->in, row->out);
}

static void apply_power(const Stage *stage, Row *row)
{
    power_compress(row->in, stage->in->width, json_get_number(stage->params, "power"),
                   json_get_number(stage->params, "floor"), row->out);
}

static json_t *describe_power(const Stage *stage)
{
    return json_copy(stage->params);
}

const Method wavelet_step = {
    .name = "wavelet",
    .summary = "The continuous wavelet transform: a feature for each scale and position, with imaginary parts last.",
    .params = wavelet_params,
    .accepts = LAYOUT_SPECTRUM,
    .obscures = true,
    .check = wavelets_check,
    .prepare = prepare,
    .apply = apply,
    .describe = wavelets_describe,
};

const Method power_step = {
    .name = "power",
    .summary = "Raise each value's size to a power, keeping its sign. Below 1, weak values count for more.",
    .params = power_params,
    .accepts = LAYOUT_ANY,
    .apply = apply_power,
    .trace = trace_by_name,
    .describe = describe_power,
};

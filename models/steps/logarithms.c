/* From intensities or counts to a log scale. Each step acts on its own scale, so one recipe serves them all. */
#include "models/base/method.h"

#include <math.h>

static const Param log2_params[] = {
    {"floor", PARAM_NUMBER, "Lower values are raised to this. By default, the sample's smallest value above zero.",
     .low = 1e-30, .high = 1e30},
    {0},
};

static void convert_to(Stage *stage, bool acts, Scale scale)
{
    stage->idle = !acts;
    if (acts && stage->in->names) {
        stage->out = layout_pick(stage->in, NULL, stage->in->width);
        stage->out->scale = scale;
    }
}

static bool prepare_log2(Stage *stage, GError **error)
{
    Scale scale = stage->in->scale;
    convert_to(stage, scale == SCALE_INTENSITY || scale == SCALE_UNSTATED, SCALE_LOG);
    return scale != SCALE_COUNTS ||
           fail(error, ERROR_INVALID, "counts depend on each library's size; put `log-cpm` before it");
}

static void apply_log2(const Stage *stage, Row *row)
{
    double floor = json_get_number(stage->params, "floor");
    bool given = !isnan(floor);
    for (size_t j = 0; !given && j < stage->in->width; j++)
        floor = row->in[j] > 0 && !(row->in[j] >= floor) ? row->in[j] : floor;
    if (isnan(floor))
        row_refuse(row, "it has no value above zero");
    for (size_t j = 0; j < stage->in->width; j++)
        row->out[j] = log2(row->in[j] < floor ? floor : row->in[j]);
}

static const Param log_params[] = {
    {"base", PARAM_NUMBER, "Of the logarithm.", "2.0", .low = 1.01, .high = 1000},
    {"offset", PARAM_NUMBER, "Added to each value first.", "0.0", .low = 0, .high = 1e30},
    {0},
};

static void apply_log(const Stage *stage, Row *row)
{
    double offset = json_get_number(stage->params, "offset");
    double divisor = log(json_get_number(stage->params, "base"));
    g_autofree bool *zeros = g_new(bool, stage->in->width);
    for (size_t j = 0; j < stage->in->width; j++) {
        double value = row->in[j] + offset;
        row->out[j] = value > 0 ? log(value) / divisor : NAN;
        zeros[j] = value == 0;
        if (value < 0 && !row->refusal && (!stage->needed || stage->needed[j]))
            row_refuse(row, "%s is %g, which has no logarithm; a dataset of logs is uploaded with scale=log",
                       stage->in->names[j], row->in[j]);
    }
    row_flag_gaps(stage, row, zeros, "zero-value", "are zero, which has no logarithm");
}

static bool prepare_cpm(Stage *stage, GError **error UNUSED)
{
    convert_to(stage, stage->in->scale == SCALE_COUNTS, SCALE_LOG_CPM);
    return true;
}

/* As voom has it (Law et al. 2014). */
static void apply_cpm(const Stage *stage, Row *row)
{
    double library = 1;
    for (size_t j = 0; j < stage->in->width; j++)
        library += isnan(row->in[j]) ? 0 : row->in[j];
    for (size_t j = 0; j < stage->in->width; j++)
        row->out[j] = log2((row->in[j] + 0.5) / library * 1e6);
}

const Method log2_step = {
    .name = "log2",
    .summary = "Take the logarithm to base 2, above a floor. Values that are on a log scale already pass unchanged.",
    .params = log2_params,
    .accepts = LAYOUT_ANY,
    .cleans = true,
    .takes_missing = true,
    .prepare = prepare_log2,
    .apply = apply_log2,
};

const Method log_step = {
    .name = "log",
    .summary = "Take the logarithm of each feature on its own. A zero becomes missing. Logs pass unchanged.",
    .params = log_params,
    .accepts = LAYOUT_FEATURES,
    .cleans = true,
    .takes_missing = true,
    .prepare = prepare_log2,
    .apply = apply_log,
    .trace = trace_by_name,
};

const Method log_cpm_step = {
    .name = "log-cpm",
    .summary = "Turn counts into log2((count + 0.5) / (library size + 1) * 1e6). Other scales pass unchanged.",
    .accepts = LAYOUT_FEATURES,
    .cleans = true,
    .takes_missing = true,
    .prepare = prepare_cpm,
    .apply = apply_cpm,
};

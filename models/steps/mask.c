/* Says which pixels the steps after it leave out. */
#include "models/base/method.h"

static const Param params[] = {
    {"saturated", PARAM_FLAG, "Leave out the pixels in which any channel reaches `level`.", .fallback = "true"},
    {"level", PARAM_NUMBER, "By default the image's highest value, if that is 255, 4095 or the like.", .low = 0,
     .high = 1e30},
    {"dark", PARAM_NUMBER, "Leave out the pixels whose mean over the channels is at most this.", "0.0", .low = -1e30,
     .high = 1e30},
    {"bright", PARAM_NUMBER, "Pixels above this multiple of their field's median are bright, as plaques are.", .low = 1,
     .high = 1e6},
    {"keep", PARAM_TEXT, "With `bright`, which of the two kinds stay.", "\"background\"",
     .choices = "background bright"},
    {0},
};

static bool prepare(Stage *stage, GError **error UNUSED)
{
    stage->out = layout_image(stage->in->axes[0].at, stage->in->width);
    stage->out->masks = json_array();
    json_array_extend(stage->out->masks, stage->in->masks);
    json_array_append(stage->out->masks, stage->params);
    return true;
}

static void apply(const Stage *stage, Row *row)
{
    memcpy(row->out, row->in, stage->in->width * sizeof *row->out);
}

const Method mask_step = {
    .name = "mask",
    .summary = "Leave saturated, dark or bright pixels out of the mean spectrum and the kernels.",
    .params = params,
    .accepts = LAYOUT_IMAGE,
    .prepare = prepare,
    .apply = apply,
};

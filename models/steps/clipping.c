/* Finds samples that reached the detector's ceiling. It looks at the values as they were uploaded, within the ranges
 * that are still in use and away from the Rayleigh lines, where clipping is usual and harmless. */
#include "models/base/method.h"

#include <math.h>

enum { CEILING };

enum { PLATEAU = 4, WIDE_PLATEAU = 25, CLIFFS = 2 };
static const double RAYLEIGH_REACH = 15;
static const double NEAR_CEILING = 0.99;
static const double NEAR_TOP = 0.95;

static const Param params[] = {
    {"ceiling", PARAM_NUMBER,
     "The detector's highest reading. By default, where training samples show a flat or missing top.", .low = 1e-30,
     .high = 1e30},
    {0},
};

typedef struct {
    double top;
    bool cut_off; /* the top is flat, or runs into missing cells */
    bool wide;    /* it is too flat to be chance, at any height */
} Summit;

static Span part_in_use(const Stage *stage, const Sample *sample, size_t axis)
{
    const Axis *used = &stage->in->axes[axis];
    return axis_span(&sample->layout->axes[axis], (Range){used->at[0] - 0.01, used->at[used->n - 1] + 0.01});
}

static bool is_fluorescence(const Axis *axes, size_t j, size_t k)
{
    return axes[EMISSION].at[j] > axes[EXCITATION].at[k] + RAYLEIGH_REACH &&
           fabs(axes[EMISSION].at[j] - 2 * axes[EXCITATION].at[k]) > RAYLEIGH_REACH;
}

static Summit find_summit(const Stage *stage, const Sample *sample)
{
    const Axis *axes = sample->layout->axes;
    Span rows = part_in_use(stage, sample, EMISSION);
    Span columns = part_in_use(stage, sample, EXCITATION);
    size_t stride = axes[EXCITATION].n;
    double top = 0;
    double edges[CLIFFS] = {0}; /* the highest values beside a missing cell */
    size_t level = 0;
    for (size_t j = rows.first; j < rows.first + rows.n; j++)
        for (size_t k = columns.first; k < columns.first + columns.n; k++) {
            const double *cell = sample->values->data + j * stride + k;
            if (!(*cell >= NEAR_TOP * top) || !is_fluorescence(axes, j, k))
                continue;
            level = *cell > top ? 1 : level + (*cell == top);
            top = fmax(top, *cell);
            if ((j > 0 && isnan(*(cell - stride)) && is_fluorescence(axes, j - 1, k)) ||
                (j + 1 < axes[EMISSION].n && isnan(cell[stride]) && is_fluorescence(axes, j + 1, k))) {
                edges[1] = fmax(edges[1], fmin(edges[0], *cell));
                edges[0] = fmax(edges[0], *cell);
            }
        }
    return (Summit){top, top > 0 && (level >= PLATEAU || edges[1] >= NEAR_TOP * top), top > 0 && level >= WIDE_PLATEAU};
}

/* The highest top that is cut off, provided that no sample rises above it; otherwise 0, for none. */
static bool fit(Stage *stage, const Cohort *training, GError **error UNUSED)
{
    double ceiling = 0;
    double highest = 0;
    for (const Member *member = training->members; member < training->members + training->n; member++)
        for (size_t r = 0; r < member->specimen->len; r++) {
            Summit summit = find_summit(stage, member->specimen->pdata[r]);
            ceiling = summit.cut_off ? fmax(ceiling, summit.top) : ceiling;
            highest = fmax(highest, summit.top);
        }
    double given = json_get_number(stage->params, "ceiling");
    ceiling = !isnan(given) ? given : ceiling >= NEAR_CEILING * highest ? ceiling : 0;
    stage->state[CEILING] = matrix_from((double[]){ceiling, highest}, 1, 2);
    return true;
}

static bool is_clipped(const Stage *stage, const Sample *sample)
{
    double ceiling = stage->state[CEILING]->data[0];
    Summit summit = find_summit(stage, sample);
    if (summit.wide)
        return true;
    return ceiling > 0 ? summit.top >= NEAR_CEILING * ceiling
                       : summit.cut_off && summit.top >= stage->state[CEILING]->data[1];
}

static void apply(const Stage *stage, Row *row)
{
    memcpy(row->out, row->in, stage->in->width * sizeof *row->out);
    for (size_t s = 0; row->remarks.details && s < row->n_samples; s++) {
        bool clipped = is_clipped(stage, row->samples[s]);
        json_object_set_new(row->remarks.details, "clipped",
                            json_boolean(clipped || json_get_flag(row->remarks.details, "clipped")));
        if (clipped)
            json_append_flag(row->remarks.flags, FLAG_CLIPPED, "sample %s reaches the detector's ceiling; dilute it",
                             sample_name(row->samples[s]));
    }
}

static json_t *describe(const Stage *stage)
{
    double ceiling = stage->state[CEILING]->data[0];
    return json_pack("{so}", "ceiling", json_figure(ceiling > 0 ? ceiling : NAN));
}

static bool review(const Stage *stage UNUSED, const Review *review, GError **error UNUSED)
{
    for (size_t i = 0; i < review->input->n; i++)
        if (json_get_flag(json_array_get(review->members, i), "clipped"))
            review_name_outlier(review, i, "clipped");
    return true;
}

const Method clipping_step = {
    .name = "clipping",
    .summary = "Flag samples whose fluorescence reaches the detector's ceiling. The values pass unchanged.",
    .params = params,
    .accepts = LAYOUT_EEM,
    .learns = LEARNS_FROM_VALUES,
    .keeps_layout = true,
    .takes_missing = true,
    .arrays = {{.name = "ceiling_and_highest", .shape = "12"}},
    .fit = fit,
    .apply = apply,
    .describe = describe,
    .review = review,
};

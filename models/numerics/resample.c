#include "models/numerics/resample.h"

#include "models/base/names.h"
#include "models/base/order.h"

#include <math.h>

static const double SAME_POINT = 0.01;
static const double FORGIVEN = 0.1;
static const double COARSEST = 5;

/* A target point lies `weight` of the way from the source point `left` to the next. */
typedef struct {
    size_t left;
    double weight;
} Tap;

/* A spectrum counts as a grid with one column. */
struct Resampler {
    size_t rows, columns, stride; /* of the output; the columns of the input */
    Tap *taps[2];                 /* NULL where the layouts are the same */
    bool interpolates;
    size_t *sources; /* instead, for features: each one's column in the input, plus one, or 0 where it is absent */
};

static bool locate_in_region(const Axis *axis, Span region, double x, double widest, Tap *tap)
{
    const double *at = axis->at + region.first;
    if (region.n == 1) {
        *tap = (Tap){region.first, 0};
        return x == at[0];
    }
    size_t below = count_below(at, region.n, x);
    size_t left = CLAMP(below, 1, region.n - 1) - 1;
    double step = at[left + 1] - at[left];
    double weight = (x - at[left]) / step;
    double unit = fmin(1, widest / COARSEST / step); /* tolerances follow the finer of the two grids */
    if (weight < -FORGIVEN * unit || weight > 1 + FORGIVEN * unit)
        return false;
    if (weight < SAME_POINT * unit || weight > 1 - SAME_POINT * unit)
        *tap = (Tap){region.first + left + (weight > 0.5), 0};
    else
        *tap = (Tap){region.first + left, weight};
    return tap->weight == 0 || step <= widest;
}

static bool explain_miss(const Axis *from, const Axis *to, double x, GError **error)
{
    double first = from->at[0];
    double last = from->at[from->n - 1];
    if (x < first || to->at[to->n - 1] > last || from->n < 2)
        return fail(error, ERROR_AXIS, "covers %g to %g, but %g to %g is needed", first, last, to->at[0],
                    to->at[to->n - 1]);
    size_t right = CLAMP(count_below(from->at, from->n, x), 1, from->n - 1);
    return fail(error, ERROR_AXIS, "has no points between %g and %g, where one every %.3g is needed",
                from->at[right - 1], from->at[right], axis_spacing(to));
}

/* The larger of the steps beside the reference's point that is nearest to x, not counting a gap. */
static double step_near(const Axis *reference, double x)
{
    if (reference->n < 2)
        return INFINITY;
    size_t i = MIN(count_below(reference->at, reference->n, x), reference->n - 1);
    double before = i > 0 ? reference->at[i] - reference->at[i - 1] : INFINITY;
    double after = i + 1 < reference->n ? reference->at[i + 1] - reference->at[i] : INFINITY;
    return fmax(before, after) > COARSEST * fmin(before, after) ? fmin(before, after) : fmax(before, after);
}

static bool locate_all(const Axis *from, const Axis *to, const Axis *reference, Tap *taps, GError **error)
{
    for (size_t i = 0, region = 0; i < to->n; i++) {
        double x = to->at[i];
        double widest = reference ? COARSEST * step_near(reference, x) : INFINITY;
        while (region < from->n_regions && !locate_in_region(from, axis_region(from, region), x, widest, &taps[i]))
            region++;
        if (region == from->n_regions)
            return explain_miss(from, to, x, error);
    }
    return true;
}

static size_t *match_names(const Layout *from, const Layout *to, GError **error)
{
    g_autofree size_t *sources = layout_find(from, (const char *const *)to->names, to->width);
    bool any = false;
    for (size_t j = 0; j < to->width; j++)
        any |= sources[j] != 0;
    return any ? g_steal_pointer(&sources)
               : fail_null(error, ERROR_AXIS,
                           "it has none of the %zu features of the training data, such as %s; its own are like %s",
                           to->width, to->names[0], from->names[0]);
}

static bool check_channels(const Layout *from, const Layout *to, GError **error)
{
    const Axis *wanted = &to->axes[0];
    if (from->width != to->width)
        return fail(error, ERROR_AXIS, "it has %zu channels, but %zu are needed, from %g to %g", from->width, to->width,
                    wanted->at[0], wanted->at[wanted->n - 1]);
    double tolerance = IMAGE_GRID_TOLERANCE * axis_spacing(wanted);
    for (size_t c = 0; c < wanted->n; c++)
        if (fabs(from->axes[0].at[c] - wanted->at[c]) > tolerance)
            return fail(error, ERROR_AXIS, "its grid of wavelengths has a channel at %g, where %g is needed",
                        from->axes[0].at[c], wanted->at[c]);
    return true;
}

Resampler *resampler_new(const Layout *from, const Layout *to, const Layout *reference, GError **error)
{
    g_autoptr(Resampler) resampler = g_new0(Resampler, 1);
    resampler->columns = to->kind == LAYOUT_EEM ? to->axes[1].n : 1;
    resampler->stride = to->kind == LAYOUT_EEM ? from->axes[1].n : 1;
    resampler->rows = to->width / resampler->columns;
    if (layout_equal(from, to))
        return g_steal_pointer(&resampler);
    if (to->kind == LAYOUT_IMAGE)
        return check_channels(from, to, error) ? g_steal_pointer(&resampler) : NULL;
    if (to->names)
        return (resampler->sources = match_names(from, to, error)) ? g_steal_pointer(&resampler) : NULL;
    resampler->taps[0] = g_new0(Tap, resampler->rows);
    resampler->taps[1] = g_new0(Tap, resampler->columns);
    for (size_t a = 0; a < to->n_axes && a < G_N_ELEMENTS(resampler->taps); a++) {
        if (!locate_all(&from->axes[a], &to->axes[a], reference ? &reference->axes[a] : NULL, resampler->taps[a],
                        error))
            return fail_null_within(error, "its %s ", layout_axis_name(to, a));
        for (size_t i = 0; i < to->axes[a].n; i++)
            resampler->interpolates |= resampler->taps[a][i].weight != 0;
    }
    return g_steal_pointer(&resampler);
}

void resampler_free(Resampler *resampler)
{
    for (size_t a = 0; resampler && a < 2; a++)
        g_free(resampler->taps[a]);
    g_free(resampler ? resampler->sources : NULL);
    g_free(resampler);
}

bool resampler_interpolates(const Resampler *resampler)
{
    return resampler->interpolates;
}

static inline double tap_value(const double *values, Tap tap)
{
    return tap.weight == 0 ? values[tap.left]
                           : values[tap.left] + tap.weight * (values[tap.left + 1] - values[tap.left]);
}

void resample_row(const Resampler *resampler, const double *in, double *out)
{
    if (resampler->sources) {
        for (size_t j = 0; j < resampler->rows; j++)
            out[j] = resampler->sources[j] ? in[resampler->sources[j] - 1] : NAN;
        return;
    }
    if (!resampler->taps[0]) {
        memcpy(out, in, resampler->rows * resampler->columns * sizeof *out);
        return;
    }
    for (const Tap *down = resampler->taps[0]; down < resampler->taps[0] + resampler->rows; down++)
        for (const Tap *across = resampler->taps[1]; across < resampler->taps[1] + resampler->columns; across++) {
            const double *upper = in + down->left * resampler->stride;
            double pair[2] = {tap_value(upper, *across),
                              down->weight == 0 ? 0 : tap_value(upper + resampler->stride, *across)};
            *out++ = tap_value(pair, (Tap){0, down->weight});
        }
}

double interpolate(const double *at, const double *values, size_t n, double x)
{
    size_t right = count_below(at, n, x);
    if (right == 0 || right == n)
        return values[right ? n - 1 : 0];
    double weight = (x - at[right - 1]) / (at[right] - at[right - 1]);
    return values[right - 1] + weight * (values[right] - values[right - 1]);
}

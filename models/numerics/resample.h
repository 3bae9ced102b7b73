/* Moves rows from one grid to another by linear interpolation. Nothing is extrapolated. Features are matched by
 * name, and those that are absent become missing. Images are never resampled: their channels have to agree. */
#pragma once

#include "models/base/layout.h"
#include "models/base/matrix.h"

typedef struct Resampler Resampler;

/* Points within a hundredth of a step count as the same, and a tenth of a step is forgiven at the ends, for axes
 * that were rounded on export. Fails with ERROR_AXIS where `to` reaches beyond `from` or into one of its gaps.
 * With a `reference`, it also fails where `from` is more than five times coarser than that. */
Resampler *resampler_new(const Layout *from, const Layout *to, const Layout *reference, GError **error);
void resampler_free(Resampler *resampler);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Resampler, resampler_free)

/* False where it only picks points. */
bool resampler_interpolates(const Resampler *resampler);

void resample_row(const Resampler *resampler, const double *in, double *out);

/* The value at x, held level beyond the ends. */
double interpolate(const double *at, const double *values, size_t n, double x);

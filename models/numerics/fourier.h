/* Smoothing, filtering and shift estimation with FFTW. Plans are made once, and may then be used from any thread. */
#pragma once

#include "models/base/matrix.h"

typedef struct Fourier Fourier;

/* Plans for signals of n points, at least two. */
Fourier *fourier_new(size_t n);
void fourier_free(Fourier *fourier);

/* Keeps the cosine-transform terms below `cutoff`, as a share of the Nyquist frequency, and fades to zero over the
 * next `taper` by a raised cosine. The cosine transform mirrors the ends, so they do not ring. */
void fourier_smooth(const Fourier *fourier, const double *in, double cutoff, double taper, double *out);

/* By how many points the signal lies to the right of the reference: the peak of the cross-correlation of their
 * first differences, which ignores baselines, within `reach` points and refined by a parabola. */
double fourier_shift(const Fourier *fourier, const double *signal, const double *reference, size_t reach);

typedef struct Filters Filters;

/* For signals of n points, from a row of 2 n - 1 taps for each filter. Output b of a filter is the sum over m of
 * taps[n - 1 + m - b] * signal[m]. */
Filters *filters_new(const Matrix *taps);
void filters_free(Filters *filters);
/* Writes each filter's n outputs in turn. O(n log n) a filter. */
void filters_apply(const Filters *filters, const double *signal, double *out);

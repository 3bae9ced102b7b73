/* Smoothing and shift estimation with FFTW. Plans are made once, and may then be used from any thread. */
#pragma once

#include <stddef.h>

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

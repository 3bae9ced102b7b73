/* The continuous wavelet transform, equal to PyWavelets' cwt. It is a linear map, applied as a matrix to short signals
 * and by FFT to long ones. The output has each scale's real parts, and then for a complex wavelet its imaginary ones.
 */
#pragma once

#include "models/base/matrix.h"

typedef struct {
    const char *wavelet;
    size_t points;    /* of a signal */
    size_t scales;    /* in geometric progression */
    double low, high; /* the first and last of them, in points */
    size_t precision; /* the wavelet is sampled at two to this power */
} ScalogramShape;

typedef struct Scalogram Scalogram;

Scalogram *scalogram_new(ScalogramShape shape, GError **error);
void scalogram_free(Scalogram *scalogram);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scalogram, scalogram_free)

double scalogram_scale(ScalogramShape shape, size_t index);
size_t scalogram_width(const Scalogram *scalogram);
/* A row for each output and a column for each point; NULL for a signal of more than LONGEST_BY_MATRIX points. */
enum { LONGEST_BY_MATRIX = 128 };
const Matrix *scalogram_matrix(const Scalogram *scalogram);
void scalogram_apply(const Scalogram *scalogram, const double *signal, double *out);

/* sign(v) (|v| + floor)^power, for each value. */
void power_compress(const double *in, size_t n, double power, double floor, double *out);
/* The same in place and in single precision, to about 1e-5. */
void power_compress_quickly(float *values, size_t n, float power, float floor);

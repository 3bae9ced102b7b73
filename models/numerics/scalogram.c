#include "models/numerics/scalogram.h"

#include "models/base/limits.h"
#include "models/base/parallel.h"
#include "models/numerics/fourier.h"
#include "models/numerics/linalg.h"
#include "models/numerics/vector_maths.h"
#include "models/numerics/wavelet.h"

struct Scalogram {
    size_t points, width;
    Matrix *matrix;
    Filters *filters;
};

double scalogram_scale(ScalogramShape shape, size_t index)
{
    return index == 0 ? shape.low
           : index + 1 == shape.scales
               ? shape.high
               : shape.low * pow(shape.high / shape.low, (double)index / (double)(shape.scales - 1));
}

typedef struct {
    const double complex *integral;
    size_t points;
    double stride; /* points of the stretched wavelet to one of the integral */
    gint64 length;
} Stretched;

static double complex stretched_at(Stretched stretched, gint64 q)
{
    return q >= 0 && q < stretched.length ? stretched.integral[(size_t)((double)q / stretched.stride)] : 0;
}

/* Writes the weight of the point at each distance, from 1 - n to n - 1, in an output's sum. */
static void write_taps(Stretched stretched, double scale, size_t n, double *real, double *imaginary)
{
    while (stretched.length > 0 && (size_t)((double)(stretched.length - 1) / stretched.stride) >= stretched.points)
        stretched.length--;
    gint64 first = stretched.length - 1 - (stretched.length - 2) / 2 - (gint64)(n - 1);
    for (size_t k = 0; k < 2 * n - 1; k++) {
        double complex tap =
            sqrt(scale) * (stretched_at(stretched, first + (gint64)k) - stretched_at(stretched, first + (gint64)k - 1));
        real[k] = creal(tap);
        if (imaginary)
            imaginary[k] = cimag(tap);
    }
}

Scalogram *scalogram_new(ScalogramShape shape, GError **error)
{
    Wavelet wavelet;
    if (!wavelet_parse(shape.wavelet, &wavelet, error))
        return NULL;
    size_t n = shape.points;
    size_t bands = shape.scales * (1 + wavelet.is_complex);
    if (2 * wavelet.reach * shape.low < 1 + 1e-9)
        return fail_null(error, ERROR_INVALID, "the scales of %s have to be above %g", shape.wavelet,
                         0.5 / wavelet.reach);
    if (bands * n > LIMIT_FEATURES)
        return fail_null(error, ERROR_INVALID, "the scalogram would have more than %zu elements; crop or regrid first",
                         LIMIT_FEATURES);
    size_t points = (size_t)1 << shape.precision;
    double step = 0;
    g_autofree double complex *integral = wavelet_integrate(&wavelet, points, &step);
    g_autoptr(Matrix) taps = matrix_new(bands, 2 * n - 1);
    for (size_t s = 0; s < shape.scales; s++) {
        double scale = scalogram_scale(shape, s);
        write_taps((Stretched){integral, points, scale * step, (gint64)ceil(scale * 2 * wavelet.reach + 1)}, scale, n,
                   matrix_row(taps, s), wavelet.is_complex ? matrix_row(taps, shape.scales + s) : NULL);
    }
    Scalogram *scalogram = g_new(Scalogram, 1);
    bool is_short = n <= LONGEST_BY_MATRIX;
    *scalogram =
        (Scalogram){n, bands * n, is_short ? matrix_new(bands * n, n) : NULL, is_short ? NULL : filters_new(taps)};
    for (size_t out = 0; is_short && out < bands * n; out++)
        memcpy(matrix_row(scalogram->matrix, out), matrix_row(taps, out / n) + n - 1 - out % n, n * sizeof(double));
    return scalogram;
}

void scalogram_free(Scalogram *scalogram)
{
    if (!scalogram)
        return;
    matrix_free(scalogram->matrix);
    g_clear_pointer(&scalogram->filters, filters_free);
    g_free(scalogram);
}

size_t scalogram_width(const Scalogram *scalogram)
{
    return scalogram->width;
}

const Matrix *scalogram_matrix(const Scalogram *scalogram)
{
    return scalogram->matrix;
}

void scalogram_apply(const Scalogram *scalogram, const double *signal, double *out)
{
    if (scalogram->matrix)
        multiply_vector(scalogram->matrix->data, scalogram->width, scalogram->points, false, signal, out);
    else
        filters_apply(scalogram->filters, signal, out);
}

VECTORISED void power_compress(const double *in, size_t n, double power, double floor, double *out)
{
#pragma omp simd
    for (size_t j = 0; j < n; j++)
        out[j] = (in[j] == 0 ? 0 : copysign(1, in[j])) * exp(power * log(fabs(in[j]) + floor));
}

VECTORISED void power_compress_quickly(float *values, size_t n, float power, float floor)
{
#pragma omp simd
    for (size_t j = 0; j < n; j++)
        values[j] = (values[j] == 0 ? 0 : copysignf(1, values[j])) * quick_power(fabsf(values[j]) + floor, power);
}

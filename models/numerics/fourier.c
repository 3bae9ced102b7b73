#include "models/numerics/fourier.h"

#include <complex.h>
#include <fftw3.h>
#include <glib.h>
#include <math.h>

struct Fourier {
    size_t n, padded;
    fftw_plan cosine, inverse_cosine, forward, backward;
};

Fourier *fourier_new(size_t n)
{
    static GMutex first_use;
    g_mutex_lock(&first_use);
    fftw_make_planner_thread_safe();
    g_mutex_unlock(&first_use);

    Fourier *fourier = g_new(Fourier, 1);
    fourier->n = n;
    fourier->padded = (size_t)1 << g_bit_storage(2 * n - 1);
    g_autofree double *real = g_new(double, fourier->padded);
    g_autofree fftw_complex *terms = g_new(fftw_complex, fourier->padded / 2 + 1);
    unsigned flags = FFTW_ESTIMATE | FFTW_UNALIGNED; /* measuring would make the bits depend on timing */
    fourier->cosine = fftw_plan_r2r_1d((int)n, real, real, FFTW_REDFT10, flags);
    fourier->inverse_cosine = fftw_plan_r2r_1d((int)n, real, real, FFTW_REDFT01, flags);
    fourier->forward = fftw_plan_dft_r2c_1d((int)fourier->padded, real, terms, flags);
    fourier->backward = fftw_plan_dft_c2r_1d((int)fourier->padded, terms, real, flags);
    return fourier;
}

void fourier_free(Fourier *fourier)
{
    fftw_destroy_plan(fourier->cosine);
    fftw_destroy_plan(fourier->inverse_cosine);
    fftw_destroy_plan(fourier->forward);
    fftw_destroy_plan(fourier->backward);
    g_free(fourier);
}

void fourier_smooth(const Fourier *fourier, const double *in, double cutoff, double taper, double *out)
{
    double n = (double)fourier->n;
    memcpy(out, in, fourier->n * sizeof *out);
    fftw_execute_r2r(fourier->cosine, out, out);
    for (size_t k = 0; k < fourier->n; k++) {
        double beyond = (double)k / n - cutoff;
        double gain = beyond <= 0 ? 1 : beyond >= taper ? 0 : 0.5 + 0.5 * cos(G_PI * beyond / taper);
        out[k] *= gain / (2 * n);
    }
    fftw_execute_r2r(fourier->inverse_cosine, out, out);
}

static fftw_complex *transform_differences(const Fourier *fourier, const double *signal)
{
    g_autofree double *padded = g_new0(double, fourier->padded);
    double slope = (signal[fourier->n - 1] - signal[0]) / (double)(fourier->n - 1);
    for (size_t i = 0; i + 1 < fourier->n; i++)
        padded[i] = signal[i + 1] - signal[i] - slope;
    fftw_complex *terms = g_new(fftw_complex, fourier->padded / 2 + 1);
    fftw_execute_dft_r2c(fourier->forward, padded, terms);
    return terms;
}

double fourier_shift(const Fourier *fourier, const double *signal, const double *reference, size_t reach)
{
    size_t size = fourier->padded;
    g_autofree fftw_complex *terms = transform_differences(fourier, signal);
    g_autofree fftw_complex *reference_terms = transform_differences(fourier, reference);
    for (size_t k = 0; k <= size / 2; k++)
        terms[k] *= conj(reference_terms[k]);
    g_autofree double *correlation = g_new(double, size);
    fftw_execute_dft_c2r(fourier->backward, terms, correlation);

    reach = MIN(reach, fourier->n - 1);
    size_t best = size; /* lags count from `size`, so that negative ones wrap round */
    for (size_t lag = size - reach; lag <= size + reach; lag++)
        if (correlation[lag % size] > correlation[best % size])
            best = lag;
    double before = correlation[(best - 1) % size];
    double after = correlation[(best + 1) % size];
    double bend = before - 2 * correlation[best % size] + after;
    double shift = (double)best - (double)size + (bend < 0 ? 0.5 * (before - after) / bend : 0);
    return CLAMP(shift, -(double)reach, (double)reach);
}

struct Filters {
    Fourier *fourier;
    size_t count, terms;
    fftw_complex *responses;
};

Filters *filters_new(const Matrix *taps)
{
    Fourier *fourier = fourier_new((taps->cols + 1) / 2);
    size_t terms = fourier->padded / 2 + 1;
    Filters *filters = g_new(Filters, 1);
    *filters = (Filters){fourier, taps->rows, terms, g_new(fftw_complex, taps->rows * terms)};
    g_autofree double *wrapped = g_new0(double, fourier->padded);
    for (size_t f = 0; f < taps->rows; f++) {
        for (size_t k = 0; k < taps->cols; k++)
            wrapped[(fourier->padded + fourier->n - 1 - k) % fourier->padded] =
                matrix_row(taps, f)[k] / (double)fourier->padded;
        fftw_execute_dft_r2c(fourier->forward, wrapped, filters->responses + f * terms);
    }
    return filters;
}

void filters_free(Filters *filters)
{
    fourier_free(filters->fourier);
    g_free(filters->responses);
    g_free(filters);
}

void filters_apply(const Filters *filters, const double *signal, double *out)
{
    const Fourier *fourier = filters->fourier;
    g_autofree double *real = memcpy(g_new0(double, fourier->padded), signal, fourier->n * sizeof *signal);
    g_autofree fftw_complex *spectrum = g_new(fftw_complex, 2 * filters->terms);
    fftw_complex *filtered = spectrum + filters->terms;
    fftw_execute_dft_r2c(fourier->forward, real, spectrum);
    for (size_t f = 0; f < filters->count; f++) {
        for (size_t k = 0; k < filters->terms; k++)
            filtered[k] = spectrum[k] * filters->responses[f * filters->terms + k];
        fftw_execute_dft_c2r(fourier->backward, filtered, real);
        memcpy(out + f * fourier->n, real, fourier->n * sizeof *out);
    }
}

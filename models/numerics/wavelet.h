/* The continuous wavelets of PyWavelets: mexh, morl, gausN, cgauN, cmorB-C, shanB-C and fbspM-B-C. */
#pragma once

#include "models/base/error.h"

#include <complex.h>

typedef struct {
    enum { MEXH, MORL, GAUS, CGAU, CMOR, SHAN, FBSP } family;
    int order;
    double bandwidth, centre;
    double reach; /* its support is from minus this to this */
    bool is_complex;
} Wavelet;

bool wavelet_parse(const char *name, Wavelet *wavelet, GError **error);

/* The conjugate of its running sum over that many even points, times their spacing, which `step` gets. For g_free. */
double complex *wavelet_integrate(const Wavelet *wavelet, size_t points, double *step);

/* What the steps that make scalograms share. */
#pragma once

#include "models/base/method.h"
#include "models/numerics/scalogram.h"

// clang-format off
#define WAVELET_GRID \
    "mexh morl gaus1 gaus2 gaus3 gaus4 gaus5 gaus6 gaus7 gaus8 cgau1 cgau2 cgau3 cgau4 cgau5 cgau6 cgau7 cgau8 " \
    "cmor0.5-0.1 cmor0.5-0.25 cmor0.5-0.5 cmor0.5-0.75 cmor0.5-1 cmor0.5-1.26 cmor0.5-2 cmor0.5-3 cmor1-0.1 " \
    "cmor1-0.25 cmor1-0.5 cmor1-0.75 cmor1-1 cmor1-1.26 cmor1-2 cmor1-3 cmor1.5-0.1 cmor1.5-0.25 cmor1.5-0.5 " \
    "cmor1.5-0.75 cmor1.5-1 cmor1.5-1.26 cmor1.5-2 cmor1.5-3 cmor2-0.1 cmor2-0.25 cmor2-0.5 cmor2-0.75 cmor2-1 " \
    "cmor2-1.26 cmor2-2 cmor2-3 cmor3.08-0.1 cmor3.08-0.25 cmor3.08-0.5 cmor3.08-0.75 cmor3.08-1 cmor3.08-1.26 " \
    "cmor3.08-2 cmor3.08-3 cmor5-0.1 cmor5-0.25 cmor5-0.5 cmor5-0.75 cmor5-1 cmor5-1.26 cmor5-2 cmor5-3 cmor8-0.1 " \
    "cmor8-0.25 cmor8-0.5 cmor8-0.75 cmor8-1 cmor8-1.26 cmor8-2 cmor8-3 shan0.1-0.02 shan0.1-0.1 shan0.1-0.25 " \
    "shan0.1-0.5 shan0.1-1 shan0.1-2 shan0.2-0.02 shan0.2-0.1 shan0.2-0.25 shan0.2-0.5 shan0.2-1 shan0.2-2 " \
    "shan0.8-0.02 shan0.8-0.1 shan0.8-0.25 shan0.8-0.5 shan0.8-1 shan0.8-2 shan1.5-0.02 shan1.5-0.1 shan1.5-0.25 " \
    "shan1.5-0.5 shan1.5-1 shan1.5-2 shan3-0.02 shan3-0.1 shan3-0.25 shan3-0.5 shan3-1 shan3-2 fbsp1-0.4-0.012 " \
    "fbsp1-0.4-0.048 fbsp1-0.4-0.1 fbsp1-0.4-0.25 fbsp1-0.4-0.5 fbsp1-0.4-1 fbsp2-0.18-0.036 fbsp2-0.18-0.1 " \
    "fbsp2-0.18-0.25 fbsp2-0.18-0.5 fbsp2-0.18-1 fbsp2-0.18-2 fbsp2-0.4-0.036 fbsp2-0.4-0.1 fbsp2-0.4-0.25 " \
    "fbsp2-0.4-0.5 fbsp2-0.4-1 fbsp2-0.4-2 fbsp2-1-0.036 fbsp2-1-0.1 fbsp2-1-0.25 fbsp2-1-0.5 fbsp2-1-1 fbsp2-1-2 " \
    "fbsp2-2-0.036 fbsp2-2-0.1 fbsp2-2-0.25 fbsp2-2-0.5 fbsp2-2-1 fbsp2-2-2 fbsp2-4-0.036 fbsp2-4-0.1 " \
    "fbsp2-4-0.25 fbsp2-4-0.5 fbsp2-4-1 fbsp2-4-2 fbsp3-0.18-0.036 fbsp3-0.18-0.1 fbsp3-0.18-0.25 fbsp3-0.18-0.5 " \
    "fbsp3-0.18-1 fbsp3-0.18-2 fbsp3-0.4-0.036 fbsp3-0.4-0.1 fbsp3-0.4-0.25 fbsp3-0.4-0.5 fbsp3-0.4-1 fbsp3-0.4-2 " \
    "fbsp3-1-0.036 fbsp3-1-0.1 fbsp3-1-0.25 fbsp3-1-0.5 fbsp3-1-1 fbsp3-1-2 fbsp3-2-0.036 fbsp3-2-0.1 " \
    "fbsp3-2-0.25 fbsp3-2-0.5 fbsp3-2-1 fbsp3-2-2 fbsp3-4-0.036 fbsp3-4-0.1 fbsp3-4-0.25 fbsp3-4-0.5 fbsp3-4-1 " \
    "fbsp3-4-2 fbsp4-0.18-0.036 fbsp4-0.18-0.1 fbsp4-0.18-0.25 fbsp4-0.18-0.5 fbsp4-0.18-1 fbsp4-0.18-2 " \
    "fbsp4-0.4-0.036 fbsp4-0.4-0.1 fbsp4-0.4-0.25 fbsp4-0.4-0.5 fbsp4-0.4-1 fbsp4-0.4-2 fbsp4-1-0.036 fbsp4-1-0.1 " \
    "fbsp4-1-0.25 fbsp4-1-0.5 fbsp4-1-1 fbsp4-1-2 fbsp4-2-0.036 fbsp4-2-0.1 fbsp4-2-0.25 fbsp4-2-0.5 fbsp4-2-1 " \
    "fbsp4-2-2 fbsp4-4-0.036 fbsp4-4-0.1 fbsp4-4-0.25 fbsp4-4-0.5 fbsp4-4-1 fbsp4-4-2"

#define WAVELET_PARAMS \
    {"wavelet", PARAM_TEXT, "As PyWavelets names it.", "\"cmor3.08-1.26\"", .grid = WAVELET_GRID}, \
    {"scales", PARAM_INTEGER, "How many there are, in geometric progression.", "50", .low = 1, .high = 500}, \
    {"lowest_scale", PARAM_NUMBER, "In points of the axis.", "0.3", .low = 0.01, .high = 1e5}, \
    {"highest_scale", PARAM_NUMBER, "Likewise.", "150.0", .low = 0.01, .high = 1e5}, \
    {"precision", PARAM_INTEGER, "The wavelet is sampled at two to this power: 12 as in PyWavelets 1.9, or 10 as before.", \
     "12", .low = 6, .high = 16}

#define POWER_PARAMS \
    {"power", PARAM_NUMBER, "Each value v becomes sign(v) (|v| + floor)^power.", "0.5", .low = -4, .high = 4, \
     .grid = "2 1.8 1.6 1.4 1.2 1 0.8 0.6 0.4 0.2 -0.2 -0.4 -0.6 -0.8 -1 -1.2 -1.4 -1.6 -1.8 -2"}, \
    {"floor", PARAM_NUMBER, "Keeps a negative power finite. It suits spectra that peak near 1.", "0.001", .low = 1e-9, \
     .high = 1e9}
// clang-format on

/* By WAVELET_PARAMS, for the stage's input. */
ScalogramShape wavelets_shape(const Stage *stage);
/* For check. */
bool wavelets_check(const Stage *stage, size_t rows, GError **error);
/* {"wavelet", "axis", "scales"} */
json_t *wavelets_describe(const Stage *stage);

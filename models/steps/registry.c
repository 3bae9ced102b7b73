#include "models/steps/registry.h"

// clang-format off
#define STEPS(X) \
    X(average_replicates_step) \
    X(crop_step) \
    X(regrid_step) \
    X(absorbance_step) \
    X(despike_step) \
    X(savitzky_golay_step) \
    X(fourier_smooth_step) \
    X(align_step) \
    X(rubber_band_step) \
    X(polynomial_baseline_step) \
    X(als_baseline_step) \
    X(vector_normalise_step) \
    X(area_normalise_step) \
    X(peak_normalise_step) \
    X(snv_step) \
    X(msc_step) \
    X(emsc_step) \
    X(scale_step) \
    X(pca_step) \
    X(indicators_step)
// clang-format on

STEPS(METHOD_DECLARATION)
const Method *const all_steps[] = {STEPS(METHOD_ADDRESS) NULL};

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
    X(indicators_step) \
    X(subtract_blank_step) \
    X(inner_filter_step) \
    X(raman_units_step) \
    X(scatter_step) \
    X(clipping_step) \
    X(unfold_step) \
    X(parafac_step) \
    X(tucker3_step) \
    X(normexp_step) \
    X(log2_step) \
    X(log_cpm_step) \
    X(low_count_filter_step) \
    X(impute_step) \
    X(quantile_normalise_step) \
    X(average_probes_step) \
    X(biotype_filter_step) \
    X(variance_filter_step) \
    X(batch_adjust_step) \
    X(select_step) \
    X(log_step) \
    X(missing_filter_step) \
    X(impute_neighbours_step) \
    X(keep_step) \
    X(drop_step) \
    X(ratios_step) \
    X(rfe_step) \
    X(intersect_step) \
    X(tsne_step) \
    X(mask_step) \
    X(mean_spectrum_step) \
    X(kernels_step) \
    X(wavelet_step) \
    X(power_step) \
    X(top_differences_step) \
    X(umap_step) \
    X(forward_select_step) \
    X(kernel_map_step) \
    X(region_scan_step)
// clang-format on

STEPS(METHOD_DECLARATION)
const Method *const all_steps[] = {STEPS(METHOD_ADDRESS) NULL};

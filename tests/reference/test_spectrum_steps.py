import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import fft, integrate, signal, sparse, spatial, stats
from scipy.sparse.linalg import spsolve
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler, normalize

import cohorts

COHORT = cohorts.spectra(controls=5, cases=5, replicates=1, points=400)
AXIS, ROWS = COHORT.axis[::-1], COHORT.values[:, ::-1]
STEP = AXIS[1] - AXIS[0]


def test_crop_keeps_the_points_inside_its_ranges(run):
    inside = ((AXIS >= 900) & (AXIS <= 1800)) | ((AXIS >= 2800) & (AXIS <= 3050))
    cropped = run("crop", ROWS, AXIS, ranges=[[3050, 2800], [900, 1800]])
    assert cropped.layout["axis"] == AXIS[inside].tolist()
    assert np.array_equal(cropped.out, ROWS[:, inside])


def test_crop_refuses_a_range_that_is_not_covered(run):
    with pytest.raises(ValueError, match="600 to 1800 is needed, but the axis covers 850 to 3400"):
        run("crop", ROWS, AXIS, ranges=[[600, 1800]])


def test_regrid_interpolates_linearly(run):
    grid = np.arange(1000, 2001, 25.0)
    regridded = run("regrid", ROWS, AXIS, range=[1000, 2000], spacing=25)
    assert regridded.layout["axis"] == grid.tolist()
    assert_allclose(regridded.out, [np.interp(grid, AXIS, row) for row in ROWS], atol=1e-3)
    assert_allclose(regridded.out[:, 1], [np.interp(1025, AXIS, row) for row in ROWS], rtol=1e-12)


def test_absorbance_inverts_transmittance_and_notices_the_wrong_scale(run):
    assert_allclose(run("absorbance", 100 * 10**-ROWS, AXIS, **{"from": "percent"}).out, ROWS, atol=1e-12)
    assert_allclose(run("absorbance", 10**-ROWS, AXIS, **{"from": "fraction"}).out, ROWS, atol=1e-12)
    with pytest.raises(ValueError, match="not a transmittance out of 100"):
        run("absorbance", 10**-ROWS, AXIS, **{"from": "percent"})


def test_despike_replaces_spikes_by_the_median_and_leaves_bands_alone(run):
    clean = cohorts.spectra(controls=2, cases=2, replicates=1, points=1300).values
    spiked, places = clean.copy(), [40, 300, 301, 1299]
    spiked[:, places] += 2
    despiked = run("despike", spiked).out
    assert_allclose(despiked[:, places[:3]], signal.medfilt(spiked, [1, 5])[:, places[:3]])
    assert np.array_equal(np.delete(despiked, places, 1), np.delete(clean, places, 1))
    assert abs(despiked - clean).max() < 0.01


@pytest.mark.parametrize("window, order, derivative", [(5, 2, 0), (9, 2, 1), (15, 3, 2), (31, 5, 3)])
def test_savitzky_golay(run, window, order, derivative):
    expected = signal.savgol_filter(ROWS, window, order, derivative, delta=STEP)
    got = run("savitzky-golay", ROWS, AXIS, window=window, order=order, derivative=derivative).out
    assert_allclose(got, expected, atol=1e-9 * abs(expected).max())


def test_savitzky_golay_is_exact_for_a_polynomial_on_an_uneven_axis(run):
    axis = np.cumsum(np.random.default_rng(0).uniform(1, 3, 50))
    assert_allclose(run("savitzky-golay", axis[None] ** 2, axis, derivative=1).out[0], 2 * axis, rtol=1e-9)


def test_no_step_reaches_across_a_gap(run):
    kept = (AXIS < 1800) | (AXIS > 2800)
    parts = [signal.savgol_filter(ROWS[:, side], 9, 2) for side in (AXIS < 1800, AXIS > 2800)]
    assert_allclose(run("savitzky-golay", ROWS[:, kept], AXIS[kept]).out, np.hstack(parts), atol=1e-10)


def test_fourier_smoothing(run):
    beyond = np.clip((np.arange(400) / 400 - 0.3) / 0.1, 0, 1)
    expected = fft.idct(fft.dct(ROWS) * (1 + np.cos(np.pi * beyond)) / 2)
    assert_allclose(run("fourier-smooth", ROWS, AXIS, cutoff=0.3, taper=0.1).out, expected, atol=1e-12)


@pytest.mark.parametrize("shift", [-3, -0.5, 0, 1.25, 4])
def test_align_undoes_a_shift_whatever_the_baseline(run, shift):
    axis = np.arange(300.0)

    def spectrum(by):
        return (cohorts.bell(axis, 100 + by, 6) + 0.5 * cohorts.bell(axis, 190 + by, 9))[None]

    aligned = run("align", spectrum(0), axis, new=spectrum(shift) + 3).out
    assert abs(aligned - 3 - spectrum(0)).max() < 0.006


def test_rubber_band(run):
    def lower_hull(row):
        hull = spatial.ConvexHull(np.column_stack([AXIS, row]))
        facets = hull.equations[hull.equations[:, 1] < 0]
        return np.max(-(np.outer(facets[:, 0], AXIS) + facets[:, 2:]) / facets[:, 1:2], 0)

    assert_allclose(run("rubber-band", ROWS, AXIS).out, [row - lower_hull(row) for row in ROWS], atol=1e-10)


def test_polynomial_baseline(run):
    clipped = ROWS[0]
    for _ in range(20):
        baseline = np.polynomial.Polynomial.fit(AXIS, clipped, 4)(AXIS)
        clipped = np.minimum(clipped, baseline)
    assert_allclose(run("polynomial-baseline", ROWS, AXIS, degree=4, iterations=20).out[0], ROWS[0] - baseline, atol=1e-10)
    assert_allclose(run("polynomial-baseline", ROWS, AXIS, degree=1, iterations=1).out, signal.detrend(ROWS), atol=1e-10)


def test_asymmetric_least_squares(run):
    second = sparse.diags([1.0, -2, 1], [0, 1, 2], shape=(398, 400))
    weights = np.ones(400)
    for _ in range(10):
        baseline = spsolve((sparse.diags(weights) + 1e5 * second.T @ second).tocsc(), weights * ROWS[0])
        weights = np.where(ROWS[0] > baseline, 0.01, 0.99)
    assert_allclose(run("als-baseline", ROWS, AXIS).out[0], ROWS[0] - baseline, atol=1e-7)


def test_normalisations(run):
    assert_allclose(run("vector-normalise", ROWS, AXIS).out, normalize(ROWS))
    assert_allclose(run("snv", ROWS, AXIS).out, stats.zscore(ROWS, 1, ddof=1))
    assert_allclose(run("area-normalise", ROWS, AXIS).out, ROWS / integrate.trapezoid(abs(ROWS), AXIS)[:, None])
    peaks = ROWS[:, (AXIS >= 1500) & (AXIS <= 1580)].max(1, keepdims=True)
    assert_allclose(run("peak-normalise", ROWS, AXIS, range=[1500, 1580]).out, ROWS / peaks)


def test_normalisation_by_region_or_as_a_whole(run):
    low, high = AXIS < 1800, AXIS > 2800
    rows, axis = ROWS[:, low | high], AXIS[low | high]
    assert_allclose(run("vector-normalise", rows, axis).out, np.hstack([normalize(ROWS[:, low]), normalize(ROWS[:, high])]))
    assert_allclose(run("vector-normalise", rows, axis, scope="whole").out, normalize(rows))
    area = sum(integrate.trapezoid(abs(ROWS[:, side]), AXIS[side]) for side in (low, high))
    assert_allclose(run("area-normalise", rows, axis, scope="whole").out, rows / area[:, None])


@pytest.mark.parametrize("step, params, degree", [("msc", {}, 0), ("emsc", {"degree": 2}, 2)])
def test_scatter_correction_uses_the_training_mean(run, step, params, degree):
    training, new = ROWS[:6], ROWS[6:]
    terms = np.column_stack([np.vander(AXIS / 1000, degree + 1), training.mean(0)])
    solved = np.linalg.lstsq(terms, new.T, rcond=None)[0]
    expected = (new - (terms[:, :-1] @ solved[:-1]).T) / solved[-1][:, None]
    assert_allclose(run(step, training, AXIS, new=new, **params).out, expected, atol=1e-10)


def test_scaling(run):
    scaler = StandardScaler().fit(ROWS[:6])
    assert_allclose(run("scale", ROWS[:6], new=ROWS).out, scaler.transform(ROWS), atol=1e-10)
    assert_allclose(run("scale", ROWS[:6], new=ROWS, method="pareto").out, (ROWS - scaler.mean_) / scaler.scale_**0.5, atol=1e-10)
    assert_allclose(run("scale", ROWS[:6], new=ROWS, method="centre").out, ROWS - scaler.mean_, atol=1e-12)


@pytest.mark.parametrize("shape", [(12, 40), (40, 12)])
def test_pca(run, shape):
    rows, new = np.random.default_rng(0).normal(size=(2, *shape))
    reference, got = PCA(4, svd_solver="full").fit(rows), run("pca", rows, new=new, components=4)
    expected = reference.transform(new)
    assert_allclose(got.out * np.sign(got.out[0] * expected[0]), expected, atol=1e-9)
    assert_allclose(got.findings["explained_variance"], 100 * reference.explained_variance_ratio_)


def test_indicators(run):
    def area(low, high):
        inside = (AXIS >= low) & (AXIS <= high)
        return integrate.trapezoid(ROWS[:, inside], AXIS[inside])

    got = run("indicators", ROWS, AXIS, indicators={
        "ratio": {"ratio": [{"area": [2800, 3050]}, {"sum": [{"area": [1590, 1700]}, {"area": [1480, 1590]}]}]},
        "height": {"height": 1453}, "peak": {"height": [1600, 1700]}, "width": {"width": [1590, 1700]}})
    widths = [signal.peak_widths(row, [row.argmax()], 0.25, (row.max(keepdims=True), np.array([0]), np.array([399])))[0][0]
              for row in ROWS]
    assert got.layout["features"] == ["ratio", "height", "peak", "width"]
    assert_allclose(got.out.T, [area(2800, 3050) / (area(1590, 1700) + area(1480, 1590)),
                                [np.interp(1453, AXIS, row) for row in ROWS], ROWS.max(1), np.array(widths) * STEP])


@pytest.mark.parametrize("expression, message", [
    ({"area": [100, 200]}, "100 to 200 is needed"), ({"height": 5}, "does not cover 5"), ({"size": 1}, "one of area"),
    ({"ratio": [{"height": 900}]}, "a list of two"), ({"sum": [{"height": 900}] * 70}, "at most 64 terms")])
def test_a_bad_indicator_is_named(run, expression, message):
    with pytest.raises(ValueError, match=f"`mine`.*{message}"):
        run("indicators", ROWS, AXIS, indicators={"mine": expression})

import numpy as np
import pytest
from numpy.testing import assert_allclose
from pytest import approx
from scipy import interpolate, optimize

import cohorts

RAW = cohorts.eems(controls=6, cases=6)
CLEAN = cohorts.eems(controls=8, cases=8, rank=3, scatter=False, noise=0.05)
AXES = {"emission": RAW.emission, "excitation": RAW.excitation}


def flat(cube):
    return cube.reshape(len(cube), -1)


def holed(cube, share=0.15):
    return np.where(np.random.default_rng(0).random(cube.shape) < share, np.nan, cube)


def loadings(findings):
    return [np.array([component[mode] for component in findings["components"]]) for mode in ("emission", "excitation")]


def basis_of(findings):
    return flat(np.einsum("fj,fk->fjk", *loadings(findings)))


def bands(excitation):
    raman, emission = 1e7 / (1e7 / excitation - 3400), RAW.emission
    return ((abs(emission - excitation) <= 12) | (abs(emission - 2 * excitation) <= 12) | (abs(emission - raman) <= 10)
            | (abs(emission - 2 * raman) <= 10)) & (emission >= excitation)


def test_crop(run):
    cropped = run("crop", flat(RAW.values), AXES, emission=[400, 500], excitation=[270, 300])
    assert np.array_equal(cropped.out, flat(RAW.values[:, 20:41, 2:6])) and cropped.layout["excitation"] == [270, 280, 290, 300]


def test_scatter_is_filled_as_scipys_pchip_does(run):
    filled, missing = (run("scatter", flat(RAW.values), AXES, fill=fill).out.reshape(RAW.values.shape)
                       for fill in ("interpolate", "missing"))
    for k, excitation in enumerate(RAW.excitation):
        cut, dark = bands(excitation), RAW.emission < excitation
        kept = ~cut & ~dark
        curve = interpolate.PchipInterpolator([excitation, *RAW.emission[kept]], [0, *RAW.values[0, kept, k]])
        assert_allclose(filled[0, ~dark, k], curve(RAW.emission[~dark]), atol=1e-9)
        assert np.array_equal(np.isnan(missing[0, :, k]), cut) and not filled[:, dark, k].any() and not missing[:, dark, k].any()


def test_a_band_beside_a_missing_cell_is_not_guessed(run):
    cube = RAW.values[:1].copy()
    cube[0, RAW.emission == 485, 0] = np.nan
    scan = run("scatter", flat(cube), AXES).out.reshape(cube.shape)[0, :, 0]
    assert RAW.emission[np.isnan(scan)].tolist() == [485, 490, 495, 500, 505, 510]


def test_msc_normalisation_and_unfolding_with_missing_cells(run):
    rows = flat(holed(RAW.values))
    present, mean = ~np.isnan(rows[0]), np.nanmean(rows, 0)
    gain, offset = np.polyfit(mean[present], rows[0, present], 1)
    assert_allclose(run("msc", rows, AXES).out[0], (rows[0] - offset) / gain, atol=1e-9)
    assert_allclose(run("vector-normalise", rows, AXES).out, rows / np.nansum(rows**2, 1, keepdims=True) ** 0.5)
    assert_allclose(run("peak-normalise", rows, AXES).out, rows / np.nanmax(rows, 1, keepdims=True))
    unfolded = run("unfold", rows, AXES)
    assert_allclose(unfolded.out, np.where(np.isnan(rows), mean, rows))
    assert unfolded.layout["features"][1] == "ex 260 em 300"
    with pytest.raises(ValueError, match="pca cannot work with missing values"):
        run("pca", rows, AXES)


def plain_als(cube, rank):
    """Textbook unconstrained ALS, started from the truth's neighbourhood."""
    modes = [CLEAN.amounts, *(np.linalg.svd(flat(np.moveaxis(cube, m, 0)), False)[0][:, :rank] for m in (1, 2))]
    for _ in range(3000):
        for m, formula in (1, "ijk,if,kf->jf"), (2, "ijk,if,jf->kf"), (0, "ijk,jf,kf->if"):
            a, b = (modes[other] for other in range(3) if other != m)
            modes[m] = np.einsum(formula, cube, a, b, optimize=["einsum_path", (0, 1), (0, 1)]) @ np.linalg.inv(a.T @ a * (b.T @ b))
    return ((cube - np.einsum("if,jf,kf->ijk", *modes)) ** 2).sum()


def test_unconstrained_parafac_reaches_the_optimum_of_plain_als(run):
    got = run("parafac", flat(CLEAN.values), AXES, components=3, non_negative=False, tolerance=1e-10)
    residual = ((flat(CLEAN.values) - got.out @ basis_of(got.findings)) ** 2).sum()
    assert residual == approx(plain_als(CLEAN.values, 3), rel=1e-7) == got.findings["residual_sum_of_squares"]
    assert got.findings["explained_variance"] == approx(100 - 100 * residual / (CLEAN.values**2).sum())
    assert got.findings["converged"] and not got.findings["degenerate"]


@pytest.mark.parametrize("share_missing", [0, 0.3])
def test_parafac_recovers_the_fluorophores_and_projects_by_nnls(run, share_missing):
    cube, new = holed(CLEAN.values, share_missing), flat(holed(RAW.values - 1, share_missing))
    got = run("parafac", flat(cube), AXES, new=np.vstack([flat(cube), new]), components=3)
    peaks = [(component["excitation_peak"], component["emission_peak"]) for component in got.findings["components"]]
    order = [peaks.index(dye[:2]) for dye in cohorts.FLUOROPHORES[:3]]
    assert_allclose(got.out[:16, order], CLEAN.amounts * [9, 3, 4], rtol=0.03)
    assert min(mode.min() for mode in loadings(got.findings)) >= 0
    basis = basis_of(got.findings)
    expected = [optimize.nnls(basis[:, ~np.isnan(row)].T, row[~np.isnan(row)])[0] for row in new]
    assert_allclose(got.out[16:], expected, atol=1e-8)


def test_projection_holds_scores_at_zero(run):
    got = run("parafac", flat(CLEAN.values), AXES, components=3)
    basis = basis_of(got.findings)
    new = np.random.default_rng(1).normal(size=(40, 3)) @ basis
    scores = run("parafac", flat(CLEAN.values), AXES, new=new, components=3).out
    assert_allclose(scores, [optimize.nnls(basis.T, row)[0] for row in new], atol=1e-8)
    assert (scores == 0).any() and (scores > 0).any()


def test_degeneracy_is_detected(run):
    """A tensor of rank 3 that rank 2 can only approach, with two components that grow and cancel."""
    (a, b), (c, d), (e, f) = (np.random.default_rng(n).normal(size=(2, n)) for n in (12, 111, 11))
    cube = sum(np.einsum("i,j,k->ijk", *vectors) for vectors in [(a, c, f), (a, d, e), (b, c, e)])
    assert run("parafac", flat(cube), AXES, components=2, non_negative=False).findings["degenerate"]


def test_tucker3_against_plain_orthogonal_iteration(run):
    cube = RAW.values
    modes = [np.linalg.svd(flat(np.moveaxis(cube, m, 0)), False)[0][:, :4] for m in range(3)]
    for _ in range(1000):
        for m, formula in enumerate(["ijk,jq,kr->iqr", "ijk,ip,kr->jpr", "ijk,ip,jq->kpq"]):
            reduced = np.einsum(formula, cube, *(modes[other] for other in range(3) if other != m), optimize=True)
            modes[m] = np.linalg.svd(flat(reduced), False)[0][:, :4]
    core = np.einsum("ijk,ip,jq,kr->pqr", cube, *modes, optimize=True)
    got = run("tucker3", flat(cube), AXES, components=4, tolerance=1e-12)
    assert got.findings["explained_variance"] == approx(100 * (core**2).sum() / (cube**2).sum(), rel=1e-9)
    assert_allclose(abs(got.out), abs(modes[0]) * np.linalg.norm(flat(core), axis=1), atol=1e-3)


def test_tucker3_with_missing_cells(run):
    whole, partial = (run("tucker3", flat(cube), AXES, components=3).out for cube in (CLEAN.values, holed(CLEAN.values)))
    assert abs(abs(partial) - abs(whole)).max() < 0.005 * abs(whole).max()

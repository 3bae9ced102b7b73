import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy import optimize, special, stats
from sklearn.cross_decomposition import PLSRegression
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.svm import SVC


def problem(seed, n=70, features=8, signal=0.8):
    rng = np.random.default_rng(seed)
    labels = (rng.random(n) < 0.45).astype(int)
    rows, new = rng.normal(size=(2, n, features))
    rows[:, :3] += signal * labels[:, None]
    mixing = np.eye(features) + rng.normal(0, 0.25, (features, features))
    return rows @ mixing + 5, labels, new @ mixing + 5


@pytest.mark.parametrize("seed", range(25))
def test_backward_wald_against_statsmodels(run, seed):
    rows, labels, new = problem(seed, n=90, features=12, signal=0.5)
    kept = list(range(12))
    while True:
        fit = sm.Logit(labels, sm.add_constant(rows[:, kept])).fit(disp=False, tol=1e-12)
        if fit.pvalues[1:].max() <= 0.1 or len(kept) == 1:
            break
        del kept[fit.pvalues[1:].argmax()]
    got = run("backward-wald", rows, labels=labels, new=new)
    terms = got.findings["coefficients"]
    assert [term["term"] for term in terms] == [*map(str, kept), "constant"] and not got.findings["firth"]
    for name, expected in ("coefficient", fit.params), ("standard_error", fit.bse), ("wald", fit.tvalues**2), ("p", fit.pvalues):
        assert_allclose([term[name] for term in terms], np.roll(expected, -1), rtol=1e-5)
    assert_allclose(got.out[:, 0], fit.params[0] + new[:, kept] @ fit.params[1:], atol=1e-7)


@pytest.mark.parametrize("partly", [False, True])
def test_separated_classes_get_firths_estimate(run, partly):
    rows, labels, _ = problem(1, n=30, features=2, signal=0 if partly else 9)
    if partly:
        rows[:, 0] = labels * (np.arange(30) % 2)
    design = sm.add_constant(rows - rows.mean(0))

    def penalised_loss(beta):
        chance = special.expit(design @ beta)
        information = design.T @ (design * (chance * (1 - chance))[:, None])
        return -np.log(np.where(labels, chance, 1 - chance)).sum() - np.linalg.slogdet(information)[1] / 2

    best = optimize.minimize(penalised_loss, np.zeros(3), method="Nelder-Mead", options={"xatol": 1e-9, "fatol": 1e-13})
    got = run("backward-wald", rows, labels=labels, remove_above=1)
    assert got.findings["firth"]
    assert_allclose(got.out[:, 0], design @ best.x, atol=1e-4)


def test_backward_wald_drops_constant_and_repeated_features(run):
    rows, labels, _ = problem(2, features=3)
    padded = np.column_stack([rows, np.ones(70), 2 * rows[:, 0]])
    got = run("backward-wald", padded, labels=labels, remove_above=1)
    assert got.findings["removed"] == ["3", "4"]
    assert_allclose(got.out, run("backward-wald", rows, labels=labels, remove_above=1).out, atol=1e-8)


@pytest.mark.parametrize("features", [6, 120])
def test_lda(run, features):
    rows, labels, new = problem(3, features=features)
    expected = LinearDiscriminantAnalysis().fit(rows, labels).decision_function(new)
    assert_allclose(run("lda", rows, labels=labels, new=new, shrinkage=0).out[:, 0], expected, atol=1e-7)


def test_lda_shrinks_towards_the_diagonal(run):
    rows, labels, new = problem(4, features=100)
    means = np.array([rows[labels == c].mean(0) for c in (0, 1)])
    pooled = (rows - means[labels]).T @ (rows - means[labels]) / 68
    weights = np.linalg.solve(0.7 * pooled + 0.3 * np.diag(np.diag(pooled)), means[1] - means[0])
    expected = (new - means.mean(0)) @ weights + special.logit(labels.mean())
    assert_allclose(run("lda", rows, labels=labels, new=new, shrinkage=0.3).out[:, 0], expected, atol=1e-8)


@pytest.mark.parametrize("ridge", [0, 0.2])
def test_qda(run, ridge):
    rows, labels, new = problem(7, features=5)
    centre, spread = rows.mean(0), rows.std(0)
    reference = QuadraticDiscriminantAnalysis(reg_param=ridge).fit((rows - centre) / spread, labels)
    expected = reference.decision_function((new - centre) / spread)
    assert_allclose(run("qda", rows, labels=labels, new=new, ridge=ridge).out[:, 0], expected, atol=1e-8)


def test_qda_pools_the_covariance_of_a_small_class(run):
    rows, _, new = problem(8, n=44, features=6)
    labels = (np.arange(44) < 4).astype(int)
    large, small = (np.cov(rows[labels == c].T) for c in (0, 1))
    blended = small / 6 + (39 * large + 3 * small) / 42 * 5 / 6
    odds = [stats.multivariate_normal(rows[labels == c].mean(0), cov).logpdf(new) for c, cov in enumerate([large, blended])]
    assert_allclose(run("qda", rows, labels=labels, new=new, ridge=0).out[:, 0], odds[1] - odds[0] + np.log(0.1), atol=1e-7)


@pytest.mark.parametrize("components", [1, 3, 10])
def test_pls_da_and_its_vip(run, components):
    rows, labels, new = problem(5, features=90)
    reference = PLSRegression(components, scale=False).fit(rows, 2.0 * labels - 1)
    got = run("pls-da", rows, labels=labels, new=new, components=components)
    explained = reference.y_loadings_[0] ** 2 * (reference.x_scores_**2).sum(0)
    assert_allclose(got.out, reference.predict(new).reshape(-1, 1), atol=1e-8)
    assert_allclose(got.findings["vip"], np.sqrt(90 * reference.x_weights_**2 @ explained / explained.sum()), atol=1e-8)


@pytest.mark.parametrize("first_label", [0, 1])
@pytest.mark.parametrize("ours, theirs", [
    ({"kernel": "linear", "C": 0.5}, {"kernel": "linear", "C": 0.5}), ({}, {}),
    ({"gamma": 0.3, "C": 10}, {"gamma": 0.3, "C": 10}),
    ({"kernel": "polynomial", "degree": 2}, {"kernel": "poly", "degree": 2, "coef0": 1})])
def test_svm(run, ours, theirs, first_label):
    rows, labels, new = problem(6)
    labels[0] = first_label
    expected = SVC(tol=1e-6, **theirs).fit(rows - 5, labels).decision_function(new - 5)
    assert_allclose(run("svm", rows - 5, labels=labels, new=new - 5, **ours).out[:, 0], expected, atol=0.01)

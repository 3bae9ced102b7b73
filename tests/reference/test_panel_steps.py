import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import special, stats
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_selection import RFE
from sklearn.impute import KNNImputer, SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.manifold import TSNE, trustworthiness
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import LinearSVC

import cohorts

PANEL = cohorts.panel(size=70, peptides=40)
NAMED = {"features": PANEL.peptides}
ROWS, LABELS = stats.zscore(PANEL.values), np.repeat([0, 1], 70)
HOLED = np.where(np.random.default_rng(1).random(ROWS.shape) < np.linspace(0, 0.35, 40), np.nan, PANEL.values)
EXACT = {"linear-svm": LinearSVC(dual=False, tol=1e-10, max_iter=10**5), "logistic": LogisticRegression(tol=1e-10, max_iter=10**5)}


def test_logarithms(run):
    assert_allclose(run("log", PANEL.values, NAMED, base=10, offset=1).out, np.log10(PANEL.values + 1))
    assert_allclose(run("log", ROWS, {**NAMED, "scale": "log"}).out, ROWS)
    assert np.isnan(run("log", np.array([[0.0, 4]]), {"features": ["a", "b"]}).out).tolist() == [[True, False]]
    with pytest.raises(ValueError, match="PEP.* has no logarithm"):
        run("log", ROWS, NAMED)


def test_missing_values(run):
    assert run("missing-filter", HOLED, NAMED).layout["features"] == list(np.array(PANEL.peptides)[np.isnan(HOLED).mean(0) <= 0.2])
    training, new = HOLED[:100], HOLED[100:]
    assert_allclose(run("impute", training, NAMED, new=new, method="median").out,
                    SimpleImputer(strategy="median").fit(training).transform(new))
    mean, sd = np.nanmean(training, 0), np.nanstd(training, 0)
    assert_allclose(run("impute-neighbours", training, NAMED, new=new).out,
                    mean + sd * KNNImputer(n_neighbors=10).fit((training - mean) / sd).transform((new - mean) / sd))


def test_named_features_and_ratios(run):
    assert_allclose(run("keep", ROWS, NAMED, features=["pep03", "PEP01"]).out, ROWS[:, [1, 3]])
    assert_allclose(run("drop", ROWS, NAMED, features=["PEP00"]).out, ROWS[:, 1:])
    assert_allclose(run("ratios", ROWS, NAMED, ratios=["PEP01 / PEP02"]).out, np.column_stack([ROWS, ROWS[:, 1] / ROWS[:, 2]]))
    assert_allclose(run("ratios", ROWS, {**NAMED, "scale": "log"}, ratios=["PEP01/PEP02"], only=True).out[:, 0],
                    ROWS[:, 1] - ROWS[:, 2])
    with pytest.raises(ValueError, match="names PEP99"):
        run("keep", ROWS, NAMED, features=["PEP99"])


@pytest.mark.parametrize("subjects", [slice(None), slice(55, 85)])
def test_the_linear_svm(run, subjects):
    rows, labels = stats.zscore(ROWS[subjects]), LABELS[subjects]
    assert_allclose(run("linear-svm", rows, NAMED, labels).out[:, 0], EXACT["linear-svm"].fit(rows, labels).decision_function(rows),
                    atol=1e-4)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("classes", [2, 3])
def test_elimination_and_intersection(run, seed, classes):
    cohort = cohorts.panel(seed, size=70, peptides=40)
    rows, labels = stats.zscore(cohort.values), LABELS + (classes > 2) * (cohort.stages == 4)
    EXACT["logistic"].multi_class = "ovr"
    kept = {name: set(np.array(PANEL.peptides)[RFE(model, n_features_to_select=14).fit(rows, labels).support_]) for name,
            model in EXACT.items()}
    got = run("intersect", rows, NAMED, labels, selections=[{"step": "rfe", "learner": {"learner": name}} for name in EXACT])
    assert list(map(set, got.findings["selections"])) == list(kept.values())
    assert set(got.layout["features"]) == kept["linear-svm"] & kept["logistic"] and got.findings["agreed"]


def test_elimination_over_any_linear_learner(run):
    expected = RFE(LinearDiscriminantAnalysis(), n_features_to_select=5).fit(ROWS, LABELS).support_
    assert_allclose(run("rfe", ROWS, NAMED, LABELS, learner={"learner": "lda"}, keep=5).out, ROWS[:, expected])
    with pytest.raises(ValueError, match="knn is not linear"):
        run("rfe", ROWS, NAMED, LABELS, learner={"learner": "knn"})


def test_elimination_finds_the_markers_among_many_features(run):
    cohort = cohorts.panel(size=70, peptides=700)
    kept = run("rfe", stats.zscore(cohort.values), {"features": cohort.peptides}, LABELS, new=cohort.values[:1]).layout["features"]
    assert len(kept) == 14 and {"PEP00", "PEP01", "PEP02", "PEP03"} <= set(kept)


def test_selections_that_share_nothing_give_their_union(run):
    rows = np.column_stack([LABELS + ROWS[:, 20] / 9, 50 * ROWS[:, 21], ROWS[:, 22]])
    got = run("intersect", rows, {"features": list("abc")}, LABELS,
              selections=[{"step": "select", "score": "f", "top": 1}, {"step": "variance-filter", "top": 1}])
    assert got.layout["features"] == ["a", "b"] and not got.findings["agreed"]


def test_tsne_keeps_neighbours_as_scikit_learn_does_and_places_new_rows_among_their_own(run):
    rows, new = ROWS[::2, :8], ROWS[1::2, :8]
    out = run("tsne", rows, new=np.vstack([rows, new])).out
    theirs = TSNE(perplexity=23, method="exact", random_state=0).fit_transform(rows)
    assert trustworthiness(rows, out[:70]) > trustworthiness(rows, theirs) - 0.01
    on_map, in_full = (KNeighborsClassifier().fit(a, LABELS[::2]).predict(b) for a, b in ((out[:70], out[70:]), (rows, new)))
    assert np.mean(on_map == in_full) > 0.92


def log_likelihood(z, markers, cluster):
    """Of an order that gives each marker its cluster; -1 leaves it out."""
    normal, abnormal = (stats.norm.logpdf(z, *np.array([list(m[kind].values()) for m in markers]).T)
                        for kind in ("normal", "abnormal"))
    weight = np.array([m["normal_weight"] for m in markers])
    alone = np.logaddexp(np.log(weight) + normal, np.log1p(-weight) + abnormal)
    stages = [np.where(cluster < 0, alone, np.where(cluster < k, abnormal, normal)).sum(1) for k in range(cluster.max() + 2)]
    return (special.logsumexp(stages, 0) - np.log(len(stages))).sum(), special.softmax(stages, 0).T


@pytest.mark.parametrize("pattern, sizes", [((0, 0, 1, 2, 2), [2, 1, 2]), ((0, 1, 1, -1, -1), [1, 2])])
def test_the_event_model_enumerates_and_samples_the_same_posterior(run, pattern, sizes):
    z, named = stats.zscore(PANEL.values[:, [0, 1, 2, 3, 6]]), {"features": list("abcde")}
    exact, sampled = (run("event-model", z, named, LABELS, clusters=sizes, left_out=pattern.count(-1), search=search,
                          mixtures="pooled")
                      for search in ("enumerate", "mcmc"))
    orders = np.array(sorted(set(itertools.permutations(pattern))))
    likelihoods = np.array([log_likelihood(z, exact.findings["markers"], order)[0] for order in orders])
    posterior, best = special.softmax(likelihoods), orders[likelihoods.argmax()]
    positions = np.array([posterior @ (orders == k) for k in range(len(sizes))]).T
    assert 0.02 < posterior.max() < 0.98
    for got, tolerance in (exact, 1e-9), (sampled, 0.02):
        assert got.findings["order"] == [[name for name, own in zip("abcde", best) if own == k] for k in range(len(sizes))]
        assert got.findings["log_likelihood"] == pytest.approx(likelihoods.max(), abs=1e-7)
        assert_allclose(list(got.findings["positional_variance"].values()), positions, atol=tolerance)
        assert got.findings["posterior"] == pytest.approx(posterior.max(), abs=tolerance)
    expected_stage = log_likelihood(z, exact.findings["markers"], best)[1] @ np.arange(len(sizes) + 1)
    assert_allclose(exact.out[:, 0], special.logit(expected_stage / len(sizes)), atol=1e-6)

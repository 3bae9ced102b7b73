import subprocess

import numpy as np
import pytest
from pytest import approx
from scipy import spatial, stats
from sklearn import metrics
from statsmodels.stats.proportion import proportion_confint


@pytest.mark.filterwarnings("ignore:Sample size too small")
@pytest.mark.parametrize("sizes", [(3, 4), (8, 8), (5, 40), (30, 45), (70, 80)])
@pytest.mark.parametrize("decimals", [0, 9])
def test_two_group_tests(ask, sizes, decimals):
    rng = np.random.default_rng(sum(sizes))
    a, b = (rng.normal(shift, 2, n).round(decimals) for shift, n in zip((1, 0), sizes))
    got = ask(a=a, b=b)
    assert list(got["student"].values()) == approx(list(stats.ttest_ind(a, b)))
    assert list(got["mann_whitney"].values()) == approx(list(stats.mannwhitneyu(a, b)))
    assert list(got["pearson"].values()) == approx(list(stats.pearsonr(a, b[:len(a)])))
    partners = b[:len(a)]
    tied = len({*abs(a - partners), 0}) <= len(a)
    assert list(got["paired_t"].values()) == approx(list(stats.ttest_rel(a, partners)))
    assert list(got["wilcoxon"].values()) == approx(list(stats.wilcoxon(a, partners, method="approx" if tied else "auto")))
    assert list(got["kruskal"].values()) == approx(list(stats.kruskal(a, b[:len(b) // 2], b[len(b) // 2:])))
    assert list(got["kendall"].values()) == approx(list(stats.kendalltau(a, partners)))
    assert got["first"]["quartiles"] == approx(np.quantile(a, [0.25, 0.5, 0.75]))
    assert (got["first"]["mean"], got["first"]["sd"]) == approx((a.mean(), a.std(ddof=1)))


@pytest.mark.parametrize("decimals", [0, 9])
def test_auc_and_delongs_variance(ask, decimals):
    rng = np.random.default_rng(1)
    labels = np.repeat([0, 1], [23, 31])
    scores = (rng.normal(size=54) + labels).round(decimals)
    wins = np.sign(np.subtract.outer(scores[labels == 1], scores[labels == 0])) / 2 + 0.5
    got = ask(rows=scores[:, None], labels=labels)
    assert got["auc"] == approx(metrics.roc_auc_score(labels, scores))
    assert got["variance"] == approx(wins.mean(1).var(ddof=1) / 31 + wins.mean(0).var(ddof=1) / 23)
    assert got["sensitivity_at_a_fifth"] == approx(np.interp(0.2, *metrics.roc_curve(labels, scores)[:2]), abs=1e-6)


def test_kennard_stone(ask):
    points = np.random.default_rng(2).normal(size=(25, 4))
    distances = spatial.distance_matrix(points, points)
    picked = list(np.unravel_index(distances.argmax(), distances.shape))
    while len(picked) < 25:
        picked.append(distances[:, picked].min(1).argmax())
    assert ask(rows=points, labels=np.arange(25) % 2)["kennard_stone"] == picked


def test_figures_of_a_confusion_matrix_against_scikit_learn(ask):
    truth, called = np.repeat([1, 1, 0, 0], [33, 12, 10, 30]), np.repeat([1, 0, 1, 0], [33, 12, 10, 30])
    got = ask(tp=33, fn=12, fp=10, tn=30)
    for name, figure in [("accuracy", metrics.accuracy_score), ("balanced_accuracy", metrics.balanced_accuracy_score),
                         ("ppv", metrics.precision_score), ("sensitivity", metrics.recall_score), ("f1", metrics.f1_score),
                         ("mcc", metrics.matthews_corrcoef), ("f2", lambda *both: metrics.fbeta_score(*both, beta=2))]:
        assert got[name]["low"] < got[name]["value"] == approx(figure(truth, called)) and got[name]["high"] > got[name]["value"]
    assert (got["npv"]["low"], got["npv"]["high"]) == approx(proportion_confint(30, 42, method="wilson"))


def test_derived_intervals_against_simulation(ask):
    rng = np.random.default_rng(3)
    sensitivity, specificity = rng.beta(33.5, 12.5, 200_000), rng.beta(30.5, 10.5, 200_000)
    got = ask(tp=33, fn=12, fp=10, tn=30)
    for name, draws in ("youden", sensitivity + specificity - 1), ("lr_positive", sensitivity / (1 - specificity)):
        assert (got[name]["low"], got[name]["high"]) == approx(np.quantile(draws, [0.025, 0.975]), rel=0.02)


def test_tests_on_tables_against_r(ask):
    rng = np.random.default_rng(4)
    tables = [rng.poisson(rng.uniform(1, most, shape)) + 1 for shape, most in
              [((2, 2), 9), ((2, 2), 200), ((2, 6), 30), ((3, 3), 12), ((4, 3), 6), ((4, 4), 3)]]
    script = "".join(f"x <- matrix(c({','.join(map(str, x.flat))}), {len(x)}, byrow=TRUE);"
                     "both <- function(t) c(t$statistic, t$p.value);"
                     "cat(format(digits=15, c(fisher.test(x, workspace=2e7)$p.value, both(chisq.test(x)),"
                     "if (nrow(x) == ncol(x)) both(mcnemar.test(x)))), '\\n')\n" for x in tables)
    lines = subprocess.run(["Rscript", "-"], input=script, text=True, capture_output=True, check=True).stdout.splitlines()
    assert len(lines) == len(tables)
    for table, line in zip(tables, lines):
        got = ask(counts=table.ravel(), height=len(table), draws=99999)
        assert [got["fisher"], *got["chi_square"].values(), *got.get("bowker", {}).values()] == approx(np.array(line.split(), float))
        assert not got["simulated"]


def test_fishers_test_is_simulated_where_the_tables_are_too_many(ask):
    table = np.array([[30, 22, 25, 21], [19, 31, 24, 28], [25, 24, 33, 20]])
    exact, drawn = (ask(counts=table.ravel(), height=3, draws=draws) for draws in (10**6, 2000))
    assert drawn["simulated"] and not exact["simulated"] and drawn["fisher"] == approx(exact["fisher"], abs=0.03)
    padded = ask(counts=np.pad(table, 1).ravel(), height=5, draws=10**6)
    assert (padded["fisher"], padded["chi_square"]) == (exact["fisher"], exact["chi_square"])

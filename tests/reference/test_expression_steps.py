import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.feature_selection import f_classif, mutual_info_classif
from sklearn.preprocessing import MinMaxScaler, RobustScaler

from limma import limma

RNG = np.random.default_rng(1)
LABELS = np.arange(40) % 3
ROWS = RNG.normal(8, 1, (40, 200)) + np.outer(LABELS, np.linspace(0, 1.5, 200))


def genes(rows, scale="log", **more):
    return {"features": [f"G{j}" for j in range(rows.shape[1])], "scale": scale, **more}


def test_normexp_matches_limma_on_positive_and_on_negative_backgrounds(run):
    rng = np.random.default_rng(2)
    rows = np.array([rng.normal(background, noise, 3000) + rng.lognormal(5.5, 1.5, 3000)
                     for background, noise in [(100, 10), (40, 25), (-100, 150), (-200, 300), (-300, 500), (0, 400)]])
    expected = limma('t(backgroundCorrect.matrix(t(x), method = "normexp", verbose = FALSE))', x=rows)
    assert_allclose(run("normexp", rows, genes(rows, "intensity")).out, expected, rtol=1e-8)


def test_quantile_normalisation_matches_limma_and_keeps_its_reference(run):
    rows = ROWS.round(1)
    expected = limma("t(normalizeQuantiles(t(x)))", x=rows)
    assert_allclose(run("quantile-normalise", rows, genes(rows)).out, expected, rtol=1e-12)
    assert_allclose(run("quantile-normalise", rows, genes(rows), new=3 * rows[:1] + 50).out, expected[:1], rtol=1e-12)


def test_log_cpm_matches_voom(run):
    counts = RNG.poisson(RNG.lognormal(3, 2, 200), (6, 200)) * 1.0
    assert_allclose(run("log-cpm", counts, genes(counts, "counts")).out, limma("t(voom(t(x))$E)", x=counts), rtol=1e-12)


def test_log2_raises_values_to_its_floor(run):
    rows = np.array([[-5, 0, 0.5, 8.0]])
    assert run("log2", rows, genes(rows, "intensity")).out.tolist() == [[-1, -1, -1, 3]]
    assert run("log2", rows, genes(rows, "intensity"), floor=2).out.tolist() == [[1, 1, 1, 3]]
    with pytest.raises(ValueError, match="log-cpm"):
        run("log2", rows, genes(rows, "counts"))


@pytest.mark.parametrize("score, reference", [
    ("f", lambda: f_classif(ROWS, LABELS)[0]), ("mutual-information", lambda: mutual_info_classif(ROWS, LABELS, random_state=0))])
def test_selection(run, score, reference):
    scores = reference()
    every = run("select", ROWS, genes(ROWS), labels=LABELS, score=score, top=200)
    assert_allclose(every.findings["scores"], scores, atol=1e-9)
    above = scores > scores.mean() + scores.std()
    assert_allclose(run("select", ROWS, genes(ROWS), labels=LABELS, score=score, z=1).out, ROWS[:, above])
    assert_allclose(run("select", ROWS, genes(ROWS), labels=LABELS, score=score, top=9).out, ROWS[:, np.sort(np.argsort(-scores)[:9])])


@pytest.mark.parametrize("method, reference", [("robust", RobustScaler), ("min-max", MinMaxScaler)])
def test_scalers(run, method, reference):
    assert_allclose(run("scale", ROWS[:30], new=ROWS, method=method).out, reference().fit(ROWS[:30]).transform(ROWS), atol=1e-10)


def test_probes_are_averaged_and_genes_filtered(run):
    rows = ROWS[:, :4] * [1, 1, 5, 1]
    layout = genes(rows, symbols=["A", "B", "A", "C"], biotypes=["protein_coding", "lncRNA", "protein_coding", "miRNA"])
    assert_allclose(run("average-probes", rows, layout).out, np.column_stack([rows[:, [0, 2]].mean(1), rows[:, 1], rows[:, 3]]))
    assert_allclose(run("biotype-filter", rows, layout).out, rows[:, [0, 2]])
    assert_allclose(run("variance-filter", rows, layout, top=1).out, rows[:, [2]])

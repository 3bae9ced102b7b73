"""The analyses that build and describe a cohort's groups, and the datasets derived from them."""

import csv

import numpy as np
import pytest
from pytest import approx
from scipy import stats
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_curve
from sklearn.mixture import GaussianMixture
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.multitest import fdrcorrection

import cohorts

MARKERS = [f"PEP{j:02d}" for j in range(8)]
CLASSES = {"positive": "case", "negative": "control"}
COHORT = cohorts.panel(size=100, between=100, peptides=20)
RNG = np.random.default_rng(5)
LABELS = np.array(COHORT.columns["label"])
AGE, SEX = RNG.integers(50, 70, 300) + 4 * (LABELS == "case"), RNG.choice(["F", "M"], 300)
MOCA = np.round(28 - 2 * COHORT.stages + RNG.normal(0, 2, 300))
COHORT.columns.update(age=AGE, sex=SEX, moca=MOCA)


@pytest.fixture
def dataset(admin):
    return admin.dataset(COHORT.csv(), modality="panel")


def figures(test):
    return approx(list(test.values()))


def test_describe(admin, dataset):
    age, sex, _ = admin.analyse(dataset, "describe")["findings"]["table"]
    groups = [AGE[LABELS == label] for label in ("asymptomatic", "case", "control")]
    assert list(stats.kruskal(*groups)) == figures(age["kruskal_wallis"]) and age["groups"]["case"]["mean"] == approx(groups[1].mean())
    pairwise = [stats.mannwhitneyu(groups[a], groups[b]).pvalue for a, b in ((0, 1), (0, 2), (1, 2))]
    assert [test["q"] for test in age["post_hoc"]] == approx(fdrcorrection(pairwise)[1])
    assert list(stats.chi2_contingency(stats.contingency.crosstab(LABELS, SEX)[1])[:2]) == figures(sex["chi_square"])
    ratio, = admin.analyse(dataset, "describe", by="sex", groups=["m", "f"], variables=["PEP00/PEP01"])["findings"]["table"]
    values = COHORT.values[:, 0] / COHORT.values[:, 1]
    assert list(stats.ttest_ind(values[SEX == "M"], values[SEX == "F"])) == approx(list(ratio["t_test"].values()), rel=1e-4)
    for words, fields in (["weight"], {"variables": ["weight"]}), (["two groups"], {"pairs": "subject"}), (["mild"],
                                                                                                           {"groups": ["mild"]}):
        admin.refuse(words, lambda status: admin.analyse(dataset, "describe", status, **fields))


def test_describe_pairs_the_visits_of_a_subject(admin):
    table = cohorts.to_csv([["sample", "subject", "visit", "sex", "A"]] + [[i, i % 40, 1 + i // 40, SEX[i], MOCA[i] + i / 1000]
                                                                           for i in range(80)])
    dataset = admin.dataset(table, modality="panel")
    a, sex = admin.analyse(dataset, "describe", by="visit", pairs="subject", variables=["A", "sex"])["findings"]["table"]
    assert list(stats.ttest_rel(MOCA[:40], MOCA[40:80] + 0.04)) == figures(a["paired_t_test"]) and a["n_pairs"] == 40
    assert mcnemar(stats.contingency.crosstab(SEX[:40], SEX[40:80])[1], exact=False).pvalue == approx(sex["mcnemar_bowker"]["p"])
    once = admin.analyse(dataset, "describe", by="sex")
    assert sum(once["findings"]["groups"].values()) == 40 and "counts once" in once["warnings"][0]


def test_correlate(admin, dataset):
    table = admin.analyse(dataset, "correlate", covariate="MoCA", labels=["case", "control"])["findings"]["table"]
    for row in table:
        assert [row["tau"],
                row["p"]] == approx(list(stats.kendalltau(COHORT.values[:200, COHORT.peptides.index(row["feature"])], MOCA[:200])))
    assert len(table) == 20 and table[0]["tau"] > 0.3 > -0.3 > table[-1]["tau"]
    admin.refuse(["sex", "numeric"], lambda status: admin.analyse(dataset, "correlate", status, covariate="sex"))


@pytest.mark.parametrize("method", ["tsne", "pca"])
def test_embed(admin, dataset, method):
    places = np.array([found["map"]
                       for found in admin.analyse(dataset, "embed", method=method, features=MARKERS)["findings"]["samples"]])
    nearest = np.linalg.norm(places[:, None] - places, axis=2).argsort(1)[:, 1]
    assert np.mean(COHORT.stages[nearest] == COHORT.stages) > 0.7


def test_cutoffs(admin, dataset):
    found = admin.analyse(dataset, "cutoff", variable="PEP02/PEP03")["findings"]
    ratio = COHORT.values[:, 2] / COHORT.values[:, 3]
    mixture = GaussianMixture(2, tol=1e-10, max_iter=5000, reg_covar=0, random_state=0).fit(ratio[:, None])
    assert [component["mean"] for component in found["components"]] == approx(sorted(mixture.means_[:, 0]), abs=1e-3)
    assert mixture.predict_proba([[found["cutoff"]]])[0, 0] == approx(0.5, abs=0.01)
    assert found["counts"]["above"] == sum(ratio > found["cutoff"])
    found = admin.analyse(dataset, "cutoff", variable="moca", **CLASSES)["findings"]
    false_alarms, hits, thresholds = roc_curve(LABELS[:200] == "case", -MOCA[:200])
    assert (found["cutoff"], found["positive_side"]) == (0.5 - thresholds[np.argmax(hits - false_alarms)], "below")
    assert found["apparent"]["youden"] == approx(max(hits - false_alarms))


def test_groups_are_built_by_a_cutoff_and_a_matching(admin, dataset):
    cutoff = admin.analyse(dataset, "cutoff", variable="PEP02/PEP03")
    rules = [{"label": "positive", "where": {"label": "asymptomatic", "cutoff": "above"}}]
    grouped = admin.derive(dataset, cutoff=cutoff["id"], labels=rules, filter={"label": {"not": "asymptomatic"}, "age": {"min": 51}})
    above = COHORT.values[:, 2] / COHORT.values[:, 3] > cutoff["findings"]["cutoff"]
    assert grouped["labels"]["positive"] == sum((above & (AGE > 50))[200:]) and set(grouped["labels"]) == {"case", "control",
                                                                                                           "positive"}
    assert grouped["covers"]["shape"] == [18] and "PEP02" in grouped["covariates"] and grouped["lineage"]["dataset"] == dataset["id"]

    match = admin.analyse(grouped, "match", covariates=["age", "sex"], groups=["control", "case"], caliper=0.2)
    assert abs(match["findings"]["balance"][0]["after"]) < 0.1 < abs(match["findings"]["balance"][0]["before"])
    matched = admin.derive(grouped, match=match["id"], name="matched")
    assert matched["labels"] == dict.fromkeys(["case", "control"], match["findings"]["n_sets"]) and match["findings"]["n_sets"] > 50
    age, sex = admin.analyse(matched, "describe", pairs="match", variables=["age", "sex"])["findings"]["table"]
    assert sex["counts"]["case"] == sex["counts"]["control"] and age["n_pairs"] == match["findings"]["n_sets"]
    assert admin.get(f"/v1/datasets/{dataset['id']}") == dataset and admin.get("/v1/audit/verify")["intact"]


def test_a_dataset_is_derived_from_a_models_calls(admin, dataset):
    model = admin.train(dataset, "panel-rfe", negative="control", validation={"repeats": 1, "permutations": 0})
    derived = admin.derive(dataset, model=model["id"], labels="call", filter={"age": {"below": 200}},
                           exclude=COHORT.columns["subject"][:200])
    assert derived["labels"] == model["findings"]["left_out"]["asymptomatic"]["calls"] and derived["lineage"]["model_labelled"]
    assert COHORT.columns["subject"][0] not in str(derived)


def test_what_made_a_label_is_remembered_through_several_derivations(admin, dataset):
    relabelled = admin.derive(admin.derive(dataset, cutoff={"variable": "PEP09", "at": 10}), labels="cutoff")
    assert "PEP09" in relabelled["covariates"] and relabelled["covers"]["shape"] == [19]
    quick = {"negative": "control", "validation": {"repeats": 1, "permutations": 0}}
    called = admin.derive(admin.derive(dataset, model=admin.train(dataset, "panel-rfe", **quick)["id"]), labels="call")
    assert "model-labelled" in str(admin.train(admin.derive(called), "panel-rfe", **quick)["warnings"])


def test_a_sheet_corrects_a_dataset_of_any_modality(admin):
    cubes = cohorts.eems(controls=3, cases=3, emission_step=20)
    dataset = admin.dataset(cubes.files(), modality="eem", parts={"samples": cubes.sheet(), "blank": cubes.files()})
    sheet = "Sample;Label;site\nS000-1;case;north\nS001-1;;south\n"
    derived = admin.expect(201, "POST", f"/v1/datasets/{dataset['id']}/derive", files={"samples": sheet}, data={"exclude": "S002"})
    assert (derived["labels"], derived["n_samples"], derived["covariates"]) == ({"case": 4}, 5, ["site"])
    blanked = admin.analyse(derived, "decompose", 422, components=1, steps=[{"step": "subtract-blank"}])
    assert "zeros" in blanked["detail"]


@pytest.mark.parametrize("words, fields", [
    (["no sample is left"], {"filter": {"age": {"above": 200}}}), (["`height`"], {"filter": {"height": 2}}),
    (["`sex`", "text"], {"filter": {"sex": {"min": 1}}}), (["cannot name people"], {"filter": {"subject": "S001"}}),
    (["contrl"], {"filter": {"label": ["case", "contrl"]}}), (["another scale"], {"cutoff": {"variable": "PEP00", "at": 0}}),
    (["labels", "`grade`"], {"labels": "grade"}), (["cutoff", "tau"], {"cutoff": {"variable": "tau", "at": 1}}),
    (["`colour`"], {"colour": 1})])
def test_bad_derivations_are_refused(admin, dataset, words, fields):
    admin.refuse(words, lambda status: admin.derive(dataset, status, **fields))


def test_random_panels(admin, dataset):
    found = admin.analyse(dataset, "random-panels", draws=3000, features=MARKERS[:4], **CLASSES)["findings"]
    assert (found["size"], found["n_held_out"], sum(found["histogram"])) == (4, 40, 3000) and found["panel"]["percentile"] > 80
    held = np.array([sample["held_out"] for sample in found["samples"]])
    for panel in found["panel"], found["best"][0], found["best"][-1]:
        x = COHORT.values[:200, [COHORT.peptides.index(name) for name in panel["features"]]]
        x, y = (x - x[~held].mean(0)) / x[~held].std(0), LABELS[:200] == "case"
        scores = LogisticRegression().fit(x[~held], y[~held]).decision_function(x[held])
        assert len(set(panel["features"])) == 4 and panel["auc"] == approx(np.mean(scores[y[held], None] > scores[~y[held]]),
                                                                           abs=0.003)
    admin.refuse(["`size`", "20"], lambda status: admin.analyse(dataset, "random-panels", status, size=21, **CLASSES))


def test_a_panel_that_was_selected_on_noise_ranks_high_only_in_appearance(admin):
    ranks = []
    for seed in range(4):
        noise = admin.dataset(cohorts.panel(seed, effect=0, peptides=200).csv(), modality="panel")
        model = admin.train(noise, "panel-rfe", validation={"folds": 2, "repeats": 1, "permutations": 0})
        found = admin.analyse(noise, "random-panels", draws=500, model=model["id"], **CLASSES)["findings"]
        ranks.append((found["panel"]["percentile"], found["apparent"]["percentile"]))
    assert np.mean(ranks, 0)[0] < 80 and np.mean(ranks, 0)[1] > 90


def test_staging_recovers_the_planted_order(admin):
    for seed in range(8):
        dataset = admin.dataset(cohorts.panel(seed, size=134, peptides=10).csv(), modality="panel")
        found = admin.analyse(dataset, "staging", features=MARKERS, clusters=4, **CLASSES)["findings"]
        assert found["order"] == [MARKERS[k:k + 2] for k in range(0, 8, 2)]
    assert admin.analyse(dataset, "staging", left_out=2, **CLASSES)["findings"]["markers_left_out"] == ["PEP08", "PEP09"]
    admin.refuse(["`clusters`", "add up"], lambda status: admin.analyse(dataset, "staging", status, clusters=[2, 2], **CLASSES))


def test_staging_of_public_csf_markers_agrees_with_kde_ebm(admin, public_data):
    header, *rows = csv.reader((public_data / "panel/csf_craig_schapiro/panel.csv").read_text().splitlines())
    rows = [row for row in rows if row[2] == "Impaired"] + [row for row in rows if row[2] == "Control"][:177]
    dataset = admin.dataset(cohorts.to_csv([header, *rows]), modality="panel")
    classic = ["PAI_1", "GRO_alpha", "TRAIL_R3", "tau", "p_tau", "Ab_42", "MMP10", "Pancreatic_polypeptide"]
    singly, paired = (admin.analyse(dataset, "staging", positive="Impaired", features=classic, clusters=k)["findings"] for k in (8, 4))
    assert singly["order"] == [[name] for name in classic] and singly["log_likelihood"] == approx(-2959.545, abs=0.06)
    assert singly["stages"]["counts"] == {"Control": [60, 35, 14, 13, 6, 16, 13, 6, 14], "Impaired": [6, 3, 4, 1, 3, 8, 11, 9, 46]}
    assert list(map(set, paired["order"])) == [{"TRAIL_R3", "PAI_1"}, {"tau", "p_tau"}, {"Ab_42", "GRO_alpha"}, set(classic[6:])]
    assert (paired["log_likelihood"], paired["posterior"]) == (approx(-2944.435, abs=0.06), approx(0.887, abs=0.001))
    assert paired["stages"]["counts"] == {"Control": [71, 49, 25, 18, 14], "Impaired": [6, 8, 9, 17, 51]}
    tau = next(marker for marker in paired["markers"] if marker["feature"] == "tau")
    assert [*tau["normal"].values(), *tau["abnormal"].values(),
            tau["normal_weight"]] == approx([-0.7057, 0.7002, 0.6432, 0.7751, 0.4757], abs=2e-4)

import copy

import numpy as np
import pytest
from pytest import approx
from scipy import stats
from sklearn.metrics import brier_score_loss, roc_auc_score

import cohorts

QUICK = {"repeats": 1, "permutations": 0}
PCA_LDA = {"modality": "spectrum", "steps": [{"step": "snv"}, {"step": "pca", "components": 6}], "learner": {"learner": "lda"}}


def with_columns(cohort, **columns):
    changed = copy.copy(cohort)
    changed.columns = {**cohort.columns, **columns}
    return changed


def held_out(model, name):
    return np.array([specimen[name] for specimen in model["findings"]["samples"]])


def test_the_merit_is_that_of_the_out_of_fold_scores(admin):
    model = admin.train(admin.dataset(cohorts.spectra(effect=0.8).csv()), PCA_LDA, validation={"repeats": 1, "permutations": 19})
    merit, is_case, called = model["merit"], held_out(model, "class") == "case", held_out(model, "probability") >= 0.5
    assert (model["state"], model["version"], merit["n_subjects"], model["apparent"]) == ("candidate", 1, 30, {})
    assert merit["auc"]["low"] < merit["auc"]["value"] == approx(roc_auc_score(is_case, held_out(model, "score")))
    assert merit["brier"]["value"] == approx(brier_score_loss(is_case, held_out(model, "probability")))
    assert merit["confusion"] == {"tp": sum(is_case & called), "fn": sum(is_case & ~called), "fp": sum(~is_case & called),
                                  "tn": sum(~is_case & ~called)}
    assert np.trapz(merit["roc"]["sensitivity"], merit["roc"]["false_positive_rate"]) == approx(merit["auc"]["value"], abs=0.01)
    null = np.array(model["findings"]["permutation_aucs"])
    assert len(set(null)) > 10 and 0.35 < null.mean() < 0.65
    assert merit["permutation_p"] == approx((1 + sum(null >= merit["auc"]["value"])) / 20)


def test_every_named_recipe_trains_as_it_is_listed(admin, cohort):
    dataset = admin.dataset(cohort.csv())
    recipes = [recipe for recipe in admin.get("/v1/recipes")["items"] if recipe["modality"] == "spectrum"
               and recipe["name"] not in ("spectra-pls", "wavelet-umap-svm")]  # one needs a target, the other minutes
    assert {"ftir-biomarkers", "spectra-pls-da", "spectra-pca-lda", "spectra-svm"} <= {recipe["name"] for recipe in recipes}
    for recipe in recipes:
        named, spelt = (admin.train(dataset, source, validation=QUICK) for source in (recipe["name"], recipe))
        assert named["merit"] == spelt["merit"] and named["merit"]["auc"]["value"] > 0.85, recipe["name"]


def test_a_search_reports_its_choice_and_set_overrides_it(admin, cohort):
    dataset = admin.dataset(cohort.csv())
    model = admin.train(dataset, "spectra-pls-da", validation=QUICK)
    search = model["findings"]["search"]
    best = max(search["candidates"], key=lambda candidate: (round(candidate["inner_auc"], 9), -candidate["inner_loss"]))
    assert search["chosen"] == best["values"] == {"pls-da.components": model["recipe"]["learner"]["components"]}
    assert sum(candidate["folds_that_chose_it"] for candidate in search["candidates"]) == 5
    assert np.mean(np.square(model["findings"]["pls-da"]["vip"])) == approx(1)
    fixed = admin.train(dataset, "spectra-pls-da", validation=QUICK, set={"pls-da.components": 7})
    assert fixed["recipe"]["learner"]["components"] == 7 and "search" not in fixed["findings"]


def test_the_seed_decides_the_splits(admin, cohort):
    dataset = admin.dataset(cohort.csv())
    first, again, other = (admin.train(dataset, PCA_LDA, seed=seed)["findings"]["samples"] for seed in (5, 5, 6))
    assert first == again != other


def test_the_tables_of_the_ftir_study(admin):
    cohort = cohorts.spectra(controls=20, cases=24, replicates=1, effect=1)
    rng, is_case = np.random.default_rng(0), np.arange(44) >= 20
    age, sex, edss = rng.integers(20, 70, 44), rng.choice(["F", "M"], 44), np.where(is_case, np.arange(44) % 6 + 1, "")
    dataset = admin.dataset(with_columns(cohort, age=age, sex=sex, EDSS=edss).csv())
    model = admin.train(dataset, "ftir-biomarkers", validation=QUICK, subgroups=[{"covariate": "edss", "cuts": [2]}, "sex"])
    findings, scores = model["findings"], held_out(model, "score")

    assert len(findings["group_means"]) == 16
    row = findings["group_means"][14]
    summaries = [row["groups"][name][figure] for name in ("case", "control") for figure in ("mean", "sd", "n")]
    assert row["feature"] == "I_2860" and row["t_test"]["p"] == approx(stats.ttest_ind_from_stats(*summaries).pvalue)
    terms = findings["backward-wald"]["coefficients"]
    assert all(term["p"] <= 0.1 and f"[{term['term']}]" in findings["backward-wald"]["linear_predictor"] for term in terms[:-1])
    assert model["apparent"]["resubstitution"]["auc"]["value"] > model["merit"]["auc"]["value"]

    by_edss, by_sex = findings["subgroups"]
    mild = ~is_case | np.isin(edss, ["1", "2"])
    aucs = [group["merit"]["auc"]["value"] for group in by_edss["groups"]]
    assert (by_edss["shared_class"], by_sex["shared_class"]) == ("control", None)
    assert [(group["group"], group["merit"]["n_subjects"]) for group in by_edss["groups"]] == [("<= 2", 28), ("> 2", 36)]
    assert aucs[0] == approx(roc_auc_score(is_case[mild], scores[mild]))
    assert by_edss["differences"][0]["auc_difference"] == approx(aucs[0] - aucs[1]) and 0 < by_edss["differences"][0]["p"] <= 1

    assert findings["scores"]["mann_whitney"]["p"] == approx(stats.mannwhitneyu(scores[is_case], scores[~is_case]).pvalue)
    against = {entry["covariate"]: entry["within"]["case"] for entry in findings["score_against_covariates"]}
    assert against["age"]["pearson"]["p"] == approx(stats.pearsonr(age[is_case], scores[is_case])[1])
    assert against["sex"]["t_test"]["p"] == approx(stats.ttest_ind(*(scores[is_case & (sex == s)] for s in "FM")).pvalue)


def test_other_splits(admin, cohort):
    dataset = admin.dataset(cohort.csv())
    hold_out = admin.train(dataset, PCA_LDA, validation={"method": "hold-out", "test_fraction": 0.4, "apparent": "kennard-stone"})
    assert hold_out["merit"]["n_subjects"] == sum(score is not None for score in held_out(hold_out, "score")) == 12
    assert [part["n_subjects"] for part in hold_out["apparent"]["kennard-stone"].values()] == [22, 4, 4]
    one_out = admin.train(dataset, PCA_LDA, validation={"method": "leave-one-out", "calibration": "boundary"})
    assert one_out["merit"]["n_subjects"] == 30 and "leave-one-out" in one_out["warnings"][0]
    assert (one_out["threshold"]["rule"], one_out["threshold"]["score"]) == ("boundary", approx(0))


def test_group_by_exposes_a_signal_that_belongs_to_the_sites(admin):
    cohort = cohorts.spectra(controls=40, cases=40, replicates=1, effect=0)
    site = np.arange(80) // 5
    cohort.values = cohort.values + np.random.default_rng(1).normal(0, 0.01, (16, 320))[site]
    dataset = admin.dataset(with_columns(cohort, site=site).csv())
    by_subject, by_site = (admin.train(dataset, "spectra-svm", validation={**QUICK, "group_by": unit})["merit"]["auc"]["value"]
                           for unit in (None, "site"))
    assert by_subject > 0.95 and by_site < 0.8


def test_labels_and_visits_decide_who_takes_part(admin):
    cohort = cohorts.spectra(controls=12, cases=12)
    labels = ["other"] * 4 + ["control"] * 20 + ["mild"] * 12 + ["SEVERE"] * 12
    labels[4] = "mild"  # this subject converts at the later visit, which the file lists first
    dataset = admin.dataset(with_columns(cohort, label=labels, visit=["V10", "V2"] * 24).csv())
    request = {"positive": ["Mild", "severe"], "negative": "control", "validation": QUICK}
    first, every = (admin.train(dataset, PCA_LDA, visits=visits, **request) for visits in ("first", "all"))
    assert first["cohort"] == {"n_subjects": 22, "n_specimens": 22, "classes": {"Mild or severe": 12, "control": 10},
                               "labels_left_out": {"other": 2}, "specimens_left_out": 26}
    assert all(samples[0].endswith("-2") for samples in held_out(first, "samples"))
    assert (every["cohort"]["n_specimens"], every["merit"]["n_subjects"]) == (44, 22)


def test_controls_other_days_and_exclusions_stay_out(admin, cohort):
    for columns in {"role": ["qc", "sample"] * 30}, {"collected_at": ["2024-06-01", "2023-01-01"] * 30}:
        model = admin.train(admin.dataset(with_columns(cohort, **columns).csv()), PCA_LDA, validation=QUICK, exclude="S003")
        assert held_out(model, "samples").tolist() == [[f"S{s:03d}-2"] for s in range(30) if s != 3]


def test_one_measurement_under_several_subjects_does_not_leak(admin):
    cohort = cohorts.spectra(controls=30, cases=30, replicates=1, effect=0)
    cohort.values = cohort.values[np.arange(60) // 3]
    model = admin.train(admin.dataset(cohort.csv()), "spectra-svm", validation={"permutations": 0})
    assert model["merit"]["auc"]["value"] < 0.85 and "40 samples are duplicates" in model["warnings"][0]


def test_samples_without_subjects_must_be_declared_independent(admin):
    cohort = cohorts.spectra(replicates=1)
    del cohort.columns["subject"]
    undeclared = admin.dataset(cohort.csv())
    admin.refuse(["independent=true"], lambda status: admin.train(undeclared, PCA_LDA, status))
    assert admin.train(admin.dataset(cohort.csv(), independent="true"), PCA_LDA)["merit"]["n_subjects"] == 30


def with_step(**step):
    return {**PCA_LDA, "steps": [step]}


REFUSED = [
    ({"positive": "sick"}, ['"sick"', "control, case"]), ({"positive": ["case", "control"]}, ["only one class"]),
    ({"negative": "CASE"}, ["both"]), ({"positive": None}, ["`positive` is required"]), ({"foldz": 3}, ["`foldz`"]),
    ({"validation": {"folds": 16}}, ["too few subjects", "has 15"]), ({"validation": {"fold": 2}}, ["validation", "`fold`"]),
    ({"validation": {"repeats": 1.5}}, ["`repeats`", "whole number"]), ({"validation": {"group_by": "site"}}, ["`site`"]),
    ({"recipe": "magic"}, ["`magic`"]), ({"recipe": with_step(step="blur")}, ["`blur`"]), ({"recipe": 7}, ["object"]),
    ({"recipe": with_step(step="pca", component=3)}, ["pca", "`component`"]),
    ({"recipe": with_step(step="pca", components={"search": [2, 0]})}, ["`components`", "from 1"]),
    ({"recipe": with_step(step="savitzky-golay", window={"search": [5, 6]})}, ["odd"]),
    ({"recipe": with_step(step="crop", ranges=[[400, 1800]])}, ["400 to 1800", "850 to 3400"]),
    ({"recipe": {**PCA_LDA, "steps": [{"step": "pca", "components": {"search": [*range(1, 200)]}}] * 2}}, ["10000 candidates"]),
    ({"exclude": ["nobody"]}, ['"nobody"']),
    ({"recipe": {**PCA_LDA, "steps": [{"step": "snv"}, {"step": "parafac"}]}}, ["parafac cannot work on spectrum"]),
    ({"set": {"svm.C": 1}}, ["`svm.C`"]), ({"set": {"pca.colour": 1}}, ["`colour`"]), ({"subgroups": ["age"]}, ["`age`"]),
]


def test_what_cannot_work_is_refused_before_any_job_is_made(admin, cohort):
    dataset = admin.dataset(cohort.csv())
    for fields, words in REFUSED:
        admin.refuse(words, lambda status: admin.train(dataset, status=status, **{"recipe": PCA_LDA, **fields}))
    assert admin.items("/v1/jobs") == admin.items("/v1/models") == []


@pytest.mark.slow
@pytest.mark.parametrize("recipe", ["ftir-biomarkers", "spectra-pls-da", "spectra-pca-lda", "spectra-svm", "spectra-random-forest"])
def test_no_signal_gives_an_auc_near_a_half(admin, recipe):
    datasets = (admin.dataset(cohorts.spectra(seed, 30, 30, 3, effect=0).csv()) for seed in range(12))
    aucs = [admin.train(dataset, recipe, validation={"repeats": 2, "permutations": 0})["merit"]["auc"] for dataset in datasets]
    assert 0.42 < np.mean([auc["value"] for auc in aucs]) < 0.58
    assert sum(auc["low"] < 0.5 < auc["high"] for auc in aucs) >= 10


@pytest.mark.slow
@pytest.mark.parametrize("name, recipe, positive, negative, low, high", [
    ("serum_raman_covid", "spectra-pls-da", "covid", "healthy", 0.93, 1),
    ("brain_atr_ftir", "spectra-svm", ["astrocytoma", "glioblastoma"], "normal", 0, 0.85)])
def test_public_cohorts(admin, public_data, name, recipe, positive, negative, low, high):
    dataset = admin.dataset((public_data / "spectra" / name / "spectra.csv").read_bytes())
    model = admin.train(dataset, recipe, positive=positive, negative=negative, validation={"folds": 5, "repeats": 5})
    assert low <= model["merit"]["auc"]["value"] <= high

"""What comes with each result: its threshold, prevalence, conformal set, refusals, explanation and controls."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

import cohorts
from spoiling import modalities

QUICK = {"repeats": 1, "permutations": 0}
SMALL = {modality.name: modality for modality in modalities(points=1000, emission_step=5, genes=600, side=48)}


def codes(result):
    return [flag["code"] for flag in result["flags"]]


def column(items, name):
    return np.array([item[name] for item in items])


@pytest.fixture(scope="module")
def overlapping(new_study):
    """A study, a cohort whose classes overlap, and 400 new subjects of the same kind."""
    client = new_study()
    return (client, client.dataset(cohorts.spectra(1, 150, 100, 1, 0.6).csv()), cohorts.spectra(2, 200, 200, 1, 0.6, prefix="N"))


def train_and_score(overlapping, **fields):
    client, dataset, new = overlapping
    model = client.train(dataset, "ftir-biomarkers", validation=QUICK, **fields)
    return model, client.upload("/v1/spectra", new.csv(), model=model["id"])["results"]


@pytest.mark.parametrize("figure, label", [("sensitivity", "case"), ("specificity", "control")])
def test_a_required_figure_holds_on_new_subjects(overlapping, figure, label):
    model, results = train_and_score(overlapping, threshold={figure: 0.95})
    calls = column(results, "call")[np.array(overlapping[2].columns["label"]) == label]
    assert np.mean(calls == label) == approx(0.95, abs=0.05) and model["merit"][figure]["value"] == approx(0.95, abs=0.04)
    assert (model["threshold"]["rule"], model["threshold"]["required"]) == (figure, 0.95)
    assert all((result["probability"] >= result["threshold"]) == (result["call"] == "case") for result in results if result["score"])


def test_a_threshold_is_not_measured_on_the_subjects_that_chose_it(admin):
    indices = []
    for seed in range(8):
        dataset = admin.dataset(cohorts.spectra(seed, 20, 20, 1, 0).csv())
        indices.append(admin.train(dataset, "ftir-biomarkers", validation=QUICK, threshold="youden")["merit"]["youden"]["value"])
    assert np.mean(indices) < 0.1  # the best threshold for these very subjects gives about 0.2
    admin.refuse(["`threshold`", "youden"], lambda status: admin.train(dataset, "ftir-biomarkers", status, threshold={"ppv": 0.9}))


def test_conformal_sets_cover_each_class(overlapping):
    model, results = train_and_score(overlapping, coverage=0.95)
    for label in "control", "case":
        sets = [result["conformal"] for result, truth in zip(results, overlapping[2].columns["label"])
                if truth == label and "conformal" in result]
        assert np.mean([label in own["set"] for own in sets]) == approx(0.95, abs=0.045)
        assert 0.1 < np.mean(column(sets, "ambiguous")) < 0.9 and all(own["ambiguous"] or len(own["set"]) == 1 for own in sets)


def test_another_prevalence_follows_bayes_rule(overlapping):
    client, dataset, new = overlapping
    model = client.train(dataset, "ftir-biomarkers", validation=QUICK)
    own, rare = (client.expect(201, "POST", "/v1/spectra", json=new.json(300), params={"model": model["id"], **query})["results"][0]
                 for query in ({}, {"prevalence": 0.02}))
    odds = own["probability"] / (1 - own["probability"]) * (0.02 / 0.98) / (0.4 / 0.6)
    assert (model["prevalence"], own["prevalence"], rare["prevalence"]) == approx((0.4, 0.4, 0.02))
    assert rare["probability"] == approx(odds / (1 + odds)) and (rare["call"], rare["score"]) == (own["call"], own["score"])
    hits, alarms = 0.02 * model["merit"]["sensitivity"]["value"], 0.98 * (1 - model["merit"]["specificity"]["value"])
    assert rare["merit"]["ppv"]["value"] == approx(hits / (hits + alarms)) and own["merit"]["ppv"] == model["merit"]["ppv"]
    assert rare["merit"]["npv"]["value"] == approx((0.98 - alarms) / (1 - hits - alarms))
    client.refuse(["`prevalence`"], lambda status: client.post(f"/v1/spectra?model={model['id']}&prevalence=1", new.json(0), status))


@pytest.mark.parametrize("name", ["spectrum", *(pytest.param(name, marks=pytest.mark.slow) for name in list(SMALL)[1:])])
def test_spoilt_samples_are_indeterminate_and_ordinary_ones_are_not(admin, name):
    modality = SMALL[name]
    model = modality.train(admin, modality.make(1, 6 if name == "image" else 30, 2, "S"), validation=QUICK)
    for replicates in 1, 3:
        ordinary = modality.score(admin, model, several := modality.make(2, 10, replicates, "N"))
        assert np.mean(column(ordinary, "call") == "indeterminate") <= 0.1
    assert all(result["details"]["replicates"] == 3 and result["details"]["replicate_spread"] > 0 for result in ordinary)
    for kind, spoilt in modality.spoilt(modality.make(3, 3, 1, "N"), 4).items():
        for result in modality.score(admin, model, spoilt):
            assert (result["call"], result["probability"]) == ("indeterminate", None), kind
            assert {"unlike-training", "clipped"} & set(codes(result)), kind
    if name != "image":
        mixed = modality.score(admin, model, replace(several, values=np.roll(several.values, 1, 0)))
        assert np.mean(["replicates-disagree" in codes(result) for result in mixed]) >= 0.8


def test_a_refusal_says_why(admin):
    spectra = SMALL["spectrum"]
    model = spectra.train(admin, spectra.make(1, 20, 1, "S"), validation=QUICK)
    spoilt = spectra.spoilt(spectra.make(2, 1, 1, "N"), 3)
    for kind, words in {"blank": "like a blank", "saturated": "saturated detector", "transmittance": "transmittance",
                        "unit": "another unit", "shifted": "shifted axis"}.items():
        assert words in str(spectra.score(admin, model, spoilt[kind])[0]["flags"]), kind


def test_a_training_subject_is_known_by_id_or_by_measurement(admin, model, cohort, newcomers):
    for body, known in (newcomers.json(0, subject="S001"), True), (cohort.json(7, subject="X"), True), (newcomers.json(0), False):
        assert ("training-subject" in codes(admin.post("/v1/spectra", body)["results"][0])) == known


def test_the_explanation_of_a_linear_model_is_its_terms(admin):
    cohort, new = cohorts.panel(1, 40), cohorts.panel(2, 2, prefix="N")
    recipe = {"modality": "panel", "steps": [{"step": "keep", "features": cohort.peptides[:5]}], "learner": {"learner": "lda"}}
    model = admin.train(admin.dataset(cohort.csv(), modality="panel"), recipe, validation=QUICK)
    average = {"sample": "mean", "values": dict(zip(cohort.peptides, cohort.values.mean(0)))}
    result, centre = admin.post(f"/v1/panels?model={model['id']}", [new.json(3, sample="new"), average])["results"]
    terms = result["details"]["explanation"]
    assert sum(column(terms, "contribution")) == approx(result["score"] - centre["score"], abs=1e-5)
    assert sorted(column(terms, "contribution"), key=abs, reverse=True) == list(column(terms, "contribution"))
    assert {term["feature"]: term["value"] for term in terms} == approx(dict(zip(cohort.peptides[:5], new.values[3])))


def test_the_explanation_of_a_spectrum_names_the_band(admin):
    cohort, new = cohorts.spectra(1, 30, 30, 1, 0), cohorts.spectra(2, 1, 1, 1, 0, prefix="N")
    for own in cohort, new:
        own.values += 0.05 * np.outer(np.array(own.columns["label"]) == "case", cohorts.bell(own.axis, 1150, 12))
    model = admin.train(admin.dataset(cohort.csv()), "spectra-pls-da", validation=QUICK)
    for result, sign in zip(admin.upload("/v1/spectra", new.csv(), model=model["id"])["results"], (-1, 1)):
        first = result["details"]["explanation"][0]
        assert first["band"][0] - 25 < 1150 < first["band"][1] + 25 and sign * first["contribution"] > 0


def test_controls_are_charted_and_a_failed_one_flags_its_batch(admin, model, newcomers):
    pool, rng = newcomers.json(0), np.random.default_rng(1)

    def control(batch, values=pool["values"]):
        return {**pool, "values": (values + rng.normal(0, 3e-4, 320)).tolist(), "role": "qc", "subject": "pool",
                "sample": "run", "covariates": {"batch": batch}}

    def patient(batch):
        return newcomers.json(1, sample=f"P-{batch}", covariates={"batch": batch})

    for batch in range(8):
        reply = admin.post("/v1/spectra", [control(f"B{batch}"), patient(f"B{batch}")])
        assert [own["passed"] for own in reply["controls"]] == [True] and [codes(own) for own in reply["results"]] == [[]]
    [earlier] = admin.post("/v1/spectra", patient("bad"))["results"]
    reply = admin.post("/v1/spectra", [control("bad", newcomers.values[2]), patient("bad"), patient("B0")])
    [later] = admin.post("/v1/spectra", patient("bad"))["results"]
    assert "outside this material's limits" in reply["controls"][0]["reason"]
    flagged = [admin.get(f"/v1/results/{earlier['id']}"), reply["results"][0], later, reply["results"][1]]
    assert [codes(result) for result in flagged] == [["control-failed"]] * 3 + [[]]
    chart = admin.items(f"/v1/models/{model['id']}/controls", material="pool")
    assert column(chart,
                  "passed").tolist() == [True] * 8 + [False] and chart[-1]["target"] == approx(column(chart[:8], "score").mean())
    assert len(admin.items("/v1/results")) == 12 and admin.get("/v1/audit/verify")["intact"]


def test_drift_is_reported_only_where_there_is_some(overlapping):
    client, _, new = overlapping
    model, _ = train_and_score(overlapping)
    calm = client.get(f"/v1/models/{model['id']}/drift", latest=400)
    assert (calm["n_results"], calm["drifted"]) == (400, False) and "score" in [m["measure"] for m in calm["measures"]]
    client.upload("/v1/spectra", replace(new, values=1.15 * new.values).csv(), model=model["id"])
    drift = client.get(f"/v1/models/{model['id']}/drift", latest=400)
    assert drift["n_indeterminate"] < 40 and "component 1" in [m["measure"] for m in drift["measures"] if m["drifted"]]

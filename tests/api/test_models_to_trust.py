"""What comes with each cohort and model: checks, curves, evaluations, activation and artifacts."""

import json
from dataclasses import replace
from datetime import datetime, timezone

import numpy as np
import pytest
import statsmodels.api as sm
from pytest import approx
from scipy import special, stats
from sklearn.metrics import average_precision_score, roc_auc_score

import cohorts
from contract import check_reply
from harness import Client, Server
from spoiling import modalities

QUICK = {"repeats": 1, "permutations": 0}


def held_out(record, name):
    return np.array([specimen[name] for specimen in record["findings"]["samples"]])


def test_an_ordinary_cohort_passes_the_checks_and_each_fault_is_named(admin):
    def checks(cohort):
        dataset = admin.dataset(cohort.csv(), modality="panel")
        return " ".join(dataset["checks"]), " ".join(admin.train(dataset, "panel-rfe", validation=QUICK)["warnings"])

    cohort = cohorts.panel(1, 30, 0.5)
    is_case = np.array(cohort.columns["label"]) == "case"
    assert checks(cohort) == ("", "")
    cohort.columns["site"] = np.where(is_case ^ (np.arange(60) % 10 == 0), "north", "south")
    cohort.values[:, 7] = 100 + 50 * is_case + np.arange(60) % 3
    cohort.values[1] = cohort.values[0]
    cohort.values[5] *= 100
    on_upload, at_training = checks(cohort)
    assert "outliers, far from all the others: S005" in on_upload
    for words in "`site` predicts the label", "duplicates":
        assert words in on_upload and words in at_training
    cohort.values[5] /= 100
    assert all(f"{cohort.peptides[7]} alone all but gives the label" in text for text in checks(cohort))
    assert all("too few events" in text for text in checks(cohorts.panel(1, 6)))


def assert_curves(record):
    merit, is_case, probability = record["merit"], held_out(record, "class") == "case", held_out(record, "probability")
    logits = special.logit(probability)
    slope = sm.GLM(is_case, sm.add_constant(logits), sm.families.Binomial()).fit()
    intercept = sm.GLM(is_case, np.ones(len(logits)), sm.families.Binomial(), offset=logits).fit()
    assert merit["calibration"]["slope"]["value"] == approx(slope.params[1], rel=1e-5)
    assert merit["calibration"]["intercept"]["value"] == approx(intercept.params[0], abs=1e-5)
    bins = np.array_split(np.argsort(probability), len(merit["calibration"]["curve"]))
    assert [(own["predicted"], own["observed"]["value"]) for own in merit["calibration"]["curve"]] == [
        approx((probability[own].mean(), is_case[own].mean())) for own in bins]
    assert merit["precision_recall"]["average_precision"] == approx(average_precision_score(is_case, held_out(record, "score")))
    assert merit["decision_curve"]["net_benefit"] == approx(
        [np.mean((probability >= t) * np.where(is_case, 1, -t / (1 - t))) for t in merit["decision_curve"]["threshold"]])
    return slope


@pytest.fixture(scope="module")
def study(new_study):
    """Two models of one cohort, and another cohort."""
    client = new_study()
    dataset = client.dataset(cohorts.spectra(1, 60, 60, 1, 0.6).csv())
    first, second = (client.train(dataset, recipe, name=recipe, validation=QUICK) for recipe in ("ftir-biomarkers", "spectra-svm"))
    return client, first, second, client.dataset(cohorts.spectra(2, 50, 40, 1, 0.6, prefix="N").csv())


def test_the_curves_are_those_of_the_out_of_fold_scores(study):
    model = study[1]
    assert_curves(model)
    curve = model["findings"]["learning_curve"]
    assert [point["n_subjects"] for point in curve] == [24, 48, 96] and curve[-1]["auc"] == approx(model["merit"]["auc"]["value"])


def delong_p(is_case, first, second):
    wins = np.array([(np.sign(scores[is_case, None] - scores[~is_case]) + 1) / 2 for scores in (first, second)])
    gaps = wins[0] - wins[1]
    variance = sum(gaps.mean(axis).var(ddof=1) / gaps.shape[1 - axis] for axis in (0, 1))
    return 2 * stats.norm.sf(abs(gaps.mean()) / np.sqrt(variance))


def test_a_frozen_model_is_validated_and_compared_on_another_cohort(study):
    client, first, second, other = study
    evaluation, rival = client.evaluate(first, other, compare=second["id"]), client.evaluate(second, other)
    is_case, scores = held_out(evaluation, "class") == "case", held_out(evaluation, "score")
    results = client.upload("/v1/spectra", cohorts.spectra(2, 50, 40, 1, 0.6, prefix="N").csv(), model=first["id"])["results"]
    assert scores.tolist() == [result["score"] for result in results]
    assert evaluation["merit"]["auc"]["value"] == approx(roc_auc_score(is_case, scores)) and not evaluation["drift"]["drifted"]
    slope = evaluation["merit"]["calibration"]["slope"]
    assert [slope["low"], slope["high"]] == approx(assert_curves(evaluation).conf_int()[1], rel=1e-4)
    assert evaluation["comparison"]["p"] == approx(delong_p(is_case, scores, held_out(rival, "score")))
    assert evaluation["coverage"]["value"] == approx(np.mean([
        label in result["conformal"]["set"] for label, result in zip(held_out(evaluation, "class"), results)]))
    assert client.get(f"/v1/evaluations/{evaluation['id']}") == evaluation and client.get("/v1/audit/verify")["intact"]
    assert [own["id"] for own in client.items(f"/v1/models/{first['id']}/evaluations")] == [evaluation["id"]]


def test_an_evaluation_refuses_what_the_model_was_trained_on(study):
    client, model, _, _ = study
    same_ids = client.dataset(cohorts.spectra(3, 5, 5, 1).csv())
    client.refuse(["trained on 10 of these subjects"], lambda status: client.evaluate(model, same_ids, status))
    renamed = cohorts.spectra(3, 10, 10, 1, 0.6, prefix="R")
    renamed.values[4] = cohorts.spectra(1, 60, 60, 1, 0.6).values[17]
    dataset = client.dataset(renamed.csv())
    assert "a measurement of subject R004" in client.evaluate(model, dataset, 422)["detail"]
    assert client.evaluate(model, dataset, exclude="R004")["cohort"]["n_subjects"] == 19
    client.refuse(["model's order"], lambda status: client.evaluate(model, dataset, status, positive="control", negative="case"))


def test_a_model_of_few_features_knows_its_measurements_or_says_that_it_cannot(admin):
    own, renamed = (admin.dataset(cohorts.panel(1, 15, prefix=prefix).csv(), modality="panel") for prefix in "SR")
    three, two = (admin.train(own, {"modality": "panel", "steps": [{"step": "keep", "features": ["PEP00", "PEP01", "PEP02"][:n]}],
                                    "learner": {"learner": "lda"}}, validation=QUICK) for n in (3, 2))
    assert "trained on a measurement" in admin.evaluate(three, renamed, 422)["detail"]
    assert "cannot recognise" in str(admin.evaluate(two, renamed)["warnings"])


def test_probabilities_at_the_learners_boundary_follow_the_prevalence(admin):
    own, new = (cohorts.spectra(seed, 4 * size, size, 1, 0.4, prefix=prefix) for seed, size, prefix in ((1, 40, "S"), (2, 80, "N")))
    model = admin.train(admin.dataset(own.csv()), "spectra-svm", set={"svm.class_weights": "balanced"},
                        validation={**QUICK, "calibration": "boundary"})
    results = [result for result in admin.upload("/v1/spectra", new.csv(), model=model["id"])["results"] if result["score"]]
    assert np.mean([result["probability"] for result in results]) == approx(model["prevalence"], abs=0.07)
    assert all((result["score"] > 0) == (result["call"] == "case") for result in results)


def test_regressions_and_several_classes_are_evaluated_too(admin):
    datasets = []
    for seed, prefix in (1, "S"), (2, "N"):
        cohort = cohorts.spectra(seed, 30, 30, 1, prefix=prefix)
        cohort.columns["dose"] = np.resize(np.linspace(0, 1, 20), 60)
        cohort.columns["label"][-15:] = ["other"] * 15
        cohort.values += 0.05 * (np.outer(cohort.columns["dose"], cohorts.bell(cohort.axis, 1150, 12))
                                 + np.outer(np.arange(60) >= 45, cohorts.bell(cohort.axis, 950, 12)))
        datasets.append(admin.dataset(cohort.csv()))
    regression, classes = (admin.evaluate(admin.train(datasets[0], recipe, positive=None, validation=QUICK, **fields), datasets[1])
                           for recipe, fields in [("spectra-pls", {"target": "dose"}),
                                                  ("spectra-pca-lda", {"classes": ["control", "case", "other"]})])
    assert regression["merit"]["r"]["value"] > 0.9 and regression["coverage"]["value"] > 0.8
    assert classes["merit"]["per_class"]["other"]["auc"]["value"] > 0.9 and classes["coverage"]["value"] > 0.75


def test_activation_has_reasons_and_a_history(admin, model, newcomers):
    chance = admin.train(admin.dataset(cohorts.spectra(effect=0).csv()), "ftir-biomarkers", validation=QUICK)
    admin.refuse(["no better than chance", "override"], lambda status: admin.activate(chance, status, reason="why not"), 409)
    admin.refuse(["`reason`"], lambda status: admin.activate(chance, status, override=True), 409)
    before = datetime.now(timezone.utc).isoformat()
    entry = admin.activate(chance, override=True, reason="a drill")["history"][-1]
    assert (entry["state"], entry["reason"], entry["override"], entry["until"]) == ("active", "a drill", True, None)
    assert [flag["code"] for flag in admin.post("/v1/spectra", newcomers.json(0))["results"][0]["flags"]] == ["chance-model"]
    for time, versions in ("2001-01-01", []), (before, [1]), (datetime.now(timezone.utc).isoformat(), [2]), (before[:10], [1, 2]):
        assert [own["version"] for own in admin.items("/v1/models", active_at=time)] == versions
    admin.refuse(["active_at"], lambda status: admin.get("/v1/models", status, active_at="last week"))


def export(client, model):
    return client.send("GET", f"/v1/models/{model['id']}/artifact").content


def bring(client, artifact, status=201):
    return client.expect(status, "POST", "/v1/models/import", data=artifact, headers={"Content-Type": "application/octet-stream"})


@pytest.fixture(scope="module")
def abroad(new_study, tmp_path_factory):
    """Another installation, which trusts ours."""
    with Server(tmp_path_factory.mktemp("abroad") / "data", "--trusted-signers", new_study().get("/v1/study")["signer"]) as server:
        yield Client(server, server.key(), check_reply)


@pytest.mark.parametrize("modality", modalities(points=320, emission_step=10, genes=200, side=36), ids=lambda own: own.name)
def test_a_model_gives_the_same_bits_on_another_server_and_names_nobody(admin, abroad, modality):
    model = modality.train(admin, modality.make(1, 6, 1, "Private"), validation={**QUICK, "folds": 3})
    artifact, new = export(admin, model), modality.make(2, 2, 1, "N")
    imported = bring(abroad, artifact)
    here, there = ([{name: result.get(name) for name in ("score", "probability", "call", "conformal", "details")}
                    for result in modality.score(client, own, new)] for client, own in ((admin, model), (abroad, imported)))
    assert here == there and any(result["score"] is not None for result in here)
    assert (imported["merit"], imported["state"], imported["imported"]["version"]) == (model["merit"], "candidate", 1)
    assert b"Private" not in artifact and "Private" not in admin.send("GET", f"/v1/models/{model['id']}/report").text
    assert abroad.send("GET", f"/v1/models/{imported['id']}/report").ok and abroad.get("/v1/audit/verify")["intact"]


def test_an_artifact_that_was_changed_or_is_a_strangers_is_refused(admin, abroad, model, cohort):
    artifact = export(admin, model)
    header = json.loads(artifact[8:8 + int.from_bytes(artifact[:8], "little")])
    assert header["__metadata__"]["signer"] == admin.get("/v1/study")["signer"]
    for place in np.linspace(0, len(artifact) - 1, 12).astype(int):
        changed = artifact[:place] + bytes([artifact[place] ^ 1]) + artifact[place + 1:]
        abroad.refuse(["signature"], lambda status: bring(abroad, changed, status))
    abroad.refuse(["cut short"], lambda status: bring(abroad, artifact[:-8], status))
    abroad.refuse(["no signed assayd artifact"], lambda status: bring(abroad, b"model", status))
    imported = bring(abroad, artifact)
    admin.refuse(["not trusted", "--trusted-signers"], lambda status: bring(admin, export(abroad, imported), status))
    renamed = replace(cohort, columns={**cohort.columns, "subject": [f"R{name}" for name in cohort.columns["subject"]]})
    assert "trained on a measurement" in abroad.evaluate(imported, abroad.dataset(renamed.csv()), 422)["detail"]

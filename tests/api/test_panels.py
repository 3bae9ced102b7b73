import numpy as np
import pytest
from pytest import approx

import cohorts
from cohorts import to_csv

QUICK = {"repeats": 1, "permutations": 0}
MARKERS = [f"PEP{j:02d}" for j in range(8)]
STUDY = ["ADQDTIR", "AQALEQAK", "ELQAAQAR", "EPVAGDAVPGPK", "IASNTQSR", "LGADMEDVCGR", "VVSSIEQK", "YDNSLK"]
INDICATORS = ["A_CH2asym/A_CH2sym+CH2asym", "A_amideI/A_amideII", "I_1453/I_1650", "I_1320", "I_1510", "I_2860"]
NEW = cohorts.panel(seed=2, size=15, prefix="N")
EARLY, LATE = np.argmin(NEW.stages), np.argmax(NEW.stages)


@pytest.fixture
def dataset(admin):
    cohort = cohorts.panel(between=50)
    cohort.columns["apoe"] = np.where(cohort.stages > 1, "E3E4", "E3E3").tolist()
    return admin.dataset(cohort.csv(), modality="panel")


def train(client, dataset, recipe, **fields):
    return client.train(dataset, recipe, **{"name": recipe, "negative": "control", "validation": QUICK, **fields})


def test_one_panel_gets_a_probability_a_stratum_and_a_stage(admin, dataset):
    for recipe in "panel-neighbours", "panel-rfe", "panel-staging":
        assert admin.activate(train(admin, dataset, recipe, set={"rfe.keep": 8}))["merit"]["auc"]["value"] > 0.9
    for index, label, stages in (EARLY, "control", (0, 1)), (LATE, "case", (3, 4)):
        neighbours, logistic, staging = admin.post("/v1/panels", NEW.json(index, subject="N1"))["results"]
        assert neighbours["call"] == logistic["call"] == staging["call"] == label
        assert neighbours["details"]["stratum"] == f"{label}-like" and len(neighbours["details"]["map"]) == 2
        assert sum(neighbours["details"]["votes"].values()) == 5 and neighbours["details"]["votes"][label] >= 3
        assert staging["details"]["stage"] in stages and sum(staging["details"]["stage_probabilities"]) == approx(1)
    together = [r["score"] for r in admin.upload("/v1/panels", NEW.csv())["results"] if r["samples"] == [NEW.columns["sample"][LATE]]]
    assert together == [neighbours["score"], logistic["score"], staging["score"]]


def test_labels_left_out_are_stratified_and_staged(admin, dataset):
    findings = train(admin, dataset, "panel-staging", set={"rfe.keep": 8})["findings"]
    between = findings["left_out"]["asymptomatic"]
    assert between["n_subjects"] == sum(between["calls"].values()) == len(findings["left_out_samples"]) == 50
    assert len(findings["samples"]) == 120 and sum(findings["stages"]["counts"]["asymptomatic"]) == 50
    assert np.corrcoef([found["stage"] for found in findings["left_out_samples"]], cohorts.panel(between=50).stages[120:])[0, 1] > 0.8
    for tests in "calls_against_covariates", "stages_against_covariates":
        assert between[tests][0]["variable"] == "apoe" and between[tests][0]["fisher"]["p"] < 0.001
    mapped = train(admin, dataset, "panel-neighbours")["findings"]
    assert all(len(found["map"]) == 2 for found in mapped["samples"] + mapped["left_out_samples"])
    assert admin.get("/v1/audit/verify")["intact"]


def test_only_the_peptides_that_a_model_uses_count_as_missing(admin, dataset):
    model = train(admin, dataset, "panel-rfe")
    used = admin.activate(model)["needs"]["features"]
    assert used == [row["feature"] for row in model["findings"]["selected"]] and len(used) >= 5

    def score(without):
        return admin.post("/v1/panels", NEW.json(LATE, without))["results"][0]

    whole, bare = score([]), score(set(NEW.peptides) - set(used))
    assert (bare["score"], bare["flags"]) == (whole["score"], [])
    one = score(used[:1])
    assert one["call"] == "case" and one["flags"][0]["code"] == "missing-values" and used[0] in one["flags"][0]["detail"]
    half = score(used[::2])
    assert (half["call"], half["probability"], half["flags"][0]["code"]) == ("indeterminate", None, "too-much-missing")
    admin.refuse(["none of the 30 features"], lambda status: admin.post("/v1/panels", {"values": {"OTHER": 1}}, status))


def test_the_studys_eight_peptides_and_the_value_that_a_model_freezes(admin):
    def report(cohort):
        names = [name.replace("C", "C[+57]") for name in STUDY] + cohort.peptides[8:]
        return to_csv([["Replicate Name", "Peptide Modified Sequence", "light Total Area", "heavy Total Area"],
                       *([sample, name, 1000 * value, 1000] for sample, row in zip(cohort.columns["sample"], cohort.values)
                         for name, value in zip(names, row))])

    cohort = cohorts.panel()
    dataset = admin.dataset(report(cohort), modality="panel", value="light Total Area / heavy Total Area",
                            parts={"samples": cohort.sheet()})
    model = admin.activate(train(admin, dataset, "panel-csf-8"))
    assert len(model["needs"]["features"]) == 8 and model["merit"]["auc"]["value"] > 0.9
    by_name = admin.post("/v1/panels", {"values": dict(zip(STUDY, NEW.values[LATE]))})["results"][0]
    assert admin.upload("/v1/panels", report(NEW))["results"][LATE]["score"] == approx(by_name["score"]) and by_name["flags"] == []
    admin.refuse(["`value`", "expected"], lambda status: admin.upload("/v1/panels", report(NEW), status, value="light Total Area"))
    other = admin.dataset(cohort.csv(), modality="panel")
    admin.refuse(["ADQDTIR"], lambda status: admin.train(other, "panel-csf-8", status))


def test_staging_is_recalibrated_on_a_new_cohort(admin, dataset):
    first = train(admin, dataset, "panel-staging", set={"rfe.keep": 8})
    order, path = first["findings"]["event-model"]["order"], f"/v1/models/{first['id']}/recalibrate"
    elsewhere = cohorts.panel(seed=3, between=20, peptides=40, prefix="E")
    elsewhere.values = 100 + 7 * elsewhere.values
    elsewhere.values[:, elsewhere.peptides.index(order[1][0])] *= -1
    second = admin.finish(path, {"dataset": admin.dataset(elsewhere.csv(), modality="panel")["id"]})
    assert (second["name"], second["version"], second["recalibrates"]) == (first["name"], 2, first["id"])
    assert second["findings"]["event-model"]["order"] == order and second["merit"]["auc"]["value"] > 0.9
    assert any(warning.startswith(order[1][0]) and "opposite" in warning for warning in second["warnings"])
    scored = admin.post(f"/v1/panels?model={second['id']}", elsewhere.json(np.argmax(elsewhere.stages)))
    assert scored["results"][0]["details"]["stage"] >= 3
    again = admin.finish(f"/v1/models/{second['id']}/recalibrate", {"dataset": dataset["id"]})
    assert again["merit"] == {} and again["apparent"]["shared-subjects"]["auc"]["value"] > 0.9
    plain = train(admin, dataset, "panel-rfe")
    admin.refuse(["event-model"],
                 lambda status: admin.finish(f"/v1/models/{plain['id']}/recalibrate", {"dataset": dataset["id"]}, status))


def test_the_published_ftir_predictor(admin):
    model = admin.activate(admin.finish("/v1/models", {"name": "published", "recipe": "ftir-published"}))
    published = model["apparent"]["published"]
    assert model["merit"] == {} and (published["sensitivity"]["value"], published["specificity"]["value"]) == (0.8, 0.925)
    for means, score, probability, call in [([0.8750, 0.7250, 0.3719, 0.0342, 0.0559, 0.0597], -1.310565, 0.212392, "control"),
                                            ([0.8744, 0.7115, 0.3834, 0.0349, 0.0563, 0.0616], 2.565202, 0.928588,
                                             "multiple sclerosis")]:
        result = admin.post("/v1/panels", {"values": dict(zip(INDICATORS, means))})["results"][0]
        assert (result["score"], result["probability"]) == approx((score, probability), abs=1e-6) and result["call"] == call
        assert result["merit"] == {} and [flag["code"] for flag in result["flags"]] == ["no-merit"]
    short = admin.post("/v1/panels", {"values": dict(zip(INDICATORS[1:], means[1:]))})["results"][0]
    assert short["call"] == "indeterminate" and INDICATORS[0] in short["flags"][0]["detail"]


def test_a_declared_model_of_ones_own_gets_its_merit_from_a_cohort(admin, dataset):
    recipe = {"modality": "panel", "learner": {"learner": "declared", "coefficients": {"PEP00": 1, "PEP01": -1}, "intercept": -2}}
    admin.refuse(["`positive`"], lambda status: admin.finish("/v1/models", {"name": "own", "recipe": recipe}, status))
    admin.refuse(["`dataset`"], lambda status: admin.finish("/v1/models", {"name": "own", "recipe": "panel-rfe"}, status))
    admin.finish("/v1/models", {"name": "own", "recipe": recipe, "positive": "case", "negative": "control"})
    measured = admin.train(dataset, recipe, name="own", negative="control", validation=QUICK)
    values = cohorts.panel(between=50).values
    scores = values[:120, 0] - values[:120, 1] - 2
    assert measured["version"] == 2 and measured["merit"]["auc"]["value"] == approx(np.mean(scores[60:, None] > scores[:60]))


@pytest.mark.slow
@pytest.mark.parametrize("recipe", ["panel-rfe", "panel-neighbours", "panel-staging", "panel-csf-8", "ftir-published"])
def test_no_signal_gives_an_auc_near_a_half(admin, recipe):
    aucs = []
    for seed in range(12):
        cohort = cohorts.panel(seed, size=40, effect=0)
        cohort.peptides[:14] = STUDY + INDICATORS
        overrides = {"event-model.draws": 5000, "event-model.starts": 3} if recipe == "panel-staging" else None
        aucs.append(train(admin, admin.dataset(cohort.csv(), modality="panel"), recipe, set=overrides)["merit"]["auc"]["value"])
    assert 0.42 < np.mean(aucs) < 0.58


@pytest.mark.slow
def test_public_cohorts(admin, public_data):
    def auc(data, positive, **fields):
        model = admin.train(admin.dataset(data, modality="panel", **fields), "panel-rfe", positive=positive,
                            validation={"permutations": 0})
        return model["merit"]["auc"]["value"]

    assert auc((public_data / "panel/csf_craig_schapiro/panel.csv").read_bytes(), "Impaired") >= 0.87
    prion = public_data / "panel/csf_prion_skyline"
    reports = {path.name: path.read_bytes() for path in sorted(prion.glob("PepReport*"))}
    from_reports = auc(reports, "Prion", value="light Total Area / 15N Total Area",
                       parts={"samples": (prion / "replicates.csv").read_bytes()})
    assert len(reports) == 5 and from_reports == approx(auc((prion / "panel.csv").read_bytes(), "Prion"), abs=0.05)


def test_values_that_a_logarithm_cannot_take(admin, dataset):
    steps = [{"step": "log"}, {"step": "keep", "features": MARKERS}, {"step": "impute"}, {"step": "scale"}]
    admin.activate(train(admin, dataset, {"modality": "panel", "steps": steps, "learner": {"learner": "lda"}}, name="logs"))

    def score(status=201, scale=None, **changed):
        return admin.post("/v1/panels", {"values": {**NEW.json(LATE)["values"], **changed}, "scale": scale}, status)

    assert score(PEP20=-1, PEP21=0)["results"][0]["flags"] == []
    assert [flag["code"] for flag in score(PEP00=0)["results"][0]["flags"]] == ["zero-value"]
    assert score(PEP00=0, PEP01=0)["results"][0]["call"] == "indeterminate"
    admin.refuse(["PEP00", "no logarithm"], lambda status: score(status, PEP00=-1))
    admin.refuse(["logarithms itself"], lambda status: score(status, "log"))
    admin.refuse(["6.3 pg/mL", "PEP00"], lambda status: admin.upload("/v1/panels", "sample,PEP00,PEP01\ns,6.3 pg/mL,2\n", status))


def test_a_declared_model_may_use_a_covariate(admin):
    recipe = {"modality": "panel", "learner": {"learner": "declared", "coefficients": {"tau": 1, "age": 0.1}}}
    admin.activate(admin.finish("/v1/models", {"name": "own", "recipe": recipe, "positive": "case", "negative": "control"}))
    assert admin.post("/v1/panels", {"values": {"tau": 1, "age": 60}})["results"][0]["score"] == approx(7)

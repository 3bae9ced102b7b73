from concurrent.futures import ThreadPoolExecutor

import numpy as np
from pytest import approx

import cohorts
from harness import Client

QUICK = {"repeats": 1, "permutations": 0}


def score(client, body, status=201, **query):
    return client.expect(status, "POST", "/v1/spectra", json=body, params=query)


def test_new_samples_are_called_stored_and_audited(admin, model, newcomers):
    results = admin.upload("/v1/spectra", newcomers.csv())["results"]
    assert [result["call"] for result in results] == newcomers.columns["label"]
    assert all((result["probability"] >= 0.5) == (result["score"] >= model["threshold"]["score"]) for result in results)
    first = results[0]
    assert (first["subject"], first["samples"], first["flags"]) == ("N000", ["N000-1"], [])
    assert first["model"] == {"id": model["id"], "name": "model", "version": 1} and first["merit"]["auc"] == model["merit"]["auc"]
    assert admin.get(f"/v1/results/{first['id']}") == first and admin.items("/v1/results") == results
    assert [entry["target"] for entry in admin.items("/v1/audit", action="result.create")] == [r["id"] for r in results]


def test_a_sample_scores_the_same_in_every_form_and_company(admin, cohort, newcomers):
    recipe = {"modality": "spectrum", "learner": {"learner": "svm"},
              "steps": [{"step": "savitzky-golay", "derivative": 1}, {"step": "msc"}, {"step": "scale"}]}
    admin.activate(admin.train(admin.dataset(cohort.csv()), recipe, validation=QUICK))
    descending = newcomers.json(4)
    replies = [score(admin, descending), score(admin, {name: values[::-1] for name, values in descending.items()}),
               admin.upload("/v1/spectra", newcomers.two_columns(4)),
               admin.expect(201, "POST", "/v1/spectra", data=newcomers.two_columns(4))]
    in_company = admin.upload("/v1/spectra", newcomers.csv())["results"][4]["score"]
    assert [reply["results"][0]["score"] for reply in replies] == [in_company] * 4
    assert len({reply["results"][0]["subject"] for reply in replies}) == 4


def test_replicates_are_merged_and_fields_are_echoed(admin, model):
    pair = cohorts.spectra(seed=3, controls=0, cases=1, prefix="N")
    (merged,) = admin.upload("/v1/spectra", pair.csv())["results"]
    assert (merged["samples"], [flag["code"] for flag in merged["flags"]]) == (["N000-1", "N000-2"], ["replicates-assumed"])
    fields = {"visit": "V1", "specimen": "tube 9", "order": "O-1", "role": "patient", "collected_at": "2024-03-04T10:00:00Z"}
    (mean,) = score(admin, {"axis": pair.json(0)["axis"], "values": pair.values.mean(0).tolist(), **fields})["results"]
    assert merged["score"] == approx(mean["score"], rel=1e-3) and fields.items() <= mean.items()
    pair.columns["visit"] = ["1", "2"]
    assert [(r["visit"], r["flags"]) for r in admin.upload("/v1/spectra", pair.csv())["results"]] == [("1", []), ("2", [])]


def test_a_model_needs_only_its_own_ranges_on_any_fine_grid(admin, model, newcomers):
    whole = newcomers.json(5)
    axis, values = np.array(whole["axis"]), np.array(whole["values"])
    needed = ((axis > 890) & (axis < 1810)) | ((axis > 2790) & (axis < 3060))
    finer = np.arange(880, 3100, 0.7)
    full, cropped, regridded = (score(admin, {"axis": x.tolist(), "values": y.tolist()})["results"][0] for x, y in [
        (axis, values), (axis[needed], values[needed]), (finer, np.interp(finer, axis[::-1], values[::-1]))])
    assert (cropped["score"], cropped["flags"]) == (full["score"], [])
    assert regridded["probability"] == approx(full["probability"], abs=0.03)
    assert [flag["code"] for flag in regridded["flags"]] == ["interpolated"]


def test_what_cannot_be_scored_is_refused_whole(admin, model, newcomers):
    axis, values = newcomers.json(0).values()
    for body, words in [({"sample": "short", "axis": axis[:200], "values": values[:200]}, ["Model model", "short", "is needed"]),
                        ({"axis": axis[::20] + axis[-1:], "values": values[::20] + values[-1:]}, ["no points between"]),
                        ({"sample": "blank", "axis": axis, "values": [0] * 320}, ["blank is flat"]),
                        ([newcomers.json(0, sample="good"), {"sample": "bad", "axis": [1, 2], "values": [1, 2]}], ["bad"])]:
        admin.refuse(words, lambda status: score(admin, body, status))
    admin.refuse(["`modle`"], lambda status: score(admin, newcomers.json(0), status, modle="x"))
    admin.refuse(["line 1"], lambda status: admin.expect(status, "POST", "/v1/spectra", data='{"axis": [1,'), 400)
    admin.refuse(['"nothing"'], lambda status: score(admin, newcomers.json(0), status, model="nothing"), 404)


def test_every_active_model_that_fits_runs(admin, cohort, newcomers):
    admin.refuse(["no active model"], lambda status: score(admin, newcomers.json(0), status))
    for name, recipe, assay in ("bands", "ftir-biomarkers", "ATR"), ("whole", "spectra-pca-lda", None):
        admin.activate(admin.train(admin.dataset(cohort.csv(), assay=assay), recipe, name=name, validation=QUICK))

    def outcome(body, **query):
        reply = score(admin, body, **query)
        return [result["model"]["name"] for result in reply["results"]], [skip["model"]["name"] for skip in reply["skipped"]]

    assert outcome(newcomers.json(0, assay="atr")) == (["bands", "whole"], [])
    assert outcome(newcomers.json(0, assay="Raman")) == (["whole"], ["bands"])
    assert outcome({name: values[20:] for name, values in newcomers.json(0).items()}) == (["bands"], ["whole"])
    assert outcome(newcomers.json(0), model="whole") == (["whole"], [])
    assert len(admin.items("/v1/results", model="whole")) == 3


def test_versions_activation_and_retirement(admin, model, newcomers):
    def version(client=admin, status=201, **query):
        reply = score(client, newcomers.json(0), status, **query)
        return reply["results"][0]["model"]["version"] if status == 201 else reply["detail"]

    second = admin.train({"id": model["dataset"]}, "spectra-pca-lda", validation=QUICK)
    submitter = admin.with_role("submitter")
    assert (second["version"], version(), version(model="model"), version(model=second["id"])) == (2, 1, 1, 2)
    assert "only active" in version(submitter, 403, model=second["id"])
    assert submitter.items("/v1/models") == [submitter.get(f"/v1/models/{model['id']}")] == [model]
    submitter.get(f"/v1/models/{second['id']}", 403)
    admin.activate(second)
    assert [m["state"] for m in admin.items("/v1/models")] == ["retired", "active"] and version(submitter) == 2
    assert "retired" in version(status=409, model=model["id"])
    admin.post(f"/v1/models/{second['id']}/retire", {"reason": "drift"}, 200)
    assert "no active model" in version(status=422)
    assert admin.activate(model)["state"] == "active" and version() == 1


def test_concurrent_scores_are_each_stored_once(admin, model, newcomers):
    def work(worker):
        client = Client(admin.server, admin.key)
        return [score(client, newcomers.json(i % 6, subject=f"P{i}"))["results"][0]["id"] for i in range(10)]

    with ThreadPoolExecutor(8) as pool:
        sent = sum(pool.map(work, range(8)), [])
    assert sorted(result["id"] for result in admin.items("/v1/results")) == sorted(sent) and len(set(sent)) == 80
    assert len(admin.items("/v1/subjects")) == 40 and admin.get("/v1/audit/verify")["intact"]


def test_subjects_and_their_results_over_time(admin, model, newcomers):
    code = "M\u00fcller'; drop table subjects; --/<b>"
    subject = admin.post("/v1/subjects", {"subject": code, "attributes": {"sex": "F", "born": 1970}})
    admin.post("/v1/subjects", {"subject": code}, 409)
    path = f"/v1/subjects/{subject['id']}"
    changed = admin.expect(200, "PATCH", path, json={"attributes": {"born": None, "site": "A"}})
    assert changed == admin.get(path) and changed["attributes"] == {"sex": "F", "site": "A"}
    assert [version["attributes"] for version in changed["history"]] == [subject["attributes"], changed["attributes"]]
    for visit in "123":
        score(admin, newcomers.json(0, subject=code, visit=visit))
    first = admin.get(f"{path}/results", limit=2, sort="newest")
    rest = admin.get(f"{path}/results", limit=2, sort="newest", cursor=first["next"])
    assert [result["visit"] for result in first["items"] + rest["items"]] == ["3", "2", "1"] and rest["next"] is None
    assert len(admin.items("/v1/results", subject=code)) == 3 and admin.items("/v1/subjects", subject=code)[0]["subject"] == code
    assert admin.get("/v1/subjects/S001")["subject"] == "S001"

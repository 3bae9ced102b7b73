"""The page in Chromium."""

import csv

import pytest

import cohorts
from harness import eventually
from instruments import to_xlsx

# modality: (its name on the page, the recipe and its settings, the model's figures, the analysis and its settings, its figures)
JOBS = {
    "spectrum": ("Spectrum", {"recipe": "ftir-biomarkers"}, ["A_"], {"analysis": "Describe"}, ["age"]),
    "eem": ("Fluorescence EEM", {"recipe": "eem-parafac-qda"}, ["Mean EEM: case", "Loadings of the emission", "Component scores"],
            {"analysis": "Decompose", "components": 3}, ["Loadings of the excitation"]),
    "panel": ("Peptide panel", {"recipe": "panel-staging"}, ["Positional variance", "Stages"], {"analysis": "Embed"},
              ["Map of the specimens"]),
    "expression": ("Gene expression", {"recipe": "expression-svm"}, ["SYN"], {"analysis": "Differential"},
                   ["Volcano plot", "The best features"]),
    "image": ("Spectral image", {"recipe": "wavelet-kernel-scan", "wavelet": "cmor3.08-1.26", "power": 0.5, "rows": 300, "scales": 8},
              ["Mean spectra", "Kernels of case", "The scan"], {"analysis": "Kernel-map", "rows": 300, "scales": 8},
              ["Kernels of all images"]),
}


def example(demo, name):
    [path] = (demo.folder / "examples").glob(f"{name}*")
    return sorted(path.iterdir()) if path.is_dir() else [path]


def upload(page, name, kind, files):
    page.open("cohorts", "Cohorts")
    page.fill(name=name, modality=kind, data=files)
    page.wait_for("As it was read")
    assert page.figures()
    page.picture(f"preview-{kind.split()[-1]}")
    page.press("Upload")
    page.wait_for(name, "h1")


def train(page, name, **settings):
    page.press("Train a model")
    page.wait_for("Train a model", "h1")
    page.fill(name=name, **settings, repeats=1, permutations=5)
    page.picture("train")
    page.press("Train")
    return page.wait_for(f"{name} v1", "h1")


def activate(page, **fields):
    page.fill(reason="for the pilot", **fields)
    page.press("Activate")
    page.wait_for("for the pilot")


@pytest.mark.parametrize("modality", JOBS)
def test_from_a_cohort_to_a_result(page, demo, modality):
    kind, training, figures, analysis, plots = JOBS[modality]
    client = page.sign_in(demo.create_key(f"page-{modality}"))
    page.wait_for("no active model")
    upload(page, "Pilot", kind, example(demo, f"{modality}-cohort"))
    page.picture("cohort")
    page.fill(**analysis)
    page.press("Run")
    page.wait_for("Analysis:", "h1")
    assert all(words in page.figures() for words in plots)
    page.picture(f"analysis-{modality}")
    page.press("this cohort")
    page.wait_for("Pilot", "h1")
    train(page, "First", **training)
    [model] = client.items("/v1/models")
    assert all(words in page.figures() for words in ["ROC curve", "Calibration", "On shuffled labels", *figures])
    assert f"{model['merit']['auc']['low']:.2f}" in page.texts("main")[0] and model["recipe"]["validation"]["permutations"] == 5
    activate(page)
    page.picture(f"model-{modality}")
    page.open("", "Score a sample")
    page.fill(data=example(demo, f"{modality}-case"))
    page.press("Score")
    shown = page.wait_for("As it was read")
    [result] = client.items("/v1/results")
    assert page.texts(".call") == [result["call"]] == ["case"] and page.texts(".scale .here") == [f"{result['probability']:.2f}"]
    assert result["id"] in shown and "subjects that it had not seen" in shown
    assert ("amber" if modality == "image" else "What moved the score") in page.figures()
    assert client.key not in page.browser.current_url and page.browser.execute_script("return localStorage.length") == 0


def test_one_click_tries_each_example(page, demo):
    page.sign_in(demo.key("demo"))
    assert "Synthetic data" in page.wait_for("research use only", ".notice")
    page.wait_for("Score a sample", "h1")
    page.picture("front")
    for modality, (kind, *_) in reversed(JOBS.items()):
        page.press(kind)
        page.wait_for(f"synthetic-{modality.replace('spectrum', 'ftir')}")
        page.wait_for("As it was read")
        assert set(page.texts(".call")) == {"case"} and page.figures()
        page.picture(f"score-{modality}")
    page.press("This subject over time")
    page.wait_for("Subject synthetic-case-001", "h1")
    assert "over time" in page.figures() and len(page.all("tbody tr")) == 6
    page.picture("subject")


def test_a_dropped_batch_sorts_and_downloads(page, demo):
    client = page.sign_in(demo.create_key("batches"))
    client.activate(client.train(client.dataset(cohorts.spectra().csv()), "ftir-biomarkers", validation={"permutations": 0}))
    client.upload("/v1/spectra", cohorts.spectra(3, 1, 0, prefix="Earlier").csv())
    page.browser.refresh()
    page.wait_for("Drop files here")
    page.browser.execute_script("""const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([new Uint8Array(arguments[0])], "plate.xlsx"));
        document.querySelector(".drop").dispatchEvent(new DragEvent("drop", { dataTransfer }));""",
                                list(to_xlsx(cohorts.spectra(2, 4, 4, 1, prefix="N").rows())))
    page.press("Score")
    page.wait_for("As it was read")
    page.press("Probability")
    page.press("Probability")
    page.picture("batch")
    rows = sorted(csv.DictReader(page.download("Download CSV").open()), key=lambda row: -float(row["probability"]))
    assert page.texts("tbody td:first-child") == [row["subject"] for row in rows] and len(rows) == 8


def test_models_are_compared_evaluated_reported_and_retired(page, demo):
    client = page.sign_in(demo.create_key("models"))
    dataset, _ = (client.dataset(cohorts.emissions().csv(), name="Dye"),
                  client.dataset(cohorts.spectra(2, prefix="N").csv(), name="Later"))
    quick = {"validation": {"repeats": 1, "permutations": 0}}
    waves = client.train(dataset, "wavelet-umap-svm", name="waves", **quick, set={"wavelet.wavelet": "mexh", "power.power": 1})
    page.open(f"models/{waves['id']}", "waves v1")
    assert "Difference scalogram" in page.figures()
    page.picture("model-scalograms")
    dataset = client.dataset(cohorts.spectra(controls=40, cases=40, effect=1).csv())
    first, _ = (client.activate(client.train(dataset, name, name=name, **quick)) for name in ("spectra-pls-da", "spectra-svm"))
    page.open("models", "Models")
    page.picture("models")
    for box in page.all("tbody input")[:2]:
        box.click()
    page.press("Compare those ticked")
    assert f"{first['merit']['auc']['value']:.2f}" in page.wait_for("Compare models") and "ROC" in page.figures()
    page.picture("compare")
    page.press("spectra-pls-da v1")
    page.wait_for("spectra-pls-da v1", "h1")
    page.fill(dataset="Later", compare="spectra-svm v1")
    page.press("Evaluate")
    page.wait_for("DeLong's p")
    page.press("Retire")
    page.wait_for("retired")
    page.press("Open the report")
    assert "External validation" in page.wait_for("Methods") and "<script" in page.download("Download the report").read_text()
    page.picture("report")


def test_a_regression_is_trained_and_shows_its_prediction(page, demo):
    client = page.sign_in(demo.create_key("regression"))
    upload(page, "Ages", "Spectrum", example(demo, "spectrum-cohort"))
    train(page, "Age", recipe="spectra-pls", target="age")
    assert "Predicted against actual" in page.figures()
    page.press("Activate")
    assert "no better than chance" in page.wait_for("override", ".problem")
    activate(page, override=True)
    [result] = client.upload("/v1/spectra", example(demo, "spectrum-case")[0].read_bytes())["results"]
    assert f"{result['prediction']:.2f} (95% interval {result['interval']['low']:.2f}" in page.open(f"results/{result['id']}",
                                                                                                    "Result")


def test_every_other_analysis_is_plotted(page, demo, tmp_path):
    client = page.sign_in(demo.key("demo"))
    datasets, models = ({own["modality"]: own for own in client.items(path)} for path in ("/v1/datasets", "/v1/models"))
    for name, settings, figure in [("correlate", {"covariate": "edss"}, "Volcano"), ("cutoff", {"variable": "ADQDTIR"}, "The cut-off"),
                                   ("match", {"covariates": ["age"]}, "Balance"),
                                   ("random-panels", {"positive": "case", "draws": 500}, "Random"),
                                   ("staging", {"positive": "case", "model": models["panel"]["id"]}, "Positional variance")]:
        page.open(f"analyses/{client.analyse(datasets['panel'], name, **settings)['id']}", f"Analysis: {name}")
        assert figure in page.figures()
        page.picture(f"analysis-{name}")
    differential = client.analyse(datasets["expression"], "differential", positive="case")
    (sets := tmp_path / "sets.gmt").write_text(cohorts.to_csv([f"set{k}", "synthetic",
                                                               *(f"SYN{j:04d}" for j in range(25 * k + 1, 25 * k + 26))]
                                                              for k in range(9)).replace(",", "\t"))
    page.open(f"cohorts/{datasets['expression']['id']}", "synthetic-expression")
    page.fill(data=sets)
    page.press("Add")
    eventually(lambda: not page.all("details[open]") and page.wait_for("Run an analysis"))
    page.fill(analysis="Enrichment", model="synthetic-expression v1",
              differential=differential["created_at"][:16].replace("T", " ") + " UTC")
    page.press("Run")
    assert "set0" in page.wait_for("Analysis: enrichment") and "The most enriched sets | Genes" in page.figures()
    page.picture("analysis-enrichment")


def test_labels_that_are_numbers_keep_their_columns(page, demo):
    client, cohort = page.sign_in(demo.create_key("numbers")), cohorts.panel(size=12, peptides=8)
    cohort.columns |= {"label": [2] * 12 + [1] * 12, "age": [*range(20, 32), *range(70, 82)]}
    model = client.train(client.dataset(cohort.csv(), modality="panel"), "panel-rfe", positive="1", validation={"permutations": 0})
    page.open(f"models/{model['id']}", "v1")
    assert page.wait_for("Variable", "table").split()[:8] == ["Variable", "2", "1", "p", "age", "25.5", "(SD", "3.61)"]


def test_a_job_shows_its_progress_and_can_be_cancelled(page, demo):
    client = page.sign_in(demo.create_key("jobs"))
    page.open(f"train/{client.dataset(cohorts.spectra().csv(), name='Long')['id']}", "Train a model")
    page.fill(permutations=9999, folds=1)
    page.press("Train")
    page.wait_for("folds", ".problem")
    assert [field.get_attribute("name")
            for field in page.all("[aria-invalid]")] == ["folds"] and page.all(".field + .problem")[0].is_displayed()
    page.picture("error")
    page.fill(folds=5, recipe="spectra-random-forest")
    page.press("Train")
    eventually(lambda: page.all("progress") and page.browser.execute_script("return document.querySelector('progress').value") > 0)
    page.picture("job")
    page.press("Cancel")
    page.wait_for("The job was cancelled")


def test_keys_roles_and_the_audit_log(page, demo):
    page.sign_in("wrong")
    page.wait_for("this key is not known", ".problem")
    page.picture("sign-in")
    admin = page.sign_in(demo.create_key("roles"))
    page.open("keys", "Keys")
    page.fill(name="bench", role="Submitter: scores samples")
    page.press("Make the key")
    page.wait_for("bench", "table")
    page.picture("keys")
    for key, menu in (page.texts(".flag code")[0], "Score Results Models API"), (admin.with_role("auditor").key,
                                                                                 "Results Cohorts Models Subjects Audit Keys API"):
        page.sign_in(key)
        assert page.texts("nav a") == menu.split() and page.open("train", "Not for this key")
    assert "Revoke" not in page.open("keys", "Keys") and "Upload" not in page.open("cohorts", "Cohorts")
    page.sign_in(admin.key)
    page.open("keys", "Keys")
    page.press("Revoke")
    page.browser.switch_to.alert.accept()
    page.wait_for("revoked")
    page.open("audit", "Audit log")
    page.press("Verify the log")
    page.wait_for(f"Intact: {len(admin.items('/v1/audit'))} entries")
    page.picture("audit")
    page.fill(action="key.revoke\n")
    eventually(lambda: page.texts("tbody td:nth-child(4)") == ["key.revoke"])
    assert admin.items("/v1/audit", action="key.refuse") == []


def test_markup_stays_text_in_every_view(page, demo, tmp_path):
    client, markup = page.sign_in(demo.create_key("markup")), "<img src=x><b>"
    cohort = cohorts.panel(size=20, peptides=8, prefix=markup)
    cohort.columns["label"] = [markup + label for label in cohort.columns["label"]]
    cohort.columns[markup + "site"], cohort.peptides[0] = ["a" + markup, "b"] * 20, markup
    (file := tmp_path / f"{markup}.csv").write_text(cohort.csv())
    upload(page, markup, "Peptide panel", [file])
    train(page, markup, threshold="sensitivity 0.8")
    page.wait_for("for a sensitivity of 0.8")
    activate(page)
    [model], [dataset] = client.items("/v1/models"), client.items("/v1/datasets")
    page.open("", "Score a sample")
    file.write_text(f"sample,peptide,value\na,{markup},{markup}")
    page.fill(data=file)
    page.press("Score")
    assert page.wait_for(f"{markup}.csv", ".problem") and page.all("main b, main img") == []
    [result] = client.post("/v1/panels", cohort.json(0, subject=markup))["results"]
    for view, heading in [("results", "Results"), (f"results/{result['id']}", "Result"), ("cohorts", "Cohorts"), ("models", "Models"),
                          (f"cohorts/{dataset['id']}", markup), ("subjects", "Subjects"), (f"models/{model['id']}", "v1"),
                          (f"analyses/{client.analyse(dataset, 'describe')['id']}", "Analysis"), (f"reports/{model['id']}", "report")]:
        assert markup in page.open(view, heading) and page.all("main b, main img") == [], view
        page.picture(f"markup-{view.split('/')[0]}")


def test_a_narrow_screen_labels_and_the_reference(page, demo):
    client = page.sign_in(demo.key("demo"))
    model = client.items("/v1/models")[1]
    page.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride",
                                 {"width": 380, "height": 1500, "deviceScaleFactor": 1, "mobile": True})
    for view, heading in [("cohorts", "Cohorts"), ("", "Score"), ("train", "Train"), (f"models/{model['id']}", "v1"),
                          ("audit", "Audit"), ("reference", "API")]:
        shown = page.open(view, heading)
        page.figures()
        assert page.browser.execute_script("return document.documentElement.scrollWidth") <= 380, view
        assert page.browser.execute_script("return [...document.querySelectorAll('input, select')].every((at) => at.labels[0])")
        page.picture(f"narrow-{view.split('/')[0]}")
    page.browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
    assert all(f"{method.upper()} {path} " in shown for path, item in client.get("/openapi.json")["paths"].items() for method in item)
    page.all("summary")[0].click()
    page.wait_for("prevalence")
    page.picture("reference")

"""Expression matrices: reading them, training and scoring."""

import gzip

import numpy as np
import pytest

import cohorts
from cohorts import to_csv

QUICK = {"repeats": 1, "permutations": 0}
COHORT = cohorts.expression(effect=2.5)
SMALL = cohorts.expression(controls=2, cases=2, genes=30)
NAMES = SMALL.columns["sample"]
BODY = [[gene, *(f"{value:.8g}" for value in row)] for gene, row in zip(SMALL.genes, SMALL.values.T)]


def tabs(rows):
    return "".join("\t".join(map(str, row)) + "\n" for row in rows)


def gct():
    return tabs([["#1.2"], [30, 4], ["NAME", "Description", *NAMES], *([row[0], "na", *row[1:]] for row in BODY)])


def geo(body=BODY):
    return tabs([["!Series_title", '"Synthetic"'], ["!Sample_geo_accession", *NAMES],
                 ["!Sample_characteristics_ch1", *(f'"diagnosis: {label}"' for label in SMALL.columns["label"])],
                 ["!Sample_characteristics_ch1", *(f'"age: {70 + i}"' for i in range(4))],
                 ["!series_matrix_table_begin"], ["ID_REF", *NAMES], *body, ["!series_matrix_table_end"]])


def inspect(client, data, status=200, **fields):
    return client.upload("/v1/inspect", data, status, modality="expression", values="true", **fields)


def dataset(client, cohort, **fields):
    return client.dataset(cohort.matrix(), modality="expression", parts={"samples": cohort.sheet()}, **fields)


@pytest.fixture
def trained(admin):
    return admin.activate(admin.train(dataset(admin, COHORT), "expression-svm", validation=QUICK))


@pytest.mark.parametrize("data, fields", [
    (gzip.compress(SMALL.matrix().encode()), {}), (gct(), {}), (geo(), {}), (tabs([NAMES, *BODY]), {}),
    (to_csv([["", "gene_id", *NAMES], *([i, *row] for i, row in enumerate(BODY))]), {}),
    (SMALL.matrix().replace(",", ";").replace(".", ","), {}),
    (to_csv(zip(["sample", *NAMES], *BODY)), {"rows": "samples"}),
    (to_csv(zip(["sample", *NAMES], ["label", *"aabb"], ["class", 0, 0, 1, 1], *BODY)), {})],
    ids=["gzip", "gct", "geo", "short header", "row numbers", "decimal commas", "samples in rows", "a numeric outcome"])
def test_every_form_gives_the_same_samples(admin, data, fields):
    def read(found):
        return [(sample["sample"], sample["values"]) for sample in found["samples"]]
    assert read(inspect(admin, data, **fields)) == read(inspect(admin, SMALL.matrix()))


def test_a_short_header_above_a_missing_value(admin):
    found = inspect(admin, tabs([NAMES, [*BODY[0][:-1], "NA"], *BODY[1:]]))
    assert [sample["sample"] for sample in found["samples"]] == list(NAMES)


@pytest.mark.parametrize("cls", ["# b a\n0 0 1 1", "# a b\nB b A a", "# b a\nx x y y"])
def test_labels_from_a_cls_file(admin, cls):
    found = inspect(admin, gct(), parts={"samples": f"4 2 1\n{cls}\n"})
    assert [sample["label"] for sample in found["samples"]] == list("bbaa")


def test_a_cls_file_is_refused_for_several_files(admin):
    files = {f"{name}.tsv": tabs([["gene", name], *([row[0], row[k + 1]] for row in BODY)]) for k, name in enumerate(NAMES)}
    admin.refuse(["order of one matrix"], lambda status: inspect(admin, files, status, parts={"samples": "4 2 1\n# a b\n0 0 1 1\n"}))


@pytest.mark.parametrize("header", [["probe", "symbol", "biotype"], ["symbol", "biotype"]])
def test_an_annotation_names_the_selected_genes(admin, header):
    annotation = tabs([header, *([gene, f"SYM{j // 2}", "protein_coding"] for j, gene in enumerate(COHORT.genes))])
    stored = admin.dataset(COHORT.matrix(), modality="expression", parts={"samples": COHORT.sheet(), "annotation": annotation})
    findings = admin.train(stored, "expression-svm", validation=QUICK)["findings"]
    assert all(gene["feature"].startswith("SYM") for gene in findings["selected"])
    assert findings["biotypes"] == {"offered": {"protein_coding": 300}, "selected": {"protein_coding": len(findings["selected"])}}


def test_labels_and_covariates_from_geo(admin):
    last = inspect(admin, geo())["samples"][-1]
    assert (last["label"], last["covariates"]["age"]) == ("case", 73)


@pytest.mark.parametrize("words, data, parts", [
    ("is repeated", tabs([["gene", *NAMES], *BODY, BODY[0]]), None),
    ("1-Mar", tabs([["gene", *NAMES], *BODY, ["1-Mar", 1, 2, 3, 4]]), None),
    ("needs an id", tabs([["gene", *NAMES], *BODY, ["", 1, 2, 3, 4]]), None),
    ("class", tabs([["gene", *NAMES], *BODY, ["class", 0, 0, 1, 1]]), None),
    (f"{NAMES[3]} has no values", tabs([["gene", *NAMES], *([*row[:-1], ""] for row in BODY)]), None),
    (f"{NAMES[1]} has no values", tabs([["gene", *NAMES], *([*row[:2], "", *row[3:]] for row in BODY)]), None),
    ("is empty", geo([]), None), ("cut short", geo().replace("!series_matrix_table_end", ""), None),
    ("samples seem to be in rows", to_csv(zip(*(line.split(",") for line in COHORT.matrix().splitlines()))), None),
    ("ambiguous", tabs([["gene", *NAMES], *([row[0], *(4 * float(cell) for cell in row[1:])] for row in BODY)]), None),
    ("3 labels", gct(), {"samples": "3 2 1\n# a b\n0 0 1\n"}), ("label 3", gct(), {"samples": "4 2 1\n# a b\na a c b\n"})],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "")
def test_bad_files_are_refused_by_their_cause(admin, words, data, parts):
    admin.refuse([words], lambda status: admin.dataset(data, status, modality="expression", parts=parts))
    assert admin.items("/v1/datasets") == []


def test_training_finds_the_genes_that_differ(admin, trained):
    model = admin.items("/v1/models")[0]
    findings = admin.get(f"/v1/models/{model['id']}")["findings"]
    steady = [gene["feature"] for gene in findings["selected"] if gene["share_of_folds"] == 1]
    assert len(steady) >= 5 and set(steady) <= set(COHORT.genes[:30])
    assert len(findings["search"]["candidates"]) == 36
    needed = findings["select"]["components_for_95_percent"]
    assert needed["after"] < needed["before"]
    table = admin.send("GET", f"/v1/models/{model['id']}/csv", params={"table": "selected"}).text
    assert len(table.splitlines()) == len(findings["selected"]) + 1


def test_scoring_goes_by_gene_and_by_scale(admin, trained):
    new = cohorts.expression(2, 2, 2, effect=2.5, prefix="N")
    results = admin.upload("/v1/expression", new.matrix())["results"]
    assert [result["call"] for result in results] == list(new.columns["label"])
    values = new.json(3)["values"]
    assert admin.post("/v1/expression", {"values": dict(reversed(values.items()))})["results"][0]["score"] == results[3]["score"]
    unlogged = {"values": {gene: 2**value for gene, value in values.items()}}
    admin.refuse(["scale"], lambda status: admin.post("/v1/expression", unlogged, status))
    for kept in slice(300, None), slice(30, None):
        hollow = admin.post("/v1/expression", {"values": dict(list(values.items())[kept])})["results"][0]
        assert (hollow["call"], hollow["score"]) == ("indeterminate", None)


def test_eight_learners_are_compared_on_the_same_folds(admin):
    model = admin.train(dataset(admin, COHORT), "expression-compare", validation=QUICK)
    table = model["findings"]["comparison"]
    assert len({row["learner"] for row in table}) == 8 and sum(row["folds_that_chose_it"] for row in table) == 5
    assert model["merit"]["auc"]["value"] > 0.9


def test_three_classes(admin):
    cohort = cohorts.expression(controls=30, cases=15, effect=2.5)
    cohort.values[:15, 100:130] += 1.5
    cohort.columns["label"] = ["other"] * 15 + list(cohort.columns["label"][15:])
    classes = ["other", "control", "case"]
    model = admin.train(dataset(admin, cohort), "expression-svm", positive=None, classes=classes, validation=QUICK)
    assert model["merit"]["accuracy"]["value"] > 0.9 and len(model["merit"]["per_class"]) == 3
    admin.activate(model)
    for index, label in zip((0, 20, 40), classes):
        result = admin.post("/v1/expression", cohort.json(index))["results"][0]
        assert result["call"] == label and sum(result["probabilities"].values()) == pytest.approx(1)


def test_batches_are_adjusted_by_their_training_means(admin):
    cohort = cohorts.expression()
    cohort.columns["batch"] = np.resize(["x", "y"], 40)
    cohort.values[::2] += np.random.default_rng(3).normal(0, 3, 600)
    stored = dataset(admin, cohort)
    plain, adjusted = (admin.train(stored, {"modality": "expression", "steps": [*steps, {"step": "pca", "components": 1}],
                                            "learner": {"learner": "lda"}}, validation=QUICK)["merit"]["auc"]["value"]
                       for steps in ([{"step": "select", "score": "f", "top": 20}],
                                     [{"step": "batch-adjust"}, {"step": "select", "score": "f", "top": 20}]))
    assert adjusted > max(0.95, plain + 0.1)


@pytest.mark.slow
@pytest.mark.parametrize("recipe", ["expression-svm", "expression-compare"])
def test_no_signal_gives_an_auc_near_a_half(admin, recipe):
    datasets = (dataset(admin, cohorts.expression(seed, 30, 30, effect=0)) for seed in range(12))
    assert 0.42 < np.mean([admin.train(stored, recipe, validation=QUICK)["merit"]["auc"]["value"] for stored in datasets]) < 0.58


@pytest.mark.slow
@pytest.mark.parametrize("folder, data, sheet, positive", [
    ("blood_hd_borovecki", "matrix.tsv.gz", "samples.csv", "HD"), ("leukemia_gct", "leukemia.gct.gz", "leukemia.cls", "AML")])
def test_public_cohorts(admin, public_data, folder, data, sheet, positive):
    data, sheet = ((public_data / "expression" / folder / name).read_bytes() for name in (data, sheet))
    stored = admin.dataset(data, modality="expression", parts={"samples": sheet}, independent="true")
    assert admin.train(stored, "expression-svm", positive=positive, validation={"permutations": 0})["merit"]["auc"]["value"] >= 0.95


@pytest.mark.slow
def test_a_geo_series_trains_and_its_shuffles_do_not(admin, public_data):
    folder = public_data / "expression/blood_ad_gse4226"
    series = admin.dataset((folder / "GSE4226_series_matrix.txt.gz").read_bytes(), modality="expression", independent="true")
    model = admin.train(series, "expression-svm", positive="Sporadic Alzheimer's Disease", validation=QUICK)
    assert model["cohort"]["n_subjects"] == 28
    names = [line.split(",")[0] for line in (folder / "samples.csv").read_text().splitlines()[1:]]
    aucs = []
    for seed in range(20):
        labels = np.random.default_rng(seed).permutation(["case", "control"] * 14)
        sheet = to_csv([["sample", "subject", "label"], *zip(names, names, labels)])
        stored = admin.dataset((folder / "matrix.tsv.gz").read_bytes(), modality="expression", parts={"samples": sheet})
        aucs.append(admin.train(stored, "expression-svm", validation=QUICK)["merit"]["auc"]["value"])
    print(f"mean AUC of the shuffles: {np.mean(aucs):.3f}")
    assert 0.4 < np.mean(aucs) < 0.6

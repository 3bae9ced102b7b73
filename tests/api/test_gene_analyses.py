"""Differential expression against limma, and enrichment against SciPy and statsmodels."""

import csv
import io

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from statsmodels.stats.multitest import multipletests

import cohorts
from limma import limma

COHORT = cohorts.expression(replicates=2)
MODERATED = ("as.matrix(topTable(eBayes(lmFit(x, design)), ncol(design), Inf, sort.by = 'none')"
             "[c('logFC', 't', 'P.Value', 'adj.P.Val')])")


def upload(client, cohort):
    return client.dataset(cohort.matrix(), modality="expression", parts={"samples": cohort.sheet()})


def assert_like_limma(found, genes, values, design):
    table = {row["feature"]: [row[name] for name in ("effect", "t", "p", "q")] for row in found["findings"]["table"]}
    assert_allclose([table[gene] for gene in genes], limma(MODERATED, x=values, design=design), rtol=1e-8, atol=1e-13)


def test_moderated_t_with_a_covariate_counts_replicates_once(admin):
    age = np.random.default_rng(1).integers(50, 90, 40)
    cohort = cohorts.Expression(COHORT.genes, COHORT.values.round(4), {**COHORT.columns, "age": age.repeat(2)})
    found = admin.analyse(upload(admin, cohort), "differential", positive="case", covariates=["age"], steps=[])
    design = np.column_stack([np.ones(40), age, np.arange(40) >= 20])
    assert_like_limma(found, cohort.genes, cohort.values.reshape(40, 2, -1).mean(1).T, design)


@pytest.mark.slow
def test_moderated_t_on_blood_in_huntingtons_disease(admin, public_data):
    folder = public_data / "expression/blood_hd_borovecki"
    table = np.loadtxt(folder / "matrix.tsv.gz", str, delimiter="\t")
    labels = {row["sample"]: row["label"] for row in csv.DictReader((folder / "samples.csv").read_text().splitlines())}
    stored = admin.dataset((folder / "matrix.tsv.gz").read_bytes(), modality="expression",
                           parts={"samples": (folder / "samples.csv").read_bytes()})
    found = admin.analyse(stored, "differential", positive="HD", steps=[{"step": "log2"}])
    assert_like_limma(found, table[1:, 0], np.log2(table[1:, 1:].astype(float)), [[1, labels[name] == "HD"] for name in table[0, 1:]])


@pytest.mark.slow
def test_sex_shows_on_the_y_chromosome(admin, public_data):
    folder = public_data / "expression/rnaseq_pickrell"
    chromosome = {row["probe"]: row["chr"] for row in csv.DictReader((folder / "probes.tsv").read_text().splitlines(), delimiter="\t")}
    parts = {"samples": (folder / "samples.csv").read_bytes(), "annotation": (folder / "probes.tsv").read_bytes()}
    stored = admin.dataset((folder / "matrix.tsv.gz").read_bytes(), modality="expression", parts=parts)
    table = admin.analyse(stored, "differential", positive="male")["findings"]["table"]
    assert [chromosome[row["feature"]] for row in table[:4]] == ["Y"] * 4


def test_wavenumbers_are_tested_too(admin):
    cohort = cohorts.spectra(1, 10, 10, 2, effect=3)
    findings = admin.analyse(admin.dataset(cohort.csv()), "differential", positive="case")["findings"]
    assert len(findings["table"]) == len(cohort.axis) and findings["cohort"]["n_subjects"] == 20


def test_enrichment_is_fishers_test(admin):
    stored = upload(admin, COHORT)
    sets = {"=differing": COHORT.genes[:40], "mixed": COHORT.genes[25:125], "apart": COHORT.genes[300:]}
    gmt = "".join("\t".join([name, "synthetic", *genes, "UNMEASURED"]) + "\n" for name, genes in sets.items())
    collection = admin.upload("/v1/gene-sets", gmt, name="sets")["id"]
    differential = admin.analyse(stored, "differential", positive="case")
    model = admin.train(stored, "expression-svm", validation={"repeats": 1, "permutations": 0})
    significant = {row["feature"] for row in differential["findings"]["table"] if row["q"] < 0.05}
    selected = {row["feature"] for row in model["findings"]["selected"]}
    found = admin.analyse(stored, "enrichment", gene_sets=collection, model=model["id"], differential=differential["id"])
    both = selected & significant
    assert found["findings"]["venn"] == {"model_only": len(selected - both),
                                         "differential_only": len(significant - both), "both": len(both)}
    hits = {name: both & set(genes) for name, genes in sets.items()}
    p = [stats.hypergeom.sf(len(hits[name]) - 1, 600, len(genes), len(both)) for name, genes in sets.items()]
    expected = dict(zip(sets, zip(p, multipletests(p, method="fdr_bh")[1])))
    assert found["findings"]["table"][0]["set"] == "=differing"
    for row in found["findings"]["table"]:
        assert set(row["genes"]) == hits[row["set"]]
        assert_allclose([row["p"], row["q"], row["fold_enrichment"]],
                        [*expected[row["set"]], len(row["genes"]) / len(both) * 600 / len(sets[row["set"]])], rtol=1e-9)
    download = list(csv.DictReader(io.StringIO(admin.send("GET", f"/v1/analyses/{found['id']}/csv").text)))
    assert download[0]["set"] == "'=differing"


def test_genes_that_could_not_be_found_are_no_background(admin):
    stored = upload(admin, COHORT)
    collection = admin.upload("/v1/gene-sets", "\t".join(["all", "synthetic", *COHORT.genes]) + "\n", name="sets")["id"]
    differential = admin.analyse(stored, "differential", positive="case", steps=[{"step": "variance-filter", "top": 200}])
    found = admin.analyse(stored, "enrichment", gene_sets=collection, differential=differential["id"])
    assert found["findings"]["n_background"] == 200

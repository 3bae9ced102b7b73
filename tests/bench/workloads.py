"""What the benchmark times: each job as a client would send it."""

import gzip
from collections.abc import Callable
from dataclasses import dataclass

import cohorts


@dataclass
class Workload:
    cohort: str
    target: int
    run: Callable
    own_cohort: Callable
    figure: str = "auc"
    prepare: Callable = lambda client, files: files
    peer_runs: int = 1


def upload(client, modality, files):
    data = {name: content for name, content in files.items() if name != "samples.csv"}
    return client.dataset(data, modality=modality, parts={"samples": files["samples.csv"]} if len(data) < len(files) else None)


def train(recipe, modality, **validation):
    def run(client, files):
        model = client.train(upload(client, modality, files), recipe, negative="control", validation=validation)
        return model["merit"]["auc"]["value"]
    return run


def own_spectra(seed, scale):
    return {"spectra.csv": cohorts.spectra(seed, 40 * scale, 45 * scale, 5, effect=1, points=1763).csv()}


def own_eems(seed, scale):
    cohort = cohorts.eems(seed, 147 * scale, 83 * scale, effect=1, emission_step=1)
    return {"eems.zip": cohorts.to_zip(cohort.files()), "samples.csv": cohort.sheet()}


def own_expression(seed, scale):
    cohort = cohorts.expression(seed, 90 * scale, 90 * scale, effect=0.4, genes=23716)
    return {"matrix.tsv.gz": gzip.compress(cohort.matrix().encode(), 1), "samples.csv": cohort.sheet()}


def own_panel(seed, scale):
    cohort = cohorts.panel(seed, 134 * scale, peptides=75, between=134 * scale)
    return {"panel.csv": cohort.csv(), "samples.csv": cohort.sheet()}


def upload_panel(client, files):
    return upload(client, "panel", files)


def random_panels(client, dataset):
    return client.analyse(dataset, "random-panels", positive="case", negative="control", size=8,
                          draws=100_000)["findings"]["median_auc"]


def staging(client, dataset):
    markers = [f"PEP{j:02d}" for j in range(8)]
    found = client.analyse(dataset, "staging", positive="case", negative="control", features=markers, clusters=4)
    return found["findings"]["order"] == [markers[k:k + 2] for k in range(0, 8, 2)]


def own_emissions(seed, scale):
    return {"spectra.csv": cohorts.emissions(seed, 6 * scale).csv()}


def own_images(seed, scale):
    cohort = cohorts.images(seed, 6 * scale, side=192, replicates=2)
    return {**cohort.files(), "samples.csv": cohort.sheet()}


def kernel_map(client, dataset):
    return client.analyse(dataset, "kernel-map", wavelet="cmor3.08-1.26", power=0.5, rows=10_000)["findings"]["n_kernels"]


WORKLOADS = {
    "ftir": Workload("ftir", 15, train("ftir-biomarkers", "spectrum", folds=5, repeats=5, permutations=199), own_spectra),
    "eem": Workload("eem", 15, train("eem-parafac-qda", "eem", folds=5, repeats=1, permutations=0), own_eems),
    "panel": Workload("panel", 10, train("panel-rfe", "panel", folds=5, repeats=5, permutations=0), own_panel),
    "random_panels": Workload("panel", 50, random_panels, own_panel, "median_auc", upload_panel),
    "staging": Workload("panel", 50, staging, own_panel, "order_recovered", upload_panel),
    "expression": Workload("expression", 30, train("expression-svm", "expression", folds=5, repeats=1, permutations=0),
                           own_expression),
    "wavelet_search": Workload("emission", 20, train("wavelet-umap-svm", "spectrum", folds=5, repeats=1, permutations=0),
                               own_emissions, peer_runs=6),
    "kernel_map": Workload("images", 20, kernel_map, own_images, "kernels", lambda client, files: upload(client, "image", files)),
}

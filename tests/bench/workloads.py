"""What the benchmark times: each job as a client would send it."""

from collections.abc import Callable
from dataclasses import dataclass

import cohorts


@dataclass
class Workload:
    cohort: str
    target: int
    run: Callable
    own_cohort: Callable


def train(recipe, modality, data, **validation):
    def run(client, files):
        sheet = {"samples": files["samples.csv"]} if "samples.csv" in files else None
        dataset = client.dataset({data: files[data]}, modality=modality, parts=sheet)
        return client.train(dataset, recipe, negative="control", validation=validation)["merit"]["auc"]["value"]
    return run


def own_spectra(seed, scale):
    return {"spectra.csv": cohorts.spectra(seed, 40 * scale, 45 * scale, 5, effect=1, points=1763).csv()}


WORKLOADS = {
    "ftir": Workload("ftir", 15, train("ftir-biomarkers", "spectrum", "spectra.csv", folds=5, repeats=5, permutations=199),
                     own_spectra),
}

"""Synthetic samples that went wrong in the ways that labs know, for the tests and the benchmark of refusals."""

from dataclasses import dataclass, replace
from typing import Callable

import numpy as np

import cohorts


def blurred(values, points, axis):
    return np.apply_along_axis(lambda row: np.convolve(np.pad(row, points // 2, "edge"), np.ones(points) / points, "valid"), axis,
                               values)


def moved(values, points, axis):
    return np.take(values, np.maximum(np.arange(values.shape[axis]) - points, 0), axis)


def spoil_spectra(cohort, rng):
    values, step = cohort.values, abs(cohort.axis[1] - cohort.axis[0])
    return {"blank": rng.normal(0.03, 3e-4, values.shape),
            "saturated": np.minimum(values, 0.75 * values.max(1, keepdims=True)),
            "transmittance": 100 * 10 ** -values,
            "unit": 1000 * values,
            "instrument": blurred(values, 2 * round(8 / step) + 1, 1) * np.linspace(0.8, 1.2, values.shape[1]),
            "shifted": moved(values, max(1, round(4 / step)), 1)}


def spoil_eems(cohort, rng):
    values, step = cohort.values, cohort.emission[1] - cohort.emission[0]
    scatter = cohorts.eems(1, len(values), 0, emission_step=step, rank=1).values - cohorts.eems(
        1, len(values), 0, emission_step=step, rank=1, scatter=False, noise=0).values
    peaks = values[:, [np.searchsorted(cohort.emission, 345)], 3]
    return {"blank": scatter,
            "saturated": np.minimum(values, 0.6 * peaks[:, :, None]),
            "unit": 20 * values,
            "instrument": values * np.linspace(1.5, 0.2, len(cohort.excitation)) * cohorts.bell(cohort.emission, 480, 150)[:, None],
            "shifted": moved(values, round(10 / step), 1)}


def spoil_panel(cohort, rng):
    values = cohort.values
    return {"blank": abs(rng.normal(0, 0.1, values.shape)),
            "saturated": np.minimum(values, np.quantile(values, 0.7, 1, keepdims=True)),
            "unit": 1000 * values,
            "logarithms": np.log2(values),
            "instrument": values * np.resize([0.5, 1.6, 0.7, 2], values.shape[1])}


def spoil_expression(cohort, rng):
    values = cohort.values
    return {"blank": rng.normal(4, 0.3, values.shape),
            "saturated": np.minimum(values, np.quantile(values, 0.9, 1, keepdims=True)),
            "unit": values * np.log10(2),
            "instrument": values + rng.normal(0, 0.6, values.shape[1]),
            "shifted": moved(values, 1, 1)}


@dataclass
class Stack(cohorts.Described):
    """Images that are held in memory, so that they can be changed."""
    values: np.ndarray
    columns: dict

    def files(self):
        return {f"{name}.ome.tif": cohorts.to_ome(pixels.astype(np.uint16)) for name,
                pixels in zip(self.columns["sample"], self.values)}


def stacked(*arguments, **options):
    cohort = cohorts.images(*arguments, **options)
    return Stack(np.array([cohort.pixels(index) for index in range(len(cohort.shoulders))]), cohort.columns)


def spoil_images(cohort, rng):
    values = cohort.values
    return {"blank": rng.poisson(5, values.shape),
            "saturated": np.minimum(values, 1023),
            "unit": 16 * values,
            "instrument": values * np.linspace(0.7, 1.5, values.shape[1])[:, None, None],
            "shifted": moved(values, 1, 1)}


@dataclass
class Modality:
    name: str
    route: str
    recipe: str
    make: Callable  # (seed, subjects in each class, replicates, prefix) -> cohort
    spoil: Callable
    settings: dict = None

    def parts(self, cohort):
        if hasattr(cohort, "csv"):
            return {"data": cohort.csv()}
        return {"data": cohort.matrix() if hasattr(cohort, "matrix") else cohort.files(), "parts": {"samples": cohort.sheet()}}

    def train(self, client, cohort, **fields):
        return client.train(client.dataset(modality=self.name, **self.parts(cohort)), self.recipe, set=self.settings,
                            **{"validation": {"permutations": 0}, **fields})

    def score(self, client, model, cohort):
        declared = {"scale": "log"} if self.name == "expression" else {}
        return client.upload(f"/v1/{self.route}", model=model["id"], **self.parts(cohort), **declared)["results"]

    def spoilt(self, cohort, seed):
        return {kind: replace(cohort, values=values) for kind, values in self.spoil(cohort, np.random.default_rng(seed)).items()}


def repeated(cohort, replicates, noise, seed):
    """Each specimen measured again, with that relative noise."""
    if replicates == 1:
        return cohort
    columns = {name: np.repeat(column, replicates).tolist() for name, column in cohort.columns.items()}
    columns["sample"] = [f"{name}-{index % replicates}" for index, name in enumerate(columns["sample"])]
    values = np.repeat(cohort.values, replicates, 0)
    return replace(cohort, columns=columns, values=values * np.random.default_rng(seed).normal(1, noise, values.shape))


def modalities(points=1763, emission_step=1, genes=23716, side=96):
    small_map = {"kernel-map.wavelet": "cmor3.08-1.26", "kernel-map.power": 0.5, "kernel-map.rows": 600, "kernel-map.scales": 12}
    return [
        Modality("spectrum", "spectra", "ftir-biomarkers",
                 lambda seed, n, copies, prefix: cohorts.spectra(seed, n, n, copies, 1, points, prefix), spoil_spectra),
        Modality("eem", "eems", "eem-parafac-qda", lambda seed, n, copies, prefix: repeated(
            cohorts.eems(seed, n, n, 1, emission_step, prefix=prefix), copies, 0.005, seed), spoil_eems),
        Modality("panel", "panels", "panel-rfe", lambda seed, n, copies, prefix: repeated(
            cohorts.panel(seed, n, peptides=75, prefix=prefix), copies, 0.01, seed), spoil_panel),
        Modality("expression", "expression", "expression-svm",
                 lambda seed, n, copies, prefix: cohorts.expression(seed, n, n, 0.4, genes, copies, prefix), spoil_expression),
        Modality("image", "images", "wavelet-kernel-scan",
                 lambda seed, n, copies, prefix: stacked(seed, n, side=side, replicates=copies, prefix=prefix), spoil_images,
                 small_map),
    ]

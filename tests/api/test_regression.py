import numpy as np
import pytest
from pytest import approx

import cohorts

ONCE = {"repeats": 1, "permutations": 0}


def upload(client, modality, seed, effect):
    """The covariate `severity` goes with the class."""
    cohort = {"spectrum": lambda: cohorts.spectra(seed, 20, 20, 1, effect), "panel": lambda: cohorts.panel(seed, 20, effect),
              "eem": lambda: cohorts.eems(seed, effect=effect, emission_step=20),
              "expression": lambda: cohorts.expression(seed, effect=effect, genes=200),
              "image": lambda: cohorts.images(seed, 20, effect, side=18)}[modality]()
    cohort.columns["severity"] = (10 * (np.arange(40) >= 20) + np.random.default_rng([seed, 9]).normal(50, 2, 40)).round(2)
    if modality == "spectrum":
        return client.dataset(cohort.csv())
    data = cohort.csv() if modality == "panel" else cohort.matrix() if modality == "expression" else cohort.files()
    return client.dataset(data, modality=modality, parts={"samples": cohort.sheet()})


def train(client, dataset, recipe, status=201, **fields):
    return client.train(dataset, recipe, status, **{"positive": None, "target": "severity", "validation": ONCE, **fields})


RECIPES = [("spectrum", "spectra-pls"), ("eem", "eem-pls"), ("panel", "panel-svr"), ("expression", "expression-pls")]


@pytest.mark.parametrize("modality, recipe", RECIPES)
def test_the_merit_is_that_of_the_out_of_fold_predictions(admin, modality, recipe):
    model = train(admin, upload(admin, modality, 1, 3), recipe)
    predicted, target = np.array([(own["score"], own["target"]) for own in model["findings"]["samples"]]).T
    errors = predicted - target
    for name, value in {"r": np.corrcoef(predicted, target)[0, 1], "r_squared": 1 - np.mean(errors ** 2) / target.var(),
                        "rmse": np.mean(errors ** 2) ** 0.5, "mae": abs(errors).mean()}.items():
        assert model["merit"][name]["low"] < value < model["merit"][name]["high"] and model["merit"][name]["value"] == approx(value)
    assert model["merit"]["r"]["value"] > 0.6


def test_prediction_intervals_cover_new_subjects(admin):
    model = train(admin, upload(admin, "spectrum", 1, 3), "spectra-pls", validation={"permutations": 19})
    assert model["target"] == "severity" and model["merit"]["permutation_p"] == approx(0.05)
    results = admin.upload(f"/v1/spectra?model={model['id']}", cohorts.spectra(2, 100, 100, 1, 3, prefix="N").csv())["results"]
    truth = 10 * (np.arange(200) >= 100) + np.random.default_rng(2).normal(50, 2, 200)
    assert 0.9 <= np.mean([own["interval"]["low"] < value < own["interval"]["high"] for own, value in zip(results, truth)]) < 1
    assert all(own["call"] is None and own["probability"] is None for own in results)


def test_requests_that_cannot_work(admin):
    dataset = upload(admin, "spectrum", 1, 3)
    for words, recipe, fields in [(["needs classes"], "spectra-svm", {}), (["`weight`"], "spectra-pls", {"target": "weight"}),
                                  (["not both"], "spectra-pls", {"positive": "case"}),
                                  (["give `target`"], "spectra-pls", {"positive": "case", "target": None})]:
        admin.refuse(words, lambda status: train(admin, dataset, recipe, status, **fields))


@pytest.mark.slow
@pytest.mark.parametrize("modality, recipe", [*RECIPES, ("image", "wavelet-kernel-svr")])
def test_no_signal_ranks_the_target_no_better_than_chance(admin, modality, recipe):
    quick = {"kernel-map.wavelet": "mexh", "kernel-map.power": 1, "kernel-map.scales": 8, "kernel-map.rows": 100,
             "region-scan.kernels": 2}
    models = [train(admin, upload(admin, modality, seed, 0), recipe, set=quick if modality == "image" else None) for seed in range(10)]
    scores = np.array([[own["score"] for own in model["findings"]["samples"]] for model in models])
    assert 0.38 < np.mean(scores[:, 20:, None] > scores[:, None, :20]) < 0.58
    assert np.mean([model["merit"]["r_squared"]["value"] for model in models]) < 0

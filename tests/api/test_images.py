import base64
import io

import numpy as np
import pytest
from PIL import Image
from pytest import approx
from statsmodels.multivariate.manova import MANOVA

import cohorts

QUICK = {"kernel-map.wavelet": {"search": ["mexh", "cgau1"]}, "kernel-map.power": 0.6, "kernel-map.scales": 8, "kernel-map.rows": 300}


def upload(client, cohort):
    return client.dataset(cohort.files(), modality="image", parts={"samples": cohort.sheet()})


def score(client, model, pixels, status=201, wavelengths=cohorts.WAVELENGTHS):
    return client.upload(f"/v1/images?model={model['id']}", {"new.tif": cohorts.to_ome(pixels, wavelengths)}, status)


@pytest.fixture(scope="module")
def study(new_study):
    client = new_study()
    dataset = upload(client, cohorts.images(size=8, side=60))
    return client, dataset, client.train(dataset, "wavelet-kernel-scan", set=QUICK)


def test_the_scan_finds_the_spots(study):
    client, _, model = study
    assert model["merit"]["auc"]["value"] > 0.8
    new = cohorts.images(2, size=1, side=60)
    for index, label in enumerate(["control", "case"]):
        [result] = score(client, model, new.pixels(index))["results"]
        picture = np.array(Image.open(io.BytesIO(base64.b64decode(result["details"]["pictures"][0].split(",")[1]))))
        assert result["call"] == label and (result["score"] > 0) == index
        assert (picture == 2).sum() == result["details"]["kernels_in_region"]
        assert (picture == 2)[new.spots(index)[::3, ::3]].mean() > 0.8


def test_findings(study):
    findings = study[2]["findings"]
    assert findings["search"]["chosen"]["kernel-map.wavelet"] == findings["kernel-map"]["wavelet"]
    assert np.sum(findings["kernel-map"]["surface"]["frequency"]) == approx(1)
    places, cases = zip(*((own["map"], own["class"] == "case") for own in findings["samples"]))
    theirs = MANOVA(np.array(places), np.column_stack([np.ones(16), cases])).mv_test()["x1"]["stat"].loc["Wilks' lambda"]
    assert findings["region-scan"]["apparent_manova"]["p"] == approx(theirs["Pr > F"], rel=1e-5)
    assert np.nanmin(np.array(findings["region-scan"]["p_surface"]["p"], float)) <= theirs["Pr > F"] * 1.01


def test_an_image_with_too_few_kernels_is_indeterminate(study):
    [result] = score(study[0], study[2], cohorts.images(2).pixels(0)[:, :6, :9])["results"]
    assert (result["call"], result["probability"]) == ("indeterminate", None)
    assert "too-few-kernels" in [flag["code"] for flag in result["flags"]]


def test_other_channels_are_refused(study):
    client, _, model = study
    pixels = cohorts.images(2).pixels(0)
    client.refuse(["31", "32"], lambda status: score(client, model, pixels[1:], status, cohorts.WAVELENGTHS[1:]))
    client.refuse(["420", "415"], lambda status: score(client, model, pixels, status, cohorts.WAVELENGTHS + 5))


def test_the_kernel_map_needs_no_labels(admin):
    dataset = admin.dataset(cohorts.images(size=1).files(), modality="image", independent="true")
    found = admin.analyse(dataset, "kernel-map", wavelet="gaus2", power=0.5)["findings"]
    intensity = np.array(found["surface"]["intensity"], float)
    assert found["n_kernels"] == 2 * 16 * 16 and np.nanmax(intensity) > 3 * np.nanmin(intensity)


def test_the_pathology_score_is_predicted(study):
    client, dataset, _ = study
    model = client.train(dataset, "wavelet-kernel-svr", positive=None, target="pathology", set=QUICK)
    new = cohorts.images(2, size=1, side=60)
    [result] = score(client, model, new.pixels(1))["results"]
    assert model["merit"]["r"]["value"] > 0.8 and result["prediction"] == approx(new.columns["pathology"][1], abs=3)


@pytest.mark.parametrize("mask, kept", [({}, lambda spots: spots | ~spots), ({"bright": 2}, np.logical_not),
                                        ({"bright": 2, "keep": "bright"}, np.array)])
def test_masks(admin, mask, kept):
    cohort = cohorts.images(size=5, side=72)
    images = [cohort.pixels(index) for index in range(10)]
    for pixels in images:
        pixels[3, 0], pixels[:, 1] = 4095, 0
    files = {f"{name}.tif": cohorts.to_ome(pixels) for name, pixels in zip(cohort.columns["sample"], images)}
    recipe = {"modality": "image", "steps": [{"step": "mask", **mask}, {"step": "mean-spectrum"}], "learner": {"learner": "pls-da"}}
    model = admin.train(admin.dataset(files, modality="image", parts={"samples": cohort.sheet()}), recipe, validation={"repeats": 1})
    means = [images[index][:, 2:][:, kept(cohort.spots(index)[2:])].mean(1) for index in range(5)]
    assert model["findings"]["class_means"]["means"]["control"] == approx(np.mean(means, 0))


SMALL_SEARCH = {"wavelet.wavelet": {"search": ["mexh", "cgau2", "cmor3.08-1.26"]}, "power.power": {"search": [-0.4, 0.5, 2]}}


def test_the_first_track_takes_spectra_and_images(admin):
    model = admin.train(admin.dataset(cohorts.emissions(size=8, effect=3).csv()), "wavelet-umap-svm", set=SMALL_SEARCH)
    assert model["merit"]["auc"]["value"] > 0.9 and model["findings"]["umap"]["apparent_manova"]["p"] < 0.001
    assert np.shape(model["findings"]["top-differences"]["difference_scalogram"])[1] == 32
    model = admin.train(upload(admin, cohorts.images(effect=10)), "wavelet-umap-svm", set=SMALL_SEARCH)
    assert score(admin, model, cohorts.images(2, effect=10).pixels(11))["results"][0]["call"] == "case"


@pytest.mark.slow
@pytest.mark.parametrize("recipe", ["wavelet-umap-svm", "wavelet-kernel-scan"])
def test_no_signal_gives_an_auc_near_a_half(admin, recipe):
    first = recipe == "wavelet-umap-svm"
    datasets = (admin.dataset(cohorts.emissions(seed, 15, 0).csv()) if first else upload(admin, cohorts.images(seed, 15, 0, side=24))
                for seed in range(14))
    overrides = SMALL_SEARCH if first else {**QUICK, "kernel-map.rows": 100, "region-scan.kernels": 2}
    assert 0.42 < np.mean([admin.train(dataset, recipe, set=overrides)["merit"]["auc"]["value"] for dataset in datasets]) < 0.58

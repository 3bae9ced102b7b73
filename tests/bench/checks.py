"""Figures beside the timings, on the peers' cohorts. Run after `make build`, with ../shared/peers present.

    python3 tests/bench/checks.py null [RECIPE ...]    each recipe's mean AUC on ten cohorts without signal; thirty if they are small
    python3 tests/bench/checks.py fit                  our PARAFAC's residual over TensorLy's, on five cohorts
    python3 tests/bench/checks.py images               the image recipes' mean AUC and R on five cohorts
    python3 tests/bench/checks.py large                time and memory for 24 images of 1024 by 1024 by 32
    python3 tests/bench/checks.py text                 how fast /v1/inspect reads tables
"""

import contextlib
import io
import json
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path

import numpy as np

from bench import Memory, peer
import cohorts
from cohorts import to_csv
from harness import Client, Server
from workloads import upload

COHORTS = {"spectrum": "ftir", "eem": "eem", "panel": "panel", "expression": "expression", "image": "images",
           "wavelet-umap-svm": "emission"}
OVERRIDES = {"panel-csf-8": {"keep.features": [f"PEP{j:02d}" for j in range(8)]}}


def make_cohort(folder, name, seed, effect, scale=1):
    peer("cohorts.py", folder, "--seed", seed, "--effect", effect, "--scale", scale, "--only", name)
    return {path.name: path.read_bytes() for path in (folder / name).iterdir()}


def report_mean(client, folder, recipe, effect, seeds):
    name, modality = recipe["name"], recipe["modality"]
    fields, figure = ({"target": "pathology", "positive": None}, "r") if name == "wavelet-kernel-svr" else ({"negative": "control"},
                                                                                                            "auc")
    datasets = (upload(client, modality, make_cohort(folder, COHORTS.get(name, COHORTS[modality]), seed, effect)) for seed in seeds)
    values = [client.train(dataset, name, validation={"permutations": 0}, set=OVERRIDES.get(name), **fields)["merit"][figure]["value"]
              for dataset in datasets]
    print(f"{name:24} mean {figure} {np.mean(values):.3f} ({min(values):.2f} to {max(values):.2f}) of {len(values)}", flush=True)


def null(client, folder, *wanted):
    for recipe in client.get("/v1/recipes")["items"]:
        if recipe["name"] in wanted or (not wanted and "published" not in recipe
                                        and recipe["learner"]["learner"] not in ("pls", "svr")):
            report_mean(client, folder, recipe, 0, range(1, 31 if recipe["name"].startswith("wavelet") else 11))


def images(client, folder):
    for recipe in client.get("/v1/recipes")["items"]:
        if recipe["modality"] == "image":
            report_mean(client, folder, recipe, 1, range(11, 16))


def curl(client, folder, path, *fields):
    """It streams files, which `requests` does not."""
    command = ["curl", "-s", "--fail-with-body", "--noproxy", "*", "-H", f"Authorization: Bearer {client.key}"]
    return json.loads(subprocess.check_output([*command, *(f"-F{field}" for field in fields), client.server.url + path], cwd=folder))


def large(client, folder):
    cohort = cohorts.images(side=1024, replicates=2)
    with zipfile.ZipFile(folder / "images.zip", "w") as archive:
        for index, name in enumerate(cohort.columns["sample"]):
            archive.writestr(f"{name}.ome.tif", cohorts.to_ome(cohort.pixels(index)))
    (folder / "samples.csv").write_text(cohort.sheet())
    times, memory = [time.perf_counter()], Memory(client.server)
    dataset = curl(client, folder, "/v1/datasets", "modality=image", "data=@images.zip", "samples=@samples.csv")
    times.append(time.perf_counter())
    model = client.activate(client.train(dataset, "wavelet-kernel-scan"))
    times.append(time.perf_counter())
    print("upload %.1f s, training %.1f s," % tuple(np.diff(times)), f"AUC {model['merit']['auc']['value']:.2f}", flush=True)
    for index in 0, 1, 2, 9, 10, 11:
        (folder / f"new-{index}.tif").write_bytes(cohorts.to_ome(cohorts.images(2, side=1024).pixels(index)))
        start = time.perf_counter()
        call = curl(client, folder, "/v1/images", f"data=@new-{index}.tif")["results"][0]["call"]
        print(f"one image: {call} in {time.perf_counter() - start:.2f} s; peak memory {memory.megabytes():.0f} MB")


def without_scatter(files):
    """The axes, and the cube with straight lines across the scatter bands."""
    with zipfile.ZipFile(io.BytesIO(files["eems.zip"])) as archive:
        tables = np.array([np.genfromtxt(archive.open(name), delimiter=",") for name in archive.namelist()])
    emission, excitation, cube = tables[0, 1:, 0], tables[0, 0, 1:], tables[:, 1:, 1:]
    for k, light in enumerate(excitation):
        kept = np.min([abs(emission - line) for line in (light, 2 * light, 1 / (1 / light - 3400e-7))], 0) > 12
        cube[:, :, k] = [np.interp(emission, emission[kept], scan[kept]) for scan in cube[:, :, k]]
    return emission, excitation, cube


def fit(client, folder):
    for seed in range(1, 6):
        emission, excitation, cube = without_scatter(make_cohort(folder, "eem", seed, 1))
        np.save(folder / "cube.npy", cube)
        theirs = float(peer(Path(__file__).resolve().with_name("tensorly_fit.py"), folder / "cube.npy"))
        files = {f"{i}.csv": to_csv([["", *excitation], *zip(emission, *matrix.T)]) for i, matrix in enumerate(cube)}
        found = client.analyse(client.dataset(files, modality="eem"), "decompose", components=6, starts=6, tolerance=1e-6, ranks=[])
        print(f"seed {seed}: {found['findings']['residual_sum_of_squares'] / theirs:.6f} of TensorLy's residual", flush=True)


def text(client, folder):
    spectra, cubes = cohorts.spectra(1, 1000, 1000, 1, points=3000).csv(), cohorts.eems(1, 400, 400, emission_step=1)
    for name, modality, content in [("wide table", "spectrum", spectra),
                                    ("with decimal commas", "spectrum", spectra.replace(",", ";").replace(".", ",")),
                                    ("expression matrix", "expression", cohorts.expression(1, 150, 150, genes=20000).matrix()),
                                    ("800 EEM files", "eem", cubes.files())]:
        files = content if isinstance(content, dict) else {"table.csv": content}
        size, times = sum((folder / own).write_text(written) for own, written in files.items()) / 1e6, []
        for named in [modality, "none"] * 9:  # the second is refused as soon as it has arrived
            start = time.perf_counter()
            with contextlib.suppress(*[subprocess.CalledProcessError] * (named == "none")):
                curl(client, folder, "/v1/inspect", f"modality={named}", *(f"data=@{own}" for own in files))
            times.append(time.perf_counter() - start)
        whole, sending = np.median(times[::2]), np.median(times[1::2])
        print(f"{name:20} {size:.0f} MB: read at {size / (whole - sending):.0f} MB/s, with the upload {size / whole:.0f}", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, Server(Path(scratch) / "data", "--rate-limit", 0) as server:
        {"null": null, "fit": fit, "images": images, "large": large, "text": text}[sys.argv[1]](
            Client(server, server.key()), Path(scratch), *sys.argv[2:])

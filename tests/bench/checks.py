"""Figures beside the timings, on the peers' cohorts. Run after `make build`, with ../shared/peers present.

    python3 tests/bench/checks.py null [RECIPE ...]    each recipe's mean AUC on ten cohorts without signal
    python3 tests/bench/checks.py fit                  our PARAFAC's residual over TensorLy's, on five cohorts
"""

import io
import sys
import tempfile
import zipfile
from pathlib import Path

import numpy as np

from bench import peer
from cohorts import to_csv
from harness import Client, Server
from workloads import upload

COHORTS = {"spectrum": "ftir", "eem": "eem", "panel": "panel", "expression": "expression"}
OVERRIDES = {"panel-csf-8": {"keep.features": [f"PEP{j:02d}" for j in range(8)]}}


def make_cohort(folder, name, seed, effect):
    peer("cohorts.py", folder, "--seed", seed, "--effect", effect, "--only", name)
    return {path.name: path.read_bytes() for path in (folder / name).iterdir()}


def null(client, folder, *wanted):
    recipes = [recipe for recipe in client.get("/v1/recipes")["items"]
               if "published" not in recipe and (not wanted or recipe["name"] in wanted)]
    for modality in dict.fromkeys(recipe["modality"] for recipe in recipes):
        datasets = [upload(client, modality, make_cohort(folder, COHORTS[modality], seed, 0)) for seed in range(1, 11)]
        for name in (recipe["name"] for recipe in recipes if recipe["modality"] == modality):
            fields = {"negative": "control", "validation": {"permutations": 0}, "set": OVERRIDES.get(name)}
            aucs = [client.train(dataset, name, **fields)["merit"]["auc"]["value"] for dataset in datasets]
            print(f"{name:24} mean AUC {np.mean(aucs):.3f} ({min(aucs):.2f} to {max(aucs):.2f})", flush=True)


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


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, Server(Path(scratch) / "data", "--rate-limit", 0) as server:
        {"null": null, "fit": fit}[sys.argv[1]](Client(server, server.key()), Path(scratch), *sys.argv[2:])

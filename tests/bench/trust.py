"""Simulations of whether a model's claims hold on new subjects, on a fresh seed. Run after `make build`.

    python3 tests/bench/trust.py intervals [MODALITY ...]     the AUC's interval and the permutation p, over 200 cohorts
    python3 tests/bench/trust.py refusals [MODALITY ...]      how many ordinary and spoilt samples are indeterminate
    python3 tests/bench/trust.py calibration [MODALITY ...]   slope and conformal coverage; needs ../shared/peers
"""

import random
import sys
import tempfile
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

from checks import COHORTS, make_cohort
import cohorts
from harness import Client, Server
from spoiling import modalities
from workloads import upload

SIZES = {"spectrum": 42, "eem": 115, "panel": 134, "expression": 90, "image": 6}
TRAINING_REPLICATES = {"spectrum": 5, "image": 2}


def intervals(client, folder, seed, *wanted):
    """The true AUC is the final model's on 4,000 new subjects."""
    makers = {("spectrum", "ftir-biomarkers"): lambda s, n, effect, prefix: cohorts.spectra(s, n, n, 1, 0.6 * effect, prefix=prefix),
              ("panel", "panel-rfe"): lambda s, n, effect, prefix: cohorts.panel(s, n, effect, prefix=prefix)}
    for ((modality, recipe), make), effect in ((maker, effect) for maker in makers.items() for effect in (1, 0)
                                               if maker[0][0] in wanted or not wanted):
        population = client.dataset(make(seed, 2000, effect, "N").csv(), modality=modality)
        covered, small_p, truths = [], [], []
        for k in range(1, 201):
            model = client.train(client.dataset(make(seed + k, 42, effect, "S").csv(), modality=modality), recipe,
                                 validation={"permutations": 0 if effect else 39})
            truths.append(client.evaluate(model, population)["merit"]["auc"]["value"])
            covered.append(model["merit"]["auc"]["low"] <= truths[-1] <= model["merit"]["auc"]["high"])
            small_p.append(not effect and model["merit"]["permutation_p"] < 0.05)
        print(f"{recipe:16} true AUC {np.mean(truths):.2f}: covered in {np.mean(covered):.1%}",
              "" if effect else f"p under 0.05 in {np.mean(small_p):.1%}", flush=True)


def refusals(client, folder, seed, *wanted):
    for modality in (m for m in modalities(genes=4000, emission_step=2) if m.name in wanted or not wanted):
        shares = defaultdict(list)
        for k in range(10):
            copies = TRAINING_REPLICATES.get(modality.name, 1 + k % 2)
            model = modality.train(client, modality.make(seed + 3 * k, SIZES[modality.name], copies, "S"))
            single, several = (modality.make(seed + 3 * k + 1, 50, count, "N") for count in (1, 3))
            batches = {"ordinary": single, "ordinary, 3 replicates": several,
                       **modality.spoilt(modality.make(seed + 3 * k + 2, 10, 1, "N"), seed + k)}
            if copies > 1:
                batches["mixed replicates"] = replace(several, values=np.roll(several.values, 1, 0))
            for kind, batch in batches.items():
                shares[kind] += [result["call"] == "indeterminate" for result in modality.score(client, model, batch)]
        print(f"{modality.name}:", "; ".join(f"{kind} {np.mean(refused):.1%}" for kind, refused in shares.items()), flush=True)


def half(files, parity):
    """The cohort with the labels of every second subject left empty."""
    def unlabel(line):
        sample, subject, label, *rest = line.split(b",", 3)
        return line if subject == b"subject" or int(subject[1:]) % 2 == parity else b",".join([sample, subject, b"", *rest])
    return {name: b"\n".join(map(unlabel, content.splitlines())) if name.endswith(".csv") else content
            for name, content in files.items()}


def calibration(client, folder, seed, *wanted):
    """Each cohort is drawn at twice the size and halved, since the seed also decides its population."""
    for modality in (m for m in modalities() if m.name in wanted or (not wanted and m.name != "image")):
        slopes, coverages = [], []
        for k in range(20):
            files = make_cohort(folder, COHORTS[modality.name], seed + k, 1, scale=8)
            model = client.train(upload(client, modality.name, half(files, 0)), modality.recipe, negative="control",
                                 validation={"permutations": 0})
            found = client.evaluate(model, upload(client, modality.name, half(files, 1)))
            slopes.append(found["merit"]["calibration"]["slope"]["value"])
            coverages.append(found["coverage"]["value"])
        print(f"{modality.recipe:16} median slope {np.median(slopes):.2f} ({min(slopes):.2f} to {max(slopes):.2f}),",
              f"mean coverage {np.mean(coverages):.3f} of {model['conformal']['coverage']}", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, Server(Path(scratch) / "data", "--rate-limit", 0) as server:
        first = random.randrange(10 ** 6)
        print("seed", first, flush=True)
        {"intervals": intervals, "refusals": refusals, "calibration": calibration}[sys.argv[1]](
            Client(server, server.key()), Path(scratch), first, *sys.argv[2:])

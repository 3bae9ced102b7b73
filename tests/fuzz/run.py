"""Runs each fuzzer on synthetic seeds: `make fuzz FUZZ="--seconds 60 jcamp spc"`. Corpora and findings stay in build/fuzz."""

import argparse
import gzip
import hashlib
import io
import json
import os
import re
import subprocess
import sys
import tempfile
import zipfile
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
import cohorts  # noqa: E402
import instruments  # noqa: E402
from harness import ROOT, Client, Server, clean_environment  # noqa: E402

FOLDER = ROOT / "build/fuzz"
AXIS, COUNTS = 900 + 2.0 * np.arange(12), np.array([[1, 1, 1, 5, 9, 13, -40, 2, 2, 7, 300, 8], np.arange(12) ** 2])
SPECTRA, PANEL = cohorts.spectra(1, 2, 1, 1, points=5), cohorts.panel(1, 2, peptides=8)
CUBES, GENES = cohorts.eems(1, 1, 1, emission_step=70), cohorts.expression(1, 2, 1, genes=6)
GRID = CUBES.emission, CUBES.excitation[:3], CUBES.values[0, :, :3].round(2)
PIXELS = np.arange(48, dtype=np.uint16).reshape(3, 4, 4)


def encoded(content):
    return content.encode() if isinstance(content, str) else content


def form(*files, **fields):
    parts = [*((f'name="{name}"', value) for name, value in fields.items()),
             *((f'name="{part}"; filename="{name}"', content) for part, name, content in files)]
    return b"".join(f"--X\r\nContent-Disposition: form-data; {head}\r\n\r\n".encode() + encoded(content) + b"\r\n"
                    for head, content in parts) + b"--X--\r\n"


def workbooks():
    rows = [["sample", "collected_at", 900, 902], ["a", date(2024, 3, 4), 1.1, True], [7, None, 2, "=1"]]
    for kept in rows, [row[:3] + [904 + k] for k, row in enumerate(rows)]:
        with zipfile.ZipFile(io.BytesIO(instruments.to_xlsx(kept, [], change=lambda book: book.active.merge_cells("B2:B3")))) as book:
            yield form(*((*name.rsplit("/", 1), book.read(name)) for name in book.namelist() if re.match("xl/(?!theme)", name)))


def forms():
    sheet = "Sample;subject;collected_at;age;file\na;P;4 March 2024 2:30 pm +01:00;41,5;\nb;P;14/03/2024;NA;\n"
    yield form(*(("data", f"{name}.csv", SPECTRA.two_columns(0)) for name in "ab"), ("samples", "s.csv", sheet), date_order="dmy")
    yield form(("data", "m.csv", GENES.matrix()), ("samples", "m.cls", "3 2 1\n# x y\n0 0 1\n"),
               ("annotation", "a.csv", "id,symbol,biotype\nG00001,A /// B,coding\n"), modality="expression", label_from="x")
    yield form(*(("data", *file) for file in instruments.rf5301("a", *GRID).items()),
               ("blank", "w.csv", cohorts.to_csv(CUBES.rows(0))),
               ("absorbance", "a.csv", SPECTRA.two_columns(0)), modality="eem", charset="latin1")


def artifacts():
    panel, spectra, cubes = cohorts.panel(size=8, peptides=8), cohorts.spectra(1, 6, 6, points=24), cohorts.eems(1, 6, 6,
                                                                                                                 emission_step=50)
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder) / "data") as server:
        client = Client(server, server.key())
        panels = client.dataset(panel.csv(), modality="panel")
        learners = [{"modality": "panel", "steps": [{"step": "scale"}], "learner": {"learner": own["name"]}}
                    for own in client.get("/v1/steps")["items"] if own["kind"] == "learner"]
        for dataset, recipes in [(panels, ["panel-rfe", "panel-neighbours", "panel-staging", *learners]),
                                 (client.dataset(spectra.csv()), ["spectra-pls-da", "spectra-svm"]),
                                 (client.dataset(cubes.files(), modality="eem", parts={"samples": cubes.sheet()}),
                                  ["eem-tucker3-qda"])]:
            for recipe in recipes:
                made = client.send("POST", "/v1/models", headers={"Prefer": "wait=60"}, json={
                    "name": "seed", "dataset": dataset["id"], "recipe": recipe, "positive": "case",
                    "validation": {"repeats": 1, "permutations": 0}})
                file = client.send("GET", f"/v1/models/{made.json().get('id')}/artifact").content if made.ok else b""
                end = 8 + int.from_bytes(file[:8], "little")
                yield file[8:end] + b"\0" + file[end:]


ENVI = "ENVI\nsamples = 4\nlines = 4\nbands = 3\ndata type = 12\ninterleave = bsq\nbyte order = 0\nwavelength = {400, 410,\n420}\n"
SKYLINE = ("Replicate Name,Peptide Modified Sequence,Precursor Charge,Fragment Ion,Isotope Label Type,Area\n"
           "a,PEP,2,y3,light,5\na,PEP,2,y4,light,6\nb,PEP,2,y3,light,#N/A\n")
GEO = ('!Series_title\t"x"\n!Sample_geo_accession\t"A"\t"B"\n!Sample_characteristics_ch1\t"diagnosis: x"\t"diagnosis: y"\n'
       '!series_matrix_table_begin\n"ID_REF"\t"A"\t"B"\n"g1"\t7.5\t8\n"g2"\t6\tnull\n!series_matrix_table_end\n')

# name: (entry, seeds)
TARGETS = {
    "jcamp": ("spectrum", lambda: [instruments.linked([instruments.jcamp(AXIS, COUNTS[0], own, width=5)] * 2)
                                   for own in instruments.JCAMP_FORMS]),
    "spc": ("spectrum", lambda: [instruments.spc(AXIS, COUNTS[:n], own, 128) for own in instruments.SPC_FORMS for n in (1, 2)]),
    "opus": ("spectrum", lambda: [instruments.opus(AXIS, COUNTS[:n]) for n in (1, 2)]),
    "spa": ("spectrum", lambda: [instruments.spa(AXIS, COUNTS[0], unit) for unit in (16, 17)]),
    "spectrum-text": ("spectrum",
                      lambda: [SPECTRA.csv(), cohorts.to_csv(zip(*SPECTRA.rows())), *instruments.map_exports(AXIS, COUNTS).values(),
                               *(content for _, content in instruments.spectrum_exports(AXIS, COUNTS[0], "%T").values())]),
    "eem-text": ("eem", lambda: [*instruments.eem_exports(*GRID).values(), *instruments.rf5301("a", *GRID).values(),
                                 "sample,ex,em,value\na,250,300,1\na,260,300,2\na,250,310,\na,260,310,4\n"]),
    "panel": ("panel", lambda: [PANEL.csv(), SKYLINE, "sample,peptide,value,unit\na,P,1,ng\na,Q,2,ng\n", json.dumps([PANEL.json(0)])]),
    "expression": ("expression", lambda: [GENES.matrix(), GEO, "#1.2\n2\t2\nName\tDescription\ta\tb\ng1\tx\t7\t8.5\ng2\ty\t6\t5\n",
                                          "sample,subject,label,g1,g2\na,P,x,7,8.5\n"]),
    "tiff": ("image", lambda: [cohorts.to_ome(PIXELS, [400, 410, 420]), cohorts.to_tiff(PIXELS, compression="zlib", tile=(16, 16)),
                               cohorts.to_tiff(PIXELS, imagej=True, metadata={"axes": "CYX", "Labels": ["400", "410", "420"]}),
                               cohorts.to_tiff(PIXELS, planarconfig="separate", extratags=[(34412, "B", 512, bytes(512))])]),
    "envi": ("form", lambda: [form(("data", "a.hdr", ENVI), ("data", "a.dat", PIXELS.tobytes()), modality="image")]),
    "xlsx": ("workbook", workbooks),
    "archive": ("eem", lambda: [cohorts.to_zip({"a/b.gz": gzip.compress(json.dumps(CUBES.json(0)).encode())}),
                                json.dumps(CUBES.json(0, blank=CUBES.values[1].round().tolist(), absorbance=SPECTRA.json(0)))]),
    "form": ("form", forms),
    "gene-sets": ("gene-sets", lambda: ["set\tsynthetic\tG1\tG2\nother\t\tG3\n"]),
    "artifact": ("artifact", artifacts),
}


def fuzz(name, seconds):
    entry, seeds = TARGETS[name]
    (corpus := FOLDER / "corpus" / name).mkdir(parents=True, exist_ok=True)
    for seed in map(encoded, seeds()):
        (corpus / hashlib.sha1(seed).hexdigest()).write_bytes(seed)
    with (FOLDER / f"{name}.log").open("w+", errors="replace") as log:
        status = subprocess.call([FOLDER / "fuzz", corpus, f"-max_total_time={seconds}", "-timeout=30", "-rss_limit_mb=4096",
                                  f"-artifact_prefix={FOLDER}/{name}-"], stderr=log,
                                 env=clean_environment(FUZZ_ENTRY=entry, G_DEBUG="fatal-criticals", OPENBLAS_NUM_THREADS="1"))
        log.seek(0)
        print(f"{name:14}", f"a finding; see {log.name}" if status else log.read().splitlines()[-1], flush=True)
    return status


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", default=list(TARGETS), help=", ".join(TARGETS))
    parser.add_argument("--seconds", type=int, default=300)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    given = parser.parse_args()
    with ThreadPoolExecutor(given.jobs) as pool:
        sys.exit(any(list(pool.map(lambda name: fuzz(name, given.seconds), given.targets))))

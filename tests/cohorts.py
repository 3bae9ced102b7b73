"""Synthetic cohorts for the tests and the benchmark."""

import io
import zipfile
from dataclasses import dataclass, field

import numpy as np
import tifffile

BANDS = [(3290, 110, 0.4, 0), (3010, 8, 0.015, 0.6), (2960, 12, 0.11, 0), (2925, 13, 0.15, 0.7), (2852, 8, 0.08, 1.2),
         (1740, 9, 0.04, 0.9), (1652, 22, 0.9, -1), (1545, 21, 0.66, 0), (1455, 14, 0.21, 0.9), (1400, 15, 0.25, 0),
         (1315, 17, 0.12, 0.5), (1240, 20, 0.15, 0), (1080, 24, 0.13, 0)]


def bell(axis, centre, width):
    return np.exp(-0.5 * ((axis - centre) / width) ** 2)


def to_csv(rows):
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


def to_zip(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


class Described:
    def sheet(self):
        return to_csv([self.columns, *zip(*self.columns.values())])


@dataclass
class Spectra:
    axis: np.ndarray
    values: np.ndarray
    columns: dict = field(default_factory=dict)

    def rows(self):
        described = zip(*self.columns.values())
        return [[*self.columns, *(f"{x:.3f}" for x in self.axis)]] + [
            [*words, *(f"{value:.7g}" for value in row)] for words, row in zip(described, self.values)]

    def csv(self):
        return to_csv(self.rows())

    def two_columns(self, index):
        return to_csv((f"{x:.3f}", f"{value:.7g}") for x, value in zip(self.axis, self.values[index]))

    def json(self, index, **fields):
        return {"axis": self.axis.round(3).tolist(), "values": [float(f"{v:.7g}") for v in self.values[index]], **fields}


def describe(controls, cases, replicates, prefix):
    who = np.repeat(np.arange(controls + cases), replicates)
    return who, {"sample": [f"{prefix}{s:03d}-{i % replicates + 1}" for i, s in enumerate(who)],
                 "subject": [f"{prefix}{s:03d}" for s in who],
                 "label": ["case" if s >= controls else "control" for s in who]}


def spectra(seed=1, controls=15, cases=15, replicates=2, effect=2.0, points=320, prefix="S"):
    """Plasma-like absorbance on a descending axis. Each subject has a signature of its own, even with no effect."""
    rng, axis = np.random.default_rng(seed), np.linspace(3400, 850, points)
    who, columns = describe(controls, cases, replicates, prefix)
    shapes = np.array([height * bell(axis, centre, width) for centre, width, height, _ in BANDS])
    traits = rng.normal(size=(controls + cases, len(BANDS)))[who] + effect * np.outer(who >= controls, [b[3] for b in BANDS])
    values = (1 + 0.05 * traits + 0.008 * rng.normal(size=traits.shape)) @ shapes * rng.lognormal(0, 0.08, (len(who), 1))
    return Spectra(axis, values + rng.normal(0.03, 0.01, (len(who), 1)) + rng.normal(0, 3e-4, values.shape), columns)


FLUOROPHORES = [(280, 345, 20, 9, 0), (260, 480, 30, 3, -1.2), (330, 410, 24, 4, -1), (300, 380, 18, 3, 0.8),
                (345, 460, 28, 3, 0), (315, 540, 35, 2, 0)]


@dataclass
class Eems(Described):
    emission: np.ndarray
    excitation: np.ndarray
    values: np.ndarray
    amounts: np.ndarray
    columns: dict

    def rows(self, index):
        cells = ([f"{value:.6g}".replace("nan", "") for value in row] for row in self.values[index])
        return [["", *self.excitation]] + [[emission, *row] for emission, row in zip(self.emission, cells)]

    def files(self):
        return {f"{name}.csv": to_csv(self.rows(index)) for index, name in enumerate(self.columns["sample"])}

    def json(self, index, **fields):
        return {"excitation": self.excitation.tolist(), "emission": self.emission.tolist(),
                "values": [[float(cell) if cell else None for cell in row[1:]] for row in self.rows(index)[1:]], **fields}


def eems(seed=1, controls=20, cases=20, effect=2.5, emission_step=5, rank=6, scatter=True, noise=0.03, prefix="S"):
    """Trilinear fluorescence under Rayleigh and Raman scatter."""
    rng, emission, excitation = np.random.default_rng(seed), np.arange(300, 851, emission_step), np.arange(250, 351, 10)
    who, columns = describe(controls, cases, 1, prefix)
    shapes = np.array([height * np.outer(bell(emission, glow, width), bell(excitation, light, 20))
                       for light, glow, width, height, _ in FLUOROPHORES[:rank]])
    shifts = effect * np.outer(who >= controls, [dye[4] for dye in FLUOROPHORES[:rank]])
    amounts = np.exp(0.3 * (rng.normal(size=shifts.shape) + shifts))
    lines = np.column_stack([50 * bell(emission, x, 2.5) + 10 * bell(emission, 2 * x, 3)
                             + 2 * bell(emission, 1e7 / (1e7 / x - 3400), 3) for x in excitation])
    values = np.tensordot(amounts, shapes, 1) + scatter * lines * rng.lognormal(0, 0.3, (len(who), 1, 1))
    return Eems(emission, excitation, values + rng.normal(0, noise, values.shape), amounts, columns)


@dataclass
class Expression(Described):
    genes: list
    values: np.ndarray
    columns: dict

    def matrix(self):
        return to_csv([["gene", *self.columns["sample"]],
                       *([gene, *(f"{value:.8g}" for value in row)] for gene, row in zip(self.genes, self.values.T))])

    def json(self, index, **fields):
        return {"values": {gene: float(f"{value:.8g}") for gene, value in zip(self.genes, self.values[index])}, **fields}


def expression(seed=1, controls=20, cases=20, effect=1.5, genes=600, replicates=1, prefix="S"):
    """Log intensities on one platform, whatever the seed. Cases differ in the first twentieth of the genes."""
    rng, platform = np.random.default_rng(seed), np.random.default_rng(0)
    who, columns = describe(controls, cases, replicates, prefix)
    shifts = np.resize([1, -1], genes) * (np.arange(genes) < genes // 20)
    traits = rng.normal(size=(controls + cases, genes))[who] + effect * np.outer(who >= controls, shifts)
    values = platform.normal(8, 1.8, genes) + traits * platform.lognormal(-1, 0.3, genes) + rng.normal(0, 0.2, (len(who), 1))
    return Expression([f"G{j:05d}" for j in range(genes)], values + rng.normal(0, 0.03, values.shape), columns)


@dataclass
class Panel(Described):
    peptides: list
    values: np.ndarray
    stages: np.ndarray
    columns: dict

    def rows(self):
        return [[*self.columns, *self.peptides]] + [[*words, *(f"{value:.8g}".replace("nan", "") for value in row)]
                                                    for words, row in zip(zip(*self.columns.values()), self.values)]

    def csv(self):
        return to_csv(self.rows())

    def json(self, index, without=(), **fields):
        return {"values": {name: float(f"{value:.8g}") for name, value in zip(self.peptides, self.values[index])
                           if name not in without}, **fields}


def panel(seed=1, size=60, effect=2.5, peptides=30, between=0, prefix="S"):
    """The first eight peptides turn abnormal two at a time. `between` subjects are asymptomatic, at any stage."""
    rng = np.random.default_rng(seed)
    _, columns = describe(size, size + between, 1, prefix)
    columns["label"][2 * size:] = ["asymptomatic"] * between
    odds = {"control": [0.8, 0.15, 0.05, 0, 0], "case": [0, 0.05, 0.2, 0.3, 0.45], "asymptomatic": [0.2] * 5}
    stages = np.array([rng.choice(5, p=odds[label]) for label in columns["label"]])
    values = 10 + rng.normal(size=(len(stages), peptides))
    values[:, :8] += effect * (stages[:, None] > np.arange(8) // 2) * np.resize([1, -1], 8)
    return Panel([f"PEP{j:02d}" for j in range(peptides)], values, stages, columns)


WAVELENGTHS = np.arange(415.0, 730, 10)
DYE = bell(WAVELENGTHS, 440, 16) + 0.7 * bell(WAVELENGTHS, 462, 20) + 0.2 * bell(WAVELENGTHS, 510, 50) + 0.03
BOUND_DYE = bell(WAVELENGTHS, 545, 28)


def emissions(seed=1, size=6, effect=1.0):
    """Two runs of each subject's mean emission spectrum. Cases have a faint shoulder."""
    rng = np.random.default_rng(seed)
    who, columns = describe(size, size, 2, "S")
    values = DYE * rng.normal(1, 0.004, (2 * size, len(DYE)))[who] + 0.004 * effect * np.outer(who >= size, BOUND_DYE)
    return Spectra(WAVELENGTHS, values + rng.normal(0, 3e-4, values.shape), columns)


def to_tiff(pixels, **options):
    buffer = io.BytesIO()
    tifffile.imwrite(buffer, pixels, **{"photometric": "minisblack", **options})
    return buffer.getvalue()


def to_ome(pixels, wavelengths=WAVELENGTHS, **options):
    """`pixels` are indexed by channel, row and column."""
    return to_tiff(pixels, ome=True, metadata={"axes": "CYX", "Channel": {"EmissionWavelength": list(wavelengths)}}, **options)


@dataclass
class Images(Described):
    """Each is drawn when asked for, so that a large cohort need not fit in memory."""
    seed: int
    side: int
    shoulders: np.ndarray
    columns: dict

    def spots(self, index):
        return np.kron(np.random.default_rng([self.seed, index]).random((self.side // 6 + 1,) * 2) < 0.08,
                       np.ones((6, 6), bool))[:self.side, :self.side]

    def pixels(self, index):
        plain, spot = (light * (DYE + share * BOUND_DYE) for light, share in zip((500, 2000), self.shoulders[index]))
        light = np.where(self.spots(index), spot[:, None, None], plain[:, None, None])
        return np.random.default_rng([self.seed, index, 1]).poisson(light).astype(np.uint16)

    def files(self):
        return {f"{name}.ome.tif": to_ome(self.pixels(index)) for index, name in enumerate(self.columns["sample"])}


def images(seed=1, size=6, effect=1.0, side=48, replicates=1, prefix="S"):
    """Only the bright spots differ in cases. The background differs between subjects, which hides that in the mean."""
    rng = np.random.default_rng(seed)
    who, columns = describe(size, size, replicates, prefix)
    burden = (rng.uniform(0.6, 1, 2 * size) * (np.arange(2 * size) >= size))[who]
    shoulders = np.column_stack([rng.uniform(0, 0.08, 2 * size)[who], 0.25 + 0.2 * effect * burden])
    return Images(seed, side, shoulders, {**columns, "pathology": (1 + 8 * burden).round(1)})

import csv
import struct

import numpy as np
import pytest
from pytest import approx

import cohorts
from cohorts import to_ome, to_tiff, to_zip

PIXELS = np.random.default_rng(1).integers(1, 4000, (4, 20, 35)).astype(np.uint16)
AT = [500, 510, 520, 530]


def inspect(client, files, status=200, **fields):
    return client.upload("/v1/inspect", files, status, modality="image", values="true", **fields)


def envi(interleave, order):
    header = (f"ENVI\n; a = {{comment\nsamples = 35\nlines = 20\nbands = 4\nheader offset = 3\ndata type = 12\n"
              f"interleave = {interleave}\nbyte order = {order}\nwavelength = {{\n 500, 510,\n 520, 530}}\n")
    stored = PIXELS.transpose({"bsq": (0, 1, 2), "bil": (1, 0, 2), "bip": (1, 2, 0)}[interleave])
    return {"a.hdr": header, "a.img": b"pad" + stored.astype("<>"[order] + "u2").tobytes()}


FORMS = {
    "ome": lambda: {"a.ome.tif": to_ome(PIXELS, AT)},
    "ome, falling wavelengths": lambda: {"a.ome.tif": to_ome(PIXELS[::-1], AT[::-1])},
    "imagej": lambda: {"a.tif": to_tiff(PIXELS, imagej=True, metadata={"axes": "CYX", "Labels": list(map(str, AT))})},
    "pages, big-endian": lambda: {"a.TIF": to_tiff(PIXELS, byteorder=">")},
    "bigtiff of floats": lambda: {"a.tif": to_tiff(PIXELS.astype(np.float32), bigtiff=True)},
    "tiles": lambda: {"a.tif": to_tiff(PIXELS.transpose(1, 2, 0), planarconfig="contig", tile=(16, 16), compression="zlib")},
    "planes": lambda: {"a.tif": to_tiff(PIXELS, planarconfig="separate", rowsperstrip=3)},
    "zipped": lambda: {"a.zip": to_zip({"run/a.ome.tif": to_ome(PIXELS, AT)})},
    "bsq": lambda: envi("bsq", 0), "bil": lambda: envi("bil", 1), "bip": lambda: envi("bip", 0),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_pixels(admin, form):
    [sample] = inspect(admin, FORMS[form](), **({} if "falling" in form else {"wavelengths": "500:10"}))["samples"]
    assert (sample["sample"], sample["wavelengths"]) == ("a", AT)
    assert np.array_equal(sample["values"], PIXELS.transpose(1, 2, 0))
    assert sample["mean_spectrum"] == approx(PIXELS.mean((1, 2)))


def test_public_files(admin, public_data):
    folder = public_data / "formats/image"
    for row in csv.DictReader((folder / "expected.csv").read_text().splitlines()):
        paths = [path for path in (folder / row["file"], (folder / row["file"]).with_suffix(".hdr")) if path.exists()]
        [sample] = inspect(admin, {path.name: path.read_bytes() for path in paths})["samples"]
        values = np.array(sample["values"])
        assert list(values.shape) == sample["shape"] == [int(row[name]) for name in ("height", "width", "channels")]
        assert sample["wavelengths"] == approx([float(word) for word in row["wavelengths"].split()], abs=0.006)
        assert [values[..., 0].sum(), values[..., -1].sum(), sample["sum"], values[1].sum()] == approx(
            [float(row[f"sum_{name}"]) for name in ("first_channel", "last_channel", "all", "row1_all_channels")], rel=1e-7)


def test_fields_of_view_make_one_sample(admin):
    left, right = to_ome(PIXELS, AT), to_ome(PIXELS[:, :9] * 2, AT)
    both = np.concatenate([PIXELS, PIXELS[:, :9] * 2], 1).mean((1, 2))
    for files, fields in [({"S1_left.tif": left, "S1_right.tif": right}, {"parts": {"samples": "sample,label\nS1,case\n"}}),
                          ({"x.tif": left, "y.tif": right}, {"sample": "S1"}),
                          ({"a.zip": to_zip({"S1/1.tif": left, "S1/2.tif": right, "S2/1.tif": left})},
                           {"parts": {"samples": "sample,label\nS1,a\nS2,b\n"}}),
                          ({"x.tif": left, "y.tif": right}, {"parts": {"samples": "sample,file\nS1,x.tif\nS1,y.tif\n"}})]:
        sample = inspect(admin, files, **fields)["samples"][0]
        assert (sample["sample"], sample["fields_of_view"], sample["mean_spectrum"]) == ("S1", 2, approx(both))


def test_bad_images_are_refused(admin):
    whole, pages, cube = to_ome(PIXELS, AT), to_tiff(PIXELS), envi("bsq", 0)
    vast = to_tiff(PIXELS, planarconfig="separate")
    for tag, size in (256, 35), (257, 20):
        vast = vast.replace(struct.pack("<HHII", tag, 4, 1, size), struct.pack("<HHII", tag, 4, 1, 10**5))
    for words, files, fields, status in [
            (["wavelengths"], {"a.tif": pages}, {}, 422),
            (["lists 3", "4 channels"], {"a.tif": pages}, {"wavelengths": "1,2,3"}, 422),
            (["channel 1", "500"], {"a.tif": whole}, {"wavelengths": "400:10"}, 422),
            (["a.tif"], {"a.tif": whole[:len(whole) // 2]}, {}, 422),
            (["a.tif"], {"a.tif": pages[:-40]}, {"wavelengths": "500:10"}, 422),
            (["a.img"], {**cube, "a.img": cube["a.img"][:-2]}, {}, 422),
            (["100000 by 100000", "limit"], {"a.tif": vast}, {"wavelengths": "500:10"}, 413),
            (["4 dimensions"], {"a.tif": to_tiff(np.array([PIXELS, PIXELS]))}, {"wavelengths": "500:10"}, 422),
            (["data gain values"], {**cube, "a.hdr": cube["a.hdr"] + "data gain values = {1, 2, 1, 1}\n"}, {}, 422),
            (["repeated"], {"a.zip": to_zip({f"day{k // 2}/S{k % 2}.tif": whole for k in range(4)})}, {}, 422),
            (["b.tif", "not in the upload"], {"a.tif": whole}, {"parts": {"samples": "sample,file\nA,a.tif\nA,b.tif\n"}}, 422),
            (["A_blank"], {"A.tif": whole, "A_blank.tif": whole}, {"parts": {"samples": "sample,file\nA,A.tif\n"}}, 422),
            (["channels"], {"a.tif": whole, "b.tif": to_ome(PIXELS[:3], AT[:3])}, {}, 422)]:
        admin.refuse(words, lambda status: admin.dataset(files, status, "image", **fields), status)


@pytest.mark.parametrize("modality", ["spectrum", "eem", "panel", "expression", "image"])
def test_appending_equals_one_upload_and_leaves_models_alone(admin, modality):
    def upload(prefix, seed):
        if modality == "spectrum":
            return {f"{prefix}.csv": cohorts.spectra(seed, 6, 6, prefix=prefix).csv()}, None
        cohort = {"eem": lambda: cohorts.eems(seed, 6, 6, emission_step=20, prefix=prefix),
                  "panel": lambda: cohorts.panel(seed, 6, prefix=prefix),
                  "expression": lambda: cohorts.expression(seed, 6, 6, genes=100, prefix=prefix),
                  "image": lambda: cohorts.images(seed, side=12, prefix=prefix)}[modality]()
        return (cohort.files() if modality in ("eem", "image") else
                {f"{prefix}.csv": cohort.csv() if modality == "panel" else cohort.matrix()}), cohort.sheet()

    def train(dataset):
        steps = {"eem": [{"step": "unfold"}], "image": [{"step": "mean-spectrum"}]}.get(modality, [])
        return admin.train(dataset, {"modality": modality, "steps": steps, "learner": {"learner": "pls-da"}},
                           validation={"repeats": 1})

    (first, sheet), (second, more) = upload("A", 1), upload("B", 2)
    dataset = admin.dataset(first, modality=modality, parts=sheet and {"samples": sheet})
    before, path = train(dataset), f"/v1/datasets/{dataset['id']}/samples"
    grown = admin.upload(path, second, parts=more and {"samples": more})
    assert grown["n_subjects"] == 24 and admin.get(f"/v1/datasets/{dataset['id']}") == grown
    admin.refuse(["B000-1", "already"], lambda status: admin.upload(path, second, status, more and {"samples": more}))
    whole = admin.dataset({**first, **second}, modality=modality, parts=sheet and {"samples": sheet + more.split("\n", 1)[1]})
    assert train(dataset)["findings"]["samples"] == train(whole)["findings"]["samples"]
    assert [own["subject"][0] for own in admin.get(f"/v1/models/{before['id']}")["findings"]["samples"]] == ["A"] * 12
    assert admin.get("/v1/audit/verify")["intact"]


def test_an_append_loses_no_covariate_and_bypasses_no_derivation(admin):
    dataset, more = admin.dataset(cohorts.panel(size=6).csv(), modality="panel",
                                  covariates="PEP09"), cohorts.panel(2, 6, prefix="B").csv()
    for words, target in (["PEP09", "covariates"], dataset), (["derived"], admin.derive(dataset, filter={"label": "case"})):
        admin.refuse(words, lambda status: admin.upload(f"/v1/datasets/{target['id']}/samples", more, status))
    assert admin.upload(f"/v1/datasets/{dataset['id']}/samples", more, covariates="PEP09")["n_subjects"] == 24

"""Instruments' files: what is written is read back, and real ones give the values that other readers found."""

import csv

import numpy as np
import pytest
from pytest import approx

import cohorts
import instruments

QUICK = {"repeats": 1, "permutations": 0}


def read(admin, data, status=200, modality="spectrum", **fields):
    return admin.upload("/v1/inspect", data, status, modality=modality, values="true", **fields)


def draw(seed):
    """An axis in either direction, and rows of counts with runs of equal values and of equal steps."""
    rng = np.random.default_rng(seed)
    n = rng.integers(20, 90)
    steps = np.repeat(rng.integers(-300, 300, (3, n)) * (rng.random((3, n)) < 0.7), rng.geometric(0.3, n), 1)[:, :n]
    return (rng.integers(400, 900) + 2.5 * np.arange(n))[::rng.choice([1, -1])], np.cumsum(steps, 1)


def assert_spectra(found, axis, rows, context):
    order = np.argsort(axis)
    assert [(sample["axis"], sample["values"]) for sample in found["samples"]] == [
        (approx(axis[order], rel=1e-12), approx(row[order], rel=1e-12)) for row in rows], context


@pytest.mark.parametrize("seed", range(4))
def test_spectra_are_read_back(admin, seed):
    axis, counts = draw(seed)
    rows = counts / 1024
    for n in 1, 3:
        for form in instruments.JCAMP_FORMS:
            blocks = [instruments.jcamp(axis, own, form, width=5 + 4 * seed) for own in counts[:n]]
            assert_spectra(read(admin, instruments.linked(blocks) if n > 1 else blocks[0]), axis, rows[:n], form)
        for form in instruments.SPC_FORMS:
            assert_spectra(read(admin, instruments.spc(axis, counts[:n], form)), axis, rows[:n], form)
        assert_spectra(read(admin, instruments.opus(axis, rows[:n])), axis, rows[:n], "opus")
    assert_spectra(read(admin, instruments.spa(axis, rows[0])), axis, rows[:1], "spa")
    for name, (form, content) in instruments.spectrum_exports(axis, rows[0]).items():
        assert_spectra(found := read(admin, content), axis, rows[:1], name)
        assert found["format"] == form
    for name, content in instruments.map_exports(axis, rows).items():
        assert_spectra(read(admin, content), axis, rows, name)


def test_a_file_that_is_cut_short_or_damaged_is_refused(admin):
    axis, counts = draw(1)
    text = instruments.jcamp(axis, counts[0], "DIFDUP")
    exports = instruments.spectrum_exports(axis, counts[0])
    for content in [text, instruments.spc(axis, counts, "long"), instruments.opus(axis, counts[:1]), instruments.spa(axis, counts[0]),
                    exports["peds.asc"][1]]:
        for length in len(content) - 40, len(content) * 4 // 5:
            assert "cut short" in read(admin, content[:length], 422)["detail"]
    rows = text.split("\n")
    for content, words in [("\n".join(rows[:10] + rows[11:]), "line 11: it starts with"),
                           (instruments.linked([text, text])[:-8], "last ##END"),
                           (text.replace(f"npoints={len(axis)}", "npoints=1e9"), "2 to 1000000 points"),
                           ("##TITLE=x\n##PEAK TABLE=(XY..XY)\n1,2\n##END=", "peak table"), (b"WDF1" + bytes(600), "Renishaw")]:
        assert words in read(admin, content, 422)["detail"]


def test_the_spectra_of_one_file_are_numbered_and_share_its_row_of_the_sheet(admin):
    axis, counts = draw(2)
    files = {"a.spc": instruments.spc(axis, counts[:2], "long"), **{f"b.{k}": instruments.opus(axis, counts[:1]) for k in (0, 1)}}
    samples = read(admin, files, parts={"samples": "sample,subject\na,P\nb,Q\n"})["samples"]
    assert [(own["sample"], own["subject"]) for own in samples] == [("a-1", "P"), ("a-2", "P"), ("b.0", "Q"), ("b.1", "Q")]
    assert [own["sample"] for own in read(admin, files["a.spc"], sample="x")["samples"]] == ["x-1", "x-2"]


def test_transmittance_becomes_absorbance_and_the_result_says_so(admin, model, newcomers):
    axis, absorbance = newcomers.axis, newcomers.values[4]
    plain = admin.upload("/v1/spectra", newcomers.two_columns(4))["results"][0]
    percent = 100 * 10 ** -absorbance
    for content in [instruments.spa(axis, percent, 16), instruments.opus(axis, [percent / 100], 5),
                    instruments.spc(axis, [1024 * percent], "float", 128),
                    *(instruments.spectrum_exports(axis, percent, "%T")[name][1]
                      for name in ("spectrum.csv", "peds.asc", "jasco.txt"))]:
        [result] = admin.upload("/v1/spectra", content)["results"]
        assert result["score"] == approx(plain["score"], rel=1e-3) and [flag["code"]
                                                                        for flag in result["flags"]] == ["from-transmittance"]
        [seen] = read(admin, content)["samples"]
        assert seen["unit"].endswith("transmittance") and seen["sum"] in (approx(percent.sum()), approx(percent.sum() / 100))


def test_transmittance_is_never_converted_twice_or_against_a_declared_unit(admin):
    cohort = cohorts.spectra(replicates=1)
    files = {name: instruments.spa(cohort.axis, 100 * 10 ** -row, 16) for name, row in zip(cohort.columns["sample"], cohort.values)}
    sheet = {"samples": cohorts.Described.sheet(cohort)}
    recipe = {"modality": "spectrum", "steps": [{"step": "absorbance", "from": "percent"}, {"step": "pca", "components": 3}],
              "learner": {"learner": "lda"}}
    converted, kept = admin.dataset(files, parts=sheet), admin.dataset(files, parts=sheet, unit="%T")
    assert "in 30 of the spectra" in str(converted["warnings"]) and kept["warnings"] == []
    first, second = (admin.upload("/v1/spectra", files["S020-1"],
                                  model=admin.train(dataset, recipe, validation=QUICK)["id"])["results"][0]
                     for dataset in (converted, kept))
    assert first["score"] == approx(second["score"]) and "from-transmittance" not in str(second["flags"])
    mixed = {"a": files["S000-1"], "b": instruments.spa(cohort.axis, cohort.values[0], 11)}
    admin.refuse(["sample b is reflectance"], lambda status: admin.dataset(mixed, status))


def test_what_only_looks_like_an_instruments_file_is_not_misread(admin):
    rows = "".join(f"{900 + k},{k + 1},{2 * k + 1},7{k}\n" for k in range(12))
    assert [own.get("unit") for own in read(admin, "cm-1,Transmission oil,B,C\n" + rows)["samples"]] == [None] * 3
    assert "no known form" in read(admin, "# resolution=4\n,101,102,103\n" + rows, 422)["detail"]
    assert "line 5" in read(admin, "Peak,Height,Area\n1650,2,3\n1540,4,5\n1400,1,1\ncm-1,A,B,C\n" + rows, 422)["detail"]
    assert "no row for sample S1" in read(admin, {"S10.csv": "x,S1,S10,S2\n" + rows}, 422,
                                          parts={"samples": "sample\nS10\nS2\n"})["detail"]
    for head in "serum_ex_vivo\nWavelength,%T\n", "##TITLE=x\n##YUNITS=%T\n":
        dark = admin.dataset(head + "900,0.1\n902,1\n904,0.01\n")
        assert admin.send("GET", f"/v1/datasets/{dark['id']}/csv").text.endswith(",3,2,4\r\n")
    admin.refuse(["sample b gives no unit"], lambda status: admin.dataset({"a": "x,%T\n1,10\n2,20\n", "b": "1,10\n2,20\n"}, status))


CUBES = cohorts.eems(controls=1, cases=1, emission_step=20)
GRID = CUBES.emission, CUBES.excitation, CUBES.values[0].round(3)


def assert_eem(sample, context):
    assert [sample["emission"], sample["excitation"], sample["values"]] == [part.tolist() for part in GRID], context


def test_eems_are_read_back(admin):
    for name, content in instruments.eem_exports(*GRID).items():
        found = read(admin, {"S1.txt": content}, modality="eem")
        assert_eem(found["samples"][0], name)
        assert (found["format"], found["warnings"], [own["sample"] for own in found["samples"]]) == (name.split()[0], [], ["S1"])


def test_scans_make_an_eem(admin):
    files = {**instruments.rf5301("run/A_05", *GRID), **instruments.rf5301("run/Bex", *GRID), **instruments.rf5301("C/EX", *GRID)}
    found = read(admin, cohorts.to_zip(files), modality="eem", parts={"samples": "sample,label\nA_05,x\nBex,y\nC,z\n"})["samples"]
    for sample in found:
        assert_eem(sample, sample["sample"])
    assert [(sample["sample"], sample["label"]) for sample in found] == [("A_05", "x"), ("Bex", "y"), ("C", "z")]
    stacked = instruments.lines([(glow, value) for scan in GRID[2].T for glow, value in zip(GRID[0], scan)], "  \t")
    assert_eem(read(admin, stacked, modality="eem", excitation="250:10")["samples"][0], "stacked")
    admin.refuse(["`excitation`", "a list of 11"], lambda status: admin.dataset(stacked, status, "eem"))
    admin.refuse(["one emission scan"], lambda status: admin.dataset({"B_250.ASC": files["run/Bex_250.ASC"]}, status, "eem"))


def expected(folder):
    with (folder / "expected.csv").open() as file:
        return list(csv.DictReader(file))


def test_real_spectra(admin, public_data):
    for row in expected(folder := public_data / "formats/spectra"):
        if row["file"] == "jcamp/dupinc2.jdx":
            # Two lines repeat their first value, and the listed sum has the file's first, 44.97, instead. That shifts the
            # rest of those lines, which then fail the next line's check.
            row["sum_y"] = row["sum_y_all_spectra"] = float(row["sum_y"]) - 27 * (44.97 - 16.66) - 54 * (44.97 - 77.28)
        samples = read(admin, {"file": (folder / row["file"]).read_bytes()})["samples"]
        axis, values = (samples[0][name][::1 if float(row["first_x"]) < float(row["last_x"]) else -1] for name in ("axis", "values"))
        found = {"n_spectra": len(samples), "n_points": len(axis), "first_x": axis[0], "last_x": axis[-1], "first_y": values[0],
                 "last_y": values[-1], "sum_y": samples[0]["sum"], "sum_y_all_spectra": sum(own["sum"] for own in samples)}
        assert found == approx({name: float(row[name]) for name in found}, rel=1e-6), row["file"]


def test_real_eems(admin, public_data):
    for row in expected(folder := public_data / "formats/eem"):
        [sample] = read(admin, {path.name: path.read_bytes() for path in folder.glob(row["file"])}, modality="eem")["samples"]
        values, emission, excitation = (np.array(sample[name], float) for name in ("values", "emission", "excitation"))
        found = {"n_em": sample["shape"][0], "n_ex": sample["shape"][1], "first_em": emission[0], "last_em": emission[-1],
                 "n_missing": np.isnan(values).sum(), "sum": sample["sum"],
                 **({"first_ex": excitation[0], "last_ex": excitation[-1]} if row["first_ex"] else {}),
                 **{f"cell{k}_value": values[abs(emission - float(row[f"cell{k}_em"])).argmin(), int(row[f"cell{k}_ex_index"])]
                    for k in (1, 2)}}
        assert found == approx({name: float(row[name]) for name in found}, rel=1e-6), row["file"]

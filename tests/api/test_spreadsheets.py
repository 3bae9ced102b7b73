"""Workbooks on the way in, and CSV and originals on the way out."""

import csv
import gzip
import io
import zipfile
from datetime import date, datetime

import numpy as np
import pytest
import xlsxwriter

import cohorts
from instruments import to_xlsx

ROWS = [["sample", "subject", "collected_at", "site", 1000.5, 998, 996],
        ["007", "P & <Q>", date(2024, 3, 4), "0012", 0.25, -0.015, 3],
        [1.1, "-R", datetime(2024, 3, 5, 14, 30), None, 0.1 + 0.2, 1.234, 1e-7]]


def read(admin, data, status=200, **fields):
    return admin.upload("/v1/inspect", data, status, **{"modality": "spectrum", "values": "true", **fields})


def by_another_writer(rows, **options):
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"default_date_format": "d. mmmm yyyy", **options}) as book:
        sheet = book.add_worksheet()
        sheet.write(0, 0, "Plasma study")
        for number, row in enumerate(rows):
            sheet.write_row(2 * number + 2, 1, row)
        sheet.write_number(4, 1, 7, book.add_format({"num_format": "000"}))
        book.add_worksheet("Notes").write_column(0, 0, ["measured in spring", "see the lab book"])
    return buffer.getvalue()


def test_a_workbook_reads_as_its_csv(admin):
    expected = read(admin, cohorts.to_csv([["" if cell is None else cell for cell in row] for row in ROWS]))["samples"]
    for content in [to_xlsx([*ROWS, [], ["measured in spring"]]), by_another_writer(ROWS), by_another_writer(ROWS, date_1904=True),
                    cohorts.to_zip({"folder/book.xlsx": to_xlsx([], ROWS), "folder/~$book.xlsx": "lock"})]:
        assert read(admin, content)["samples"] == expected
        assert read(admin, content, decimal="comma")["samples"][1]["values"] == expected[1]["values"]


def test_a_workbook_as_the_sheet_with_merged_cells(admin):
    sheet = to_xlsx([["Sample", "Subject"], ["a", "P"], ["b"], ["c", "Q"]], change=lambda book: book.active.merge_cells("B2:B3"))
    samples = read(admin, {f"{name}.csv": "1,2\n2,3\n" for name in "abc"}, parts={"samples": sheet})["samples"]
    assert [sample["subject"] for sample in samples] == ["P", "P", "Q"]
    turned = to_xlsx([["x", "a", "b"], ["subject", "P"], [900, 1, 2], [902, 3, 4]], [["sample", "label"], ["a", "x"], ["b", "x"]],
                     change=lambda book: book.active.merge_cells("B2:C2"))
    samples = read(admin, turned, parts={"samples": turned}, worksheet="Plate 1/Plate 2")["samples"]
    assert [(sample["subject"], sample["label"]) for sample in samples] == [("P", "x")] * 2


def test_what_a_workbook_leaves_open_is_refused(admin):
    two = to_xlsx(ROWS, ROWS[:2])
    assert '"Plate 1" and "Plate 2"' in read(admin, two, 422)["detail"] and read(admin, two, worksheet="plate 2")["n_samples"] == 1
    for cell, words in ("=1+1", "line 2, column 7 has a formula but no value"), ("#DIV/0!", '"#DIV/0!"'):
        assert words in read(admin, to_xlsx([ROWS[0], [*ROWS[1][:-1], cell]]), 422)["detail"]
    genes = to_xlsx([["gene", "a", "b"], ["TP53", 7.5, 8], [date(2024, 3, 1), 6.5, 7]])
    assert "date" in read(admin, genes, 422, modality="expression")["detail"]


@pytest.mark.parametrize("seed", range(6))
def test_any_table_is_read_back_however_it_is_saved(admin, seed):
    rng = np.random.default_rng(seed)
    ids = [f"{k}" + "".join(rng.choice(list('a0 ,;|"\'\u00e9='), 4)) + "z" for k in range(rng.integers(1, 30))]
    values = rng.normal(size=(len(ids), 5)) * 10.0 ** rng.integers(-8, 8, 5)
    rows = [["Sample", *(900.5 + np.arange(5)).tolist()], *([name, *row] for name, row in zip(ids, values.tolist()))]
    saved = [to_xlsx(rows)]
    for separator, mark, end in (",", ".", "\n"), (";", ",", "\r\n"), ("\t", ",", "\r"), (",", ",", "\r\n"), ("\t", ".", "\n"):
        csv.writer(text := io.StringIO(), delimiter=separator, lineterminator=end).writerows(
            [["A title"], [], *([row[0], *(repr(value).replace(".", mark) for value in row[1:])] for row in rows)])
        saved.append(text.getvalue())
    for content in saved:
        samples = read(admin, content)["samples"]
        assert [own["sample"] for own in samples] == ids and np.allclose([own["values"] for own in samples], values, 1e-14, 0)


def test_bombs_are_refused(admin):
    with zipfile.ZipFile(io.BytesIO(to_xlsx(ROWS))) as book:
        parts = {name: book.read(name) for name in book.namelist()}
    for content, status, words in [
            (gzip.compress(gzip.compress(bytes(1 << 22)) * 2000), 413, "unpacks to more than"),
            (to_xlsx([[1]] * 2000, change=lambda book: book.active.cell(1, 16000, 1)), 413, "strewn"),
            (cohorts.to_zip({**parts, "xl/workbook.xml": '<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>'}), 422, "damaged"),
            (cohorts.to_zip({**parts, "xl/workbook.xml": "<a>" * 100000}), 422, "nests"),
            ("##TITLE=\n" + "##FIRSTX=1\n##LASTX=2\n##NPOINTS=900000\n##XYDATA=(X++(Y..Y))\n1As00000\n" * 99, 413, "too many"),
            ('{"covariates":' * 3000, 422, "nests")]:
        assert words in read(admin, content, status)["detail"]


def download(admin, path, **query):
    reply = admin.send("GET", path, params=query)
    assert reply.ok and reply.headers["Content-Disposition"].startswith("attachment"), reply.text
    return reply


def test_a_dataset_exports_as_a_table_that_reads_back(admin):
    cubes, genes = cohorts.eems(controls=2, cases=2, emission_step=50), cohorts.expression(controls=2, cases=2, genes=30)
    panel = cohorts.panel(size=2)
    panel.values[1, 3] = np.nan
    for modality, data, parts in [("spectrum", to_xlsx(ROWS), None), ("eem", cubes.files(), {"samples": cubes.sheet()}),
                                  ("panel", panel.csv(), None), ("expression", genes.matrix(), {"samples": genes.sheet()})]:
        table = download(admin, f"/v1/datasets/{admin.dataset(data, modality=modality, parts=parts)['id']}/csv").content
        assert read(admin, table, modality=modality)["samples"] == read(admin, data, modality=modality,
                                                                        parts=parts)["samples"], modality


def test_no_text_becomes_a_formula(admin, model, newcomers):
    texts = ["=1+1", "+x", "-x", "@x", 'x;=1+1;"', "x\n=1"]
    body = [newcomers.json(k, sample=text, subject=text, covariates={text: f" {text}"}) for k, text in enumerate(texts)]
    results = admin.post("/v1/spectra", body)["results"]
    dataset = admin.expect(201, "POST", "/v1/datasets?modality=spectrum", json=body)
    for path in "/v1/results/csv", f"/v1/datasets/{dataset['id']}/csv":
        text = download(admin, path).text
        cells = [cell.strip() for separator in ",;" for row in csv.reader(io.StringIO(text), delimiter=separator) for cell in row]
        assert "'=1+1" in cells and not any(cell.startswith(("=", "+", "-x", "@")) for cell in cells)
    rows = list(csv.DictReader(io.StringIO(download(admin, "/v1/results/csv", model="model").text)))
    assert [(row["id"], row["call"], float(row["probability"])) for row in rows] == [(r["id"], r["call"], r["probability"])
                                                                                     for r in results]


def test_the_whole_audit_log_exports(admin):
    admin.dataset(cohorts.panel(size=600, peptides=8).csv(), modality="panel")
    rows = list(csv.DictReader(io.StringIO(download(admin, "/v1/audit/csv").text)))
    assert len(rows) > 1200 and [row["mac"] for row in rows] == [entry["mac"] for entry in admin.items("/v1/audit")]


def test_originals_come_back_as_they_were_sent(admin, model, newcomers):
    content = newcomers.two_columns(0).encode() + b"\n" * (3 << 20)
    [result] = admin.upload("/v1/spectra", {"M\u00fcller; 1.txt": content})["results"]
    reply = download(admin, f"/v1/results/{result['id']}/original")
    assert reply.content == content and reply.headers["Content-Disposition"].endswith("UTF-8''M%C3%BCller%3B%201.txt")
    dataset = admin.dataset({"a.txt": content}, parts={"samples": "sample\na\n"})
    admin.upload(f"/v1/datasets/{dataset['id']}/samples", {"b.gz": (packed := gzip.compress(content))})
    with zipfile.ZipFile(io.BytesIO(download(admin, f"/v1/datasets/{dataset['id']}/original").content)) as archive:
        assert {name: archive.read(name) for name in archive.namelist()} == {
            "upload-1/data/a.txt": content, "upload-1/samples/samples.csv": b"sample\na\n", "upload-2/data/b.gz": packed}
    assert admin.items("/v1/audit")[-1]["note"] == "original"

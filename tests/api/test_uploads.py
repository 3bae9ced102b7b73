"""Files as people save them give the clean file's samples, or a refusal that names the cause."""

import gzip
import json

import pytest

from cohorts import to_csv, to_zip

ROWS = [["sample", "subject", "label", "age", "1000.5", "998", "996"],
        ["007", "01", "case", "41.5", "0.25", "-1.5e-2", "3"],
        ["b", "02", "control", "", "0.5", "0.125", "1"]]
CLEAN = to_csv(ROWS)
PAIRS = "1000.5,0.25\n998,-1.5e-2\n996,3\n"


def read(admin, data, status=200, **fields):
    return admin.upload("/v1/inspect", data, status, modality="spectrum", values="true", **fields)


def test_a_wide_table(admin):
    read_back = read(admin, CLEAN)
    assert (read_back["format"], read_back["n_samples"], read_back["warnings"]) == ("wide-table", 2, [])
    assert read_back["samples"][0] == {"sample": "007", "subject": "01", "label": "case", "covariates": {"age": 41.5},
                                       "shape": [3], "sum": 3.235, "axis": [996, 998, 1000.5], "values": [3, -0.015, 0.25]}
    assert admin.items("/v1/subjects") == admin.items("/v1/datasets") == []


SAVED = {
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "decimal commas under a header with points": "\n".join(
        ";".join(cell.replace(".", ",") if i else cell for cell in row) for i, row in enumerate(ROWS)),
    "quoted decimal commas": to_csv([f'"{cell.replace(".", ",")}"' for cell in row] for row in ROWS),
    "a covariate with the other mark": CLEAN.replace(",", ";").replace(".", ",").replace("41,5", "41.5"),
    "tabs": CLEAN.replace(",", "\t"),
    "a BOM and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "bare CR": CLEAN.replace("\n", "\r"),
    "titles": 'Plasma study, 5" window\nSample,plasma\n\n' + CLEAN,
    "empty rows and columns": ",,\n" + to_csv(["", *row[:5], "", *row[5:], ""] for row in ROWS).replace("\n", "\n\n,,,\n"),
    "padding": CLEAN.replace(",", " ,\u00a0"),
    "other headers": CLEAN.replace("sample,subject,label", "Sample ID,SUBJECT,Label"),
    "units in the header": CLEAN.replace("1000.5,998,996", "1000.5 cm-1,998 cm-1,X996"),
    "NA": CLEAN.replace("control,", "control,NA"),
    "shuffled columns": to_csv([row[k] for k in (2, 0, 5, 4, 6, 3, 1)] for row in ROWS),
    "row numbers": to_csv([i or "", *row] for i, row in enumerate(ROWS)),
    "a repeated header": to_csv([ROWS[0], ROWS[1], ROWS[0], ROWS[2]]),
    "gzip": gzip.compress(CLEAN.encode()),
    "gzip in blocks": gzip.compress(CLEAN[:30].encode()) + gzip.compress(CLEAN[30:].encode()),
    "a zip from macOS": to_zip({"x/a.csv": CLEAN, "__MACOSX/x/._a.csv": b"\0\5", "x/.DS_Store": b"\0"}),
}


def test_the_same_table_saved_in_other_ways(admin):
    expected = read(admin, CLEAN)["samples"]
    for how, content in SAVED.items():
        assert read(admin, content)["samples"] == expected, how
    assert read(admin, CLEAN.encode("utf-16"), charset="utf-16")["samples"] == expected


def test_two_column_files(admin):
    files = {"a.csv": PAIRS, "b.1.txt": "Scan 4\nWavenumber\tAbs\n" + PAIRS.replace(",", "\t").replace(".", ","),
             "Zo\u0308e.dpt": "  " + PAIRS.replace(",", "   ")}
    sheet = "sample;subject;site\na;P;007\nb.1;P;007\nZ\u00f6e.dpt;Q;12\n"
    for data, parts in (files, {"samples": sheet}), ({"all.zip": to_zip({**files, "samples.csv": sheet})}, None):
        samples = read(admin, data, parts=parts)["samples"]
        assert [(s["sample"], s["subject"], s["covariates"]["site"]) for s in samples] == [
            ("a", "P", "007"), ("b.1", "P", "007"), ("Z\u00f6e", "Q", "12")]
        assert all(s["values"] == [3, -0.015, 0.25] for s in samples)


def test_spectra_in_columns(admin):
    turned = to_csv(zip(*(row[:3] + row[4:] for row in ROWS)))
    expected = [{**sample, "covariates": {}} for sample in read(admin, CLEAN)["samples"]]
    assert read(admin, turned)["samples"] == expected


def test_covariates_and_units_above_spectra_in_columns(admin):
    samples = read(admin, "wn,A,B\ncm-1,au,au\nsubject,P,Q\nage,40,50\nlabel,x,y\nsex,M,F\n900,1,2\n902,3,4\n")["samples"]
    assert [(s["sample"], s["subject"], s["label"], s["covariates"], s["sum"]) for s in samples] == [
        ("A", "P", "x", {"age": 40, "sex": "M"}, 4), ("B", "Q", "y", {"age": 50, "sex": "F"}, 6)]


def test_row_numbers_and_closing_comments_around_a_lone_spectrum(admin):
    (sample,) = read(admin, ",wavenumber,absorbance\n0,900,1\n1,902,\u22122\n2,904,4\n# saved, at last\n")["samples"]
    assert (sample["axis"], sample["values"]) == ([900, 902, 904], [1, -2, 4])


def test_a_raw_body_takes_its_fields_from_the_query(admin):
    query = {"modality": "spectrum", "sample": "a", "subject": "P", "collected_at": "4 March 2024"}
    (sample,) = admin.expect(200, "POST", "/v1/inspect", data=PAIRS, params=query)["samples"]
    assert (sample["sample"], sample["subject"], sample["collected_at"], sample["sum"]) == ("a", "P", "2024-03-04", 3.235)


def test_json(admin):
    body = {"sample": "007", "subject": "01", "label": "case", "covariates": {"age": 41.5}, "axis": [1000.5, 998, 996],
            "values": [0.25, -0.015, 3]}
    assert read(admin, json.dumps(body))["samples"] == read(admin, CLEAN)["samples"][:1]


def test_multipart_as_other_clients_write_it(admin):
    body = ("preamble\r\n--X\r\ncontent-disposition: form-data; name=modality\r\n\r\nspectrum\r\n"
            f'--X\r\nContent-Disposition: form-data; filename="C:\\my; name=x\\a.csv"; name=data\r\n\r\n{PAIRS}\r\n--X--\r\n')
    headers = {"Content-Type": "multipart/form-data; boundary=X; charset=utf-8"}
    assert admin.expect(200, "POST", "/v1/inspect", data=body, headers=headers)["samples"][0]["sample"] == "a"
    assert "cut short" in admin.expect(400, "POST", "/v1/inspect", data=body[:-12], headers=headers)["detail"]


def test_thousands_are_not_guessed(admin):
    counts = "900\t1,234\n902\t987\n904\t12,345\n"
    assert "`decimal`" in read(admin, counts, 422)["detail"]
    assert read(admin, counts, decimal="point")["samples"][0]["values"] == [1234, 987, 12345]
    assert read(admin, counts, decimal="comma")["samples"][0]["values"] == [1.234, 987, 12.345]


REFUSED = [
    (CLEAN.replace("0.125,1", "0.125"), ["ragged", "line 3"]),
    (CLEAN.replace("0.125,1", "0.125,1,7"), ["ragged", "line 3"]),
    (CLEAN.replace("\n", "\r\n").replace("0.125", "oops"), ["data.csv", "sample b", "line 3, column 6", '"oops"']),
    (CLEAN.replace("0.125", "inf"), ['"inf"']),
    (CLEAN.replace("0.125", ""), ["sample b", "missing value at 998"]),
    (CLEAN.replace("\nb,", "\n007,"), ["007 is repeated"]),
    (CLEAN.replace("b,02", "b,01"), ["subject 01", "different labels"]),
    (CLEAN.replace("0.5,0.125,1", "1,1,1"), ["sample b is flat"]),
    (CLEAN.replace("998,996", "996,996"), ["position 996 twice"]),
    (CLEAN.replace("998", "99B"), ["column 6", "99B"]),
    (CLEAN.replace("age", "LABEL"), ["twice"]),
    (CLEAN.replace("\nb,", '\n"b,'), ["quote", "line 3"]),
    (CLEAN.replace("sample,", "name,"), ["`sample`"]),
    (to_csv(ROWS[:1]), ["no rows"]),
    ("", ["empty"]),
    ("\ufeff", ["empty"]),
    (CLEAN.replace("case", "cas\u00e9").encode("latin-1"), ["UTF-8", "`charset`"]),
    (to_zip({"a.csv": CLEAN})[:60], ["damaged"]),
    (gzip.compress(CLEAN.encode())[:-20], ["damaged"]),
    ("900,abc\n902,1\n904,2\n", ["line 1", '"abc"']),
    ("900,3\n902,1\n904,2\nmean,2\n", ["line 4", '"mean"']),
    ('"1,002.0",1\n"1,000.0",2\n998.0,3\n996.0,4\n', ["line 1", "`decimal`"]),
    ("900,\n9O2,0.5\n904,1\n906,2\n", ['"9O2"']),
    ("wavenumber,A\nca. 902,0.5\n904,1\n906,2\n", ['"ca. 902"']),
    (CLEAN.replace("1000.5", "#REF!"), ["column 5", "#REF!"]),
    ("#DIV/0!,0.5\n904,1\n906,2\n", ["#DIV/0!"]),
    ("0.11,1000\n0.25,1002\n0.2,1004\n", ["line 3", "turns back"]),
    ("wn,A,wn,B\n900,1,900,2\n902,3,902,4\n", ["column 3", "no spectrum"]),
    (CLEAN + "Total,,,,0.75,0.11,4\n", ["Total", "summary"]),
    ("sample,subject,900,902\na,P,1,2\nsample,subject,label,900,902\nb,Q,case,1,2\n", ["line 1 looks like data"]),
    ("sample,subject,900,902\n7,,1,2\nb,7,1,3\n", ["no subject"]),
    (gzip.compress(CLEAN.encode(), 0).replace(b"0.25", b"9.25"), ["damaged"]),
    ({"a.csv": PAIRS, "b.csv": "10,1\n12,2\n", "c.csv": PAIRS}, ["sample b covers 10 to 12"]),
    ('{"axis": [1, 2], "values": [1]}', ["`axis` has 2", "`values` has 1"]),
    ('{"axis": [1, 2], "values": [1, "2"]}', ["item 2 of `values`"]),
    ('{"axis": [1, 2], "values": [1, 2], "subjct": "a"}', ["`subjct`"]),
]


def test_bad_files_are_refused_and_nothing_is_stored(admin, sql):
    chunks = sql("select count(*) from upload_chunks")
    for content, words in REFUSED:
        admin.refuse(words, lambda status: admin.dataset(content, status))
    assert sql("select count(*) from upload_chunks") == chunks


@pytest.mark.parametrize("fields, words", [
    ({"colour": "red"}, ["`colour`"]), ({"modality": "sound"}, ["`modality`", "spectrum"]), ({"modality": None}, ["`modality`"]),
    ({"parts": {"extra": "x"}}, ["`extra`"]), ({"subject": "Z"}, ["two values for `subject`"]),
    ({"parts": {"samples": "sample,site\n007,A\n"}}, ["no row for sample b"]),
    ({"parts": {"samples": "sample\n007\nb\nc\n"}}, ["line 4", "sample c"]),
    ({"parts": {"samples": "sample,label\n007,control\nb,control\n"}}, ["007", "`label`"])])
def test_bad_fields_and_sheets(admin, fields, words):
    admin.refuse(words, lambda status: admin.dataset(CLEAN, status, **fields))


def test_a_dataset_counts_subjects_and_keeps_the_original(admin, cohort, sql):
    content = cohort.csv().replace(",case,", ", CASE ,", 3)
    dataset = admin.dataset(content, name="plasma", assay="ATR-FTIR")
    assert (dataset["n_samples"], dataset["n_subjects"], dataset["labels"]) == (60, 30, {"control": 15, "case": 15})
    assert admin.get(f"/v1/datasets/{dataset['id']}") == dataset and admin.items("/v1/datasets") == [dataset]
    ((kept,),) = sql("select bytes from upload_chunks join uploads on id = upload where dataset = %s", dataset["id"])
    assert bytes(kept) == content.encode()


def test_differing_grids_are_unified_with_a_warning(admin):
    files = {name: to_csv((x + shift, x % 7) for x in range(900, 1000, 2)) for name, shift in (("a", 0), ("b", 0), ("c", 1))}
    dataset = admin.dataset(files, independent="true")
    assert dataset["covers"] == {"shape": [49], "axis": [[902, 998]]}
    assert "keeps 902 to 998" in dataset["warnings"][0] and "1 samples were interpolated" in dataset["warnings"][1]


def test_a_long_table_keeps_its_lines_and_quoted_line_ends(admin):
    rows = [f'{k},"{"x" * 200}",{k},1' for k in range(12000)]
    for note in "x", "x\n" * 45:
        text = "\r\n".join(["sample,note,900,902", *rows, ""]).replace("x" * 90, note.ljust(90, "x"), 23000)
        samples = admin.upload("/v1/inspect", text, 200, modality="spectrum")["samples"]
        assert [sample["sum"] for sample in samples] == list(range(1, 12001))
        assert "line 12002, column 4" in read(admin, text + "last,,1,oops", 422)["detail"]

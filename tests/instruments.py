"""Writes synthetic measurements as instruments and spreadsheets do, for the tests and as the fuzzers' seeds."""

import io
import itertools
import struct

import numpy as np
import openpyxl


def lines(rows, separator=",", end="\r\n"):
    return "".join((row if isinstance(row, str) else separator.join(map(str, row))) + end for row in rows)


def to_xlsx(*sheets, change=None):
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for number, rows in enumerate(sheets):
        sheet = book.create_sheet(f"Plate {number + 1}")
        for row in rows:
            sheet.append(list(row))
    if change:
        change(book)
    book.save(buffer)
    return buffer.getvalue()


def lettered(number, positive, negative):
    return (negative if number < 0 else positive)[int(str(abs(number))[0])] + str(abs(number))[1:]


def jcamp_line(numbers, form):
    if form in ("AFFN", "PAC", "exponents"):
        return "".join({"AFFN": " {}", "PAC": "{:+}", "exponents": " {:.9E}"}[form].format(number) for number in numbers)
    words = [lettered(number, "@ABCDEFGHI", "@abcdefghi") for number in numbers]
    if form.startswith("DIF"):
        words[1:] = [lettered(number, "%JKLMNOPQR", "%jklmnopqr") for number in np.diff(numbers)]
    if form.endswith("DUP"):
        runs = ((word, len(list(run))) for word, run in itertools.groupby(words))
        words = [word + (lettered(count, " STUVWXYZs", "") if count > 1 else "") for word, count in runs]
    return "".join(words)


JCAMP_FORMS = ["AFFN", "exponents", "PAC", "SQZ", "SQZDUP", "DIF", "DIFDUP", "XYPOINTS"]


def jcamp(axis, counts, form, unit="ABSORBANCE", width=13):
    """The values are the counts over 1024."""
    if form == "XYPOINTS":
        table = ["##XYPOINTS=(XY..XY)", *(f"{x / 2}, {y};" for x, y in zip(axis, counts))]
    else:
        overlap = form.startswith("DIF")
        table = ["##XY DATA = (X++(Y..Y))", *(f"{axis[k] / 2:g}" + jcamp_line(counts[k:k + width + overlap], form)
                                              for k in range(0, len(counts), width))]
    return lines(["##TITLE=synthetic \u00b5", "##JCAMP-DX=4.24 $$ a comment", f"##YUNITS={unit}", f"##FIRSTX={axis[0]}",
                  f"##LASTX= {axis[-1]}", "##XFACTOR=2", f"##Y_FACTOR={1 / 1024}", f"##npoints={len(axis)}", *table, "##END="])


def linked(blocks):
    return f"##TITLE=all\n##DATA TYPE=LINK\n##BLOCKS={len(blocks)}\n{''.join(blocks)}##END=\n\x1a"


def placed(size, order, *fields):
    block = bytearray(size)
    for offset, kind, *values in fields:
        struct.pack_into(order + kind, block, offset, *values)
    return bytes(block)


SPC_FORMS = ["float", "long", "short", "big-endian", "old", "stored axis", "own axes"]


def spc(axis, rows, form, unit=2):
    """A subfile for each row of counts, which are the values times 1024."""
    order, exponent = ">" if form == "big-endian" else "<", {"float": -128, "short": 6}.get(form, 22)
    flags = 4 * (len(rows) > 1) + {"short": 1, "stored axis": 0x80, "own axes": 0xC0}.get(form, 0)
    stored = np.array(axis, "<f4").tobytes()
    if form == "old":
        head = placed(224, "<", (0, "BBhfffBB", flags, 0x4D, exponent, len(axis), axis[0], axis[-1], 1, unit))
    else:
        head = placed(512, order, (0, "BBBbIddIBB", flags, 0x4B + (order == ">"), 0, exponent, len(axis) * (form != "own axes"),
                                   axis[0], axis[-1], len(rows), 1, unit)) + stored * (form == "stored axis")
    for counts in rows:
        values = np.array(counts / 1024 if form == "float" else counts, order + {"float": "f4", "short": "i2"}.get(form, "i4"))
        values = values.view("<u2").reshape(-1, 2)[:, ::-1] if form == "old" else values
        head += placed(32, order, (1, "b", exponent), (16, "I", len(axis))) + stored * (form == "own axes") + values.tobytes()
    return head


def opus(axis, rows, kind=4):
    """An earlier result that was recalculated, an interferogram, and the result; several rows make a series."""
    def parameters(values):
        numbers = {"DPF": 1, "NPT": len(axis), "FXV": float(axis[0]), "LXV": float(axis[-1]), "CSF": 0.5,
                   "MNY": float(min(values)), "MXY": float(max(values))}
        return b"DXU\0\3\0\2\0WN\0\0" + b"".join(
            struct.pack("<4sHHd", name.encode(), 1, 4, value) if isinstance(value, float) else
            struct.pack("<4sHHi", name.encode(), 0, 2, value) for name, value in numbers.items()) + b"END\0\0\0\0\0"

    result, spectra = 0xF + (kind << 10), [np.array([*(2 * row), 7], "<f4").tobytes() for row in rows]
    final = result + (2 << 19) * (len(rows) > 1)
    data = spectra[0] if len(rows) == 1 else struct.pack("<6i", 0, len(rows), 24, len(spectra[0]), 8, 0) + bytes(8).join(spectra)
    blocks = [(result + (1 << 30), bytes(len(spectra[0]))), (result + 0x10 + (1 << 30), parameters([0])), (final, data),
              (final + 0x10, parameters(rows[0])), (0x807, spectra[0])]
    starts = np.cumsum([24 + 12 * len(blocks), *(len(content) for _, content in blocks)])
    return (struct.pack("<4sdIII", b"\n\n\xfe\xfe", 920622, 24, 40, len(blocks))
            + b"".join(struct.pack("<III", code, len(content) // 4, start) for (code, content), start in zip(blocks, starts))
            + b"".join(content for _, content in blocks))


def spa(axis, values, unit=17):
    return placed(700, "<", (0, "18s", b"Spectral Data File"), (294, "H", 3), (304, "HII", 3, 700, 4 * len(axis)),
                  (320, "HII", 27, 0, 0), (336, "HII", 2, 560, 140),
                  (564, "IIIff", len(axis), 1, unit, axis[0], axis[-1])) + np.array(values, "<f4").tobytes()


def spectrum_exports(axis, values, unit="A"):
    """{file's name: (its format, its content)}"""
    pairs = list(zip(axis, values))
    return {
        "bruker.dpt": ("columns", lines([*pairs, "; exported by hand"], "\t")),
        "spectrum.csv": ("columns", lines([("Created as New Dataset", "Sample 1 By Analyst"), ("cm-1", unit), *pairs])),
        "peds.asc": ("perkinelmer",
                     lines(["PE IR       SPECTRUM    ASCII       PEDS    1.60", "-1", "\xb5g", "#HDR", "-1", "#GR", "CM-1",
                            unit, "1.0", "0.0", *map(str, [axis[0], -2, len(axis), 8, 1, 0]), "#DATA", *pairs],
                           "\t").encode("latin-1")),
        "jasco.txt": ("jasco", lines([("TITLE", ""), ("YUNITS", unit), ("NPOINTS", len(axis)), "XYDATA", *pairs, "", "[Comments]",
                                      *(f"Note {k}, as typed" for k in range(40)), ("Accumulation", 16)], "\t")),
        "labspec.txt": ("horiba",
                        lines([("#Acq. time (s)=", 10), ("#Range (cm-\xb9)=", "400...1800"), *pairs], "\t").encode("latin-1")),
        "wire.txt": ("renishaw", lines(["#Wave\t\t#Intensity", *pairs], "\t")),
    }


def map_exports(axis, rows):
    points = [(k // 2, k % 2 / 2, x, y) for k, row in enumerate(rows) for x, y in zip(axis, row)]
    return {"wire.txt": lines(["#X\t\t#Y\t\t#Wave\t\t#Intensity", *points], "\t"),
            "bare.txt": lines(points, "\t"),
            "labspec.txt": lines([("", "", *axis), *((k // 2, k % 2, *row) for k, row in enumerate(rows))], "\t"),
            "times.txt": lines([("#Accumulations=", 2), ("", *axis), *((k, *row) for k, row in enumerate(rows))], "\t")}


def rf5301(name, emission, excitation, values):
    return {f"{name}_{light}.ASC": lines(f"{glow:.1f};{value:9.3f}".replace(".", ",").replace(";", ",")
                                         for glow, value in zip(emission, scan)) for light, scan in zip(excitation, values.T)}


def eem_exports(emission, excitation, values):
    """{format: content}; a variant's name follows a space."""
    grid = [(glow, *row) for glow, row in zip(emission, values)]
    turned = [(light, *scan) for light, scan in zip(excitation, values.T)]
    ranges = [f'"\u6ce2\u9577:","{number:.1f} nm"' for axis in (excitation, emission)
              for number in (axis[0], axis[-1], axis[1] - axis[0])]
    cary = [[cell for light in excitation for cell in (f"run 1_EX_{light:.2f}", "")] + [""],
            ["Wavelength (nm)", "Intensity (a.u.)"] * len(excitation) + [""],
            *([cell for value in row for cell in (glow, value)] + [""] for glow, row in zip(emission, values)),
            "", "run 1_EX_250.00,", *["Temperature (\xb0C)       25", "Start (nm);   300.00"] * 30]
    return {
        "shimadzu-rf6000": lines(['"LabSolutions RF"', *ranges, '"RawData"', ('"\u52b1\u8d77"', *emission),
                                  *turned]).encode("shift_jis"),
        "shimadzu-rf6000 turned": lines([*ranges, '"CorrectionData"', ("", *excitation), *grid]),
        "cary-eclipse": lines(cary).encode("latin-1"),
        "aqualog": lines([("Sample - Blank", *excitation[::-1]), ("nm", *["\xb5A"] * len(excitation)), "Normalized by 75.3",
                          *((glow, *row[::-1]) for glow, row in zip(emission, values))], "\t").encode("latin-1"),
        "matrix FluoroMax": lines([("F1", *excitation), ("nm", *["CPS"] * len(excitation)), *grid], "\t").replace(".", ","),
        "hitachi": lines([("ROM Ver.:", "5J14000 11"), ("\u52b1\u8d77:", "200.0 nm"), "Peaks", (1, 280.0, 350.0, 1234),
                          "\uff83\uff9e\uff70\uff80", ("", *excitation), *grid], "\t").encode("shift_jis"),
        "jasco": lines([("ORIGIN", "JASCO"), ("FIRSTX", emission[0]), ("NPOINTS", len(emission)), "XYDATA,,,", ("", *excitation),
                        *grid]),
        "edinburgh": lines(["run 1", "", ("Type", *["Emission Scan"] * len(excitation), ""),
                            ("Start", *[emission[0]] * len(excitation), ""),
                            ("Fixed/Offset", *excitation, ""), ("Fixed/Offset Slit", *[5.5] * len(excitation), ""), "",
                            *((*row, "") for row in grid)], ";"),
    }

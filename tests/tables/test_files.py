"""A file as people save it gives the clean file's Dataset, or a message with the cell and flag."""

import gzip
import io
import re
import subprocess
import sys
import unicodedata

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from naive.damage import damaged
from sklearn.datasets import load_breast_cancer

from lonscope import tables
from lonscope.errors import InputError
from lonscope.runtime import files
from lonscope.tables import table


def csv(frame, **options):
    return frame.to_csv(**{"index": False, "lineterminator": "\n"} | options)


def insert(frame, row, line):
    lines = csv(frame).split("\n")
    return "\n".join([*lines[: row - 1], line, *lines[row - 1 :]])


def xlsx(*sheets, **options):
    stream = io.BytesIO()
    with pd.ExcelWriter(stream, engine="openpyxl") as writer:
        for number, frame in enumerate(sheets, 1):
            frame.to_excel(writer, sheet_name=f"Sheet {number}", index=False, **options)
    return stream.getvalue()


def grouped(frame, marks):
    return frame.assign(
        income=[f"{x:,}".translate(str.maketrans(",.", marks)) for x in frame.income]
    )


SAVED = {
    "plain": csv,
    "tabs": lambda f: csv(f, sep="\t"),
    "bars": lambda f: csv(f, sep="|"),
    "spaces": lambda f: csv(f, sep=" "),
    "decimal commas": lambda f: csv(f, sep=";", decimal=","),
    "quoted decimal commas": lambda f: csv(f, decimal=","),
    "thousands commas": lambda f: csv(grouped(f, ",.")),
    "thousands points": lambda f: csv(grouped(f, ".,"), sep=";", decimal=","),
    "thousands spaces": lambda f: csv(grouped(f, "\xa0,"), sep=";", decimal=","),
    "currency": lambda f: csv(f.assign(income=[f"${x:,}" for x in f.income])),
    "typographic minus": lambda f: csv(f).replace(",-", ",−"),
    "negatives in brackets": lambda f: re.sub(r",-([\d.]+)", r",(\1)", csv(f)),
    "byte-order mark": lambda f: csv(f).encode("utf-8-sig"),
    "UTF-16": lambda f: csv(f, sep="\t", lineterminator="\r\n").encode("utf-16"),
    "Windows": lambda f: csv(f, lineterminator="\r\n").encode("cp1252"),
    "old Mac": lambda f: csv(f, lineterminator="\r"),
    "separate accents": lambda f: unicodedata.normalize("NFD", csv(f)),
    "gzip": lambda f: gzip.compress(csv(f).encode()),
    "quotes and spaces": lambda f: csv(f, quoting=1).replace('","', '", "'),
    "stray spaces": lambda f: csv(f).replace(",", " , "),
    "trailing separators": lambda f: csv(f, lineterminator=",\n"),
    "trailing separators below the header": lambda f: (
        csv(f).replace("\n", ",,\n").replace(",,", "", 1)
    ),
    "a trailing separator in one row": lambda f: csv(f).replace("sick", "sick,", 1),
    "a trailing separator in the header": lambda f: csv(f).replace("outcome", "outcome,"),
    "empty rows": lambda f: insert(f, 5, "\n  \n,,,,,,\n,,") + ",,,,,,\n\n",
    "title": lambda f: insert(f, 1, "Study of outcome, 2024\nTarget:,outcome\n,,,,,,"),
    "comments": lambda f: insert(f, 1, "sep=,\n# Exported; by; us") + "# The end\n",
    "two header rows": lambda f: insert(f, 1, "Person,,Money,,,,"),
    "repeated header": lambda f: insert(f, 9, ",".join(f)),
    "units without a target": lambda f: insert(f, 2, "years,m,€,,,,"),
    "totals": lambda f: csv(f) + "Total,51,9,3,,,well\n",
    "label case": lambda f: csv(f).replace("sick", " SICK.", 1).replace("Paris", "paris ", 1),
    "boolean case": lambda f: csv(f).replace("True", "TRUE").replace("False", "false"),
    "missing words": lambda f: csv(f, na_rep="NA"),
    "index": lambda f: csv(f, index=True),
    "Parquet": lambda f: f.to_parquet(),
    "Parquet with a dictionary and an index": lambda f: (
        f.astype({"outcome": pd.CategoricalDtype(["well", "sick"])})
        .set_axis(np.arange(30) ** 2)
        .to_parquet()
    ),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_saved_file_equals_the_frame(name, patients, save):
    dataset = tables.read(save(SAVED[name](patients)), target=" Outcome")
    assert dataset.fingerprint == tables.read(patients, target="outcome").fingerprint
    assert (dataset.target, dataset.classes) == ("outcome", ("sick", "well"))
    np.testing.assert_array_equal(dataset.matrix[:, :4], patients.iloc[:, :4])
    assert dataset.frame.city.cat.categories.tolist() == ["Köln", "New York", "Paris"]


def test_workbooks(patients, save):
    frame = patients.round(6)
    notes = pd.DataFrame({"Notes": ["From the registry"]})
    text = frame.astype({"größe": object})
    text.loc[:9, "größe"] = [str(value).replace(".", ",") for value in frame["größe"][:10]]
    expected = tables.read(frame, target="outcome").fingerprint
    for content in (xlsx(frame), xlsx(notes, frame, startrow=2, startcol=1), xlsx(text)):
        assert tables.read(save(content), target="outcome").fingerprint == expected
    both = save(xlsx(frame, frame[:20]))
    assert "--sheet 'Sheet 2'" in str(tables.read(both, target="outcome").warnings[0])
    for sheet in ("sheet 2", 2):
        assert len(tables.read(both, target="outcome", sheet=sheet).y) == 20
    with pytest.raises(InputError, match="Did you mean 'Sheet 2'"):
        tables.read(both, target="outcome", sheet="Shet 2")


def test_whole_numbers_are_the_same_classes_in_every_format(save):
    frame = pd.DataFrame({"x": [10, 2], "y": [0.0, 1.0]})
    for content in (csv(frame), xlsx(frame), " x    y\n10    0\n 2    1\n"):
        dataset = tables.read(save(content), target="y")
        assert tables.describe(dataset)["classes"] == {"0": 1, "1": 1}
        assert dataset.frame.x.tolist() == [10, 2]


@pytest.mark.parametrize("name", ["€", "°C", "½", "ÄÖÜ", "’s"])
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_short_odd_text_is_decoded(name, encoding, save):
    content = f"{name},y\n1,a\n3,b\n".encode(encoding)
    assert tables.read(save(content), target="y").features == (name,)


@pytest.mark.parametrize(
    ("row", "line", "message"),
    [
        (2, "years,m,€,-,-,-,class", r"'age' has 1 cell .*\(row 2: 'years'\).*--skip-rows 2"),
        (9, "1,2,3", "Row 9 has 3 cells, but the header has 7.*--skip-rows 9"),
        (9, "50,1,7,9,1,Paris,True,well", "Row 9 has 8 cells.*--skip-rows 9"),
        (32, "Source: the registry", "Row 32 has 1 cell,.*--skip-rows 32"),
    ],
)
def test_a_stray_row_is_named_and_can_be_skipped(row, line, message, patients, save):
    file = save(insert(patients, row, line))
    with pytest.raises(InputError, match=message):
        tables.read(file, target="outcome")
    skipped = tables.read(file, target="outcome", skip_rows=[row])
    assert skipped.fingerprint == tables.read(patients, target="outcome").fingerprint


def test_totals_without_a_label_are_not_a_sample(patients, save):
    numeric = patients.iloc[:, :3]
    with pytest.raises(InputError, match="Row 32 holds the totals"):
        tables.read(save(insert(numeric, 32, ",".join(map(str, numeric.sum())))), target="age")


@pytest.mark.parametrize("line", ['50,1,9,1,Paris,True,"well', '50,1,9,1,"Paris,True,well'])
def test_an_open_quote_does_not_swallow_rows(line, patients, save):
    with pytest.raises(InputError, match=r"[Rr]ow 9.*quote|quote.*row 9"):
        tables.read(save(insert(patients, 9, line)), target="outcome")


def test_a_quoted_line_break_is_part_of_its_cell(patients, save):
    content = csv(patients).replace("New York", '"New\nYork"')
    expected = tables.read(patients, target="outcome").fingerprint
    assert tables.read(save(content), target="outcome").fingerprint == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "data.csv is empty"),
        ("x,y\n", "no rows"),
        ("x,yy\n1,a\n", "no column 'y' for --target. Did you mean 'yy'"),
        ("1,a\n2,b\n", "no header row"),
        ("x,y,y\n1,a,b\n", "Several columns are named 'y'"),
        ("x,y\n1,a\n2,A\n", "only one class"),
        ("y\na\nb\n", "no feature column left"),
        ("x,y\n1,a\n1,b\n", "no feature column left. Left out 'x' as constant"),
        ("x,y\n1,a\n2,b\n".encode("utf-16-le") * 3, "is not text"),
        (gzip.compress(b"x,y\n1,a\n2,b\n")[:-9], "damaged gzip"),
        (b"PAR1\x15 cut short", "damaged Parquet"),
        (b"PK\x03\x04 cut short", "is damaged"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), "not a workbook that can be read"),
    ],
    ids=lambda value: value if isinstance(value, str) else "bytes",
)
def test_a_bad_file(content, message, save):
    with pytest.raises(InputError, match=message):
        tables.read(save(content), target="y")


def test_a_missing_file_or_target_gets_suggestions(save):
    file = save("x,y\n1,a\n2,b\n")
    with pytest.raises(InputError, match=r"Did you mean 'data\.csv'"):
        tables.read(file.with_name("dat.csv"), target="y")
    with pytest.raises(InputError, match="is a folder"):
        tables.read(file.parent, target="y")
    with pytest.raises(InputError, match=r"--target\. Choose from 'x', 'y'"):
        tables.read(file)


@pytest.mark.parametrize(("limit", "unit"), [("MAX_ROWS", "rows"), ("MAX_COLUMNS", "columns")])
def test_limits_hold_in_every_format(limit, unit, patients, save, monkeypatch):
    assert table.MAX_ROWS > 1_000_000 and table.MAX_COLUMNS > 2_000
    monkeypatch.setattr(table, limit, 5)
    for content in (csv(patients), patients.to_parquet(), xlsx(patients), None):
        with pytest.raises(InputError, match=f"{unit}, and the limit is 5"):
            tables.read(patients if content is None else save(content), target="outcome")


def test_the_limit_on_size_holds_for_what_is_unpacked(patients, save, monkeypatch):
    monkeypatch.setattr(files, "MAX_BYTES", 10_000)
    monkeypatch.setattr("lonscope.runtime.text.MAX_LENGTH", 10_000)
    for content in (csv(patients) * 9, gzip.compress(csv(patients).encode() * 9), xlsx(patients)):
        with pytest.raises(InputError, match="the limit for a file"):
            tables.read(save(content), target="outcome")


def test_a_far_off_cell_is_refused_before_the_sheet_is_loaded(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "y", 1
    book.save(tmp_path / "far.xlsx")
    with pytest.raises(InputError, match="column XFD and row 1048576"):
        tables.read(tmp_path / "far.xlsx", target="y")


def test_wdbc_is_scikit_learns():
    dataset, theirs = tables.read("wdbc"), load_breast_cancer()
    assert dataset.features == tuple(theirs.feature_names)
    np.testing.assert_array_equal(dataset.matrix, theirs.data)
    np.testing.assert_array_equal(dataset.labels, theirs.target_names[theirs.target])
    assert (dataset.target, dataset.warnings) == ("diagnosis", ())


def test_reading_needs_no_heavy_library():
    code = "import sys, lonscope.formats, lonscope.tables as t; t.read('wdbc'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout
    assert not {b"sklearn", b"numba", b"shap"} & set(loaded.split())


SMALL = (
    'when,x,kind,y\n2024-01-31,1.5,"a,b",0\n1/2/24,-2,c,1\n3 Feb 2024,,c,1\n2024-03-01,3e2,d,0\n'
)
ARFF = "@relation r\n@attribute when date\n@attribute x real\n@attribute y {a,'b c'}\n@data\n"
ARFF += "2024-01-31,1.5,a\n'2024-02-01',?,'b c' % note\n{0 2024-02-02, 1 3}\n"
FRAME = pd.read_csv(io.StringIO(SMALL))


@settings(max_examples=150)
@given(
    content=st.sampled_from(
        [SMALL, SMALL.replace(",", ";").replace(".", ","), ARFF, FRAME.to_parquet(), xlsx(FRAME)]
    ).flatmap(damaged),
    options=st.sampled_from(
        [{}, {"as_is": True}, {"time": "when"}, {"group": "x"}, {"task": "regression"}]
    ),
)
def test_a_damaged_file_gives_a_clear_error_or_a_valid_dataset(save, content, options):
    try:
        dataset = tables.read(save(content), target="y", **options)
    except InputError:
        return
    assert dataset.matrix.shape == (len(dataset.y), len(set(dataset.features)))
    assert not np.isinf(dataset.matrix).any() and np.isfinite(dataset.y).all()
    assert dataset.features and len(set(dataset.y)) > 1

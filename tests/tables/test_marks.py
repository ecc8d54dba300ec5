"""What people put in a sheet beside plain values: ticks, codes, hidden sheets and stray cells."""

import io

import numpy as np
import pandas as pd
import pytest

from lonscope import tables
from lonscope.errors import InputError
from lonscope.settings import Reading
from lonscope.tables.features import features_of
from lonscope.tables.new_rows import NewTable

ROWS = np.arange(24)
TABLE = pd.DataFrame({"age": 20 + ROWS * 7 % 50, "box": ROWS % 3 // 2, "y": [*"ab"] * 12})


def workbook(sheets, hidden=(), cells=()):
    with pd.ExcelWriter(stream := io.BytesIO(), engine="openpyxl") as writer:
        for title, frame in sheets.items():
            frame.to_excel(writer, sheet_name=title, index=False)
            writer.book[title].sheet_state = "hidden" if title in hidden else "visible"
        for place in cells:
            writer.book[title][place] = "x"
    return stream.getvalue()


@pytest.mark.parametrize("mark", [1, 3, -1])
@pytest.mark.parametrize("options", [{}, {"keep": "box"}])
def test_a_checkbox_equals_a_column_with_zeros(mark, options, save):
    clean = TABLE.assign(box=TABLE.box * mark)
    ticked = clean.assign(box=clean.box.replace(0, np.nan))
    for source in (ticked, ticked.astype({"box": "Int64"}), save(ticked.to_csv(index=False))):
        dataset = tables.read(source, target="y", **options)
        assert dataset.fingerprint == tables.read(clean, target="y").fingerprint
        assert "blank cells of 'box' as 0" in str(dataset.warnings[0])
        new = NewTable(ticked[1:3], dataset.features[1:2], Reading()).read(
            features_of(dataset, [1])
        )
        assert new.matrix.tolist() == [[0], [mark]]
    assert ticked.box.hasnans


def test_another_constant_with_gaps_is_no_checkbox():
    table = TABLE.assign(box=np.where(TABLE.box, np.nan, 2024))
    assert tables.read(table, target="y").features == ("age",)


@pytest.mark.parametrize(
    ("values", "code", "is_code"),
    [
        (TABLE.age * 40, -200, True),
        (TABLE.age - 40, -999, True),
        (TABLE.age / 10, 99.9, True),
        (TABLE.box, 9, True),
        (TABLE.age, -1, True),
        (TABLE.age, 99, False),
        (TABLE.age * -3, -200, False),
        (TABLE.box, -1, False),
        (ROWS % 9, 9, False),
        (ROWS % 4 + 5, 9, False),
    ],
)
def test_a_code_is_read_as_missing(values, code, is_code):
    table = TABLE[["y"]].assign(x=np.where(ROWS % 7 == 0, code, values))
    assert tables.read(table, target="y").frame.x.isna().sum() == 4 * is_code
    assert len(tables.read(table, target="x", task="regression").y) == len(table) - 4 * is_code


def test_a_visible_sheet_comes_first(save):
    file = save(workbook({"old": TABLE[:10], "new": TABLE}, hidden=["old"]))
    dataset = tables.read(file, target="y")
    assert len(dataset.y) == 24 and "--sheet old to read that hidden one" in str(
        dataset.warnings[0]
    )
    assert len(tables.read(file, target="y", sheet="old").y) == 10
    file = save(workbook({"notes": TABLE[["age"]], "data": TABLE}, hidden=["data"]))
    assert "'data' is hidden" in str(tables.read(file, target="y").warnings[0])


@pytest.mark.parametrize("cells", [["AT1048576"], ["XFD100", "C1048576"]])
def test_stray_cells_are_passed_over(cells, save):
    dataset = tables.read(save(workbook({"data": TABLE}, cells=cells)), target="y")
    assert dataset.fingerprint == tables.read(TABLE, target="y").fingerprint
    assert str(dataset.warnings[0]).startswith(f"Passed over {', '.join(cells)} in")


def test_a_sheet_that_is_nearly_all_empty_is_not_loaded(save):
    cells = [f"AT{row}" for row in range(10**6, 10**6 + 200)]
    with pytest.raises(InputError, match="column AT and row 1000199, and nearly all"):
        tables.read(save(workbook({"data": TABLE}, cells=cells)), target="y")

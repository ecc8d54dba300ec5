"""Files as the UCI sets come: without a header, or with columns that white space lines up."""

import io

import pandas as pd
import pytest

from lonscope import tables
from lonscope.errors import InputError
from lonscope.settings import Reading
from lonscope.tables.features import features_of
from lonscope.tables.new_rows import NewTable

FLOWERS = pd.DataFrame(
    {"x0": [5.1, 4.9, 5.1, 7.0, 6.4, 6.9], "x1": [3.5, 3.0, 3.5, 3.2, 2.9, 3.1], "x2": [*"aaabbb"]}
)
BARE = FLOWERS.to_csv(header=False, index=False)


def workbook():
    FLOWERS.to_excel(stream := io.BytesIO(), header=False, index=False, startrow=2, startcol=1)
    return stream.getvalue()


@pytest.mark.parametrize(
    "content",
    [BARE, f"\n{BARE}\n", BARE.replace("\n", ",\n"), BARE.replace(",", " "), workbook()],
    ids=["plain", "blank lines", "trailing commas", "spaces", "workbook"],
)
def test_every_row_is_read_and_the_cause_is_named(content, save):
    file, expected = save(content), tables.read(FLOWERS, target="x2").fingerprint
    assert tables.read(file, target="x2", no_header=True).fingerprint == expected
    assert "last column, x2" in str(tables.read(file, no_header=True).warnings[0])
    for target in ("a", "b", "5.1", "class", "x2", None):
        with pytest.raises(InputError, match=r"no header row.*--no-header"):
            tables.read(file, target=target)


@pytest.mark.parametrize("separator", ",;|\t")
@pytest.mark.parametrize("columns", [["x0", "x2"], list(FLOWERS)])
def test_the_line_that_tells_excel_the_separator_is_no_row(separator, columns, save):
    rows = FLOWERS[columns].to_csv(header=False, index=False, sep=separator)
    expected = tables.read(save(rows), no_header=True).fingerprint
    assert tables.read(save(f"sep={separator}\n{rows}"), no_header=True).fingerprint == expected


def test_a_row_of_labels_is_no_header_and_a_title_is_no_row(save):
    with pytest.raises(InputError, match=r"'p' is a value in row 1.*such as x0"):
        tables.read(save("p,x,s\ne,x,y\ne,b,s\np,b,y\n"), target="p")
    with pytest.raises(InputError, match=r"Row 1 has 1 cell, but the table has 3.*--skip-rows 1"):
        tables.read(save(f"Flowers\n{BARE}"), no_header=True)
    assert len(tables.read(save(f"Flowers\n{BARE}"), no_header=True, skip_rows=1).y) == 6
    with pytest.raises(InputError, match="columns have names"):
        tables.read(FLOWERS, no_header=True)


@pytest.mark.parametrize(
    ("header", "target"),
    [("0,1,2", "0"), ("2019,2020,kind", "2020"), ("7157,672,kind", "kind"), ("long,wide,a", "a")],
)
def test_a_header_may_hold_numbers_or_a_label(header, target, save):
    assert len(tables.read(save(f"{header}\n{BARE}"), target=target).y) == 6


def test_new_rows_may_lack_the_target(save):
    dataset = tables.read(save("a,1,5\nb,2,7\na,4,6\n"), no_header=True, target="x0")

    def read(content, **how):
        table = NewTable(
            save(content), dataset.features[1:], Reading(**how), dataset.notation.layout
        )
        return table.read(features_of(dataset, [1]))

    for content in ("a,1,5\nb,2,7\n", ",1,5\n,2,7\n", "1,5\n2,7\n", "5\n7\n"):
        assert read(content, no_header=True).matrix.tolist() == [[5], [7]]
    for content in ("a,1,5,9\n", "1,5,\n2,7,\n"):
        with pytest.raises(InputError, match="not clear which is which"):
            read(content, no_header=True)
    with pytest.raises(InputError, match="--no-header"):
        read("1,5\n2,7\n")


CARS = '18.0   8   307.0\t"ford, torino"\n 9.5   4    97.0\t"vw  rabbit"\n15.0   6   ?\t"saab"\n'


@pytest.mark.parametrize(
    "content",
    [
        f"mpg cyl size name\n{CARS}",
        f"mpg cyl size\tname\n{CARS}",
        "mpg   cyl   size   name\n" + CARS.replace("\t", "  \t "),
        "mpg cyl size name\n" + CARS.replace("\t", "   "),
        "Cars of 1970\n\nmpg  cyl  size  name\n"
        + CARS.replace("\t", "   ").replace("  r", " r").replace('"', ""),
    ],
    ids=range(5),
)
@pytest.mark.parametrize("target", ["mpg", "name"])
def test_aligned_columns(content, target, save):
    clean = 'mpg,cyl,size,name\n18,8,307,"ford, torino"\n9.5,4,97,vw rabbit\n15,6,,saab\n'
    expected = tables.read(save(clean), target=target).fingerprint
    assert tables.read(save(content), target=target).fingerprint == expected


def test_aligned_columns_without_a_header_and_gaps_that_are_not_alignment(save):
    assert tables.read(save(CARS), no_header=True, target="x0").y.tolist() == [18, 9.5, 15]
    assert tables.read(save("a b y\nu  v\t1\nv  w\t2\n"), target="y").features == ("a", "b")
    for content in ("a b y\n1  u\n2 5 v\n3 6 u\n", "a\tb\ty\n1  \t\tu\n2  \t5\tv\n3  \t6\tu\n"):
        assert tables.read(save(content), target="y").frame.b.fillna(0).tolist() == [0, 5, 6]

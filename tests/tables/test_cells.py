"""Numbers, labels and dates within one column."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lonscope import tables
from lonscope.errors import InputError

AGES = [str(age) for age in range(20, 80, 3)]


@pytest.mark.parametrize(
    ("cells", "options", "expected"),
    [
        (["1,234", "2,5"], {}, [1.234, 2.5]),
        (["1,234", "1,234,567"], {}, [1234, 1234567]),
        (["0,234", "1,234"], {}, [0.234, 1.234]),
        (["1,234", "7"], {"decimal": ","}, [1.234, 7]),
        (["1,234", "7"], {"decimal": "."}, [1234, 7]),
        (["1.234", "7"], {"decimal": ","}, [1234, 7]),
        (["1.234", "7"], {"separator": ","}, [1.234, 7]),
        (["1'234.5", "+2", "1E3", ".5", "3-"], {}, [1234.5, 2, 1000, 0.5, -3]),
        (["12.3%", "7 %"], {}, [0.123, 0.07]),
        (["1,5 kg", "70 kg"], {}, [1.5, 70]),
        (["12kg", "70kg"], {}, [12, 70]),
        (["-$5.50", "($7)"], {}, [-5.5, -7]),
        (["1", "2"] * 200 + ["2.5"], {}, [1, 2] * 200 + [2.5]),
        (["1", "2", "n/a", "#DIV/0!", "?", ""], {}, [1, 2, *[np.nan] * 4]),
        (["1", "2", "N/K", "-9.0"], {"missing_values": ["n/k", -9]}, [1, 2, np.nan, np.nan]),
        (["1.5", "2", "-Infinity"], {"missing_values": "inf"}, [1.5, 2, np.nan]),
    ],
)
def test_numbers(read_column, cells, options, expected):
    dataset = read_column(cells, **options)
    assert (dataset.features[0], dataset.categorical[0]) == ("x", False)
    np.testing.assert_array_equal(dataset.matrix[:, 0], expected)


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=2, max_size=5))
def test_floats_are_read_to_the_last_bit(read_column, values):
    dataset = read_column([repr(value) for value in values], separator=",", as_is=True)
    assert dataset.matrix[:, 0].tolist() == values


@pytest.mark.parametrize(
    ("cells", "options", "message"),
    [
        (["7", "1,234"], {}, r"decimals or thousands \(row 3: '1,234'\).*--decimal"),
        (["7", "1,234"], {"separator": ","}, "decimals or thousands"),
        (["7", "1.234"], {}, "decimals or thousands"),
        (
            [*AGES, "n/k"],
            {},
            r"1 cell that is not a number \(row 22: 'n/k'\).*--missing-values n/k",
        ),
        (AGES + ["unknown"] * 40, {}, "--missing-values unknown"),
        (["0", "1"] * 10 + ["-"], {}, "--missing-values=-"),
        ([*AGES, "<5"], {}, "--missing-values '<5'"),
        ([f"{age}.5" for age in AGES] + ["1,5"], {}, "row 22: '1,5'.*--decimal ,"),
        (["1,5", "2,5"], {"decimal": "."}, "row 2: '1,5'.*--decimal ,"),
        (["1,5", "2,5", "7", "8,5"], {"decimal": "."}, "row 2: '1,5'.*--decimal ,"),
        ([f"{age} kg" for age in AGES] + ["n/k"], {}, "1 cell .*row 22: 'n/k'"),
        ([f"{age} kg" for age in AGES] + ["150 lb"], {}, "row 22: '150 lb'"),
        (["1.5", "inf"], {}, r"1 infinite value \(row 3: 'inf'\).*--missing-values inf"),
    ],
)
def test_unclear_numbers_are_refused(read_column, cells, options, message):
    with pytest.raises(InputError, match=message):
        read_column(cells, **options)


@pytest.mark.parametrize(("other", "expected"), [("0,5", 1.234), ("0.5", 1234)])
def test_another_column_settles_the_decimal_mark(save, other, expected):
    assert tables.read(save(f"x;z;y\n1,234;{other};a\n7;1;b"), target="y").matrix[0, 0] == expected


@pytest.mark.parametrize(
    ("cells", "options", "labels", "warning"),
    [
        (["2", "4", "more"] * 2, {}, ["2", "4", "more"], "mixes numbers and text"),
        (["None", "mild", "NA", "mild"], {}, ["None", "mild"], "Missing"),
        (["a", "A ", "a", "b"], {}, ["a", "b"], "read 'A' as 'a'. Pass --categorical x"),
        (["a", "A ", "NA"], {"categorical": "X"}, ["A", "NA", "a"], None),
        (["10", "9", "10"], {"categorical": "x"}, [9, 10], None),
        (["1.1", "1.10", "1.1"], {"categorical": "x"}, ["1.1", "1.10"], None),
        ([*AGES, "V1"], {"categorical": "x"}, [*AGES, "V1"], None),
    ],
)
def test_labels(read_column, cells, options, labels, warning):
    dataset = read_column(cells, **options)
    assert dataset.frame.x.cat.categories.tolist() == labels
    assert warning in " ".join(map(str, dataset.warnings)) if warning else dataset.warnings == ()


def test_leading_zeros_are_pointed_out(read_column):
    assert "--categorical x" in str(read_column(["01067", "80331"]).warnings[0])


DATES = {
    "ISO": ["2024-03-01", "2023-12-31", "2024-02-10"],
    "day first": ["01/03/2024", "31/12/2023", "10/02/2024"],
    "month first": ["3/1/24", "12/31/23", "2/10/24"],
    "dots and times": ["1.3.2024 0:00", "31.12.2023 0:00", "10.2.2024 0:00"],
    "names": ["1 Mar 2024", "December 31, 2023", "10-Feb-24"],
    "zones": ["2024-03-01T02:00+02:00", "2023-12-31T00:00Z", "2024-02-09T19:00-05:00"],
}


@pytest.mark.parametrize("name", DATES)
def test_dates_are_dropped_or_order_the_rows_or_become_days(read_column, name):
    dropped = read_column(DATES[name])
    assert dropped.features == ("other",) and "'x' as dates (--time" in str(dropped.warnings[0])
    assert read_column(DATES[name], time="x").times.tolist() == [2, 0, 1]
    assert read_column(DATES[name], keep="x").frame.x.tolist() == [19783, 19722, 19763]


def test_day_or_month_first_is_never_guessed(read_column):
    cells = ["01/01/2024", "01/03/2024", "02/01/2024"]
    with pytest.raises(InputError, match=r"row 3: '01/03/2024'.*--date-order dmy"):
        read_column(cells, time="x")
    assert read_column(cells, time="x", date_order="dmy").times.tolist() == [0, 2, 1]
    assert read_column(cells, time="x", date_order="mdy").times.tolist() == [0, 1, 2]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["2024-01-01", "soon", "2024-01-02"], r"not a date \(row 3: 'soon'\)"),
        (["13/01/2024", "01/13/2024", "14/01/2024"], r"not a date \(row 3"),
        (["2024-01-01", "", "2024-01-02"], r"no time for 1 row \(the first is row 3\)"),
        (["Monday", "Friday", "Monday"], "not a date"),
    ],
)
def test_bad_times(read_column, cells, message):
    with pytest.raises(InputError, match=message):
        read_column(cells, time="x")


@pytest.mark.parametrize(
    "cells",
    [["p1", "p2", "P1 "], ["1234567890123456788", "1234567890123456789", "1234567890123456788"]],
)
def test_groups(read_column, cells):
    dataset = read_column(cells, group="X")
    assert (dataset.groups.tolist(), dataset.features) == ([0, 1, 0], ("other",))

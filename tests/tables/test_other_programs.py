"""Codes, and what R, SAS, Stata and Arrow write."""

import numpy as np
import pandas as pd
import pytest

from lonscope import tables
from lonscope.errors import InputError

Y = np.arange(60) * 7 % 41 + 0.5


def with_x(cells):
    return pd.DataFrame({"x": np.resize(cells, 60), "other": np.arange(60) % 7, "y": Y})


@pytest.mark.parametrize(
    ("cells", "labels"),
    [
        (["AA", "Aa", "aa"], 3),
        (["AA"] * 10 + ["Aa"] * 9 + ["aa"], 3),
        (["AABB", "Aabb", "aabb"], 3),
        (["MW", "mW", "kW"], 3),
        (["ABc", "Abc"], 2),
        (["ill", "Ill", "ILL", "well"], 2),
        (["no", "No", "Y", "y"], 2),
        ([">50K", ">50K.", "<=50K"], 2),
        (["M", "F"] * 29 + ["m", "m"], 2),
    ],
)
def test_spellings_are_one_label_only_where_case_can_say_nothing(save, cells, labels):
    dataset = tables.read(save(with_x(cells).to_csv(index=False)), target="y")
    assert dataset.frame.x.nunique() == labels


def test_a_target_whose_case_may_matter_is_asked_about():
    frame = with_x(["M", "m", "B"])
    with pytest.raises(InputError, match=r"'M', 'm' count as different.*--categorical x"):
        tables.read(frame, target="x")
    assert tables.read(frame, target="x", categorical="x").classes == ("B", "M", "m")


@pytest.mark.parametrize("dtype", ["duration[s][pyarrow]", "duration[ns][pyarrow]", object])
def test_a_duration_is_days_in_any_type(dtype):
    frame = with_x(pd.to_timedelta([36, 72, None], unit="h")).astype({"x": dtype})
    np.testing.assert_array_equal(tables.read(frame, target="y").matrix[:3, 0], [1.5, 3, np.nan])


def test_a_dot_is_a_gap_and_a_reason_for_one_is_no_label(save):
    text = with_x(["."] * 10 + ["3.25", "4.5"]).to_csv(index=False)
    dataset = tables.read(save(text), target="y")
    np.testing.assert_array_equal(dataset.matrix[9:12, 0], [np.nan, 3.25, 4.5])
    with pytest.raises(InputError, match=r"--missing-values \.a"):
        tables.read(save(text.replace("\n.,", "\n.a,")), target="y")


@pytest.mark.parametrize("form", ["%d%b%y:%H:%M:%S", "%d%b%Y:%H:%M:%S.000", "%d%b%y:%H:%M"])
def test_the_moments_of_sas(save, form):
    moments = pd.date_range("2020-03-05 08:30", periods=60, freq="37h")
    usual, sas = (
        tables.read(save(with_x(cells).to_csv(index=False)), target="y", keep="x")
        for cells in (moments, moments.strftime(form).str.upper())
    )
    assert sas.matrix.tolist() == usual.matrix.tolist()


@pytest.mark.parametrize("separator", " \t,")
def test_the_header_of_r_has_no_name_for_the_row_names(save, separator):
    frame = with_x(["a b", "c"]).set_axis([str(row + 1) for row in range(60)])
    text = frame.to_csv(sep=separator, index_label=False, quoting=2)
    dataset = tables.read(save(text), target="y")
    assert dataset.features == ("x", "other") and dataset.y.tolist() == Y.tolist()


def test_a_short_header_over_unquoted_rows_is_ambiguous(save):
    with pytest.raises(InputError, match=r"rows have 4 cells, but the header has 3.*row names"):
        tables.read(save(with_x([1, 2]).to_csv(index_label=False)), target="y")

"""Frames and arrays, the task, and what is done with each kind of column."""

import json
import re
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from lonscope import tables
from lonscope.errors import InputError

ROWS = np.arange(30)
MIXED = np.random.default_rng(1).permutation(30)


def test_a_frame_keeps_its_types_and_is_not_changed(patients):
    types = {"age": "Int64", "größe": "float32", "city": object, "smoker": "boolean"}
    frame = patients.astype(types).set_axis(ROWS[::-1] // 2)
    frame["grade"] = pd.Categorical.from_codes(ROWS % 3, ["low", "mid", "high"], ordered=True)
    before = frame.copy()
    dataset = tables.read(frame, target="outcome")
    pd.testing.assert_frame_equal(dataset.frame, frame.drop(columns="outcome").set_axis(range(30)))
    pd.testing.assert_frame_equal(frame, before)
    assert dataset.categorical == (False,) * 4 + (True,) * 3


@pytest.mark.parametrize(
    "wrap", [np.asarray, np.ndarray.tolist, sparse.csr_array, lambda x: x.astype(object)]
)
def test_arrays(wrap):
    values = np.random.default_rng(0).random((30, 2))
    y = np.where(ROWS == 0, np.nan, ROWS % 2)[:, None]
    dataset = tables.read(wrap(values), y, group=ROWS // 10, time=list(-ROWS))
    assert dataset.summary() == {
        "rows": 29,
        "features": ["x0", "x1"],
        "target": "y",
        "task": "classification",
    }
    np.testing.assert_array_equal(dataset.matrix, values[1:])
    assert dataset.groups.tolist() == (ROWS[1:] // 10).tolist()
    assert dataset.times.tolist() == list(range(28, -1, -1))
    assert [*map(str, dataset.warnings)] == [
        "Left out 1 row without a target (the first is row 0)."
    ]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ([Decimal("1.5"), None, 2], [1.5, np.nan, 2]),
        (["1.5", " 2", None], [1.5, 2, np.nan]),
        ([True, None, False], [1, np.nan, 0]),
        (["b", 1, 1.0], [1, 0, 0]),
        (pd.to_timedelta([12, 24, None], unit="h"), [0.5, 1, np.nan]),
        (pd.to_datetime(["1970-01-02", None, "1970-01-04"], utc=True), [1, np.nan, 3]),
        (pd.period_range("1970-01", periods=3, freq="M"), [0, 31, 59]),
        (pd.cut([1, 5, 1], 2), [0, 1, 0]),
        ([[1], [2], [1]], [0, 1, 0]),
        (pd.array(["b", None, "a"], dtype="string"), [1, np.nan, 0]),
        (pd.array([1.5, None, 2], dtype="float64[pyarrow]"), [1.5, np.nan, 2]),
        (pd.arrays.SparseArray([0.0, 1.5, 0.0], fill_value=0), [0, 1.5, 0]),
    ],
)
def test_column_types(cells, expected):
    dataset = tables.read(pd.DataFrame({"x": cells}), [0, 1, 0], keep="x")
    np.testing.assert_array_equal(dataset.matrix[:, 0], expected)


@pytest.mark.parametrize(
    ("y", "task", "expected", "warning"),
    [
        (ROWS % 2 * 0.5, None, "classification", None),
        (ROWS % 3, None, "classification", "--task regression"),
        (ROWS % 3, "classification", "classification", None),
        (ROWS % 5, None, "classification", "--task regression"),
        (np.arange(300) % 26, None, "regression", "--task classification"),
        (ROWS, None, "regression", None),
        (ROWS % 3 * 0.5, None, "regression", None),
        (ROWS % 5, "regression", "regression", None),
        (pd.Categorical(ROWS % 5), "regression", "regression", None),
        (ROWS % 3 * 0.5, "classification", "classification", None),
    ],
)
def test_the_task(y, task, expected, warning):
    dataset = tables.read(np.random.default_rng(0).random((len(y), 1)), y, task=task)
    assert dataset.task == expected
    np.testing.assert_array_equal(dataset.labels, y)
    assert warning in str(dataset.warnings[0]) if warning else not dataset.warnings


@pytest.mark.parametrize(
    ("name", "cells", "reason"),
    [
        ("x", [f"P{row}" for row in MIXED], "identifier-like"),
        ("PatientID", MIXED * 7, "identifier-like"),
        ("x", ROWS + 1, "identifier-like"),
        ("Unnamed: 0", MIXED, "unnamed index"),
        ("x", 5, "constant"),
        ("x", "a", "constant"),
        ("x", np.nan, "without any value"),
        ("x", pd.date_range("2024", periods=30), "dates"),
        ("visit date", 45000 + MIXED, "dates"),
    ],
)
def test_columns_that_are_left_out_unless_kept(patients, name, cells, reason):
    frame = patients.assign(**{name: cells})
    dataset = tables.read(frame, target="outcome")
    assert name not in dataset.features
    assert re.match(f"Left out '{name}' .*{reason}.*--keep.*--as-is", str(dataset.warnings[0]))
    for options in ({"as_is": True}, {"keep": [name.upper()]}):
        assert tables.read(frame, target="outcome", **options).matrix.shape == (30, 7)


@pytest.mark.parametrize(
    ("name", "make", "warning"),
    [
        ("acid", lambda f: MIXED * 7, None),
        ("id", lambda f: MIXED / 7, "identifier-like"),
        ("flag", lambda f: np.where(ROWS % 3, "yes", None), None),
        ("visit", lambda f: 45000 + MIXED, "may be dates"),
        ("site_id", lambda f: ROWS % 3, "--group"),
        ("copy", lambda f: f.delta, "'copy' equals 'delta'"),
        (
            "copy",
            lambda f: f.city.map({"Köln": "z", "Paris": "y", "New York": "x"}),
            "equals 'city'",
        ),
        ("leak", lambda f: f.outcome.str[0], "give the target away"),
        ("leak", lambda f: (f.outcome == "sick") + MIXED / 99, "give the target away"),
        ("leak", lambda f: f.age.where(f.outcome == "sick"), "give the target away"),
    ],
)
def test_columns_that_stay(patients, name, make, warning):
    dataset = tables.read(patients.assign(**{name: make}), target="outcome")
    assert name in dataset.features
    kept = " ".join(text for text in map(str, dataset.warnings) if text.startswith("Kept"))
    assert warning in kept if warning else not kept


def test_a_column_that_tracks_a_quantity_gives_it_away(patients):
    dataset = tables.read(patients.assign(log=np.log(patients.income)), target="income")
    assert str(dataset.warnings[0]).startswith("Kept 'log', though alone enough")


def test_as_is_takes_a_frames_text_as_written():
    dataset = tables.read(pd.DataFrame({"x": ["1", "01", "NA"]}), ["a", "A", "2"], as_is=True)
    assert dataset.frame.x.tolist() == ["1", "01", "NA"]
    assert dataset.labels.tolist() == ["a", "A", "2"]


def test_names_stay_text_and_repeats_are_numbered(save):
    names = ["</script>", "=1+1", "a'b\"c", "größe", "größe", "größe (2)", "y"]
    frame = pd.DataFrame(np.eye(7), columns=names)
    for source in (frame, save(frame.to_csv(index=False))):
        dataset = tables.read(source, target="y")
        assert dataset.features == (*names[:4], "größe (3)", "größe (2)")
        assert "column 5 is now 'größe (3)'" in str(dataset.warnings[0])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"drop": ["agee"]}, "no column 'agee' for --drop. Did you mean 'age'"),
        ({"drop": "age", "keep": "AGE"}, "both --keep and --drop"),
        ({"group": "outcome"}, "both --target and --group"),
        ({"group": "city"}, "no group for 1 row"),
        ({"group": [1, 2]}, "30 rows, so group must be one column"),
        ({"y": np.ones((30, 2))}, "'y0' has only one class"),
        ({"task": "regression"}, "needs numbers"),
        ({"task": "ranking"}, "--task cannot be"),
        ({"decimal": ";"}, "--decimal cannot be"),
        ({"skip_rows": "two"}, "takes row numbers"),
    ],
)
def test_bad_options(patients, options, message):
    with pytest.raises(InputError, match=message):
        tables.read(patients, target="outcome", **options)


def test_limits_on_categories_and_classes():
    rows = np.arange(3003)
    frame = pd.DataFrame({"code": [f"c{row // 3}" for row in rows], "x": rows % 7, "y": rows % 2})
    assert "over 1,000 categories" in str(tables.read(frame, target="y").warnings[0])
    with pytest.raises(InputError, match=r"1,001 categories.*--drop code"):
        tables.read(frame, target="y", as_is=True)
    with pytest.raises(InputError, match="1,001 classes"):
        tables.read(frame, target="code")


def test_describe_is_plain_json(patients):
    described = tables.describe(tables.read(patients, target="smoker"))
    assert json.loads(json.dumps(described)) == described
    assert described["classes"] == patients.smoker.astype(str).value_counts().to_dict()
    assert described["columns"]["delta"] == {"kind": "numeric", "missing": 1}
    assert described["columns"]["city"] == {"kind": "categorical", "missing": 1, "categories": 3}


def test_a_class_that_lies_in_one_group_is_named():
    X, y = pd.DataFrame({"x": np.arange(12) % 5}), list("aabbaabbaacc")
    (warning,) = map(str, tables.read(X, y, group=np.arange(12) // 4).warnings)
    assert warning.startswith("All rows of the class 'c' lie in one group")

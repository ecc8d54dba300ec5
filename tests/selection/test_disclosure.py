"""A sketch that is passed on gives no row away."""

import json

import numpy as np
import pandas as pd
import pytest

import lonscope
from lonscope.selection import disclosure, surrogates

ROWS = 400


@pytest.fixture
def table():
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.normal(size=(ROWS, 4)), columns=["a", "b", "secret", "noise"])
    return X.assign(site=random.choice(["u", "v"], ROWS), flag=(X.index % 2) * 1.0)


@pytest.fixture
def left_out(monkeypatch):
    """The rows that a selection's carried sketch lacks, and that sketch."""
    found, safe_rows = [], disclosure.safe_rows
    monkeypatch.setattr(
        disclosure, "safe_rows", lambda *a: found.append(safe_rows(*a)) or found[-1]
    )

    def select(X, y=None, **options):
        y = X.a + X.b + np.random.default_rng(1).normal(size=ROWS) if y is None else y
        study = lonscope.select(X, y, store=False, jobs=1, **options)
        stored = json.loads(study._contents.findings.surrogate)
        return found[-1] and [np.flatnonzero(~each).tolist() for each in found[-1]], stored

    return select


def test_an_ordinary_table_keeps_every_row(table, left_out):
    assert left_out(table)[0] == [[]]


@pytest.mark.parametrize("model", ["additive", "ridge"])
@pytest.mark.parametrize(
    ("column", "rows", "cell"),
    [("site", [7], "alone"), ("site", [1, 2, 3, 4], "few")],
)
def test_rare_labels_are_left_out(table, left_out, model, column, rows, cell):
    table.loc[rows, column] = cell
    assert left_out(table, model=model)[0] == [rows]


def test_so_is_a_row_that_is_far_from_the_rest_in_no_single_column(table, left_out):
    table["near"] = table.a + table.noise / 1000
    table.loc[9, "near"] += 1
    assert left_out(table.drop(columns="noise"))[0] == [[9]]


def test_so_is_a_rare_flag_but_not_a_label_that_five_rows_share(table, left_out):
    table.loc[10:14, "site"] = "five"
    assert left_out(table.assign(rare=table.index.isin([3, 30]) * 1.0))[0] == [[3, 30]]


@pytest.mark.parametrize("is_tall", [False, True])
def test_a_row_that_two_columns_single_out_cannot_be_read_back(
    table, left_out, is_tall, small_blocks
):
    """The difference of two flags is 1 in one row, so that of their rows of G would be that row."""
    if is_tall:
        small_blocks()
    table["copy"] = table.flag.mask(table.index == 0, 1)
    table.loc[0, "secret"] = 2.5
    rows, stored = left_out(table, model="ridge")
    sketch = surrogates._carried(stored)
    (gram,), _ = sketch.moments(np.arange(len(sketch.first)))
    gram = gram - np.eye(len(gram))
    flag, copy, secret = (
        np.flatnonzero(sketch.first == stored["columns"].index(table.columns.get_loc(name)))[0]
        for name in ("flag", "copy", "secret")
    )
    # In units of one row's share of a column's squares, the secret cell would be 2.5 × 2.
    read = (
        gram[copy, secret] / gram[copy, copy] ** 0.5 - gram[flag, secret] / gram[flag, flag] ** 0.5
    )
    assert rows == [[0]] and abs(read / gram[secret, secret] ** 0.5 * ROWS) < 0.01


def test_the_few_rows_that_only_one_target_has_are_left_out(table, left_out):
    noise = np.random.default_rng(1).normal(size=(ROWS, 2))
    Y = pd.DataFrame({"y": table.a, "z": table.b.mask(table.index < 6)}) + noise
    assert left_out(table, Y)[0] == [list(range(6)), []]


def test_no_sketch_is_carried_if_many_rows_stand_out(table, left_out):
    table["site"] = [f"s{row // 2}" if row < 160 else "u" for row in range(ROWS)]
    rows, stored = left_out(table, model="ridge")
    assert rows is None and stored["absent"] == "revealing" and "sketches" not in stored

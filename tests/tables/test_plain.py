"""Numbers in memory are read as arrays, to the same result as cell by cell."""

import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest

from lonscope import tables
from lonscope.errors import InputError


@pytest.mark.parametrize("as_is", [False, True])
@pytest.mark.parametrize("classes", [False, True])
def test_arrays_equal_columns_of_cells(as_is, classes):
    rows, (a, b, y) = np.arange(60), np.random.default_rng(0).normal(size=(3, 60))
    columns = {"constant": 2.5, "a": a, "id": rows, "text": np.where(a > b, "u", "v"), "copy": a}
    columns |= {"small": b.astype("float32"), "gaps": np.where(a > 1, np.nan, b), "empty": np.nan}
    columns |= {"code": (rows % 3).astype("uint8"), "leak": np.exp(y), "day": 45_000 + rows % 9}
    frame, y = pd.DataFrame(columns), np.where(rows % 29, y > 0 if classes else y, np.nan)
    ours = tables.read(frame, y, as_is=as_is)
    # A word for missing cells makes the reader look at each column by itself.
    slow = tables.read(frame, y, as_is=as_is, missing_values="absent")
    pd.testing.assert_frame_equal(ours.frame, slow.frame)
    assert (ours.fingerprint, ours.warnings) == (slow.fingerprint, slow.warnings)
    assert "Kept 'leak', though alone enough" in " ".join(map(str, ours.warnings))
    numeric = ~np.array(ours.categorical)
    expected = frame.loc[rows % 29 > 0, list(ours.features)].loc[:, numeric]
    np.testing.assert_array_equal(ours.matrix[:, numeric], expected)


def test_an_infinity_is_named_by_its_row():
    with pytest.raises(InputError, match=r"'x1' has 1 infinite value \(row 2"):
        tables.read(np.array([[1, 1], [2, 2], [3, np.inf]]), [np.nan, 0, 1])


@pytest.mark.parametrize("wrap", [np.asarray, pd.DataFrame])
def test_a_table_of_floats_is_copied_once(wrap):
    values = np.random.default_rng(0).normal(size=(30_000, 100))
    values[:, 3] = 0
    source, rows = wrap(values), np.arange(30_000)
    tracemalloc.start()
    dataset = tables.read(source, rows % 2, weight=rows % 100)
    reading = tracemalloc.get_traced_memory()[1]
    tracemalloc.reset_peak()
    taken = dataset.take(rows[:29_000]).matrix
    taking = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert reading < 1.5 * values.nbytes and taking < 2.3 * values.nbytes
    assert len(pickle.dumps(dataset)) < 1.1 * values.nbytes
    assert taken.flags.f_contiguous and taken.flags.writeable
    assert not np.shares_memory(dataset.matrix, np.asarray(source))

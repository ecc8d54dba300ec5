"""What pandas 2 and 3 do differently by themselves. The lowest-versions check runs pandas 2."""

import numpy as np
import pandas as pd
import pytest

from lonscope import tables

COLUMNS = {
    "site": ["é", " b", None, "Z", "NA", "None"],
    "dose": ["1,5 mg", None, "2 mg", "-99", "0,25 mg", "3 mg"],
    "mixed": [1, "two", 3.0, None, "two", "?"],
    "seen": ["2020-01-31", "9999-12-31", None, "5 March 1650", "2020-01-31 10:00", "2021-06-01"],
    "y": ["b", "A", "é", "b", "A", "é"],
}
HOW = {"target": "y", "keep": ["site", "dose", "mixed", "seen"], "missing_values": "-99"}


@pytest.fixture(params=["object", "inferred", "csv", "xlsx"])
def source(request, tmp_path):
    frame = pd.DataFrame(COLUMNS, dtype=object if request.param == "object" else None)
    if request.param in ("object", "inferred"):
        return frame
    file = tmp_path / f"table.{request.param}"
    (frame.to_csv if request.param == "csv" else frame.to_excel)(file, index=False)
    return file


def test_a_table_has_one_fingerprint_and_one_order_of_labels(source):
    dataset = tables.read(source, **HOW)
    assert dataset.classes == ("A", "b", "é")
    assert pd.Categorical(dataset.frame.site).categories.tolist() == ["None", "Z", "b", "é"]
    assert dataset.fingerprint == "f4916889c5dd21e9bd83af1d615ca3cf3abaf098b2438080216360372388b6b5"


def test_a_missing_label_reaches_an_estimator_as_nan(source):
    site = tables.read(source, **HOW).frame.site.to_numpy()
    assert np.isnan([site[2], site[4]]).all()


def test_a_time_without_an_offset_is_in_utc_whatever_stands_above_it(read_column):
    cells = ["1970-01-02T06:00+06:00", "1970-01-03T00:00"]
    assert read_column(cells, keep="x").frame.x.tolist() == [1, 2]


def test_a_duration_may_be_longer_than_nanoseconds_can_count():
    frame = pd.DataFrame({"x": np.array([86_400, 86_400_000_000], "timedelta64[s]")})
    assert tables.read(frame, [0, 1]).frame.x.tolist() == [1, 1_000_000]


def test_a_frame_and_its_dataset_do_not_change_each_other():
    frame = pd.DataFrame(COLUMNS, list("uvwxyz"), dtype=object).assign(box=[1, np.nan] * 3)
    before = frame.copy()
    dataset = tables.read(frame, **HOW)
    assert dataset.frame.box.tolist() == [1, 0] * 3
    dataset.frame.iloc[0] = dataset.frame.iloc[1]
    pd.testing.assert_frame_equal(frame, before)

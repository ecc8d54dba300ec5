"""A study that has lost its rows takes them as an argument, and checks them."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest

import lonscope


@pytest.fixture(scope="module")
def frame(patients):
    table = pd.read_csv(patients).head(120)
    table = table.assign(site=table.index % 12, w=1 + table.index % 2, bill=np.exp(table.age))
    return table[["outcome", "weight", "bill", "site", "w", "age", "pulse"]]


@pytest.fixture(scope="module")
def made(frame):
    """A study of a frame, which has no file to read again."""
    roles = {"target": "bill", "group": "site", "weight": "w", "drop": ["weight"]}
    settings = {"model": "ridge", "model_params": {"alpha": 2.5}, "cv": 3, "seed": 4}
    asked = {"holdout": 0.25, "tolerance": 0.01, "costs": {"age": 3}}
    return lonscope.select(frame, store=False, log_target=True, **roles, **settings, **asked)


@pytest.fixture
def bare(made):
    return pickle.loads(pickle.dumps(made))


def test_a_study_of_a_frame_is_built_again_from_that_frame(made, bare, frame, tmp_path):
    frame.to_parquet(tmp_path / "frame.parquet")
    for data in (frame, (frame.drop(columns="bill"), frame.bill), tmp_path / "frame.parquet"):
        assert bare.assess(["pulse", "age"], data).equals(made.assess(["pulse", "age"]))
        assert bare.best(exclude="age", data=data).equals(made.best(exclude="age"))
        np.testing.assert_array_equal(bare.held_out(data), made.held_out())


def test_another_table_is_refused(made, bare, frame):
    with pytest.raises(lonscope.InputError, match="Pass the table or its file as data="):
        bare.assess(["age"])
    for other, cause in (
        (frame[1:], "119 rows"),
        (frame.assign(age=frame.age + 1), "values differ"),
        (frame.drop(columns="pulse"), "lacks the feature 'pulse'"),
        (frame.drop(columns="bill"), "no column 'bill'"),
    ):
        for study in (made, bare):
            with pytest.raises(lonscope.InputError, match=f"is not the table.*{cause}"):
                study.model(data=other)


def test_a_model_that_is_not_the_stored_one_is_refused(made, frame, tmp_path):
    file = made.report(tmp_path).with_name("study.json")
    stored = json.loads(file.read_bytes())
    for old, new, cause in (("2.5", "250.0", "now scores"), ("ridge", "Bayes", "your own Bayes")):
        config = {"config": stored["properties"]["config"].replace(old, new)}
        file.write_text(json.dumps(stored | {"properties": stored["properties"] | config}))
        with pytest.raises(lonscope.InputError, match=cause):
            lonscope.load(file).assess(["age"], frame)

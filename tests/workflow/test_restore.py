"""A study that has lost its rows takes them as an argument, and checks them."""

import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import lonscope
from lonscope.record import Record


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


@pytest.mark.parametrize("target", ["bill", "outcome", ["bill", "outcome"]])
def test_a_question_takes_the_stored_sketch_and_grows_nothing(target, frame, monkeypatch):
    table = frame.assign(outcome=frame.bill > frame.bill.median())
    table = table.drop(columns={"bill", "outcome"}.difference(np.atleast_1d(target)))
    study = lonscope.select(table, target=target, drop=["site", "w"], cv=3, store=False)
    expected = study.best(exclude="age")
    monkeypatch.setattr("lonscope.selection.growth._Growth", None)
    assert pickle.loads(pickle.dumps(study)).best(exclude="age", data=table).equals(expected)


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


def as_if(study, document, old, new):
    """The study without its rows, as if it had been stored with another word in a property."""
    contents = study._contents
    text = contents.record.properties[document]
    assert old in text
    record = Record(contents.record.properties | {document: text.replace(old, new)})
    return lonscope.Study(replace(contents, record=record))


def test_a_study_that_took_a_yes_for_the_event_under_any_name_finds_its_table(frame, tmp_path):
    file = tmp_path / "old.csv"
    frame[["age", "bill"]].assign(cens=np.where(frame.pulse < 1, "Yes", "No")).to_csv(file)
    study = lonscope.select(file, target="bill", event="cens=Yes", store=False, analyses=False)
    assert as_if(study, "source", "cens=Yes", "cens").assess("age").equals(study.assess("age"))


def test_a_model_that_is_not_the_stored_one_is_refused(made, frame):
    for old, new, cause in (("2.5", "250.0", "now scores"), ("ridge", "Bayes", "your own Bayes")):
        with pytest.raises(lonscope.InputError, match=cause):
            as_if(made, "config", old, new).assess(["age"], frame)

import numpy as np
import pandas as pd
import pytest

import lonscope
from lonscope.database.record import Record
from lonscope.workflow.restore import restored


@pytest.fixture(scope="module")
def frame(patients):
    table = pd.read_csv(patients).head(120)
    table = table.assign(site=table.index % 12, w=1 + table.index % 2, bill=np.exp(table.age))
    return table[["outcome", "weight", "bill", "site", "w", "age", "pulse"]]


@pytest.fixture(scope="module")
def made(database, frame):
    """A study of a frame, which has no file to read again."""
    roles = {"target": "bill", "group": "site", "weight": "w", "drop": ["weight"]}
    settings = {"model": "ridge", "model_params": {"alpha": 2.5}, "cv": 3, "seed": 4}
    asked = {"holdout": 0.25, "tolerance": 0.01, "costs": {"age": 3}}
    return lonscope.select(frame, name="restored", log_target=True, **roles, **settings, **asked)


def changed(study, **properties):
    return Record(study._record().properties | properties)


def test_a_study_of_a_frame_is_built_again_from_that_frame(made, frame, tmp_path):
    frame.to_parquet(tmp_path / "frame.parquet")
    first = made._restored()
    for data in (frame, (frame.drop(columns="bill"), frame.bill), tmp_path / "frame.parquet"):
        again = lonscope.load(made.name)._restored(data)
        assert again.config() == first.config()
        assert again.objective.score(5) == first.objective.score(5)
        assert (again.settings.cv, again.settings.costs) == (3, {"age": 3})
        np.testing.assert_array_equal(again.holdout[2], first.holdout[2])


def test_another_table_is_refused(made, frame):
    with pytest.raises(lonscope.InputError, match="data=frame"):
        lonscope.load(made.name)._restored()
    for other, cause in (
        (frame[1:], "119 rows"),
        (frame.assign(age=frame.age + 1), "values differ"),
        (frame.drop(columns="pulse"), "lacks the feature 'pulse'"),
        (frame.drop(columns="bill"), "no column 'bill'"),
    ):
        for study in (made, lonscope.load(made.name)):
            with pytest.raises(lonscope.InputError, match=f"is not the table.*{cause}"):
                study._restored(other)


def test_a_model_that_is_not_the_stored_one_is_refused(made, frame):
    config = made._record().properties["config"]
    with pytest.raises(lonscope.InputError, match="now scores"):
        restored(changed(made, config=config.replace("2.5", "250.0")), frame)
    with pytest.raises(lonscope.InputError, match="your own GaussianNB"):
        restored(changed(made, config=config.replace("ridge", "GaussianNB")), frame)

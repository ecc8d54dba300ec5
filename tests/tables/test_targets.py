"""Row weights, times to an event, logarithms, and one target at a time."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import get_scorer
from sklearn.model_selection import PredefinedSplit

from lonscope import tables
from lonscope.errors import InputError
from lonscope.tables.logarithm import own_name
from lonscope.wording import reading
from lonscope.workflow.read import read_table

ROWS = np.arange(30)


def survival(status, name="status", **columns):
    return pd.DataFrame({"x": ROWS % 7, "days": ROWS % 4, name: np.resize(status, 30)} | columns)


def test_weights_are_alike_from_a_file_a_column_and_an_array(patients, save):
    weights = ROWS % 4 + 0.5
    frame = patients.assign(w=weights)
    file = save(frame.to_csv(index=False, sep=";", decimal=","))
    datasets = [
        tables.read(file, target="outcome", weight="W"),
        tables.read(frame, target="outcome", weight="w"),
        read_table(patients, target="outcome", sample_weight=weights.tolist())[0],
    ]
    for dataset in datasets:
        assert dataset.weights.tolist() == weights.tolist()
        assert dataset.fingerprint == datasets[0].fingerprint
    assert datasets[0].summary()["weight"] == "w"
    assert datasets[0].fingerprint != tables.read(patients, target="outcome").fingerprint


def test_rows_of_weight_zero_are_as_if_absent(patients, save):
    frame = patients.assign(w=ROWS % 3, ward=1)
    present = frame[frame.w > 0]
    frame.loc[0, ["delta", "outcome", "city", "ward"]] = np.inf, "other", "Bonn", 2
    frame.loc[3, "outcome"] = None
    expected = tables.read(present, target="outcome", weight="w")
    for source in (frame, save(frame.to_csv(index=False))):
        dataset = tables.read(source, target="outcome", weight="w")
        assert (dataset.fingerprint, dataset.classes) == (expected.fingerprint, expected.classes)
        assert dataset.warnings == (reading.weightless_rows(10), *expected.warnings)


@pytest.mark.parametrize(
    "cv",
    [
        [(ROWS[ROWS >= 3], [0, 1, 2]), (ROWS[ROWS != 3], [3])],
        iter([(ROWS >= 3, ROWS < 3)]),
        PredefinedSplit(np.where(ROWS < 3, 0, -1)),
    ],
)
def test_given_folds_count_the_rows_of_weight_zero(patients, cv):
    dataset, settings = read_table(patients, target="outcome", weight=ROWS % 3, cv=cv)
    ((train, test),) = settings.cv
    assert dataset.frame.income[test].tolist() == patients.income[1:3].tolist()
    assert train.tolist() == list(range(2, 20))


@pytest.mark.parametrize(
    ("status", "event", "expected"),
    [
        ([0, 1], "status", [False, True]),
        ([True, False], "status", [True, False]),
        (["No", "yes", "NO"], "status", [False, True, False]),
        (["Dead", "Alive"], "status", [True, False]),
        ([1.0, 2.0], "status=2", [False, True]),
        ([0, 1], "Status=0", [True, False]),
        ([0, 1, 2], "status=1,2", [False, True, True]),
        (["a=b", "c"], "status=a=b", [True, False]),
    ],
)
def test_events(save, status, event, expected):
    frame = survival(status)
    for source in (frame, save(frame.to_csv(index=False))):
        dataset = tables.read(source, target="days", event=event)
        assert (dataset.task, dataset.features, dataset.classes) == ("survival", ("x",), ())
        assert dataset.y.tolist() == frame.days.tolist()
        assert dataset.events.tolist() == np.resize(expected, 30).tolist()


def test_events_as_an_array_or_in_a_structured_target():
    frame = survival([False, True, True])
    expected = tables.read(frame, target="days", event="status").fingerprint
    y = frame[["status", "days"]].to_records(index=False)
    assert tables.read(frame[["x"]], y).fingerprint == expected
    assert tables.read(frame[["x"]], y.days, event=y.status).fingerprint == expected


@pytest.mark.parametrize(
    ("name", "cells"),
    [("censored", [False, True]), ("CNSR", [0, 1]), ("isAlive", ["N", "Y"]), ("cens", ["F", "T"])],
)
def test_a_name_that_suggests_the_opposite_of_the_event_needs_the_value(name, cells):
    frame, no = survival(cells, name), f"{name}={cells[0]}"
    with pytest.raises(InputError, match=f"--event {no} or --event {name}={cells[1]}"):
        tables.read(frame, target="days", event=name)
    assert tables.read(frame, target="days", event=no).events.tolist() == [True, False] * 15


@pytest.mark.parametrize(("name", "cells"), [("alive", ["dead", "alive"]), ("licensed", [1, 0])])
def test_a_value_or_a_name_that_is_clear_is_taken(name, cells):
    dataset = tables.read(survival(cells, name), target="days", event=name)
    assert dataset.events.tolist() == [True, False] * 15


@pytest.mark.parametrize(("least", "name"), [(1, "log(n)"), (0, "log(1 + n)")])
def test_a_logarithm_can_be_turned_back(patients, least, name):
    counts = ROWS % 3 + least
    dataset = tables.read(patients.assign(n=counts), target="n", log_target=True)
    assert (dataset.task, dataset.summary()["target"]) == ("regression", name)
    np.testing.assert_allclose(dataset.y, np.log(ROWS % 3 + 1))
    assert dataset.log_target == ("log" if least else "log1p")
    assert own_name(dataset.summary()) == "n"


def test_a_logarithm_is_suggested_where_it_helps():
    x, z = np.random.default_rng(0).normal(size=(2, 300, 1))
    assert "--log-target" in str(tables.read(x, np.exp(z)).warnings[0])
    assert not tables.read(x, np.exp(z), log_target=True).warnings
    for y in (z + 9, np.exp(z) - 1, np.exp(z) + 1000):
        assert not tables.read(x, y).warnings


@pytest.mark.parametrize("metric", ["r2", "neg_mean_poisson_deviance", get_scorer("r2")])
def test_a_metric_of_regression_settles_the_task_of_whole_numbers(patients, metric):
    dataset, _ = read_table(patients, ROWS % 3, metric=metric)
    assert dataset.task == "regression"
    assert not any("--task" in warning for warning in map(str, dataset.warnings))
    assert read_table(patients, target="outcome", metric=metric)[0].task == "classification"


def test_a_comma_may_be_part_of_the_targets_name():
    frame = survival([0, 1], **{"x,days": ROWS % 2})
    assert tables.read(frame, target=["x,days"]).target == "x,days"


@pytest.mark.parametrize(
    ("status", "options", "message"),
    [
        ([1, -1], {"weight": "status"}, r"not a number of 0 or more \(row 1: '-1'"),
        (["a", "b"], {"weight": "status"}, "not a number of 0 or more"),
        ([1, np.nan], {"weight": "status"}, "no weight for 15 rows"),
        ([0], {"weight": "status"}, "Every weight in 'status' is zero"),
        ([1], {"weight": "days"}, "both --target and --weight"),
        ([1], {"weight": "x", "sample_weight": "x"}, "Pass only one"),
        ([1, 2], {"event": "status"}, "holds 1, 2, .* --event status=2"),
        ([0, 1, 2], {"event": "status"}, "holds 0, 1, 2, .* --event status=2"),
        ([0, 1], {"event": "status=2"}, "value '2' .* Choose from 0, 1"),
        ([0], {"event": "status"}, "every time is censored"),
        ([1, np.nan], {"event": "status"}, "no event status for 15 rows"),
        ([1], {"event": "status", "y": ROWS - 1}, "negative time .* --missing-values=-1"),
        ([1], {"event": "status", "task": "regression"}, "makes the task survival"),
        ([1], {"event": "status", "log_target": True}, "Leave out --log-target"),
        ([1], {"task": "survival"}, "Pass --event COL"),
        ([1], {"log_target": True, "y": ROWS - 1}, "negative value .* no logarithm"),
        ([1], {"log_target": True, "task": "classification"}, "makes the task regression"),
    ],
)
def test_what_is_refused(status, options, message):
    with pytest.raises(InputError, match=message):
        read_table(survival(status), **{"target": "days"} | options)

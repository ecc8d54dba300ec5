import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from scipy.stats import binomtest

from lonscope import tables
from lonscope.analysis.answer.calibration import calibration, calibration_table
from lonscope.runtime.budget import Budget
from lonscope.workflow.problem import Problem


@pytest.fixture(scope="module")
def table():
    random = np.random.default_rng(0)
    x = random.normal(size=1000)
    return pd.DataFrame({"x": x, "y": random.random(1000) < expit(2 * x)})


def found(table, **keywords):
    problem = Problem.of_table(table, **{"target": "y"} | keywords)
    objective = problem.objective
    return calibration(objective, 1, objective.folds, problem.holdout, Budget(), 0.05)


def test_a_true_model_agrees_and_a_timid_one_is_off(table):
    assert "agree with what happened" in str(found(table).notes["calibration"])
    assert "clearly off" in str(found(table, model_params={"C": 0.001}).notes["calibration"])


def test_it_says_which_rows_it_uses(table):
    for holdout, rows, words in ((0, 1000, "helped to choose"), (0.2, 200, "took no part")):
        findings = found(table, holdout=holdout)
        assert findings.calibration.rows.sum() == rows
        assert words in str(findings.notes["calibration"])


def test_it_is_absent_without_probabilities(table):
    assert "a quantity" in str(found(table, target="x").absent["calibration"])
    assert "no probabilities" in str(
        found(table, model="sklearn.svm:LinearSVC").absent["calibration"]
    )


def test_copies_of_a_group_count_once_and_weights_count():
    y, chances = np.arange(40) < 10, np.tile([0.7, 0.3], (120, 1))
    frame = pd.DataFrame({"x": range(40), "y": y, "id": range(40), "w": 1 + 2 * y})
    copies = tables.read(pd.concat([frame] * 3), target="y", group="id")
    (row,) = calibration_table(copies, chances, 0.05).itertuples()
    expected = 0.3, 0.25, *binomtest(10, 40).proportion_ci(method="wilson")
    assert (row.predicted, row.observed, row.low, row.high) == pytest.approx(expected)
    weighted = tables.read(frame, target="y", weight="w", as_is=True)
    assert calibration_table(weighted, chances[:40], 0.05).observed.tolist() == [0.5]

import functools
import math
import os
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import fbeta_score, make_scorer

from lonscope.errors import InputError
from lonscope.fitness import FunctionObjective
from lonscope.fitness.identity import identify


@given(st.text("01", min_size=1, max_size=80))
def test_the_function_gets_the_bits_in_column_order(bits):
    seen = []
    objective = FunctionObjective(lambda x: seen.append(x) or (x - 1).sum(), range(len(bits)))
    assert objective.score(int(bits, 2)) == -bits.count("0")
    assert seen[0].tolist() == list(map(int, bits))
    assert seen[0].flags.writeable


def test_an_error_scores_nan_and_is_shown_once():
    objective = FunctionObjective(lambda x: 1 / int(x[0]), "ab")
    with pytest.warns(UserWarning, match="00 failed.*ZeroDivisionError") as shown:
        assert math.isnan(objective.score(0b00)) and math.isnan(objective.score(0b01))
    assert len(shown) == 1


@pytest.mark.parametrize(("function", "features"), [(sum, ""), (sum, "aa"), ("sum", "ab")])
def test_bad_arguments_are_refused(function, features):
    with pytest.raises(InputError):
        FunctionObjective(function, features)


def weighted(weights):
    return lambda x: x @ weights


class Knapsack:
    def __init__(self, values):
        self.values, self.calls = np.array(values), 0

    def __call__(self, x):
        self.calls += 1
        return x @ self.values


def test_identity_changes_with_code_and_data():
    things = [
        lambda x: x.sum() + 1,
        lambda x: x.sum() + 2,
        lambda x: x.max() + 2,
        weighted(np.arange(5000)),
        weighted(np.arange(5000) + (np.arange(5000) == 2500)),
        functools.partial(np.dot, (1, 2)),
        functools.partial(np.dot, (1, 3)),
        Knapsack([1, 2]),
        Knapsack([1, 3]),
        Knapsack([1, 2]).__call__,
        make_scorer(fbeta_score, beta=1),
        make_scorer(fbeta_score, beta=2),
        make_scorer(lambda y, predicted: 1),
        make_scorer(lambda y, predicted: 2),
    ]
    assert len(set(map(identify, things))) == len(things)


def test_identity_ignores_what_calls_leave_behind():
    calls, log, knapsack = 0, [], Knapsack([1, 2])

    def counted(x):
        nonlocal calls
        calls += 1
        log.append(x)
        return knapsack(x)

    before = identify([counted, knapsack])
    counted(np.ones(2))
    assert identify([counted, knapsack]) == before


def test_identity_is_the_same_in_another_process():
    script = """
import runpy, sys
identify = runpy.run_path(sys.argv[1])["identify"]
def f(x): return [f(y) for y in x if y in {"a", "b", "c"}]
print(identify([f, object(), {"x", "y", "z"}]))
"""
    command = [sys.executable, "-c", script, identify.__code__.co_filename]
    first, second = (
        subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": seed}) for seed in "12"
    )
    assert first == second

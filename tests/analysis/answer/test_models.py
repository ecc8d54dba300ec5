"""What the engine does with the user's model, with workers, and with each kind of table."""

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeRegressor
from sksurv.util import Surv

from benchmarks.planted import planted
from lonscope import LONSelector
from lonscope.selection import fold_scores


@pytest.fixture(scope="module")
def X():
    cells = np.random.default_rng(0).normal(size=(400, 4))
    return pd.DataFrame(cells, columns=["a", "b", "c", "noise"])


def essential(verdicts):
    return verdicts.index[verdicts.verdict == "essential"].tolist()


class Tree(DecisionTreeRegressor):
    fits = 0

    def fit(self, X, y):
        Tree.fits += 1
        return super().fit(X, y)


class Picky(DecisionTreeRegressor):
    def fit(self, X, y):
        if "a" not in X or X.a.nunique() == 1:
            raise ValueError("needs a")
        return super().fit(X, y)


def test_a_slow_model_takes_few_fits_and_the_answer_says_who_showed_what():
    table, Tree.fits = planted("regression", 0, rows=400, columns=30), 0
    selector = LONSelector(Tree(max_depth=6)).fit(table.X, table.y)
    assert Tree.fits < 300
    assert any("found by the additive model" in s and "Tree scored" in s for s in selector.answer_)
    reasons = selector.verdicts_.groupby("verdict").reason.first()
    assert reasons["unneeded"].endswith("in the additive model.")


@pytest.mark.filterwarnings("ignore:The subset")
def test_a_failed_fit_makes_nothing_essential(X):
    selector = LONSelector(Picky(max_depth=5)).fit(X, X.a + X.b)
    assert essential(selector.verdicts_) == ["b"]
    assert "could not be fitted" in selector.verdicts_.reason["a"]
    assert any("could not be fitted" in warning for warning in selector.warnings_)


@pytest.mark.parametrize("kind", ["survival", "counts", "weights"])
def test_finds_the_causes_of(X, kind):
    random, weights = np.random.default_rng(1), None
    rates = np.exp(X.a + np.abs(X.b) * 1.5 - 1)
    if kind == "survival":
        times, ends = random.exponential(1 / rates), random.exponential(2, 400)
        y = Surv.from_arrays(times < ends, np.minimum(times, ends))
    elif kind == "counts":
        y = random.poisson(rates * random.gamma(4, 1, 400))
    else:
        weights = np.where(np.arange(400) < 200, 1000, 1)
        y = np.where(weights > 1, np.log(rates), 2 * X.c) + random.normal(size=400) / 2
    selector = LONSelector("additive", scoring="poisson" if kind == "counts" else None)
    assert essential(selector.fit(X, y, sample_weight=weights).verdicts_) == ["a", "b"]


def test_threads_change_nothing(selected, monkeypatch):
    table = planted("copies", 0, rows=300, columns=10)
    alone = selected(table.X, table.y, model="logistic", jobs=1)[1]
    monkeypatch.setattr(fold_scores, "_WORTH_THREADS", -1)
    shared = selected(table.X, table.y, model="logistic", jobs=2)[1]
    for name, expected in alone.tables().items():
        pd.testing.assert_frame_equal(shared.table(name), expected)

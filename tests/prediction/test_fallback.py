"""Absolute risks, and predictions where a feature is lacking."""

import io
import pickle

import numpy as np
import pandas as pd
import pytest
from prediction.clinic import clinic, select, study
from sklearn.linear_model import LinearRegression
from sksurv.ensemble import RandomSurvivalForest
from sksurv.linear_model import CoxPHSurvivalAnalysis
from sksurv.util import Surv

import lonscope
from lonscope import InputError

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
TWINS = {"weight", "waist"}


def twins(model):
    (own,), (other,) = TWINS & set(model.feature_names_in_), TWINS - set(model.feature_names_in_)
    return own, other


@pytest.mark.parametrize(
    "own", ["cox", RandomSurvivalForest(5, min_samples_leaf=20, random_state=0)]
)
def test_survival_equals_scikit_survivals(own):
    table, times = clinic(300), [0, 30, 365, 1000.5]
    X, y = table[["weight", "dose"]], Surv.from_arrays(table.died, table.days)
    made = lonscope.select(X, y, model=own, keep=list(X), cv=2, store=False)
    cells = (X - X.mean()) / X.std(ddof=0) if own == "cox" else X
    curves = (
        (CoxPHSurvivalAnalysis(alpha=1) if own == "cox" else own)
        .fit(cells, y)
        .predict_survival_function(cells)
    )
    expected = np.array([[1, *curve(times[1:])] for curve in curves])
    model = pickle.loads(pickle.dumps(made.model()))
    assert model.predict_survival(X, times) == pytest.approx(expected, abs=1e-4)
    with pytest.raises(InputError, match="say nothing of the time 9000"):
        model.predict_survival(X, [365, 9000])


def test_a_model_holds_no_rows_own_time():
    table = clinic(200).assign(days=lambda t: t.days + np.random.default_rng(0).random(200))
    times = select(table, "cox").model().estimator_.baseline_.times
    assert not table.days.isin(times).any() and len(times) > 50


@pytest.mark.parametrize("kind", ["classes", "values", "times", "ridge"])
def test_a_row_that_lacks_a_feature_gets_the_subset_that_does_without(kind):
    made, new = study(kind), clinic(40, seed=1)
    plain, model = made.model(), pickle.loads(pickle.dumps(made.model(fallback=True)))
    own, other = twins(plain)
    swapped = made.model([other if name == own else name for name in plain.feature_names_in_])

    def answers(model, rows):
        if kind == "times":
            return model.predict_survival(rows, 365)
        return model.predict_proba(rows) if kind == "classes" else model.predict(rows)

    assert answers(model, new.drop(columns=own)) == pytest.approx(answers(swapped, new))
    gapped, is_gap = new.assign(**{own: new[own].mask(new.index % 3 == 0)}), new.index % 3 == 0
    gapped.loc[0, other] = np.nan
    is_gap[0] = False
    assert answers(model, gapped)[is_gap] == pytest.approx(answers(swapped, new)[is_gap])
    assert answers(model, gapped)[~is_gap] == pytest.approx(answers(plain, gapped)[~is_gap])
    with pytest.raises(InputError, match=f"takes '{other}' instead: pass fallback=True"):
        plain.predict(new.drop(columns=own))
    with pytest.raises(InputError, match="No listed subset can be made"):
        model.predict(new.drop(columns=list(TWINS)))


def test_your_own_estimator_falls_back_too_until_it_is_fitted_again():
    table = clinic(300)[["weight", "waist", "pulse"]].assign(level=lambda t: t.weight + 9 * t.pulse)
    table["level"] += np.random.default_rng(0).normal(0, 5, 300)
    made = lonscope.select(table, "level", model=LinearRegression(), store=False)
    own, other = twins(made.model())
    with pytest.raises(InputError, match="fallback=True"):
        made.model().predict(table.drop(columns=own))
    model, X = made.model(fallback=True), table[[other, "pulse"]]
    assert model.predict(table.drop(columns=own)) == pytest.approx(
        LinearRegression().fit(X, table.level).predict(X)
    )
    with pytest.raises(InputError, match="lack 1 column"):
        model.fit(table, table.level).predict(table.drop(columns=own))


def test_the_command_names_the_subset_and_gives_risks(cli):
    made, new = study("times"), clinic(6, seed=1)
    own, other = twins(made.model())
    made.report("out")
    new.loc[2, own] = np.nan
    new.to_csv("new.csv", index=False)
    new.drop(columns=own).to_csv("less.csv", index=False)
    printed = cli("predict", "out/study.json", "new.csv", "--fallback", "--at", 365).out
    found = pd.read_csv(io.StringIO(printed)).fillna("")
    assert found.fallback.tolist() == ["", "", f"{other} in place of {own}", "", "", ""]
    risks = 1 - made.model(fallback=True).predict_survival(new, 365)[:, 0]
    assert found.risk_at_365.to_numpy() == pytest.approx(risks)
    assert "pass --fallback" in cli("predict", "out/study.json", "less.csv", code=2).err
    assert cli("predict", "out/study.json", "less.csv", "--fallback").out.count(other) == 6
    assert "hazard ratio" in cli("formula", "out/study.json").out

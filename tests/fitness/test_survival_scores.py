from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sksurv.linear_model import CoxPHSurvivalAnalysis, IPCRidge
from sksurv.metrics import concordance_index_censored
from sksurv.util import Surv

from lonscope import fitness
from lonscope.dataset import Dataset
from lonscope.errors import InputError
from lonscope.fitness.concordance import concordance
from lonscope.settings import Settings
from tests.fitness.samples import built

random = np.random.default_rng(0)
FRAME = pd.DataFrame(random.normal(size=(80, 2)), columns=["dose", "noise"])
TIMES = np.ceil(10 * random.exponential(np.exp(-1.5 * FRAME.dose)))
EVENTS = np.arange(80) % 4 > 0
DATASET = Dataset(FRAME, TIMES, "days", "survival", (False, False), events=EVENTS)
COX = CoxPHSurvivalAnalysis()


@pytest.mark.parametrize("nudge", [0, 1e-9, 1e-3])
def test_concordance_equals_scikit_survivals(nudge):
    risks = FRAME.dose.round().to_numpy() + nudge * FRAME.noise.to_numpy()
    expected = concordance_index_censored(EVENTS, TIMES, risks)[0]
    assert concordance(TIMES, EVENTS, risks) == pytest.approx(expected)


def test_a_weight_counts_as_copies_of_a_row():
    copies, risks = 1 + np.arange(80) % 3, FRAME.dose.round().to_numpy()
    rows = np.repeat(np.arange(80), copies)
    expected = concordance_index_censored(EVENTS[rows], TIMES[rows], risks[rows])[0]
    weighted = replace(DATASET, weights=copies / 7)
    objective = built(DATASET, model=COX, cv=2).on(weighted, ())
    assert objective.measure(np.arange(80), risks) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("model", "metric"),
    [
        (COX, None),
        (COX, lambda model, X, y: model.score(X, y)),
        (GridSearchCV(make_pipeline(StandardScaler(), COX), {}, cv=2), None),
        (IPCRidge(), None),
    ],
)
def test_a_scikit_survival_model_scores_as_it_does_there(model, metric):
    assert fitness.task_of(model) == "survival"
    objective = built(DATASET, model=model, metric=metric, cv=2)
    y = Surv.from_arrays(EVENTS, TIMES)
    expected = cross_val_score(model, FRAME[["dose"]], y, cv=objective.folds).mean()
    assert objective.score(0b10) == pytest.approx(expected)
    assert expected > 0.7
    assert metric or objective.score(0) == 0.5


@pytest.mark.parametrize("cv", [4, StratifiedKFold(4)])
def test_folds_and_the_holdout_share_out_the_events(cv):
    assert [EVENTS[test].sum() for _, test in built(DATASET, model=COX, cv=cv).folds] == [15] * 4
    for seed in range(3):
        assert EVENTS[fitness.hold_out(DATASET, Settings(holdout=0.2, seed=seed))[1]].sum() == 12


@pytest.mark.parametrize(
    ("changes", "options", "message"),
    [
        ({}, {"model": Ridge()}, "is for regression.*model='cox'"),
        ({}, {"model": "knn"}, "is for classification.*leave out event="),
        ({}, {"model": COX, "metric": "r2"}, "metric='concordance'"),
        ({"events": np.arange(80) < 1}, {"model": COX}, "no value on fold.*Even two folds"),
        ({"events": None, "task": "regression"}, {"model": COX}, "is for survival.*event="),
    ],
)
def test_what_does_not_fit_survival_is_refused(changes, options, message):
    with pytest.raises(InputError, match=message):
        built(replace(DATASET, **changes), **options)

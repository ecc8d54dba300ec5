from dataclasses import replace

import numpy as np
import pytest
from sklearn import config_context, metrics
from sklearn.compose import TransformedTargetRegressor
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from lonscope.errors import InputError
from tests.fitness.samples import built, messy

WEIGHTS = np.random.default_rng(0).exponential(size=90)
DATASET = replace(messy(0).select([0, 6]), weights=WEIGHTS)
SCALED = make_pipeline(StandardScaler(), Ridge())


@pytest.mark.parametrize(
    ("model", "metric"),
    [
        ("sklearn.linear_model:Ridge", "r2"),
        (SCALED, metrics.make_scorer(metrics.r2_score)),
        (GridSearchCV(SCALED, {"ridge__alpha": [1]}, cv=2), "r2"),
        (TransformedTargetRegressor(SCALED), "r2"),
    ],
)
def test_weights_reach_the_last_step_and_the_metric(model, metric):
    with config_context(enable_metadata_routing=model is SCALED):
        objective = built(DATASET, model=model, metric=metric, split="halves")
        score = objective.score(0b11)
    ((train, test),), X, y = objective.folds, DATASET.matrix, DATASET.y
    X = StandardScaler().fit(X[train]).transform(X)
    ridge = Ridge().fit(X[train], y[train], WEIGHTS[train])
    assert score == pytest.approx(ridge.score(X[test], y[test], WEIGHTS[test]))


def test_the_constant_model_is_weighted():
    objective = built(DATASET, model=Ridge(), split="halves")
    mean = np.average(DATASET.y[:45], weights=WEIGHTS[:45])
    np.testing.assert_allclose(objective.predictions(0)[0], mean)


@pytest.mark.parametrize(
    "options",
    [
        {"model": make_pipeline(StandardScaler(), KNeighborsRegressor())},
        {"model": "sklearn.neighbors:KNeighborsRegressor"},
        {"metric": "neg_max_error"},
        {"metric": lambda model, X, y: model.score(X, y)},
    ],
)
def test_what_takes_no_weights_is_refused(options):
    with pytest.raises(InputError, match=r"takes no row weights.*leave out weight="):
        built(DATASET, **options)

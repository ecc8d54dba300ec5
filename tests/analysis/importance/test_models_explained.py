from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from catboost import CatBoostClassifier
from lightgbm import LGBMClassifier
from sklearn.linear_model import LinearRegression
from sklearn.tree import DecisionTreeRegressor
from xgboost import XGBClassifier

from lonscope.analysis.importance.explanation import explain
from lonscope.runtime.budget import Budget
from lonscope.samplers.baselines.gain import information_gains
from lonscope.settings import Settings
from tests.fitness.samples import built, table

random = np.random.default_rng(0)
X = pd.DataFrame(random.normal(size=(200, 2)), columns=["noise", "dose [mg]"])
X.insert(1, "ward", pd.Categorical(random.choice(["east", "west"], 200)))
DOSE = X["dose [mg]"].to_numpy()


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(
    "model",
    [
        LGBMClassifier(n_estimators=5, min_child_samples=5, n_jobs=1),
        XGBClassifier(n_estimators=5, n_jobs=1, enable_categorical=True),
        CatBoostClassifier(iterations=8, depth=2, cat_features=["ward"], thread_count=1),
    ],
)
def test_a_booster_gives_its_own_tree_values(model, classes):
    labels = pd.qcut(DOSE + (X.ward == "east"), classes, labels=list("abc")[:classes])
    objective = built(table(X, labels), model=model, split="halves")
    explanation = explain(objective, 0b111, Settings(), Budget())
    noise, ward, dose = explanation.shap
    assert explanation.explainers == {"tree"}
    assert dose > ward > noise


@pytest.mark.parametrize("model", [LinearRegression(), DecisionTreeRegressor()])
def test_shap_is_averaged_by_weight(model):
    weights = np.where(np.abs(DOSE) < 0.5, 100.0, 1.0)
    dataset = table({"dose": DOSE}, DOSE, "regression", weights=weights)
    objective = built(dataset, model=model, split="halves")
    centre = np.average(DOSE[:100], weights=weights[:100])
    expected = np.average(np.abs(DOSE[100:] - centre), weights=weights[100:])
    assert explain(objective, 1, Settings(), Budget()).shap[0] == pytest.approx(expected, rel=0.2)


def test_information_gain_counts_weights_and_events():
    rows, is_early = np.arange(200), np.arange(200) < 100
    dataset = table(X, np.where(is_early, DOSE, X.noise) > 0)
    for heavy, best in ((is_early, 2), (~is_early, 0)):
        weighted = replace(dataset, weights=np.where(heavy, 1e-3, 1e-6))
        gains = information_gains(weighted, rows)
        assert gains.argmax() == best and gains.max() > 0.9
    survival = replace(table(X, rows + 1, "regression"), task="survival", events=DOSE > 0)
    assert information_gains(survival, rows)[2] > 0.9

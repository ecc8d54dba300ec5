import numpy as np
import pytest
from sklearn import metrics
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from lonscope.fitness.pooling import pseudo_values
from tests.fitness.samples import built, table

random = np.random.default_rng(0)
X = random.normal(size=(24, 4))
VALUES = X[:, 0] + random.normal(size=24) / 2
CLASSES = table(X, np.quantile(VALUES, 0.7) < VALUES)
BALANCED = metrics.make_scorer(metrics.balanced_accuracy_score)


@pytest.mark.parametrize(
    ("model", "metric", "function", "chance"),
    [
        ("logistic", "balanced_accuracy", metrics.balanced_accuracy_score, 0.5),
        ("logistic", "roc_auc", metrics.roc_auc_score, 0.5),
        ("logistic", BALANCED, metrics.balanced_accuracy_score, 0.5),
        ("sklearn.naive_bayes:GaussianNB", "roc_auc", metrics.roc_auc_score, 0.5),
        ("ridge", "r2", metrics.r2_score, 0),
    ],
)
def test_leave_one_out_pools_the_metric(model, metric, function, chance):
    dataset = CLASSES if chance else table(X, VALUES, "regression")
    objective = built(dataset, model=model, metric=metric, cv=24)
    plain = make_pipeline(StandardScaler(), objective.estimator())
    method = "predict_proba" if metric == "roc_auc" else "predict"
    said = cross_val_predict(plain, X[:, :2], dataset.y, cv=LeaveOneOut(), method=method)
    expected = function(dataset.y, said.reshape(24, -1)[:, -1])
    assert objective.score(0b1100) == pytest.approx(expected)
    assert objective.score_range(12, 13)[0] == pytest.approx(expected)
    assert objective.fold_scores(0b1100).mean() == pytest.approx(expected)
    assert objective.score(0) == pytest.approx(chance)


def test_the_block_kernel_of_knn_is_pooled_too():
    objective = built(CLASSES, model="knn", cv=LeaveOneOut())
    said = np.concatenate(objective.predictions(0b1000)).argmax(axis=1)
    expected = metrics.balanced_accuracy_score(CLASSES.y, said)
    assert objective.score_range(0, 16)[[0, 0b1000]] == pytest.approx([0.5, expected])


def test_a_scorer_that_needs_the_model_is_averaged():
    objective = built(
        CLASSES, model=GaussianNB(), metric=lambda model, X, y: model.class_count_.sum(), cv=24
    )
    assert objective.score(0b1000) == 23


def test_the_pseudo_values_of_a_mean_are_its_terms():
    np.testing.assert_allclose(pseudo_values(lambda at: VALUES[at].mean(), 24), VALUES)


def test_many_rows_give_the_same_error_from_few_measures():
    terms, calls = np.random.default_rng(1).exponential(size=5003), []
    values = pseudo_values(lambda at: calls.append(1) or terms[at].mean(), len(terms))
    assert values.mean() == pytest.approx(terms.mean())
    assert values.std() == pytest.approx(terms.std(), rel=0.15)
    assert len(calls) < 250

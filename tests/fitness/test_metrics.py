import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from lonscope.errors import InputError
from lonscope.fitness.metrics import Metric
from tests.fitness.samples import built, messy, table

pytestmark = pytest.mark.filterwarnings("ignore:::sklearn")


@given(st.integers(0, 999), st.integers(2, 4), st.integers(0, 8))
def test_classification_metrics_equal_scikit_learn(seed, classes, extra):
    random = np.random.default_rng(seed)
    truth = np.r_[np.arange(classes), random.integers(classes, size=extra)]
    votes = random.integers(1, 4, (len(truth), classes))
    chances = votes / votes.sum(axis=1, keepdims=True)
    chosen, binary = chances.argmax(axis=1), classes == 2
    expected = {
        "accuracy": metrics.accuracy_score(truth, chosen),
        "balanced_accuracy": metrics.balanced_accuracy_score(truth, chosen),
        "f1": metrics.f1_score(truth, chosen, average="binary" if binary else "macro"),
        "f1_macro": metrics.f1_score(truth, chosen, average="macro"),
        "mcc": metrics.matthews_corrcoef(truth, chosen),
        "cohen_kappa": metrics.cohen_kappa_score(truth, chosen),
        "log_loss": -metrics.log_loss(truth, chances),
        "roc_auc": metrics.roc_auc_score(
            truth, chances[:, 1] if binary else chances, multi_class="ovr"
        ),
    }
    dataset, rows = table({"x": truth}, truth), np.arange(len(truth))
    ours = {name: Metric.of(name, dataset).measure(dataset, rows, chances) for name in expected}
    assert ours == pytest.approx(expected)


def test_a_class_missing_from_the_rows_counts_as_in_scikit_learn():
    dataset, rows, chosen = table({"x": range(4)}, [0, 0, 1, 2]), np.array([0, 1, 2]), [0, 2, 1]
    for name, expected in {"balanced_accuracy": 0.75, "f1_macro": (2 / 3 + 1) / 3}.items():
        measured = Metric.of(name, dataset).measure(dataset, rows, np.eye(3)[chosen])
        assert measured == pytest.approx(expected)


@pytest.mark.parametrize("predictions", [[2.0, 2.0], [1.0, 2.0]])
def test_r2_of_a_constant_target(predictions):
    dataset = table({"x": [0, 1]}, [2, 2], "regression")
    measured = Metric.of("r2", dataset).measure(dataset, np.arange(2), np.array(predictions))
    assert measured == metrics.r2_score([2, 2], predictions)


@pytest.mark.parametrize(
    ("metric", "unit", "decimals"),
    [("r2", 1e6, 6), ("rmse", 1, 5), ("rmse", 1e-6, 11), ("neg_mean_squared_error", 1e3, -3)],
)
def test_decimals_follow_the_targets_units(metric, unit, decimals):
    dataset = messy(0)
    dataset = table(dataset.frame, dataset.y * unit, "regression")
    assert built(dataset, metric=metric).decimals == decimals


def test_a_scorer_sees_the_users_labels():
    scorer = metrics.make_scorer(metrics.f1_score, pos_label="b")
    ours, named = built(messy(), metric=scorer), built(messy(), metric="f1")
    assert ours.score(0b1110000) == pytest.approx(named.score(0b1110000))
    rows, predictions = ours.folds[0][1], ours.predictions(0b1110000)[0]
    assert ours.measure(rows, predictions) == pytest.approx(named.measure(rows, predictions))


@pytest.mark.parametrize(
    ("classes", "options", "message"),
    [
        (2, {"metric": "acuracy"}, "Did you mean 'accuracy'"),
        (2, {"metric": "rmse"}, "does not measure classification"),
        (0, {"metric": "roc_auc"}, "does not measure regression"),
        (3, {"metric": "precision"}, "multiclass"),
        (2, {"metric": "log_loss", "model": "sklearn.svm:LinearSVC"}, "no probabilities"),
        (2, {"metric": "roc_auc", "cv": [(range(1, 90), [0])]}, "no value on fold 1"),
        (0, {"cv": 90}, "no value on fold 1"),
    ],
)
def test_a_metric_that_does_not_fit_is_refused(classes, options, message):
    with pytest.raises(InputError, match=message):
        built(messy(classes), **options)

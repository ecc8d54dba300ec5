import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from lonscope import fitness
from lonscope.errors import InputError
from lonscope.fitness.metrics import Metric
from lonscope.workflow.read import read_table
from tests.fitness.samples import built, messy, table

pytestmark = pytest.mark.filterwarnings("ignore:::sklearn")


@given(st.integers(0, 999), st.integers(2, 4), st.integers(0, 8), st.booleans())
def test_classification_metrics_equal_scikit_learn(seed, classes, extra, is_weighted):
    random = np.random.default_rng(seed)
    truth = np.r_[np.arange(classes), random.integers(classes, size=extra)]
    votes = random.integers(1, 4, (len(truth), classes))
    chances = votes / votes.sum(axis=1, keepdims=True)
    chosen, binary = chances.argmax(axis=1), classes == 2
    weights = random.exponential(0.1, len(truth)) if is_weighted else None
    given = {"sample_weight": weights}
    expected = {
        "accuracy": metrics.accuracy_score(truth, chosen, **given),
        "balanced_accuracy": metrics.balanced_accuracy_score(truth, chosen, **given),
        "f1": metrics.f1_score(truth, chosen, average="binary" if binary else "macro", **given),
        "f1_macro": metrics.f1_score(truth, chosen, average="macro", **given),
        "mcc": metrics.matthews_corrcoef(truth, chosen, **given) if np.ptp(chosen) else 0,
        "cohen_kappa": metrics.cohen_kappa_score(truth, chosen, **given),
        "log_loss": -metrics.log_loss(truth, chances, **given),
        "roc_auc": metrics.roc_auc_score(
            truth, chances[:, 1] if binary else chances, multi_class="ovr", **given
        ),
    }
    dataset, rows = table({"x": truth}, truth, weights=weights), np.arange(len(truth))
    ours = {name: Metric.of(name, dataset).measure(dataset, rows, chances) for name in expected}
    assert ours == pytest.approx(expected)


@pytest.mark.parametrize("weights", [None, np.linspace(0.001, 0.03, 30)])
def test_regression_metrics_equal_scikit_learn(weights):
    random = np.random.default_rng(0)
    dataset = table({"x": range(30)}, random.poisson(2, 30), "regression", weights=weights)
    rows, predictions = random.integers(30, size=20), random.uniform(1, 3, 20)
    pair = dataset.y[rows], predictions
    given = {"sample_weight": None if weights is None else weights[rows]}
    expected = {
        "r2": metrics.r2_score(*pair, **given),
        "rmse": -metrics.root_mean_squared_error(*pair, **given),
        "poisson": -metrics.mean_poisson_deviance(*pair, **given),
        "d2_poisson": metrics.d2_tweedie_score(*pair, power=1, **given),
        "neg_mean_absolute_error": -metrics.mean_absolute_error(*pair, **given),
    }
    ours = {name: Metric.of(name, dataset).measure(dataset, rows, predictions) for name in expected}
    assert ours == pytest.approx(expected)


def test_a_poisson_metric_needs_counts_and_predictions_above_zero():
    x = np.linspace(-3, 3, 40)
    with pytest.raises(InputError, match="goes down to -3"):
        read_table(x[:, None], x, metric="poisson")
    counts = table({"x": x}, np.exp(x).round(), "regression")
    with pytest.raises(InputError, match="predictions above 0"):
        built(counts, metric="d2_poisson", model="ridge")
    model = "sklearn.linear_model:PoissonRegressor"
    objective = built(counts, metric="d2_poisson", model=model)
    assert objective.score(1) > 0.6


def test_the_compiled_ridge_is_scored_by_the_poisson_metric_asked_for():
    ours = built(messy(0), metric="poisson")
    scorer = metrics.get_scorer("neg_mean_poisson_deviance")
    assert ours.score(96) == pytest.approx(built(messy(0), metric=scorer).score(96))


@pytest.mark.parametrize(
    ("metric", "task"),
    [
        ("RMSE", "regression"),
        ("d2_poisson", "regression"),
        ("average_precision", "classification"),
        ("concordance", "survival"),
        (metrics.make_scorer(metrics.r2_score), "regression"),
        (metrics.get_scorer("roc_auc"), "classification"),
        *((unknown, None) for unknown in ("auto", None, "r3", lambda model, X, y: 0)),
    ],
)
def test_a_metric_tells_its_task(metric, task):
    assert fitness.task_of_metric(metric) == task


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
        (0, {"metric": "concordance"}, "does not measure regression.*event="),
    ],
)
def test_a_metric_that_does_not_fit_is_refused(classes, options, message):
    with pytest.raises(InputError, match=message):
        built(messy(classes), **options)

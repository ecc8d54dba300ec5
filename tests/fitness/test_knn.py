import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from naive.knn import weka_votes
from sklearn.metrics import cohen_kappa_score, get_scorer, make_scorer
from sklearn.model_selection import cross_val_score

from lonscope import fitness, tables
from lonscope.dataset import Dataset
from lonscope.errors import InputError
from lonscope.fitness.folds import draw
from lonscope.fitness.knn import KnnObjective
from lonscope.fitness.pipeline import prepared
from lonscope.model import to_columns
from lonscope.settings import Settings

PAPER = ["breast-cancer", "zoo", "page-blocks", "vowel", "breast-w", "heart-statlog", "diabetes"]
CLASS_METRICS = ["accuracy", "balanced_accuracy", "f1", "mcc", "kappa", "roc_auc", "log_loss"]


def knn(dataset, **options):
    chosen = Settings.of(model="knn", **options)
    return KnnObjective(dataset, draw(dataset, chosen), chosen)


def table(matrix, y, categorical, n_classes):
    frame = pd.DataFrame(matrix).add_prefix("x")
    task = "classification" if n_classes else "regression"
    return Dataset(frame, y, "y", task, tuple(categorical), tuple(range(n_classes)))


def mixed(n_classes, rows=150):
    """Numbers at several scales, gaps, a constant and two categorical columns; x0 has no ties."""
    rng = np.random.default_rng(n_classes)
    matrix = rng.normal(size=(rows, 8)) * [1, 50, 0.01, 1, 3, 0, 0, 0]
    matrix[:, 6:] = rng.integers(0, [3, 40], (rows, 2))
    y = matrix[:, 0] + matrix[:, 1] / 50 + (matrix[:, 6] == 1) + rng.normal(size=rows)
    matrix[:, [1, 6]] = np.where(rng.random((rows, 2)) < 0.1, np.nan, matrix[:, [1, 6]])
    if n_classes:
        y = pd.qcut(y, n_classes, labels=False)
    return table(matrix, y, [False] * 6 + [True] * 2, n_classes)


@st.composite
def tied_tables(draw_value):
    """Few distinct values and many gaps, so that distances tie and ranges widen."""
    rng = np.random.default_rng(draw_value(st.integers(0, 2**32)))
    rows, columns = draw_value(st.integers(12, 80)), draw_value(st.integers(5, 7))
    matrix = rng.geometric(0.4, (rows, columns)) / 10
    gaps = rng.choice([0, 0, 0.2, 0.9], columns)
    matrix[rng.random(matrix.shape) < gaps] = np.nan
    return table(matrix, rng.permutation(np.arange(rows) % 3), rng.random(columns) < 0.3, 3)


@pytest.mark.parametrize("name", PAPER)
def test_every_subset_equals_weka(mostert_data, name):
    dataset = tables.read(mostert_data / f"{name}.arff", trust="copies")
    objective = fitness.build(dataset, Settings.of(protocol="mostert2019"))
    weka = pd.read_csv(mostert_data / f"{name}.kappa.csv.gz", dtype=str).kappa.map(float).to_numpy()
    assert len(weka) == 2 ** len(dataset.features)
    np.testing.assert_array_equal(objective.score_range(0, len(weka)), weka)
    for subset in [0, *np.random.default_rng(0).integers(len(weka), size=30).tolist()]:
        assert objective.score(subset) == weka[subset]


@settings(max_examples=25)
@given(tied_tables(), st.integers(0, 31), st.integers(1, 5))
def test_wekas_rules_hold_on_other_tables(dataset, subset, k):
    objective = knn(dataset, protocol="mostert2019", model_params={"n_neighbors": k})
    [(train, test)], matrix = objective.folds, dataset.matrix
    columns = to_columns(subset, len(dataset.features))
    votes = np.array(
        weka_votes(
            matrix[train], dataset.y[train], matrix[test], dataset.categorical, columns, k, 3
        )
    )
    shares = votes / votes.sum(axis=1, keepdims=True)
    np.testing.assert_array_equal(objective.predictions(subset)[0], shares)


@settings(max_examples=25)
@given(
    tied_tables(),
    st.sampled_from(["default", "mostert2019"]),
    st.sampled_from(["accuracy", "log_loss"]),
    st.integers(1, 6),
)
def test_blocks_equal_single_scores(dataset, protocol, metric, k):
    objective = knn(
        dataset, protocol=protocol, metric=metric, cv=3, model_params={"n_neighbors": k}
    )
    count = 2 ** len(dataset.features)
    singles = [objective.score(subset) for subset in range(count)]
    np.testing.assert_array_equal(objective.score_range(0, count), singles)
    for size in (8, 32):
        np.testing.assert_array_equal(objective.score_range(count - size, count), singles[-size:])


@pytest.mark.parametrize(
    ("n_classes", "metric", "options"),
    [
        *[(n, metric, {}) for n in (2, 3) for metric in CLASS_METRICS],
        (2, "average_precision", {}),
        (2, get_scorer("recall"), {}),
        (3, "accuracy", {"scale": False}),
        (3, "log_loss", {"model_params": {"n_neighbors": 40}}),
        (0, "r2", {}),
        (0, "rmse", {"model_params": {"n_neighbors": 1}}),
        (0, get_scorer("neg_max_error"), {}),
    ],
)
def test_scores_equal_scikit_learns(n_classes, metric, options):
    dataset = mixed(n_classes)
    objective = knn(dataset, metric=metric, cv=3, **options)
    scoring = objective.metric.scorer or objective.metric.name
    for subset in (0b10000000, 0b11111111, 0b11000110):
        columns = to_columns(subset, 8)
        categorical = [dataset.categorical[column] for column in columns]
        expected = cross_val_score(
            prepared(objective.estimator(), categorical, objective.settings.scale),
            dataset.matrix[:, columns],
            dataset.y,
            cv=objective.folds,
            scoring=make_scorer(cohen_kappa_score) if scoring == "kappa" else scoring,
        ).mean()
        assert objective.score(subset) == pytest.approx(expected, abs=1e-9)
    if objective.is_cheap:
        assert objective.score_range(192, 256)[0b000110] == pytest.approx(expected, abs=1e-9)


def test_all_that_tie_with_the_last_neighbour_vote():
    dataset = table([[4], [6], [6], [9], [5]], np.array([0, 1, 1, 0, 1]), [False], 2)
    folds = ((np.arange(4), np.array([4])),)
    objective = KnnObjective(dataset, folds, Settings.of(model_params={"n_neighbors": 1}))
    [(model, _, test)] = objective.fitted(1)
    for shares in (objective.predictions(1)[0], model.predict_proba(test)):
        assert shares.tolist() == [[1 / 3, 2 / 3]]
    assert objective.predictions(0)[0].tolist() == [[0.5, 0.5]]


def test_a_pickled_objective_scores_alike_and_carries_the_table_once():
    objective = knn(mixed(2))
    score = objective.score(0b11000010)
    copy = pickle.loads(pickle.dumps(objective))
    assert "_spaces" not in vars(copy)
    assert copy.score(0b11000010) == score


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"n_neighbors": 0}, "from 1 to 120"),
        ({"n_neighbors": 121}, "from 1 to 120"),
        ({"n_neighbors": 2.5}, "whole number"),
        ({"weights": "distance"}, "sklearn.neighbors:KNeighborsClassifier"),
    ],
)
def test_bad_parameters_name_the_fix(parameters, message):
    with pytest.raises(InputError, match=message):
        knn(mixed(2), model_params=parameters)


def test_row_weights_are_refused():
    rows = np.arange(20)
    with pytest.raises(InputError, match="knn takes no row weights"):
        fitness.build(tables.read(rows[:, None] % 7, rows % 2, weight=rows), Settings(model="knn"))

"""A sparse table gives what its dense copy does, and is never made dense."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis.extra.numpy import array_shapes, arrays
from hypothesis.strategies import sampled_from
from scipy import sparse
from sklearn.naive_bayes import GaussianNB, MultinomialNB

import lonscope
from benchmarks import answers
from lonscope import InputError, LONSelector, dataset, matrices
from lonscope.selection import growth, model, sketch
from lonscope.workflow.read import read_table


@pytest.fixture(autouse=True)
def small_tables_stay_sparse(monkeypatch):
    monkeypatch.setattr(matrices, "SMALL", 0)


def words(rows=600, columns=60, seed=0):
    """Counts, of which the first are common and the last rare. Three of them act."""
    random = np.random.default_rng(seed)
    X = 1.0 * random.poisson(0.002 + 1 / (1 + np.arange(columns)) ** 1.5, (rows, columns))
    return X, X[:, 0] - 2 * X[:, 3] + 4 * X[:, 15] + random.normal(0, 0.5, rows)


@given(
    arrays(
        float, array_shapes(min_dims=2, max_dims=2), elements=sampled_from([0, 0, -2, 1, 5, np.nan])
    )
)
@pytest.mark.filterwarnings("ignore:All-NaN")
def test_what_is_asked_of_a_sparse_matrix_equals_numpy(cells):
    for matrix in (cells, sparse.csc_array(cells)):
        np.testing.assert_equal(matrices.ranked(matrix, np.arange(len(cells))), np.sort(cells, 0))
        expected = np.nanmin(cells, axis=0), np.nanmax(cells, axis=0), np.isnan(cells).sum(axis=0)
        np.testing.assert_equal(matrices.ranges(matrix), expected)
        filled = [(np.flatnonzero(each), each[each != 0]) for each in cells.T]
        np.testing.assert_equal(list(matrices.filled(matrix)), filled)
    np.testing.assert_equal(matrices.as_frame(sparse.csr_array(cells)).to_numpy(), cells)


def test_the_guards_and_warnings_are_those_of_the_dense_copy():
    X, y = words()
    X[:, 5], X[:, 6], X[7, 0], X[::9, 1] = 0, X[:, 2], 900, np.nan
    X, y = np.vstack([X, X[:200]]), np.append(y, y[:200])
    (thin, _), (full, _) = read_table(sparse.csr_array(X), y), read_table(X, y)
    assert thin.is_sparse and len(thin.y) < 750 and len(thin.warnings) >= 4
    assert (thin.fingerprint, thin.warnings) == (full.fingerprint, full.warnings)
    assert thin.column_order == full.column_order


@pytest.mark.parametrize("wide", [5, 1500])
@pytest.mark.parametrize("kind", ["values", "classes", "groups"])
def test_the_answer_is_that_of_the_dense_copy(kind, wide, monkeypatch):
    monkeypatch.setattr(sketch, "WIDE", wide)
    X, y = words(columns=24)
    X[::7, 2], groups = np.nan, np.arange(600) // 10
    options = {"group": groups} if kind == "groups" else {}
    y = {"values": y, "classes": y > 0.8, "groups": y + groups % 3}[kind]
    (_, thin), (_, full) = (
        answers.selected(each, y, **options) for each in (sparse.csr_array(X), X)
    )
    assert thin.verdicts.verdict.tolist() == full.verdicts.verdict.tolist()
    assert thin.verdicts.verdict[[0, 3]].tolist() == ["essential"] * 2
    pd.testing.assert_frame_equal(thin.overview, full.overview, atol=1e-4)


def test_a_wide_table_is_never_dense_and_its_model_takes_sparse_rows(monkeypatch):
    for module in (growth, model):
        monkeypatch.setattr(module, "SEARCHED", 100)
    monkeypatch.setattr(dataset, "MAX_CELLS", 10**5)
    X, y = words(2500, 1700)
    X = sparse.csr_array(X)
    study = lonscope.select(X[:2000], y[:2000], store=False, cv=2)
    assert study.summary()["recommended"]["features"] == ["x0", "x3", "x15"]
    tracemalloc.start()
    error = np.std(study.model().predict(X[2000:]) - y[2000:])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert error < 0.55 and peak < 8 * 500 * 1700


@pytest.mark.parametrize("estimator", [None, MultinomialNB(), GaussianNB()])
def test_other_models_take_it_too(estimator):
    X, y = words(columns=16)
    selector = LONSelector(estimator, scoring="roc_auc").fit(X := sparse.csr_matrix(X), y > 0.8)
    assert selector.support_[[0, 3]].all() and sparse.issparse(selector.transform(X))


def test_a_model_that_needs_it_dense_is_refused_past_the_limit(monkeypatch):
    monkeypatch.setattr(dataset, "MAX_CELLS", 1000)
    X, y = words(columns=16)
    with pytest.raises(InputError, match="needs the sparse table dense, as 9,600 cells"):
        lonscope.select(sparse.csr_array(X), y, model="knn", store=False)


def test_a_ridge_expects_less_of_a_rare_word_than_of_a_common_one():
    X, y = words(columns=24)
    answer, _ = answers.selected(X, y)
    features, ridge = answer.selection.models.each[0].ridge
    cells = X[:, np.take(answer.table.columns, features)]
    kurtosis = (((cells - cells.mean(axis=0)) / cells.std(axis=0)) ** 4).mean(axis=0)
    assert ridge.columns[:].std(axis=1) == pytest.approx(
        (3 / kurtosis).clip(max=1) ** 0.25, rel=1e-3
    )


def test_missing_values_are_refused_where_they_would_make_too_much_dense():
    X = sparse.eye_array(10**6, 501)
    with pytest.raises(InputError, match="Put NaN in those cells"):
        read_table(X, np.arange(10**6) % 2, missing_values=[-1])

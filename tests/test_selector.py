import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse
from sklearn import config_context
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks
from sksurv.util import Surv

from benchmarks.planted import planted
from lonscope import InputError, LONSelector, samplers


@pytest.fixture(scope="module")
def table():
    return planted("categories", 0, rows=600, columns=8)


@pytest.fixture(scope="module")
def line():
    random = np.random.default_rng(0)
    X = random.normal(size=(150, 4))
    return X, 2 * X[:, 1] - X[:, 3] + random.normal(size=150)


@pytest.mark.filterwarnings("ignore:No subset beats chance", "ignore:The least populated class")
@parametrize_with_checks(
    [LONSelector(model, sampler="ils", runs=1, patience=1) for model in (None, "additive")]
)
def test_follows_scikit_learn(estimator, check):
    check(estimator)


def test_selects_from_a_frame_with_categories_and_gaps_in_silence(table, capfd):
    X = table.X.set_axis(np.arange(600)[::-1])
    X.loc[::40, ["a", "f"]] = np.nan
    selector = LONSelector().set_output(transform="pandas").fit(X, table.y)
    assert selector.verdicts_.verdict.to_dict() == table.truth
    assert len(selector.subsets_) == 4
    pd.testing.assert_frame_equal(selector.transform(X), X[selector.subsets_.features[0]])
    assert selector.lon_.features == tuple(X.columns)
    assert capfd.readouterr() == ("", "")


def test_works_in_a_grid_search(line):
    pipeline = make_pipeline(LONSelector(), LinearRegression())
    grid = GridSearchCV(pipeline, {"lonselector__max_features": [1, 3]}, cv=2).fit(*line)
    assert grid.best_params_ == {"lonselector__max_features": 3}
    assert grid.best_estimator_[0].get_feature_names_out().tolist() == ["x1", "x3"]


@pytest.mark.parametrize("cv", [3, GroupKFold(3)])
def test_groups_arrive_by_metadata_routing(line, cv):
    groups = np.arange(150) // 6
    pipeline = make_pipeline(LONSelector("additive", cv=cv), LinearRegression())
    with config_context(enable_metadata_routing=True):
        routed = pipeline.fit(*line, groups=groups)[0].expected_score_
    assert routed == LONSelector("additive", cv=cv).fit(*line, groups).expected_score_


def test_the_estimator_decides_the_task(line):
    X, y = line
    selector = LONSelector(LinearRegression(), cv=3).fit(X, y.round().astype(int))
    assert selector.support_.tolist() == [False, True, False, True]
    assert "R²" in " ".join(selector.answer_)


@pytest.mark.parametrize("keep", [0, [0], "x0", ["x0"], np.array([0]), np.arange(4) == 0])
def test_keeps_by_name_or_position(line, keep):
    assert LONSelector(keep=keep).fit(*line).support_.tolist() == [True, True, False, True]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"keep": [4]}, "position 4, but X has 4 columns"),
        ({"keep": [True, False]}, "each of the 4 columns of X, and it has 2"),
        ({"costs": [1, 2]}, "2 values for 4 features"),
        ({"costs": {"x9": 1}}, "'x9', not a feature"),
        ({"task": "survival"}, "structured array"),
    ],
)
def test_refuses_options_that_do_not_fit_the_table(line, options, message):
    with pytest.raises(InputError, match=message):
        LONSelector(**options).fit(*line)


def test_refuses_too_many_cells():
    with pytest.raises(InputError, match="10,000,000,000 cells"):
        LONSelector().fit(sparse.coo_array((10**6, 10**4)), np.arange(10**6) % 2)


@pytest.mark.parametrize(("costs", "chosen"), [([9, 1, 1], "x1"), ({"x0": 1, 1: 9, 2: 1}, "x0")])
def test_costs_choose_between_copies(line, costs, chosen):
    X, y = line
    selector = LONSelector(costs=costs).fit(X[:, [1, 1, 3]], y)
    assert selector.get_feature_names_out().tolist() == [chosen, "x2"]


def test_the_task_of_whole_numbers_is_given_or_else_its_guess_is_told(line):
    X, y = line[0], np.digitize(line[1], [-1, 1])
    for options in ({"task": "regression"}, {"scoring": "r2"}):
        assert "R²" in " ".join(LONSelector(**options).fit(X, y).answer_)
    assert "were read as classes" in LONSelector(cv=2).fit(X, y).warnings_[0]


@pytest.mark.parametrize("kind", [pl.from_pandas, pa.Table.from_pandas])
def test_polars_and_arrow_tables_keep_their_names(line, kind):
    frame = pd.DataFrame(line[0], columns=list("abcd")).assign(a=["u", "v"] * 75)
    selector = LONSelector(keep="a").fit(kind(frame), kind(pd.DataFrame({"y": line[1]}))["y"])
    expected = frame[["a", "b", "d"]]
    assert selector.transform(kind(frame)).tolist() == expected.to_numpy().tolist()
    chosen = selector.set_output(transform="polars").transform(kind(frame))
    assert chosen.equals(pl.from_pandas(expected))


@pytest.mark.parametrize("dtype", [object, str])
def test_an_array_may_hold_text_beside_numbers(line, dtype):
    X = pd.DataFrame(line[0]).assign(text=np.where(line[0][:, 3] > 0, "u", "v")).drop(columns=3)
    selector = LONSelector().fit(X.to_numpy().astype(dtype), line[1])
    assert selector.get_feature_names_out().tolist() == ["x1", "x3"]


def test_a_sparse_matrix_stays_sparse(line):
    chosen = LONSelector().fit_transform(sparse.csc_array(line[0]), line[1])
    np.testing.assert_array_equal(chosen.toarray(), line[0][:, [1, 3]])


def test_weights_and_groups_are_routed_through_a_pipeline(line):
    X, rows = line[0], np.arange(150)
    y, weights = np.where(rows < 50, 50 * X[:, 0], line[1]), (rows >= 50) * (1 + rows % 2)
    with config_context(enable_metadata_routing=True):
        selector = LONSelector().set_fit_request(sample_weight=True, groups=True)
        pipeline = make_pipeline(selector, LinearRegression().set_fit_request(sample_weight=True))
        pipeline.fit(X, y, sample_weight=weights, groups=rows // 5)
    assert selector.support_.tolist() == [False, True, False, True]
    alone = LONSelector().fit(X[50:], y[50:], groups=rows[50:] // 5, sample_weight=weights[50:])
    assert selector.expected_score_ == alone.expected_score_
    assert selector.expected_score_ != LONSelector().fit(X[50:], y[50:]).expected_score_


def test_reads_a_survival_target(line):
    target = Surv.from_arrays(np.arange(150) % 5 > 0, np.exp(line[1]))
    selector = LONSelector().fit(line[0], target)
    assert selector.support_.tolist() == [False, True, False, True]
    assert "concordance" in selector.answer_[1]


def test_groups_stop_repeated_rows_from_passing_for_signal():
    random = np.random.default_rng(1)
    groups = np.repeat(np.arange(40), 20)
    X, y = random.normal(size=(40, 6))[groups], random.normal(size=40)[groups]
    assert LONSelector(trust="copies").fit(X, y).subsets_["size"][0] > 0
    with pytest.warns(UserWarning, match="No subset beats chance"):
        assert LONSelector(trust="copies").fit(X, y, groups=groups).subsets_["size"][0] == 0


def test_noise_leaves_one_feature_so_that_a_pipeline_fits():
    noise = planted("noise", 0, rows=200, columns=5)
    with pytest.warns(UserWarning, match="No subset beats chance"):
        pipeline = make_pipeline(LONSelector(), LogisticRegression()).fit(noise.X, noise.y)
    assert set(pipeline[0].verdicts_.verdict) == {"unneeded"}
    assert pipeline[0].support_.sum() == 1


def test_saves_after_pickling_without_searching_again(line, monkeypatch, name):
    with pytest.raises(NotFittedError):
        LONSelector().save("early")
    fitted = LONSelector(random_state=None).fit(*line)
    optima = fitted.lon_.optima
    selector = pickle.loads(pickle.dumps(fitted))
    monkeypatch.delattr(samplers, "sample")
    study = selector.save(name, *line)
    assert (study.name, study.summary()["sampler"]) == (name, "exhaustive")
    pd.testing.assert_frame_equal(study.lon().optima[optima.columns], optima, check_dtype=False)


def test_an_unpickled_selector_asks_for_the_same_rows(line):
    X, y = line
    selector = pickle.loads(pickle.dumps(LONSelector().fit(X, y)))
    assert not hasattr(selector, "lon_")
    with pytest.raises(InputError, match="Read it before pickling"):
        _ = selector.lon_
    for rows, cause in (((), r"save\('x', X, y\)"), ((X, -y), "not the rows")):
        with pytest.raises(InputError, match=cause):
            selector.save("x", *rows)
    with pytest.raises(InputError, match="max_features has changed"):
        selector.set_params(max_features=1).save("x", X, y)

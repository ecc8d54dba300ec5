import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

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
@parametrize_with_checks([LONSelector(sampler="ils", runs=1, patience=1)])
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


def test_the_estimator_decides_the_task(line):
    X, y = line
    selector = LONSelector(LinearRegression(), cv=3).fit(X, y.round().astype(int))
    assert selector.support_.tolist() == [False, True, False, True]
    assert "R²" in " ".join(selector.answer_)


@pytest.mark.parametrize("keep", [0, [0], "x0", ["x0"], np.array([0])])
def test_keeps_by_name_or_position(line, keep):
    assert LONSelector(keep=keep).fit(*line).support_.tolist() == [True, True, False, True]


def test_refuses_a_position_past_the_end(line):
    with pytest.raises(InputError, match="position 4, but X has 4 columns"):
        LONSelector(keep=[4]).fit(*line)


def test_groups_stop_repeated_rows_from_passing_for_signal():
    random = np.random.default_rng(1)
    groups = np.repeat(np.arange(40), 20)
    X, y = random.normal(size=(40, 6))[groups], random.normal(size=40)[groups]
    assert LONSelector().fit(X, y).subsets_["size"][0] > 0
    with pytest.warns(UserWarning, match="No subset beats chance"):
        assert LONSelector().fit(X, y, groups=groups).subsets_["size"][0] == 0


def test_noise_leaves_one_feature_so_that_a_pipeline_fits():
    noise = planted("noise", 0, rows=200, columns=5)
    with pytest.warns(UserWarning, match="No subset beats chance"):
        pipeline = make_pipeline(LONSelector(), LogisticRegression()).fit(noise.X, noise.y)
    assert set(pipeline[0].verdicts_.verdict) == {"unneeded"}
    assert pipeline[0].support_.sum() == 1


def test_saves_after_pickling_without_searching_again(line, monkeypatch, name):
    with pytest.raises(NotFittedError):
        LONSelector().save("early")
    selector = pickle.loads(pickle.dumps(LONSelector().fit(*line)))
    assert "lon_" not in vars(selector)
    optima = selector.lon_.optima
    monkeypatch.delattr(samplers, "sample")
    study = selector.save(name)
    assert (study.name, study.summary()["sampler"]) == (name, "exhaustive")
    pd.testing.assert_frame_equal(study.lon().optima[optima.columns], optima, check_dtype=False)

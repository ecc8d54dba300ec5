"""The second path, on tables where a few terms are not the truth."""

import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMRegressor
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestRegressor
from sklearn.linear_model import Ridge as PlainRidge
from sklearn.linear_model import RidgeCV
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import cross_val_score
from xgboost import XGBRegressor

import lonscope
from benchmarks import answers
from benchmarks.checker import check_study
from lonscope import LONSelector, fitness
from lonscope.runtime.budget import OutOfTime
from lonscope.selection.blockwise import Blockwise
from lonscope.selection.design import Design
from lonscope.selection.families import Gaussian
from lonscope.selection.listing import Listing
from lonscope.selection.ridge import Ridge
from lonscope.selection.sparse import encoding_of
from lonscope.workflow.read import read_table


def dense(rows=150, columns=400, seed=0):
    """A quarter of the columns each tell the classes apart a little."""
    y = np.arange(rows) % 2
    X = np.random.default_rng(seed).normal(size=(rows, columns))
    return pd.DataFrame(X + 0.4 * np.outer(y, np.arange(columns) % 4 == 0)).add_prefix("x"), y


@pytest.mark.parametrize(("rows", "columns"), [(200, 30), (200, 300), (20_000, 60)])
def test_the_ridge_equals_scikit_learns_and_finds_the_true_penalty(rows, columns):
    random = np.random.default_rng(0)
    X, weights = random.normal(size=(rows, columns)), random.uniform(0.5, 1.5, rows)
    X -= np.average(X, axis=0, weights=weights)
    family = Gaussian(X @ random.normal(0, 0.15, columns) + random.normal(size=rows), weights)
    encoding, Z = encoding_of(X, range(columns), np.arange(rows)), X.T.astype(np.float32)
    design = Blockwise(encoding, columns, lambda block, at: Design.whole(Z[at][:, block.rows]))
    ridge = Ridge(design, family)
    plain = PlainRidge(ridge.penalty).fit(X[:, ::2], family.y, family.weights)
    assert ridge.weights(np.arange(0, columns, 2))[0] == pytest.approx(plain.coef_, abs=1e-4)
    assert 1 / 3 < ridge.penalty * 0.15**2 < 3


@pytest.mark.parametrize(
    "model",
    [
        LGBMRegressor(verbose=-1, n_estimators=10, n_jobs=1),
        XGBRegressor(n_estimators=5, n_jobs=1, enable_categorical=True),
        HistGradientBoostingRegressor(max_iter=10),
        RandomForestRegressor(10),
        "sklearn.ensemble:HistGradientBoostingRegressor",
    ],
)
def test_importances_belong_to_their_features_beside_categories(model):
    X = dense(200, 3)[0].assign(site=pd.Categorical(np.resize(list("abc"), 200)), last=0.0)
    dataset, settings = read_table(X, 4 * X.x1 + 2 * (X.site == "b"), as_is=True, model=model)
    worth = fitness.build(dataset, settings).importances(0b01111, None)
    assert np.argsort(-worth)[:2].tolist() == [1, 3] and worth[0] == worth[4] == 0


def test_where_no_small_subset_serves_the_answer_says_so_first(database, tmp_path):
    (X, y), fresh = dense(), dense(2000, seed=1)
    study = lonscope.select(X, y, name="dense", out=tmp_path)
    summary, sizes = study.summary(), study.table("sizes")
    chosen = summary["recommended"]
    assert (
        summary["answer"][0].startswith("No small subset serves")
        and 40 < len(chosen["features"]) < 400
    )
    honest = sizes.set_index("size").expected_score
    assert chosen["expected_score"] == honest[len(chosen["features"])] > honest.iloc[-1] + 0.1
    tested = roc_auc_score(fresh[1], study.model().predict_proba(fresh[0])[:, 1])
    assert tested == pytest.approx(chosen["expected_score"], abs=0.05)
    assert "What fewer features cost" in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert check_study(study) == []
    first = chosen["features"][0]
    assert study.best(exclude=[first]).features[0] == chosen["features"][1:]
    assert study.best(size=5)["size"][0] == 5
    study.delete()


def test_all_features_of_a_very_wide_table_score_as_a_tuned_ridge_does():
    random = np.random.default_rng(0)
    X = random.normal(size=(100, 8)) @ random.normal(size=(8, 1600)) + 3 * random.normal(
        size=(100, 1600)
    )
    y = X.mean(axis=1) / X.mean(axis=1).std() + random.normal(size=100)
    dataset, settings = read_table(X, y, model="additive")
    objective = fitness.build(dataset, settings)
    ridge = cross_val_score(RidgeCV(np.logspace(2, 7, 11)), X, y, cv=objective.folds).mean()
    assert objective.score(2**1600 - 1) > ridge - 0.05


def together(rows=700, columns=45):
    """Only the product of three columns tells the target, beside a slight line."""
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.choice([-1.0, 1.0], (rows, columns), p=[0.35, 0.65])).add_prefix("x")
    return X, X.x0 * X.x1 * X.x2 + 0.3 * X.x3 + random.normal(0, 0.3, rows)


def test_the_users_booster_eliminates_by_its_own_importances():
    model = LGBMRegressor(verbose=-1, n_estimators=30, num_leaves=12, n_jobs=1)
    _, findings = answers.selected(*together(), model=model, jobs=1)
    steps = findings.sizes[findings.sizes.path == "elimination"].set_index("size")
    assert steps.bits[3] == "111".ljust(45, "0") and steps.expected_score.max() > 0.7


def test_elimination_ranks_by_the_fits_that_it_scored(monkeypatch):
    objective = fitness.build(*read_table(*together(100, 4), model=RandomForestRegressor(3)))
    expected = objective.importances(0b1110, 2)
    objective.answers_on(0b1110, 2)
    monkeypatch.setattr(RandomForestRegressor, "fit", None)
    assert objective.importances(0b1110, 2).tolist() == expected.tolist()


def test_a_selector_with_another_model_may_keep_many_features():
    assert LONSelector("logistic", scoring="roc_auc").fit(*dense(columns=200)).support_.sum() > 20


def test_the_default_model_says_when_trees_are_clearly_ahead():
    answer, findings = answers.selected(*together(columns=5))
    (line,) = (each for each in findings.answer if each.startswith("Boosted trees score"))
    assert "model='sklearn.ensemble:HistGradientBoostingRegressor'" in line
    with_trees, _ = answers.selected(*together(columns=5), **answer.challenger.options)
    lead = with_trees.expected.all_features.value - answer.expected.score.value
    assert lead == pytest.approx(answer.challenger.lead.value) and lead > 0.1


def test_trees_are_not_ahead_for_having_seen_noise_that_all_rows_chose():
    random = np.random.default_rng(0)
    X = 1.0 * (random.random((300, 3000)) < 0.2)
    answer, _ = answers.selected(X, X[:, 0] + random.normal(size=300), cv=3)
    assert answer._boost.is_promising and answer.challenger is None


def test_a_search_that_is_cut_short_still_rules_out_what_is_unrelated(monkeypatch):
    def cut_short(*_):
        raise OutOfTime

    monkeypatch.setattr(Listing, "_combine", cut_short)
    X = dense(600, 4)[0].assign(echo=lambda f: f.x1 + f.x2)
    answer, findings = answers.selected(
        X.drop(columns="x2"), 3 * X.x1 + 0.3 * X.x3.to_numpy()[::-1]
    )
    verdicts = findings.verdicts.set_index("feature").verdict
    assert not answer.is_complete
    assert verdicts[["x1", "x0", "echo"]].tolist() == ["essential", "unneeded", "undecided"]

import subprocess
import sys
import time
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import kendalltau
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.decomposition import PCA
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeRegressor

from lonscope import analysis, fitness, samplers, tables
from lonscope.analysis.importance.effort import for_all_features, thinned
from lonscope.analysis.importance.explanation import explain
from lonscope.model import LON, Search, to_subset
from lonscope.runtime.budget import Budget
from lonscope.runtime.parallel import Workers
from lonscope.settings import Settings


def planted(classes=0, rows=300, noise=0):
    """The target is 4 big + 2 (kind is b) + small, and ``idle`` is constant."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "small": rng.normal(size=rows),
            "kind": pd.Categorical(rng.choice(list("abc"), rows)),
            "big": rng.normal(size=rows),
            "idle": rng.normal(size=rows),
            **{f"noise {n}": rng.normal(size=rows) for n in range(noise)},
        }
    )
    y = 4 * frame.big + 2 * (frame.kind == "b") + frame.small / 2
    if classes:
        y = pd.qcut(y + 2 * rng.normal(size=rows), classes, labels=False)
    return replace(tables.read(frame, y), frame=frame.assign(idle=1.0))


def explained(dataset, subset=0b1111, **options):
    settings = Settings.of(cv=3, **options)
    return explain(fitness.build(dataset, settings), subset, settings, Budget())


def study(objective, jobs=1, **options):
    settings = samplers.plan(
        objective, Settings.of(**{"sampler": "ils", "runs": 8, "patience": 5, **options})
    )
    with Workers(jobs) as workers:
        batches = list(samplers.sample(objective, settings, workers))
        lon = LON.of(batches, objective.features)
        return lon, analysis.explore(lon, Search.of(batches), objective, settings, workers)


def encoder():
    categories = make_column_selector(dtype_include="category")
    return make_column_transformer((OneHotEncoder(), categories), remainder=StandardScaler())


class Formula(RegressorMixin, BaseEstimator):
    """The planted target, behind a model that shap knows nothing of."""

    def __init__(self, pause=0):
        self.pause = pause

    def fit(self, frame, y):
        time.sleep(self.pause)
        return self

    def predict(self, frame):
        zero = pd.Series(0, frame.index)
        kind = frame.get("kind", zero) == "b"
        return (4 * frame.get("big", zero) + 2 * kind + frame.get("small", zero) / 2).to_numpy()


@pytest.fixture(scope="module")
def objective():
    return fitness.build(planted(2, noise=6), Settings.of())


@pytest.fixture(scope="module")
def mapped(objective):
    return study(objective)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("method", ["linear", "permutation"])
def test_linear_values_equal_those_worked_out_from_scikit_learn(classes, method):
    dataset = planted(classes)
    settings = Settings.of(shap=method)
    objective = fitness.build(dataset, settings)
    coefficients, sizes = [], []
    for train, test in objective.folds:
        big = dataset.frame.big
        columns = np.c_[pd.get_dummies(dataset.frame.kind), big / big[train].std(ddof=0)]
        model = LogisticRegression(solver="newton-cholesky", tol=1e-10)
        weights = model.fit(columns[train], dataset.y[train]).coef_
        terms = (columns[test] - columns[train].mean(axis=0))[:, None] * weights
        coefficients.append(weights)
        sizes.append([np.abs(terms[..., :3].sum(axis=2)).mean(), np.abs(terms[..., 3]).mean()])
    by_column = np.abs(np.mean(coefficients, axis=0)).mean(axis=0)
    result = explain(objective, 0b0110, settings, Budget())
    assert result.explainers == {method}
    assert result.coefficient == pytest.approx([0, by_column[:3].sum(), by_column[3], 0], abs=1e-5)
    assert result.shap == pytest.approx([0, *np.mean(sizes, axis=0), 0], abs=1e-5)


@pytest.mark.parametrize(
    ("model", "explainer", "has_coefficients"),
    [
        ("ridge", "linear", True),
        (make_pipeline(encoder(), LinearRegression()), "linear", True),
        (make_pipeline(encoder(), PCA(), LinearRegression()), "permutation", False),
        (make_pipeline(encoder(), DecisionTreeRegressor()), "tree", False),
        ("sklearn.tree:DecisionTreeRegressor", "tree", False),
        (HistGradientBoostingRegressor(max_iter=30, learning_rate=0.3), "permutation", False),
        (Formula(), "permutation", False),
        ("knn", "permutation", False),
        ("additive", "permutation", False),
    ],
)
def test_every_kind_of_model_shows_the_planted_effects(model, explainer, has_coefficients):
    result = explained(planted(), model=model)
    assert result.explainers == {explainer}
    assert np.isfinite(result.coefficient).all() == has_coefficients
    # The mean absolute deviations of the three terms, which an imperfect model shrinks.
    assert result.shap[:3] == pytest.approx([0.4, 0.89, 3.2], rel=0.3, abs=0.2)
    assert result.shap[3] == pytest.approx(0, abs=1e-9)


def test_permutations_are_seeded_and_leave_numpys_generator_alone():
    np.random.seed(1)
    first, second = (explained(planted(2), model="knn").shap for _ in range(2))
    assert first.tolist() == second.tolist()
    assert np.random.random() == np.random.RandomState(1).random()


def test_optima_that_were_not_explained_are_not_zeros(objective):
    lon, findings = study(objective, explain=2, beta=0)
    best = lon.ranked().bits[:2]
    assert set(findings.explained.bits) == set(best)
    expected = np.mean(
        [explain(objective, int(bits, 2), Settings(), Budget()).shap for bits in best], axis=0
    )
    assert findings.importance.query("scope == 'high'").shap.tolist() == pytest.approx(expected)
    for cluster, members in findings.members.groupby("cluster").bits:
        values = findings.importance[findings.importance.scope == f"cluster {cluster}"].shap
        assert values.isna().all() == (not members.isin(best).any())
    assert f"best 2 of {len(lon.optima)}" in str(findings.notes["importance"])


def test_tau_is_scipys_with_an_interval_for_the_high_optima(mapped):
    _, findings = mapped
    scopes = dict(list(findings.importance.round(10).groupby("scope")))
    for row in findings.tau.itertuples():
        pair = scopes[row.first_scope][row.first], scopes[row.second_scope][row.second]
        assert row.tau == pytest.approx(kendalltau(*pair).statistic)
        within_high = row.first_scope == row.second_scope == "high"
        assert row.low <= row.tau <= row.high if within_high else np.isnan(row.low)
    assert (findings.tau.high > findings.tau.low).any()


def test_prefilter_finds_the_best_subset_of_the_top_features(objective, mapped):
    lon, findings = mapped
    full = findings.importance.query("scope == 'all features'").reset_index()
    scores = objective.score_range(0, 1024)
    high = [int(bits, 2) for bits in lon.above(findings.beta).optima.bits]
    for row in findings.prefilter.query("k <= 8").itertuples():
        outside = ~to_subset(full[row.ranking].nlargest(row.k).index, 10)
        assert row.fitness == pytest.approx(scores[np.arange(1024) & outside == 0].max(), abs=1e-6)
        assert row.optima_left == np.mean([not optimum & outside for optimum in high])
    assert findings.prefilter.query("k == 10").optima_left.tolist() == [1, 1]


def test_prefilter_respects_keep_and_max_features(objective):
    lon, findings = study(objective, keep=["noise 0"], max_features=2)
    assert findings.prefilter.fitness.max() == lon.optima.fitness.max()


def test_two_jobs_find_what_one_does(objective, mapped):
    for name, table in study(objective, jobs=2)[1].tables().items():
        pd.testing.assert_frame_equal(table, mapped[1].tables()[name], check_exact=True)


def test_a_forest_has_no_coefficients_and_says_so():
    forest = RandomForestClassifier(5)
    objective = fitness.build(planted(2).select([0, 2]), Settings.of(model=forest, cv=2))
    _, findings = study(objective, sampler="exhaustive", shap="linear")
    assert "no coefficients" in str(findings.absent["coefficient"])
    assert "tree explainer was used" in str(findings.warnings[0])
    assert findings.importance.coefficient.isna().all()
    assert set(findings.prefilter.ranking) == {"shap"}


def test_one_optimum_has_importance_but_no_clusters_or_tau():
    lon, findings = study(fitness.build(planted().select([0, 2]), Settings.of()))
    assert lon.optima.bits.tolist() == ["11"]
    assert findings.importance.query("scope == 'high'").shap.is_monotonic_increasing
    assert "only one" in str(findings.absent["clusters"]) and "only one" in str(
        findings.absent["tau"]
    )


def test_a_function_has_presence_but_no_model():
    objective = fitness.FunctionObjective(lambda bits: bits[0] ^ bits[1], "abc")
    _, findings = study(objective, sampler="exhaustive")
    assert findings.importance.query("scope == 'high'").presence.tolist() == [0.5] * 3
    assert "function" in str(findings.absent["shap"])


def test_a_model_that_fails_on_all_features_costs_only_that_ranking():
    class Narrow(LinearRegression):
        def fit(self, X, y):
            if X.shape[1] > 2:
                raise ValueError("too wide")
            return super().fit(X, y)

    dataset = planted(noise=1).select([0, 2, 4])
    _, findings = study(fitness.build(dataset, Settings.of(model=Narrow())), sampler="exhaustive")
    assert "too wide" in str(findings.warnings[0])
    assert findings.explained is not None and "all features" in str(findings.absent["prefilter"])


def test_the_time_limit_stops_explaining(mapped):
    settings = Settings.of(model=Formula(pause=0.1), time_limit=0.2, cv=2)
    objective = fitness.build(planted(noise=6), settings)
    findings = analysis.explore(mapped[0], None, objective, settings, Workers(1))
    assert findings.explained is None or findings.explained.bits.nunique() == 1
    assert "time limit" in str(findings.absent["shap"])


def test_a_wide_model_gives_the_same_values_by_its_lean_solver(monkeypatch, objective):
    monkeypatch.setattr("lonscope.fitness.linear._QUICK_WEIGHTS", 5)
    lean = for_all_features(objective)
    assert not lean.is_cheap
    ours, theirs = (explain(model, 1023, Settings(), Budget()) for model in (objective, lean))
    assert theirs.coefficient == pytest.approx(ours.coefficient, abs=1e-3)
    assert theirs.shap == pytest.approx(ours.shap, abs=1e-3)


def test_a_thinned_table_keeps_each_row_in_its_fold():
    objective = fitness.build(planted(3, rows=3000), Settings.of())
    small = thinned(objective, 600, seed=0)
    assert np.bincount(small.dataset.y).tolist() == [200] * 3
    for (_, test), (_, small_test) in zip(objective.folds, small.folds, strict=True):
        assert set(small.dataset.frame.big[small_test]) < set(objective.dataset.frame.big[test])


def test_heavy_libraries_load_only_on_use():
    script = """
import sys
from lonscope import analysis
assert not {"numba", "sklearn", "shap"} & set(sys.modules)
from lonscope import fitness, tables
from lonscope.analysis.importance.explanation import explain
from lonscope.settings import Settings
settings = Settings.of(shap="none")
from lonscope.runtime.budget import Budget
objective = fitness.build(tables.read("wdbc"), settings)
assert explain(objective, 7, settings, Budget()).coefficient.any()
assert "shap" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)

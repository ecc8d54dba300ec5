import numpy as np
import pandas as pd
import pytest
from lonscope.analysis.verdicts import rules
from scipy.special import expit
from sklearn.datasets import load_breast_cancer, load_wine
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import KFold, TimeSeriesSplit
from sklearn.neighbors import KNeighborsRegressor

from benchmarks.generated import generated
from benchmarks.planted import planted
from lonscope.model import feature_names


def normal(rows, names, seed=0):
    values = np.random.default_rng(seed).normal(size=(rows, len(names) + 1))
    return pd.DataFrame(values[:, 1:], columns=list(names)), values[:, 0]


def verdicts(findings):
    return findings.verdicts.set_index("feature").verdict.to_dict()


def reasons(findings):
    return findings.verdicts.set_index("feature").reason


def recommended(findings):
    return feature_names(findings.subsets.bits[0], findings.verdicts.feature)


@pytest.mark.parametrize("kind", ["curved", "exclusive-or", "difference", "rare"])
@pytest.mark.parametrize("seed", [0, 1])
def test_hard_causes_are_essential_and_noise_is_not(selected, kind, seed):
    table = generated(kind, seed, rows=2000 if kind == "rare" else 600, columns=16)
    found = verdicts(selected(table.X, table.y)[1])
    assert {name for name, verdict in found.items() if verdict == "essential"} == set(table.shares)


@pytest.mark.parametrize(
    ("kind", "rows", "columns"), [("copies", 400, 16), ("regression", 20_000, 14)]
)
def test_no_neighbour_beats_an_optimum(selected, kind, rows, columns):
    table = planted(kind, 0, rows, columns)
    search = selected(table.X, table.y)[0].selection.search
    landscape = search.landscape
    assert len(search.optima) >= 6
    for optimum, level in search.optima.items():
        assert max(landscape.level_of(optimum ^ f) for f in landscape.likelihood.flips) <= level


def test_the_search_finds_the_good_optima_that_enumeration_finds(selected):
    X, y = load_breast_cancer(return_X_y=True, as_frame=True)
    sampled, exact = (selected(X.iloc[:, 20:], y, sampler=s)[1] for s in ("ils", "exhaustive"))
    assert len(exact.subsets) > 5
    assert exact.subsets.bits.isin(sampled.subsets.bits).mean() >= 0.9


def test_neither_the_seed_nor_the_order_of_columns_changes_a_verdict(selected):
    X, y = load_wine(return_X_y=True, as_frame=True)
    first, other = selected(X, y)[1], selected(X.iloc[:, ::-1], y, seed=1)[1]
    assert verdicts(first) == verdicts(other)
    assert set(recommended(first)) == set(recommended(other))


def test_the_tolerance_sets_the_price_and_the_price_overrides_it(selected):
    X, noise = normal(5000, "abcdn")
    y = X.a + 0.5 * X.b + 0.2 * X.c + 0.06 * X.d + 0.5 * noise
    options = [{"tolerance": 0}, {}, {"tolerance": 0.05}, {"tolerance": 0.05, "price": 5}]
    found = [selected(X, y, **each) for each in options]
    assert ["".join(recommended(f)) for _, f in found] == ["abcd", "abc", "ab", "abcd"]
    prices = [findings.overview.price[0] for _, findings in found]
    assert prices[0] < prices[1] < prices[2]
    assert all(c.choice.subset == c.selection.search.best for c, _ in found)


@pytest.mark.parametrize("model", ["ridge", LinearRegression()])
def test_a_cause_that_the_model_cannot_see_is_undecided(selected, model):
    X, noise = normal(600, "abcdn")
    findings = selected(X, X.a + X.b**2 + X.c * X.d + noise, model=model)[1]
    assert verdicts(findings) == dict.fromkeys("bcd", "undecided") | {
        "a": "essential",
        "n": "unneeded",
    }
    assert recommended(findings) == ["a"]


def test_the_yardstick_sees_three_features_that_only_work_together(selected):
    X, noise = normal(4000, "abcdn")
    y = X.a + 2 * np.sign(X.b * X.c * X.d) + 0.3 * noise
    findings = selected(X, y)[1]
    assert reasons(findings)[["b", "c", "d"]].str.contains("boosted model").all()
    assert verdicts(findings)["n"] == "unneeded"
    # A model that can use them gets them.
    assert recommended(selected(X, y, model=KNeighborsRegressor(), cv=3)[1]) == list("abcd")


def test_too_few_rows_give_undecided_and_the_rows_that_would_decide(selected):
    X, noise = normal(60, "amn")
    findings = selected(X, X.a + 1.5 * noise)[1]
    assert reasons(findings)[["m", "n"]].str.contains(r"About \d+ more rows would decide").all()
    assert findings.verdicts.weak[findings.verdicts.verdict == "undecided"].all()


def test_a_time_limit_leaves_untested_features_undecided(selected):
    table = planted("copies", 0, 400, 16)
    conclusion, findings = selected(table.X, table.y, time_limit=1e-6)
    assert set(findings.verdicts.reason) == {rules.CUT_SHORT}
    assert not conclusion.is_complete
    assert "--time-limit" in findings.warnings[0]
    assert findings.subsets.score[0] > 0.8


def test_the_expected_score_does_not_flatter_a_selection_among_noise(selected):
    X, y = normal(80, [f"n{i}" for i in range(60)])
    findings = selected(X, y > 0, price=0.5)[1]
    overview = findings.overview.iloc[0]
    assert overview.score > 0.7
    assert overview.expected_score < 0.6
    assert (overview.chance, overview.rows) == (0.5, 80)
    assert "near chance" in findings.warnings[0]


def test_a_metric_at_chance_gets_a_warning_that_names_a_better_one(judged):
    X, noise = normal(3000, "an")
    findings = judged(X, 0.5 * X.a + noise > 2)
    assert "near chance" in findings.warnings[0] and "roc_auc" in findings.warnings[0]
    assert verdicts(findings)["a"] == "undecided"


@pytest.mark.parametrize("how", [{"time": np.arange(1800)}, {"cv": TimeSeriesSplit(5)}])
def test_a_column_that_stops_working_is_left_out_and_named(selected, how):
    X, noise = normal(1800, ["early", "steady", "n"])
    findings = selected(X, 2 * X.early * (X.index < 900) + X.steady + noise, **how)[1]
    assert recommended(findings) == ["steady"]
    assert verdicts(findings) == {"early": "undecided", "steady": "essential", "n": "unneeded"}
    assert findings.warnings[-1].startswith(
        "early helps in only part of the period: in periods 1 and 2"
    )


@pytest.mark.parametrize("model", ["additive", "logistic"])
def test_a_column_that_only_names_the_group_is_left_out(selected, model):
    group, random = np.repeat(np.arange(40), 15), np.random.default_rng(0)
    X = normal(600, "xn")[0].assign(badge=[f"B{each}" for each in group])
    y = random.random(600) < expit(X.x + 2 * random.normal(size=40)[group])
    assert "badge" in recommended(selected(X, y, model=model)[1])
    assert recommended(selected(X, y, group=group, model=model)[1]) == ["x"]


def test_an_unshuffled_splitter_stays_unshuffled(selected):
    X, noise = normal(400, "an")
    X["drift"], y = np.repeat(list("pqrs"), 100), X.a + np.repeat([-3, 3, 1, -1], 100) + noise
    assert recommended(selected(X, y)[1]) == ["a", "drift"]
    assert "drift" not in recommended(selected(X, y, cv=KFold(4))[1])


def test_a_column_that_nearly_gives_the_target_away_is_named(selected):
    X, noise = normal(500, "an")
    y = X.a + noise > 0
    assert not selected(X, y)[1].warnings
    findings = selected(X.assign(refund=y ^ (X.index % 100 == 0)), y)[1]
    assert findings.warnings[0].startswith("Possible leak: refund alone predicts")


def test_a_feature_that_is_offered_as_a_stand_in_is_not_unneeded(selected):
    X, y = load_breast_cancer(return_X_y=True, as_frame=True)
    _, findings = selected(X, y, model="logistic", metric="balanced_accuracy")
    verdicts = findings.verdicts.set_index("feature")
    assert "Take one of radius error or area error." in findings.answer
    assert verdicts.replaced_by["area error"] == [["radius error"]]
    assert verdicts.verdict["mean concave points"] == "replaceable"

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier

from benchmarks.planted import KINDS, planted


def verdicts(findings):
    return findings.verdicts.set_index("feature").verdict.to_dict()


def normal(rows, names, seed=0):
    values = np.random.default_rng(seed).normal(size=(rows, len(names) + 1))
    return pd.DataFrame(values[:, 1:], columns=list(names)), values[:, 0]


@pytest.mark.parametrize("kind", KINDS)
def test_finds_the_planted_verdicts_in_either_column_order(judged, kind):
    table = planted(kind, 0, rows=1000, columns=15)
    metric = "r2" if kind == "regression" else "roc_auc"
    found, again = (
        verdicts(judged(X, table.y, model=table.model, metric=metric, patience=5))
        for X in (table.X, table.X.iloc[:, ::-1])
    )
    assert found == again
    assert [found[name] for name in found if found[name] != table.truth[name]] in (
        [],
        ["undecided"],
    )


@pytest.mark.parametrize(("model", "columns"), [("logistic", 60), ("ridge", 200), ("knn", 15)])
def test_noise_has_no_needed_feature(judged, model, columns):
    X, y = normal(150, [f"n{i}" for i in range(columns)])
    findings = judged(X, y if model == "ridge" else y > 0, model=model)
    assert set(findings.verdicts.verdict) == {"unneeded"}
    assert findings.subsets.bits.tolist() == ["0" * columns]
    assert findings.answer[0].startswith("No subset beats chance")


def test_a_sum_replaces_two_and_two_replace_it(judged):
    X, noise = normal(400, "abcn")
    findings = judged(X.assign(total=X.a + X.b), X.a + X.b + X.c + noise)
    table = findings.verdicts.set_index("feature")
    assert table.replaced_by.to_dict() == {
        "a": [["total"]],
        "b": [["total"]],
        "c": [],
        "n": [],
        "total": [["a", "b"]],
    }
    assert table.group.fillna(0).tolist() == [1, 1, 0, 0, 1]
    assert findings.subsets.bits.tolist() == ["00101", "11100"]
    assert findings.answer[0] == "Recommended (2 of 5 features): c and total."
    assert findings.answer[2:5] == [
        "Keep c: nothing else was found to do the same work.",
        "Take either total, or a with b.",
        "Unneeded: n. It adds less than a twentieth of the gain over chance.",
    ]


def test_any_two_of_a_sum_and_its_parts_will_do(judged):
    X, noise = normal(400, "ab")
    findings = judged(X.assign(total=X.a + X.b), 2 * X.a - X.b + noise)
    assert set(findings.subsets.bits) == {"110", "101", "011"}


def test_finds_more_copies_than_one_batch_holds(judged):
    X, noise = normal(300, "an")
    X = X.assign(**{f"copy{i}": X.a * (i + 2) for i in range(14)})
    assert judged(X, X.a + noise).verdicts.verdict.value_counts().to_dict() == {
        "replaceable": 15,
        "unneeded": 1,
    }


def test_many_rows_do_not_tell_near_copies_apart(judged):
    X, noise = normal(30_000, "abn")
    y = X.a + 0.5 * noise
    X = X.assign(a=X.a + 0.1 * X.n, b=X.a + 0.1 * X.b).drop(columns="n")
    assert verdicts(judged(X, y)) == {"a": "replaceable", "b": "replaceable"}


@pytest.mark.parametrize(("tolerance", "small"), [(None, "unneeded"), (0.001, "essential")])
def test_the_tolerance_says_if_a_small_cause_counts_beside_a_large_one(judged, tolerance, small):
    X, noise = normal(300, "abn")
    found = verdicts(judged(X, 20 * X.a + X.b + 0.1 * noise, tolerance=tolerance))
    assert found == {"a": "essential", "b": small, "n": "unneeded"}


def test_slight_causes_that_add_up_are_kept_and_marked_weak(judged):
    X, noise = normal(800, [f"x{i}" for i in range(25)])
    findings = judged(X, X.x0 + 0.11 * X.sum(axis="columns") + noise, runs=1, patience=1)
    kept = findings.verdicts[[bit == "1" for bit in findings.subsets.bits[0]]]
    assert len(kept) > 12
    assert 5 < kept.weak.sum() < len(kept)


def test_noise_that_smooths_a_forest_is_not_recommended(judged):
    X, noise = normal(400, "amn")
    forest = RandomForestRegressor(8, max_features=1)
    findings = judged(X, X.a + noise, model=forest, cv=3, runs=1, patience=1)
    assert findings.subsets.bits.tolist() == ["100"]
    assert verdicts(findings) == {"a": "essential", "m": "undecided", "n": "undecided"}


def test_a_tree_sees_an_interaction_as_synergy(judged):
    X, _ = normal(300, "abn")
    findings = judged(X, X.a * X.b > 0, model=DecisionTreeClassifier(), sampler="exhaustive")
    assert verdicts(findings) == {"a": "essential", "b": "essential", "n": "unneeded"}
    assert findings.interactions.iloc[:, :3].to_numpy().tolist() == [["a", "b", "synergy"]]


def test_a_model_with_class_weights_beats_chance(judged):
    X, noise = normal(600, "an")
    model = LogisticRegression(class_weight="balanced")
    assert verdicts(judged(X, X.a + noise > 2, model=model)) == {"a": "essential", "n": "unneeded"}


def test_works_on_rows_in_time_order(judged):
    X, noise = normal(400, "an")
    found = verdicts(judged(X, X.a + noise, time=np.arange(400)))
    assert found == {"a": "essential", "n": "unneeded"}


def test_works_under_the_protocol_with_one_fixed_split(judged):
    X, _ = normal(200, "abmn")
    findings = judged(X, X.a + X.b > 0, protocol="mostert2019", sampler="exhaustive")
    assert findings.subsets.bits.tolist() == ["1100"]
    assert (findings.verdicts.loss_low[:2] > 0.1).all()

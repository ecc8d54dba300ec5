"""Credible sets, and which features are related to the target."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax
from sklearn.datasets import make_classification

import lonscope
from lonscope import LONSelector, tables
from lonscope.selection.credible import credible_sets
from lonscope.selection.growth import grow
from lonscope.selection.model import Training
from lonscope.selection.related import relations
from lonscope.selection.table import EMPTY, Table
from lonscope.selection.targets import Models


def grown(X, y, **reading):
    table = Table(tables.read(X, y, as_is=True, **reading))
    return table, grow(Training.of(table, np.arange(len(y)), False))


def blocks(seed, rows=300):
    """Three blocks of five columns that correlate at 0.98."""
    random = np.random.default_rng(seed)
    X = random.normal(size=(rows, 3)).repeat(5, axis=1) + random.normal(0, 0.14, (rows, 15))
    return pd.DataFrame(X).add_prefix("x"), random.normal(size=rows)


def test_a_set_holds_the_likeliest_by_the_evidence_of_each_swap():
    X, noise = blocks(0)
    table, model = grown(X, 0.5 * X.x1 + X.x7 + noise)
    subset, (feature,) = table.named(["x1", "x7"]), table.named(["x1"])
    others = sorted(table.everything - subset | {feature})
    evidence = [model.sketch.evidence(subset - {feature} | {each}) for each in others]
    chances = pd.Series(softmax(evidence), others).sort_values(ascending=False)
    expected = chances[chances.cumsum() - chances < 0.95].to_dict()
    assert 1 < len(expected) <= 5
    assert credible_sets(Models([model]), subset, 0.05)[feature] == pytest.approx(
        expected, abs=1e-3
    )


@pytest.mark.parametrize(
    "target", [lambda x, e: 0.5 * x + e, lambda x, e: 0.8 * x + e > 0, lambda x, e: 0.4 * x**2 + e]
)
def test_sets_hold_the_cause_as_often_as_they_say(target):
    held = []
    for seed in range(40):
        X, noise = blocks(seed)
        table, model = grown(X, target(X[cause := f"x{seed % 15}"], noise))
        sets = credible_sets(Models([model]), model.landscape(5).climb(EMPTY), 0.05).values()
        held += [cause in table.names(each) for each in sets]
    assert len(held) >= 36 and np.mean(held) >= 0.85


def test_noise_has_no_set_and_a_category_can_be_like_a_number():
    X, noise = blocks(1)
    X = X[["x0", "x5", "x10"]].assign(sign=np.where(X.x0 > 0, "up", "down"), step=1.0 * (X.x0 > 0))
    table, model = grown(X, X.step + noise)
    sets = credible_sets(Models([model]), table.named(["step", "x5"]), 0.05)
    assert [table.names(each) for each in sets.values()] == [["sign", "step"]]


@pytest.mark.parametrize("kind", ["plain", "sparse", "groups"])
def test_noise_is_related_no_more_often_than_the_error_rate(kind):
    alarms = []
    for seed in range(30):
        random, groups = (
            np.random.default_rng(seed),
            np.arange(200) // (8 if kind == "groups" else 1),
        )
        X = random.random((200, 31)) < 0.02 if kind == "sparse" else random.normal(size=(200, 31))
        X = 1.0 * X[groups] + (kind == "groups") * random.normal(0, 0.1, X.shape)
        table, model = grown(
            X[:, 1:], X[:, 0] + X[:, 1], group=groups, trust=["cells", "copies"], task="regression"
        )
        cause = table.named(["x0"])
        alarms.append(relations([model], cause, 0.05).related != cause)
    assert np.mean(alarms) <= 0.1


def test_mixtures_of_features_that_act_together_are_related_and_noise_is_not():
    kinds = {"n_informative": 3, "n_redundant": 5, "n_clusters_per_class": 4, "shuffle": False}
    verdicts = (
        LONSelector("additive")
        .fit(*make_classification(600, 16, random_state=1, **kinds))
        .verdicts_
    )
    assert verdicts.related.tolist() == [True] * 8 + [False] * 8


def test_the_answer_the_report_and_the_graph_tell_of_both(database, tmp_path):
    X, noise = blocks(0, rows=600)
    X = X[["x0", "x1", "x5", "x10"]].assign(echo=X.x5 + np.random.default_rng(1).normal(size=600))
    study = lonscope.select(X, 0.4 * X.x0 + 2 * X.x5 + noise, name="relations", out=tmp_path)
    verdicts, credible, answer = (
        study.verdicts(),
        study.table("credible"),
        study.summary()["answer"],
    )
    assert verdicts.related[["echo", "x10"]].tolist() == [True, False]
    assert (
        verdicts.carried_by["echo"] == ["x5"] and "shares that with x5" in verdicts.reason["echo"]
    )
    assert answer[-2].endswith("Of these, echo is related to the target, though.")
    assert list(map(sorted, credible.members)) == [["x0", "x1"], ["x5"]]
    assert sum(line.startswith("Credible set: with probability 0.99") for line in answer) == 1
    assert "What it adds comes from one of" in (tmp_path / "report.html").read_text(
        encoding="utf-8"
    )
    stored = study.query("credible")
    assert stored.members.tolist() == credible.members.tolist()
    assert stored.probability.tolist() == pytest.approx(credible.probability.tolist())
    assert study.query("verdicts").set_index("feature").carried_by["echo"] == ["x5"]
    study.delete()

"""Seeded simulations of each test where there is nothing to find.

Most use an error rate of a fifth, so that few tables can tell whether a test keeps to it.
"""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from benchmarks.answers import selected
from lonscope.runtime.budget import Budget
from lonscope.runtime.parallel import Workers
from lonscope.selection import booster, diagnostics
from lonscope.selection.bounds import Bounds
from lonscope.selection.growth import grow
from lonscope.selection.landscape import noise_price
from lonscope.selection.model import Training
from lonscope.selection.scoring import Scores
from lonscope.selection.table import EMPTY, Table
from lonscope.selection.threads import one_thread
from tests.fitness.samples import built, table

RATE = 0.2


@pytest.fixture(autouse=True)
def single():
    with one_thread():
        yield


def at_most(errors, rate=RATE):
    """Whether so many errors are in keeping with the rate."""
    return stats.binomtest(int(np.sum(errors)), np.size(errors), rate, "greater").pvalue > 0.01


def drawn(seed, rows, columns):
    """Columns and noise."""
    cells = np.random.default_rng(seed).normal(size=(rows, columns + 1))
    return cells[:, 1:], cells[:, 0]


def scores_of(dataset, **options):
    return Scores(built(dataset, **options), Table(dataset), Workers(1), RATE)


@pytest.mark.parametrize(
    ("metric", "structure"),
    [
        ("r2", None),
        ("r2", "groups"),
        ("r2", "times"),
        ("roc_auc", None),
        ("balanced_accuracy", None),
    ],
)
def test_the_interval_between_two_equal_causes_misses_zero_at_the_error_rate(metric, structure):
    misses = []
    for seed in range(120):
        X, noise = drawn(seed, 512, 2)
        rows = np.arange(512) // (4 if structure else 1)  # rows that are alike
        y, extras = (X.sum(axis=1) + noise)[rows], {}
        if structure:
            extras = {structure: rows if structure == "groups" else np.arange(512)}
        task = "regression" if metric == "r2" else "classification"
        dataset = table(X[rows], y if metric == "r2" else y > 0, task, **extras)
        scores = scores_of(dataset, metric=metric)
        gap = scores.difference(frozenset([0]), frozenset([1]))
        misses.append(not gap.low < 0 < gap.high)
    assert at_most(misses) and np.mean(misses) > RATE / 3


def test_the_expected_scores_interval_holds_the_score_on_new_rows():
    misses = []
    for seed in range(60):
        X, noise = drawn(seed, 300, 3)
        expected = selected(X, X[:, 0] + noise, model="ridge", error_rate=RATE)[0].expected.score
        misses.append(not expected.low < 0.5 - 0.01 < expected.high)
    assert at_most(misses)


def test_the_luckiest_line_of_noise_pays_the_noise_price_no_more_often():
    errors = []
    for seed in range(80):
        X, noise = drawn(seed, 200, 20)
        training = Training.of(Table(table(X, noise, "regression")), np.arange(200), False)
        model = grow(training, is_linear=True)
        errors.append(model.sketch.flips(EMPTY).max() > noise_price(20, RATE))
    assert at_most(errors) and any(errors)


@pytest.mark.parametrize("classes", [False, True])
def test_noise_is_seldom_said_to_beat_chance(classes):
    errors = []
    for seed in range(40):
        X, noise = drawn(seed, 90, 8)
        errors.append(bool(selected(X, noise > 0 if classes else noise)[0].subset))
    assert at_most(errors, 0.05)


def test_noise_beside_a_cause_is_seldom_essential():
    errors = []
    for seed in range(40):
        X, noise = drawn(seed, 90, 12)
        verdicts = selected(X, X[:, 0] + 1.5 * noise, tolerance=0)[1].verdicts.verdict
        errors.append((verdicts[1:] == "essential").any())
    assert at_most(errors, 0.05)


def test_a_bound_is_below_what_the_feature_adds_no_more_often():
    errors, slope = [], 0.25
    for seed in range(100):
        X, noise = drawn(seed, 300, 2)
        objective = built(table(X, X @ [1, slope] + noise, "regression"), model="additive")
        first, second = (objective.table.named([name]) for name in "01")
        errors.append(Bounds(objective.whole, first, RATE, False).share(second) < slope**2)
    assert at_most(errors) and any(errors)


@pytest.mark.parametrize("kind", ["weights", "counts", "survival", "classes"])
def test_noise_has_the_chi_square_of_noise(kind):
    """Uneven weights and overdispersed counts would else make it look like signal."""
    random = np.random.default_rng(0)
    X, luck = random.normal(size=(1000, 200)), random.exponential(size=1000)
    y = luck / np.exp(X[:, 0])
    if kind == "counts":
        dataset = table(
            X, random.poisson(9 * luck * np.exp(X[:, 0] / 2)), "regression", is_counts=True
        )
    elif kind == "weights":
        dataset = table(X, np.log(y), "regression", weights=50 * random.exponential(size=1000) ** 2)
    elif kind == "survival":
        events = random.random(1000) < 0.6
        dataset = replace(table(X, y, "regression"), task="survival", events=events)
    else:
        dataset = table(X, np.digitize(y, [0.2, 0.7, 2]))
    objective = built(dataset, model="additive", metric="poisson" if kind == "counts" else None)
    cause = objective.table.named(["0"])
    bounds, noise = (
        Bounds(objective.whole, cause, RATE, False),
        sorted(objective.table.everything - cause),
    )
    ratios = bounds.squares[:, noise].mean(axis=1) / bounds.freedom[:, noise].mean(axis=1)
    assert ((ratios > 0.6) & (ratios < 1.2)).all()


def test_the_booster_seldom_gains_from_noise():
    errors = []
    for seed in range(30):
        X, noise = drawn(seed, 200, 3)
        objective = built(table(X, X[:, 0] + noise, "regression"), model="additive")
        cause = objective.table.named(["0"])
        errors.append(bool(booster.boost([objective.whole], cause, 0.05, Budget()).overlooked))
    assert at_most(errors, 0.05)


def test_a_steady_cause_is_seldom_said_to_help_in_only_part_of_the_period():
    errors = []
    for seed in range(80):
        X, noise = drawn(seed, 600, 2)
        scores = scores_of(table(X, X.sum(axis=1) + noise, "regression", times=np.arange(600)))
        scores.attempt([frozenset([0]), scores.table.everything])
        errors.append(bool(diagnostics.periods(scores, scores.table.everything)))
    assert at_most(errors)

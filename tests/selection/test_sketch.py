"""The sketch, its flips and its screens, each beside the slow and obvious way."""

import itertools
from dataclasses import replace

import numpy as np
import pytest
from naive import additive as naive

from lonscope.selection import sketch as sketches
from lonscope.selection.costs import Costs, Panel
from lonscope.selection.design import Design
from lonscope.selection.screening import Screen, best_lines
from tests.fitness.samples import built, messy, naively_encoded, shaped

SUBSETS = [frozenset(each) for size in range(7) for each in itertools.combinations(range(6), size)]


@pytest.fixture(params=[0, 2, 3], ids=["values", "two classes", "three classes"])
def classes(request):
    return request.param


@pytest.fixture(params=["whole", "row by row"])
def gram(request, monkeypatch):
    """How G is formed."""
    if request.param != "whole":
        monkeypatch.setattr(sketches, "WIDE", 5)


def naive_evidence(objective, subset, shared=0):
    model, rows = objective.whole, np.arange(len(objective.dataset.y))
    terms = [term for term in model.terms if subset >= set(term.features)]
    Z = naive.design(terms, naively_encoded(objective.table, rows))
    reference, penalties = model.sketch.reference, sum(term.penalty for term in terms)
    return naive.evidence(Z, reference.target, reference.curvatures, shared) - penalties


@pytest.mark.parametrize("sample", [shaped, messy])
def test_evidence_is_the_marginal_likelihood(sample, classes, gram):
    objective = built(sample(classes, rows=250), model="additive")
    assert sample is messy or any(term.kind == "pair" for term in objective.whole.terms)
    for subset in SUBSETS[::7]:
        expected = naive_evidence(objective, subset)
        assert objective.whole.sketch.evidence(subset) == pytest.approx(expected, abs=1e-3)


def test_each_group_has_a_random_intercept(gram):
    dataset, groups = shaped(0, rows=200), np.arange(200) // 10
    shifts = np.random.default_rng(0).normal(0, 4, 20)[groups]
    objective = built(replace(dataset, y=dataset.y + shifts, groups=groups), model="additive")
    sketch, same = objective.whole.sketch, groups == groups[:, None]
    (r,), (w,) = sketch.reference.gradients, sketch.reference.curvatures
    pairs = same & ~np.eye(200, dtype=bool)
    variance = np.outer(r, r)[pairs].sum() / np.outer(w, w)[pairs].sum()
    for subset in SUBSETS[::21]:
        expected = naive_evidence(objective, subset, variance * same)
        assert sketch.evidence(subset) == pytest.approx(expected, abs=1e-3)
    assert variance**0.5 == pytest.approx(shifts.std() / objective.dataset.y.std(), rel=0.3)


def test_every_flip_and_swap_is_a_difference_of_evidence(classes, gram):
    sketch = built(shaped(classes), model="additive").whole.sketch
    for subset in SUBSETS:
        own = sketch.evidence(subset)
        flips = [sketch.evidence(subset ^ {j}) - own for j in range(6)]
        assert sketch.flips(subset) == pytest.approx(flips, abs=1e-5)
        for (row, member), other in itertools.product(enumerate(sorted(subset)), range(6)):
            if other not in subset:
                swap = sketch.evidence(subset ^ {member, other}) - own
                assert sketch.swaps(subset)[row, other] == pytest.approx(swap, abs=1e-5)


def test_with_prices_and_panels_they_are_differences_of_fitness():
    costs = Costs(np.arange(6.0), (Panel("lab", frozenset([0, 2, 5]), 7.0),))
    landscape = replace(built(shaped(2), model="additive").whole.landscape(3), costs=costs, rate=2)
    for subset in SUBSETS:
        own, outside = landscape.fitness(subset), sorted(set(range(6)) - subset)
        flips = [landscape.fitness(subset ^ {j}) - own for j in range(6)]
        swaps = [landscape.fitness(subset ^ {j, k}) - own for j in sorted(subset) for k in outside]
        assert landscape.flips(subset) == pytest.approx(flips, abs=2e-3)
        assert landscape.swaps(subset)[:, outside].ravel() == pytest.approx(swaps, abs=2e-3)


def test_the_screen_of_pairs_equals_score_tests_by_hand(classes):
    objective = built(shaped(classes), model="additive")
    model, features = objective.whole, naively_encoded(objective.table, np.arange(400))
    reference = model.sketch.reference
    found = Screen(model.training.encoding).tests(reference, frozenset([4]))
    squares = np.zeros((6, 3, 3))
    for feature, j, k in np.ndindex(squares.shape):
        x = naive.smoothest(features[feature])[:, j] * naive.smoothest(features[4])[:, k]
        for r, w in zip(reference.gradients, reference.curvatures, strict=True):
            squares[feature, j, k] += (x @ r) ** 2 / (x**2 @ np.maximum(w, r**2) + 1)
    expected = np.array([squares[:, 0, 0], squares.max(axis=(1, 2))]) * reference.share
    assert np.array([found.first, found.best])[..., 0] == pytest.approx(expected, 1e-3, 1e-4)


def test_the_best_couple_is_the_best_of_all_pairs():
    random = np.random.default_rng(0)
    X = random.normal(size=(200, 8))
    y, X[:, 5] = X[:, 5] + X[:, 7] + random.normal(size=200), X[:, 2] + X[:, 5] / 20

    def square(*at):
        return y @ X[:, at] @ np.linalg.lstsq(X[:, at], y, rcond=None)[0]

    pairs = itertools.combinations(range(8), 2)
    expected = max(pairs, key=lambda pair: square(*pair) - square(pair[0]) - square(pair[1]))
    assert best_lines((X.T @ X)[None], (y @ X)[None], np.zeros(8, bool)) == (7, *expected)


def test_a_sparse_design_multiplies_as_the_dense_one_does():
    random = np.random.default_rng(0)
    levels = random.integers(0, 100, 500) == np.arange(100)[:, None]
    columns = np.concatenate([random.normal(size=(3, 500)), 2 * levels - 0.02]).astype(np.float32)
    columns = random.permutation(columns)
    design, places, factors = Design.of(columns), np.arange(0, 103, 2), random.random(52)
    assert design.is_dense.sum() < 30
    taken, dense = design.take(places, factors), columns[places] * factors[:, None]
    vectors, weights = random.normal(size=(2, 500)), random.normal(size=(2, 52))
    assert design.times(vectors) == pytest.approx(vectors @ columns.T, abs=1e-5)
    assert taken.times(vectors) == pytest.approx(vectors @ dense.T, abs=1e-5)
    assert taken.combined(weights) == pytest.approx(weights @ dense, abs=1e-5)


def test_evidence_of_many_categories_is_the_marginal_likelihood(gram):
    dataset, towns = shaped(0, rows=600), np.random.default_rng(0).permutation(600) % 100
    frame = dataset.frame.iloc[:, :2].assign(town=towns)
    dataset = replace(dataset, frame=frame, categorical=(*dataset.categorical[:2], True))
    objective = built(replace(dataset, y=dataset.y + towns % 7), model="additive")
    sketch, town = objective.whole.sketch, objective.table.named(["town"])
    assert not sketch.design.on(sketch.design.encoding).is_dense.all()
    assert sketch.flips(frozenset())[min(town)] == pytest.approx(
        naive_evidence(objective, town), abs=1e-2
    )
    whole = objective.table.everything
    assert sketch.evidence(whole) == pytest.approx(naive_evidence(objective, whole), abs=1e-2)

"""The quick looks at a wide table, each beside the slow and obvious way."""

import itertools

import numpy as np
import pytest
from lonscope.fitness.additive.algebra import gram
from lonscope.fitness.additive.basis import outlines
from lonscope.fitness.additive.evidence import evidence
from lonscope.fitness.additive.strongest import strongest
from lonscope.fitness.priced import duos
from lonscope.fitness.priced.likelihood import Likelihood
from naive import additive as naive

from lonscope import tables
from tests.fitness.samples import messy


@pytest.fixture(scope="module")
def wide():
    """A line, a curve, and a partner of the line, among 400 columns."""
    X = np.random.default_rng(0).normal(size=(300, 400))
    return Likelihood(tables.read(X, X[:, 0] + X[:, 1] ** 2 + X[:, 0] * X[:, 2]), None, None)


@pytest.mark.parametrize("width", [1, 7, 160])
def test_gram_is_the_weighted_products(width):
    columns = np.random.default_rng(0).random((width + 1, 2500), np.float32)
    expected = columns[1:].astype(float) * columns[0] @ columns[1:].T
    assert np.tril(gram(columns[1:], columns[0])) == pytest.approx(np.tril(expected), rel=1e-5)


def test_outlines_are_each_features_first_columns():
    dataset = messy(0)
    found = outlines(dataset.matrix.T.copy(), dataset.categorical)
    for each, cells in enumerate(dataset.matrix.T):
        parts = naive.encoded(cells, dataset.categorical[each], np.arange(len(cells)))
        first = np.c_[parts["line"], parts["levels"], np.zeros(len(cells))][:, :1]
        expected = np.c_[first, naive.smoothest(parts), np.zeros((len(cells), 3))][:, :4]
        assert pytest.approx(expected, abs=1e-5) == found[:, each].T


def test_the_shortlist_has_the_curve_and_the_pair(wide):
    gains = wide.prospects(1 << 399)[0]
    assert {wide.order[position] for position in np.argsort(-gains)[:2]} == {1, 2}


def test_the_strongest_are_those_with_the_most_evidence(wide):
    slopes = wide.fit(0).solution.slopes
    lines = [wide.encoded(1 << 399 - column)[0].line for column in range(400)]
    order = np.argsort([-evidence(line[:0], line, *slopes)[:, 1].max() for line in lines])
    kept = strongest(wide.dataset.matrix.T, wide.dataset.categorical, wide.family)
    assert len(kept) == 200
    assert set(order[:180]) < set(kept)


def test_the_best_duo_is_the_best_of_all_pairs():
    random = np.random.default_rng(0)
    X = random.normal(size=(200, 8))
    y, X[:, 5] = X[:, 5] + random.normal(size=200), X[:, 2] + X[:, 5] / 20
    likelihood = Likelihood(tables.read(X, y), None, None)
    (residuals,), (curvature,) = likelihood.fit(0).solution.slopes

    def square(*positions):
        lines = likelihood.glance.lines[list(positions)].astype(float)
        return lines @ residuals @ np.linalg.solve(lines * curvature @ lines.T, lines @ residuals)

    pairs = itertools.combinations(range(8), 2)
    expected, pair = max((square(a, b) - square(a) - square(b), (a, b)) for a, b in pairs)
    duo = likelihood.duos(0)[0]
    assert (duo.positions, duo.difference) == (pair, pytest.approx(expected, rel=0.02))


def test_a_copy_shows_no_difference_however_its_correlation_is_rounded():
    correlations = np.float32(1) + np.arange(100, dtype=np.float32)[None] * np.float32(2**-23)
    found, ones = np.zeros_like(correlations), np.ones(100, np.float32)
    duos._add_differences(correlations, ones, ones, found)
    assert found == pytest.approx(-1, abs=1e-3)

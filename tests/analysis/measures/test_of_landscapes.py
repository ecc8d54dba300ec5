import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from naive import measures as naive
from peers import graphflas_measures
from samplers.landscapes import Function, problems, sample, table

from benchmarks.enumeration import nk_table
from lonscope.analysis.measures import correlations, estimates, exact, walks
from lonscope.analysis.measures.values import OF_LANDSCAPES, as_row
from lonscope.model import LON
from lonscope.runtime.parallel import Workers
from lonscope.samplers.exhaustive.lattices import lattice_of
from lonscope.samplers.space import Space
from lonscope.settings import Settings


def nk(n, k):
    return table((n * nk_table(n, k)).tolist(), decimals=12)


def exactly(objective, **options):
    lattice = lattice_of(Space.of(objective.features, Settings.of(**options)))
    levels = objective.levels(lattice.score(objective, 0, lattice.space.count))
    return as_row(exact.measure(lattice, levels))


def estimated(objective, count=1000, best=None, **options):
    space = Space.of(objective.features, Settings.of(**options))
    squares = list(walks.draw(space, count, seed=0))
    assert all(space.allows(subset) for square in squares for subset in square)
    best = best or [max(filter(space.allows, range(2**space.n_features)), key=objective.score)]
    levels = walks.score(objective, squares, Workers(jobs=1))
    return as_row(estimates.measure(space, squares, levels, best))


@settings(max_examples=60)
@given(problems())
def test_exact_measures_equal_the_naive_ones(problem):
    objective, options, levels = problem
    row = exactly(objective, **options)
    expected = naive.of_landscape(levels, Space.of(objective.features, Settings.of(**options)).free)
    assert row.pop("estimated") == []
    assert row.pop("reasons").keys() == {name for name in expected if expected[name] is None}
    assert row == pytest.approx(expected, abs=1e-9)


def test_landscapes_that_are_known_by_hand():
    ones = exactly(Function(int.bit_count, 5))
    assert [ones[name] for name in OF_LANDSCAPES] == pytest.approx(
        [-1, 1 - 2 / 5, 0, 1, 0, 0, 0, 1, 0]
    )
    parity = exactly(Function(lambda subset: subset.bit_count() % 2, 5))
    assert (parity["autocorrelation"], parity["reciprocal_sign_epistasis"]) == (-1, 1)
    assert (parity["walsh_5"], parity["roughness_to_slope"]) == (1, None)


def test_exact_measures_equal_graphflas():
    from graphfla import analysis
    from graphfla.landscape import BooleanLandscape

    objective = nk(7, 3)
    bits = pd.DataFrame({str(bit): np.arange(2**7) >> bit & 1 == 1 for bit in range(7)})

    def theirs(objective):
        values = [objective.score(subset) for subset in range(2**7)]
        return BooleanLandscape().build_from_data(bits, values, verbose=False)

    landscape, lon = theirs(objective), LON.of(sample(objective), objective.features)
    expected = graphflas_measures(landscape, 7)
    ours = exactly(objective) | correlations.of_basins(lon)
    assert {name: ours[name] for name in expected} == pytest.approx(expected, abs=1e-9)
    walked = analysis.autocorrelation(landscape, walk_length=2000, walk_times=20, seed=0)
    assert ours["autocorrelation"] == pytest.approx(walked, abs=0.02)
    tied = Function(lambda subset: round(objective.score(subset), 1), 7)
    assert exactly(tied)["neutrality"] == analysis.neutrality(theirs(tied), threshold=0) > 0


@pytest.mark.parametrize("options", [{}, {"keep": ["x3"]}, {"max_features": 3}])
def test_estimates_lie_close_to_the_exact_values(options):
    rounded = nk(11, 2)
    rounded.decimals = 1
    levels = rounded.levels(rounded.score_range(0, 2**11))
    allowed = list(filter(Space.of(rounded.features, Settings.of(**options)).allows, range(2**11)))
    best = [subset for subset in allowed if levels[subset] == levels[allowed].max()]
    known, row = exactly(rounded, **options), estimated(rounded, 4000, best, **options)
    assert row["estimated"] == [name for name in OF_LANDSCAPES if known[name] is not None]
    for name in row["estimated"]:
        reach = (row[f"{name}_high"] - row[f"{name}_low"]) / 2
        assert abs(row[name] - known[name]) < 1.5 * reach < 0.08 * max(1, 2 * known[name]), name


def test_what_no_walk_met_is_not_ruled_out():
    row = estimated(nk(8, 2), 100)
    assert (row["neutrality"], row["neutrality_low"]) == (0, 0)
    assert row["neutrality_high"] == pytest.approx(0.03, abs=1e-4)


def test_an_estimate_that_cannot_be_had_says_why():
    wide = estimated(Function(int.bit_count, 300), 100, best=[2**300 - 1])
    assert wide["fitness_distance_correlation"] == pytest.approx(-1)
    assert "Too few walks" in wide["reasons"]["roughness_to_slope"]
    flat = estimated(Function(lambda _: 1.0, 4), 100)
    assert flat["estimated"] == ["neutrality"]
    failing = estimated(Function(lambda subset: subset if subset % 8 else np.nan, 6), 100, [63])
    assert failing["reasons"]["walsh_1"] == "Some subsets could not be scored."
    assert failing["magnitude_epistasis"] == 1

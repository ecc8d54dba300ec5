import math

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from naive import landscape as naive
from samplers.landscapes import Function, kappa_table, plain, problems, rugged, sample, table

from lonscope.errors import InputError
from lonscope.fitness.objective import FAILED
from lonscope.model import LON, Search
from lonscope.samplers import batches as cutting


def assert_exact(objective, levels, radius=2, **options):
    batches = sample(objective, sampler="exhaustive", escape_radius=radius, **options)
    lon, search = LON.of(batches, objective.features), Search.of(batches)
    basins, escapes = naive.exact(levels, len(objective.features), radius)
    found = {int(row.bits, 2): row for row in lon.optima.itertuples()}
    assert {s: (row.basin, row.level, row.returns, row.visits) for s, row in found.items()} == {
        s: (size, levels[s], escapes[s, s], 0) for s, size in basins.items()
    }
    assert {(int(e.source, 2), int(e.target, 2)): e.weight for e in lon.edges.itertuples()} == {
        pair: weight for pair, weight in escapes.items() if pair[0] != pair[1]
    }
    assert [int(bits, 2) for bits in search.front.bits] == naive.front(levels)
    assert search.evaluations == len(levels)
    assert search.failures == list(levels.values()).count(FAILED)
    assert sorted(objective.calls) == sorted(levels)


@settings(max_examples=60)
@given(problems(), st.sampled_from([1, 2, 3, 400]))
def test_equals_the_naive_network(problem, radius):
    objective, options, levels = problem
    assert_exact(objective, levels, radius, **options)


def test_a_cap_makes_a_wide_table_enumerable():
    objective = Function(lambda subset: subset % 1009 / 7, 200)
    keep = 1 << 196
    levels = {s: objective.level(s % 1009 / 7) for s in (keep | 1 << bit for bit in range(200))}
    assert_exact(objective, levels, keep="x3", max_features=2)


@pytest.mark.parametrize(
    ("name", "optima", "best", "strength", "basin"),
    [
        ("breast-cancer", 30, 1, 0.225217, 0.1738),
        ("zoo", 2588, 4, 0.050358, 0.0606),
        ("page-blocks", 11, 1, 0.151976, 0.0527),
        ("vowel", 42, 4, 0.498810, 0.4897),
        ("breast-w", 40, 3, 0.242257, 0.1973),
        ("heart-statlog", 135, 1, 0.061967, 0.0553),
        ("diabetes", 8, 1, 0.354037, 0.2344),
    ],
)
def test_the_landscapes_of_the_2019_paper(mostert_data, name, optima, best, strength, basin):
    objective = kappa_table(mostert_data, name)
    lon = LON.of(sample(objective, sampler="exhaustive"), objective.features)
    top = lon.optima[lon.optima.is_global]
    assert (len(lon.optima), len(top)) == (optima, best)
    inward = lon.edges.weight[lon.edges.target.isin(top.bits)]
    assert inward.sum() / lon.edges.weight.sum() == pytest.approx(strength, abs=1e-6)
    assert top.basin.sum() / lon.optima.basin.sum() == pytest.approx(basin, abs=1e-4)


def test_batches_hold_whole_sources_and_resume():
    objective = rugged(13)
    batches = sample(objective)
    assert [batch.index for batch in batches] == list(range(len(batches))) != [0]
    assert all(abs(len(batch.edges) - 20_000) < 1_000 for batch in batches[:-1])
    sources = [bits for b in batches for bits in set(b.optima.bits.iloc[b.edges.source])]
    assert len(sources) == len(set(sources))
    assert plain(sample(objective, done={0, 2})) == plain([batches[1], *batches[3:]])
    assert plain(sample(rugged(13, compiled=True), jobs=3)) == plain(batches)


@pytest.mark.parametrize("options", [{}, {"sampler": "ils", "patience": 3}])
@pytest.mark.parametrize("rows", [1, 7, 20_000])
def test_split_folds_into_the_same_network(monkeypatch, options, rows):
    objective = rugged(7)
    lon = LON.of(sample(objective, **options), objective.features)
    monkeypatch.setattr(cutting, "BATCH_ROWS", rows)
    again = LON.of(cutting.split(lon), objective.features)
    pd.testing.assert_frame_equal(again.optima, lon.optima)
    pd.testing.assert_frame_equal(again.edges, lon.edges)


def test_split_takes_a_network_without_edges():
    objective = table([0, 1])
    (batch,) = cutting.split(LON.of(sample(objective), objective.features))
    assert (list(batch.optima.bits), list(batch.optima.basin), len(batch.edges)) == (["1"], [2], 0)


def test_a_flat_landscape_is_refused_for_its_edges():
    with pytest.raises(InputError, match=r"131,072 optima and about 20 million edges.*ils"):
        sample(Function(lambda _: 1.0, 17), sampler="exhaustive")


def test_what_cannot_end_within_the_time_limit_is_refused_up_front():
    objective = rugged(12, delay=0.02)
    with pytest.raises(InputError, match=r"time limit leaves the search 5 s.*sampler='ils'"):
        sample(objective, sampler="exhaustive", time_limit=5)
    assert len(objective.calls) < 10


@pytest.mark.parametrize("sampler", ["ils", "exhaustive"])
@pytest.mark.parametrize(
    ("value", "message"),
    [(math.nan, "failed to score"), (math.inf, "failed to score"), (-1e15, "decimals=")],
)
def test_scores_that_cannot_be_used_are_explained(sampler, value, message):
    with pytest.raises(InputError, match=message):
        sample(Function(lambda _: value, 5), sampler=sampler)

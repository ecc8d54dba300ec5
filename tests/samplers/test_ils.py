import math
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from naive import landscape as naive
from samplers.landscapes import Function, kappa_table, plain, problems, rugged, sample, table

from lonscope import samplers
from lonscope.fitness.objective import FAILED
from lonscope.model import LON, Search, to_bits, to_subset
from lonscope.runtime.parallel import Workers
from lonscope.samplers import scores
from lonscope.samplers.ils.moves import Flips
from lonscope.samplers.space import Space
from lonscope.settings import Settings


def planted(n_features, columns):
    """Each of these columns adds one, and any other costs a little."""
    wanted = to_subset(columns, n_features)
    return Function(lambda s: (s & wanted).bit_count() - (s & ~wanted).bit_count() / 8, n_features)


@given(problems())
def test_runs_follow_the_rules(problem):
    objective, options, levels = problem
    batches = sample(objective, sampler="ils", runs=4, patience=5, **options)
    for batch in batches:
        path = [int(bits, 2) for bits in batch.path]
        assert all(naive.climb(s, len(objective.features), levels) == s for s in path)
        assert list(batch.optima.level) == [levels[s] for s in path]
        assert FAILED not in list(batch.optima.level)
        ranks = [(levels[s], -s.bit_count()) for s in path]
        assert all(before < after for before, after in pairwise(ranks))
        steps = [[row, row + 1, 1] for row in range(len(path) - 1)]
        assert batch.edges.to_numpy().tolist() == steps
        asked = {subset: levels[subset] for subset in batch.scored.tolist()}
        assert [int(bits, 2) for bits, _ in batch.front] == naive.front(asked)
        assert batch.failed.tolist() == [s for s, level in asked.items() if level == FAILED]
    assert len(objective.calls) == Search.of(batches).evaluations


def test_on_one_hill_every_escape_returns():
    lon = LON.of(sample(planted(20, [1, 5]), runs=3, patience=7), range(20))
    (row,) = lon.optima.itertuples()
    assert (row.bits, row.fitness, row.visits, row.returns) == ("010001" + "0" * 14, 2, 3, 21)
    assert math.isnan(row.basin)


def test_a_smaller_equal_is_accepted_but_does_not_renew_patience():
    batches = sample(Function(lambda _: 0.0, 40), patience=3, flips=1)
    assert max(len(batch.path) for batch in batches) == 4


def test_a_run_depends_on_the_seed_and_its_index_alone(monkeypatch):
    options = {"sampler": "ils", "runs": 6, "patience": 10}
    expected = plain(sample(rugged(10), **options))
    assert plain(sample(rugged(10), **options, seed=1)) != expected
    assert plain(sample(rugged(10, compiled=True), **options, jobs=3)) == expected
    assert plain(sample(rugged(10), **options, done={0, 1, 4})) == [expected[i] for i in (2, 3, 5)]
    assert plain(sample(rugged(10), **options | {"runs": 2})) == expected[:2]
    assert sample(rugged(10), **options, done=set(range(6))) == []
    monkeypatch.setattr(scores, "_CACHE_BYTES", 1000)
    forgetful = rugged(10)
    assert plain(sample(forgetful, **options)) == expected
    assert len(forgetful.calls) > len(set(forgetful.calls))


@pytest.mark.parametrize(
    "name",
    ["breast-cancer", "zoo", "page-blocks", "vowel", "breast-w", "heart-statlog", "diabetes"],
)
def test_every_sampled_optimum_is_a_true_one(mostert_data, name):
    objective = kappa_table(mostert_data, name)
    exact, sampled = (
        LON.of(sample(objective, sampler=sampler), objective.features).optima.set_index("bits")
        for sampler in ("exhaustive", "ils")
    )
    assert sampled.level.to_dict().items() <= exact.level.to_dict().items()
    assert sampled.level.max() == exact.level.max()


def test_constraints_hold_for_every_subset_of_a_wide_table():
    objective = planted(200, [3, 70, 131, 199])
    batches = sample(objective, keep="X9", max_features=5, runs=5)
    assert all(s >> 190 & 1 and s.bit_count() <= 5 for s in objective.calls)
    best = to_bits(to_subset([3, 9, 70, 131, 199], 200), 200)
    assert {batch.path[-1] for batch in batches} == {best}
    assert Search.of(batches).evaluations == len(objective.calls)


def test_a_search_at_the_cap_moves_by_swaps():
    weights = np.random.default_rng(0).permutation(30) + 1.0
    objective = Function(lambda s: sum(w for bit, w in enumerate(weights) if s >> bit & 1), 30)
    lon = LON.of(sample(objective, max_features=3, runs=5), objective.features)
    assert set(lon.optima["size"]) == {3}
    assert lon.optima.fitness.max() == 30 + 29 + 28


@pytest.mark.parametrize(("n_features", "flips"), [(30, 3), (500, 4), (3, 2), (1, 1)])
def test_a_perturbation_flips_distinct_features(n_features, flips):
    moves = Flips(Space(n_features, 0, n_features), Settings(), 0)
    for _ in range(50):
        subset = moves.start()
        assert (subset ^ moves.perturb(subset)).bit_count() == flips
        assert n_features <= 100 or subset.bit_count() <= 20


def test_a_run_that_finds_no_score_is_complete_and_empty():
    objective = Function(lambda subset: 1.0 if subset == 77 else math.nan, 8)
    batches = sample(objective, sampler="ils", runs=12, patience=2)
    assert [batch.index for batch in batches if batch.complete] == list(range(12))
    assert {batch.path for batch in batches} == {(), (to_bits(77, 8),)}
    assert list(LON.of(batches, objective.features).optima.level) == [10**6]


@pytest.mark.parametrize("jobs", [1, 2])
def test_the_time_limit_cuts_runs_short(jobs):
    options = {"sampler": "ils", "patience": 10**9, "time_limit": 0.4, "jobs": jobs}
    batches = sample(rugged(10, compiled=True), **options)
    assert 1 <= len(batches) <= jobs
    assert all(batch.path and not batch.complete for batch in batches)


def test_the_time_limit_waits_for_the_first_optimum_only():
    (batch,) = sample(rugged(10, delay=0.001), time_limit=1e-6)
    assert batch.path == sample(rugged(10), sampler="ils", runs=1)[0].path[:1]
    assert not batch.complete
    assert sample(rugged(10), time_limit=1e-6, done={0}) == []


def test_a_score_that_outlasts_the_limit_is_the_only_one(monkeypatch):
    monkeypatch.setattr("lonscope.samplers.ils.one_run._OVERTIME", 0.05)
    objective = rugged(10, delay=0.1)
    (batch,) = sample(objective, sampler="ils", time_limit=0.01)
    assert (len(objective.calls), batch.is_climbing) == (1, True)


def test_a_long_search_is_announced(capsys):
    settings = Settings(sampler="ils", runs=1000, time_limit=0.01)
    list(samplers.sample(rugged(14, delay=0.02), settings, Workers(1)))
    said = capsys.readouterr().err
    assert "Expected time for 1,000 runs: about" in said
    assert "minutes. The time limit ends it after 0.01 s." in said
    assert "ended the search with 0 of 1000 runs complete" in said


def test_everything_kept_leaves_one_optimum():
    batches = sample(table([0, 1, 2, -3]), sampler="ils", keep=["x0", "x1"], runs=2)
    assert [batch.path for batch in batches] == [("11",), ("11",)]

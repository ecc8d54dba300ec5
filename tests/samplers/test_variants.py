"""Snowballs, ILS's other rules, and basin-transition edges."""

from collections import Counter

import pytest
from hypothesis import given
from naive import landscape as naive
from samplers.landscapes import plain, problems, rugged, sample, table

from lonscope import samplers
from lonscope.analysis.answer import conclusion
from lonscope.errors import InputError
from lonscope.model import LON
from lonscope.samplers.exhaustive import basins
from lonscope.settings import Settings


def weights(batches, objective):
    """By (source, target), with the returns as loops."""
    lon = LON.of(batches, objective.features)
    moves = {(e.source, e.target): e.weight for e in lon.edges.itertuples()}
    moves |= {(o.bits, o.bits): o.returns for o in lon.optima.itertuples()}
    return Counter({(int(a, 2), int(b, 2)): weight for (a, b), weight in moves.items()})


@given(problems())
def test_basin_edges_count_the_flips_between_basins(problem):
    objective, options, levels = problem
    n_features = len(objective.features)
    ends = {subset: naive.climb(subset, n_features, levels) for subset in levels}
    optima = naive.exact(levels, n_features, 1)[0]
    assert weights(sample(objective, edges="basin", **options), objective) == Counter(
        (ends[subset], ends[neighbour])
        for subset in levels
        for neighbour in naive.neighbours(subset, n_features, levels)
        if ends[subset] in optima and ends[neighbour] in optima
    )


def test_too_many_basin_edges_are_refused(monkeypatch):
    monkeypatch.setattr(basins, "MOST_EDGES", 50)
    with pytest.raises(InputError, match="Leave out edges='basin'"):
        sample(rugged(8), edges="basin")


@pytest.mark.parametrize("sampler", ["ils", "snowball"])
def test_best_improvement_makes_the_escapes_of_an_enumeration(sampler):
    objective = table([subset * 7919 % 1021 for subset in range(512)])
    exact = weights(sample(objective), objective).keys()
    options = {"sampler": sampler, "runs": 3} | ({"transitions": "all"} if sampler == "ils" else {})
    assert weights(sample(objective, improvement="best", **options), objective).keys() <= exact
    assert not weights(sample(objective, **options), objective).keys() <= exact


@given(problems())
def test_all_transitions_add_the_rejected_ones_to_the_same_runs(problem):
    objective, options, levels = problem
    options |= {"sampler": "ils", "runs": 3, "patience": 5}
    accepted, every = (sample(objective, transitions=t, **options) for t in ("accepted", "all"))
    assert [batch.path for batch in every] == [batch.path for batch in accepted]
    accepted, every = weights(accepted, objective), weights(every, objective)
    assert accepted <= every
    for source, target in every - accepted:
        assert naive.climb(target, len(objective.features), levels) == target != source
        assert (levels[target], source.bit_count()) <= (levels[source], target.bit_count())


def test_a_rejected_escape_counts_as_a_try():
    objective = table([subset * 7919 % 1021 for subset in range(512)])
    (batch,) = sample(objective, transitions="all", runs=1, patience=40)
    last, moves = int(batch.path[-1], 2), weights([batch], objective)
    assert sum(weight for (source, _), weight in moves.items() if source == last) == 40


@given(problems())
def test_a_snowball_finds_only_optima(problem):
    objective, options, levels = problem
    batches = sample(objective, sampler="snowball", runs=2, escapes=3, **options)
    optima = {int(bits, 2) for batch in batches for bits in batch.optima.bits}
    assert optima <= naive.exact(levels, len(objective.features), 1)[0].keys()


def test_a_snowball_goes_two_escapes_deep_along_its_walk():
    objective = rugged(12)
    (one,) = sample(objective, sampler="snowball", runs=1, steps=1, escapes=6)
    first, moves, tries = int(one.optima.bits[0], 2), weights([one], objective), Counter()
    for (source, _), weight in moves.items():
        tries[source] += weight
    neighbours = {target for source, target in moves if source == first}
    assert +tries == dict.fromkeys({first, *neighbours}, 6)
    longer = sample(objective, sampler="snowball", runs=3, steps=4, escapes=6)
    assert moves < weights(longer[:1], objective)
    options = {"sampler": "snowball", "runs": 3, "steps": 4, "escapes": 6}
    assert plain(sample(rugged(12, compiled=True), jobs=2, done={1}, **options)) == plain(
        longer[::2]
    )


@pytest.mark.parametrize(
    ("n_features", "variant", "sampler"),
    [
        (4, {"improvement": "best"}, "ils"),
        (4, {"steps": 9}, "snowball"),
        (15, {"edges": "basin"}, "exhaustive"),
    ],
)
def test_a_variant_chooses_its_sampler(n_features, variant, sampler):
    assert samplers.plan(rugged(n_features), Settings.of(**variant)).sampler == sampler


def test_a_variant_that_would_do_nothing_is_refused():
    with pytest.raises(InputError, match="edges= belongs to the sampler exhaustive"):
        samplers.plan(rugged(4), Settings.of(sampler="ils", edges="basin"))
    for options in ({"sampler": "snowball"}, {"transitions": "all"}):
        with pytest.raises(InputError, match="select has a search of its own"):
            conclusion.plan(rugged(4), Settings.of(**options))

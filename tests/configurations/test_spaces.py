"""A user's function over variables and over permutations."""

import itertools
import math

import numpy as np
import pandas as pd
import pytest

import lonscope
from lonscope import InputError, Permutations
from lonscope.fitness.configured import ConfigurationObjective, codes_of
from lonscope.samplers.ils.one_run import moves_of
from lonscope.settings import Settings

SPACE = {"depth": [8, 2, 4, 6, None], "kind": ["a", "b, c", (1, 2)], "on": [True, False], "k": [1]}
TOWNS = np.random.default_rng(0).random((8, 2))


def rugged(configuration):
    codes = [values.index(configuration[name]) for name, values in SPACE.items()]
    return np.random.default_rng(codes).random()


def length(tour):
    return np.linalg.norm(TOWNS[tour] - TOWNS[np.roll(tour, 1)], axis=1).sum()


def test_a_small_space_is_enumerated_as_its_table_would_be(name):
    study = lonscope.run(objective=rugged, space=SPACE, decimals=11, name=name)
    rows = [dict(zip(SPACE, values, strict=True)) for values in itertools.product(*SPACE.values())]
    table = pd.DataFrame(rows).assign(f=list(map(rugged, rows)))
    other = lonscope.run(table, fitness="f", decimals=11, name=f"{name} table")
    ours, theirs = (each.lon().ranked()[["fitness", "basin"]] for each in (study, other))
    assert ours.to_numpy().tolist() == theirs.to_numpy().tolist()
    assert study.metrics() == other.metrics() and study.summary()["sampler"] == "exhaustive"
    for measure in ("autocorrelation", "sign_epistasis", "walsh_2"):
        assert lonscope.load(name).measures()[measure] == pytest.approx(other.measures()[measure])
    assert study.table("variables").loss.tolist() == pytest.approx(other.table("variables").loss)


@pytest.mark.parametrize("sampler", ["ils", "snowball"])
def test_a_sampler_finds_only_true_optima_and_the_best(sampler):
    asked = {"objective": rugged, "space": SPACE, "minimise": True, "store": False}
    exact = lonscope.run(**asked).lon().ranked()
    found = lonscope.run(**asked, sampler=sampler, runs=5, escapes=5 if sampler != "ils" else 30)
    sampled = found.lon().ranked()
    assert set(sampled.bits) <= set(exact.bits) and sampled.bits.iloc[0] == exact.bits.iloc[0]
    assert sampled.fitness.iloc[0] == exact.fitness.min() > 0


@pytest.mark.parametrize("moves", ["swap", "2-opt"])
@pytest.mark.parametrize("cyclic", [False, True])
def test_the_moves_of_a_permutation_are_all_its_neighbours(moves, cyclic):
    def same(order):
        turns = [order[k:] + order[:k] for k in range(len(order))]
        return min(turns + [turn[::-1] for turn in turns]) if cyclic else order

    objective = ConfigurationObjective(sum, Permutations(6, moves, cyclic), False, None)
    draws = moves_of(objective, Settings())
    key, wanted = draws.start(), set()
    order = tuple(codes_of(key, 6))
    for a, b in itertools.combinations(range(6), 2):
        middle = order[a + 1 : b] if moves == "swap" else order[a + 1 : b][::-1]
        wanted.add(same((*order[:a], order[b], *middle, order[a], *order[b + 1 :])))
    found = {tuple(codes_of(key ^ flip, 6)) for flip in draws.order(key)}
    assert found - {order} == wanted - {order} and same(order) == order
    assert objective.key_of(objective.id_of(key)) == key
    assert same(moved := tuple(codes_of(draws.perturb(key), 6))) == moved


@pytest.mark.parametrize("sampler", ["ils", "snowball"])
def test_the_shortest_tour_is_one_optimum(sampler):
    space = Permutations(8, "2-opt", cyclic=True)
    options = {"sampler": sampler, "runs": 3, "minimise": True, "store": False}
    study = lonscope.run(objective=length, space=space, **options)
    shortest = min(length([0, *rest]) for rest in itertools.permutations(range(1, 8)))
    best = study.summary()["best"]
    assert best["fitness"] == pytest.approx(shortest) and study.lon().optima.is_global.sum() == 1
    assert len(best["features"]) == 8 and len(study.lon().features) == math.comb(8, 2)


def test_more_runs_extend_a_study_into_that_of_one_longer_search(database, name, capsys):
    weights = np.random.default_rng(0).random((7, 7, 7, 7))

    def assigned(order):
        places = np.array(["abcdefg".index(item) for item in order])
        return weights[range(7), places][:, range(7), places].sum()

    asked = {"objective": assigned, "space": Permutations("abcdefg"), "patience": 5}
    lonscope.run(**asked, runs=2, name=name)
    study = lonscope.run(**asked, runs=5, name=name)
    assert "Going on from the 2 stored batches" in capsys.readouterr().err
    whole = lonscope.run(**asked, runs=5, name=f"{name} whole", jobs=1)
    pd.testing.assert_frame_equal(study.lon().optima, whole.lon().optima)
    assert study.lon().edges.equals(whole.lon().edges) and len(study.lon().edges) > 1
    assert "only sampled" in study.measures()["reasons"]["neutrality"]
    with pytest.raises(InputError, match="differs"):
        lonscope.run(**asked | {"space": Permutations("abcdefg", "2-opt")}, runs=5, name=name)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"space": {"a": [1, 1]}}, "none twice"),
        ({"space": {"a": ["x", "x, b=1"], "b": ["1", "1, b=1"]}}, "would read as 'x'"),
        ({"space": {"a": 3}}, "a list of values for 'a'"),
        ({"space": [1, 2]}, "or lonscope.Permutations"),
        ({"space": SPACE, "keep": "on"}, "keep= does not apply with space="),
        ({"space": SPACE, "features": "ab"}, "in place of features="),
        ({"space": Permutations(5), "sampler": "exhaustive"}, "no permutations"),
        ({"features": "ab", "minimise": True}, "with space="),
    ],
)
def test_mistakes_are_named(options, message):
    with pytest.raises(InputError, match=message):
        lonscope.run(objective=len, store=False, **options)


def test_permutations_are_checked():
    for arguments, message in (
        (["aab"], "none twice"),
        ([10**9], "to 200"),
        ([["a", "b", "a, b"]], "would read as 'a'"),
        ([5, "2opt"], "2-opt"),
    ):
        with pytest.raises(InputError, match=message):
            Permutations(*arguments)

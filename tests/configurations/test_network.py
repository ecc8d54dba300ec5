"""The exact network of a table of configurations."""

import itertools
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from naive.configurations import Table
from peers import graphflas_measures

import lonscope
from benchmarks.configurations import nk_frame
from benchmarks.enumeration import nk_table
from lonscope import samplers
from lonscope.analysis.measures import correlations, grids
from lonscope.fitness.evaluated import EvaluatedObjective
from lonscope.model import LON
from lonscope.runtime.parallel import Workers
from lonscope.samplers.exhaustive import basins, tables
from lonscope.settings import Settings
from lonscope.variables import Trials, Variable, Variables


@st.composite
def naive_tables(draw):
    """With ties, failures and gaps."""
    sizes = [*draw(st.lists(st.integers(1, 4), max_size=2)), draw(st.integers(2, 5))]
    ordered = [draw(st.booleans()) for _ in sizes]
    random = np.random.default_rng(draw(st.integers(0, 999)))
    levels, share = draw(st.sampled_from([3, 1000])), draw(st.sampled_from([1, 1, 0.7]))
    every = list(itertools.product(*map(range, sizes)))
    kept = every[:2] + [each for each in every[2:] if random.random() < share]
    fitness = {c: None if random.random() < 0.1 else int(random.integers(levels)) for c in kept}
    return Table(fitness | {every[0]: 1}, ordered), sizes


def evaluated(naive, sizes):
    each = zip("abc", sizes, naive.ordered, strict=False)
    variables = Variables(tuple(Variable(n, list("vwxyz"[:k]), o) for n, k, o in each))
    codes, scores = np.array(list(naive.fitness))[::-1], np.array([*naive.fitness.values()])[::-1]
    return EvaluatedObjective(Trials(variables, codes.T, scores[:, None] * 1.0, "f"), False, None)


@settings(max_examples=150)
@given(naive_tables(), st.sampled_from([1, 2, 3, "basin"]))
def test_basins_and_edges_equal_the_naive_ones(drawn, edges):
    naive, table = drawn[0], evaluated(*drawn)
    options = {"edges": edges} if edges == "basin" else {"escape_radius": edges}
    lon = LON.of(samplers.sample(table, Settings(**options), Workers(1)), ())
    codes = {bits: tuple(table.search_space.codes(bits)) for bits in lon.optima.bits}
    assert dict(zip(codes.values(), lon.optima.basin, strict=True)) == naive.basins()
    assert lon.optima.fitness.tolist() == [naive.fitness[each] for each in codes.values()]
    found = Counter({(codes[a], codes[b]): w for a, b, w, _ in lon.edges.to_numpy()})
    found.update({(codes[a], codes[a]): n for a, n in lon.optima[["bits", "returns"]].to_numpy()})
    assert +found == (naive.borders() if edges == "basin" else naive.escapes(edges))


@given(naive_tables())
def test_pairs_squares_and_distances_equal_the_naive_ones(drawn):
    naive, table = drawn[0], evaluated(*drawn)
    grid, rows = tables.landscape_of(table).grid, sorted(naive.fitness)

    def named(parts):
        return sorted(tuple(rows[n] for n in column) for part in parts for column in part.T)

    assert named(grid.pairs()) == sorted((a, b) for a in rows for b in naive.neighbours(a) if a < b)
    # Either of a square's two sides may come first.
    squares = [min(each, each[2:] + each[:2]) for each in named(grid.squares())]
    assert sorted(squares) == sorted(naive.squares())
    best = [each for each in rows if naive.fitness[each] == max(naive.fitness.values())]
    distances = grids._distances(grid, np.array([each in best for each in rows]))
    assert distances.tolist() == [min(naive.distance(a, b) for b in best) for a in rows]


@pytest.mark.parametrize("edges", ["escape", "basin"])
def test_on_bits_it_equals_the_enumeration_of_subsets(database, name, edges):
    values, names = nk_table(8, 3).round(2), list("abcdefgh")
    frame = pd.DataFrame(itertools.product([0, 1], repeat=8), columns=names).assign(y=values)
    places = 2 ** np.arange(8)[::-1]
    function = {"objective": lambda bits: values[bits @ places], "features": names}
    ours = lonscope.run(frame.sample(frac=1, random_state=0), fitness="y", edges=edges, name=name)
    theirs = lonscope.run(**function, edges=edges, name=f"{name} of bits")
    columns = ["bits", "fitness", "basin", "returns", "is_global", "plateau", "is_sink"]
    pd.testing.assert_frame_equal(ours.lon().optima[columns], theirs.lon().optima[columns])
    pd.testing.assert_frame_equal(ours.lon().edges, theirs.lon().edges)
    measured, wanted = ours.measures(), theirs.measures()
    for nested in ("reasons", "estimated"):
        assert measured.pop(nested) == wanted.pop(nested)
    assert measured | {"study": 0} == pytest.approx(wanted | {"study": 0}, abs=1e-9)


@pytest.mark.parametrize("kind", ["categorical", "ordinal"])
def test_on_categories_and_numbers_it_equals_graphfla(kind):
    from graphfla.landscape import Landscape

    frame = nk_frame(4, 2)
    if kind == "ordinal":
        frame = frame.assign(x0=frame.x0.map(ord), x2=frame.x2.map(ord))
    X = frame.drop(columns="fitness")
    kinds = dict.fromkeys(X, "categorical") | {"x0": kind, "x2": kind}
    landscape = Landscape().build_from_data(X, frame.fitness, data_types=kinds, verbose=False)
    study = lonscope.run(frame, fitness="fitness", store=False, analyses=False)
    lon, data = study.lon(), landscape.get_data()
    assert sorted(lon.optima.fitness) == pytest.approx(sorted(data.fitness[data.is_lo]), abs=1e-9)
    expected = graphflas_measures(landscape, 4)
    table = study._problem.objective
    ours = grids.measure(tables.landscape_of(table).grid, table.all_levels, table.values)
    ours |= correlations.of_basins(lon)
    assert {name: ours[name] for name in expected} == pytest.approx(expected, abs=1e-9)
    if kind == "categorical":
        peer = landscape.get_lon(mlon=False, min_edge_freq=0, verbose=False)
        # GraphFLA counts the escapes of exactly two moves, and lonscope those of one too.
        short = lonscope.run(frame, fitness="fitness", escape_radius=1, store=False).lon()
        both, one = (each.edges.set_index(["source", "target"]).weight for each in (lon, short))
        assert sorted(filter(None, both.sub(one, fill_value=0))) == sorted(peer.es["weight"])


def test_a_space_too_large_to_number_has_the_same_network():
    frame = nk_frame(4, 2)
    wide = frame.x0 + frame.x1 + frame.x2 + frame.x3 + "A" * 70
    singles = ["AAAA" + "A" * place + "C" + "A" * (69 - place) for place in range(70)]
    long = pd.DataFrame({"s": [*wide, *singles], "fitness": [*frame.fitness, *[-1.0] * 70]})
    ours, theirs = (lonscope.run(t, fitness="fitness", store=False).lon() for t in (long, frame))
    assert ours.optima.fitness.tolist() == theirs.optima.fitness.tolist()
    assert ours.optima.basin.sum() == 256 + 70
    assert ours.optima.bits[0].startswith("s=") and len(ours.optima.bits[0]) == 76


def test_costs_of_any_magnitude_are_told_apart():
    losses = [1e30, 3e-15, 1e-15, 2e-15, 0.1 + 0.2, 0.3, 7.0]
    frame = pd.DataFrame({"x": range(7), "loss": losses})
    lon = lonscope.run(frame, fitness="loss", minimise=True, store=False).lon()
    assert lon.ranked()[["bits", "fitness"]].to_numpy().tolist() == [["x=2", 1e-15], ["x=5", 0.3]]


def test_where_the_usual_escapes_are_too_many_they_are_one_move(monkeypatch, capsys):
    frame = nk_frame(7, 6)
    short = lonscope.run(frame, fitness="fitness", escape_radius=1, store=False, analyses=False)
    monkeypatch.setattr(basins, "MOST_EDGES", 2 * len(short.lon().edges))
    study = lonscope.run(frame, fitness="fitness", store=False, analyses=False)
    assert "an escape is one move" in capsys.readouterr().err
    pd.testing.assert_frame_equal(study.lon().edges, short.lon().edges)


def test_more_configurations_than_a_code_can_count():
    frame = pd.DataFrame(itertools.product(range(300), range(300)), columns=["x", "y"])
    frame["f"] = -abs(frame.x - 280) - abs(frame.y - 7)
    lon = lonscope.run(frame, fitness="f", categorical="x", store=False, analyses=False).lon()
    assert lon.optima[["bits", "basin"]].to_numpy().tolist() == [["x=280, y=7", 90_000]]

import math
import uuid
from concurrent.futures import ThreadPoolExecutor

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from naive import structure as naive
from pandas.testing import assert_frame_equal
from stored import ESCAPES, OPTIMA, ask, batch, contents, store, store_example

import lonscope
from lonscope import loader
from lonscope.model import LON
from lonscope.queries.structure import Structure


def test_hand_counted_metrics(database, name):
    assert store_example(database, name) == pytest.approx(
        {
            "optima": 8,
            "edges": 9,
            "global_optima": 4,
            "optima_density": 0.5,
            "compressed_optima": 5,
            "neutral_proportion": 3 / 8,
            "global_strength": 5 / 20,
            "funnels": 3,
            "global_funnels": 2,
            "global_basin": 8 / 16,
            "global_log_basin": math.log(8) / math.log(96),
        }
    )
    leads = ask(
        database,
        "MATCH (a:Plateau {study: $study})-[l:LEADS_TO]->(b) RETURN a.id, b.id, l.weight",
        study=name,
    )
    assert {tuple(row.values()) for row in leads} == {
        ("1000", "0001", 2),
        ("0110", "1000", 1),
        ("0110", "1110", 4),
    }


def test_computing_the_structure_again_changes_nothing(database, name):
    store_example(database, name)
    before = contents(database, name)
    store_example(database, name)
    assert contents(database, name) == before


def test_a_lone_optimum(database, name):
    metrics = store(database, name, [batch(0, {"0101": 3}, {})])
    assert (metrics["optima"], metrics["edges"], metrics["funnels"]) == (1, 0, 1)
    assert metrics["global_strength"] is metrics["global_basin"] is None


@st.composite
def batches(draw):
    """Overlapping parts of one landscape with many ties, in any order and with repeats."""
    subsets = st.text("01", min_size=4, max_size=4)
    levels = draw(st.dictionaries(subsets, st.integers(-2, 2), min_size=1))
    known = draw(st.booleans())
    parts = []
    for index in range(draw(st.integers(1, 4))):
        members = draw(st.lists(st.sampled_from(sorted(levels)), min_size=1, unique=True))
        pairs = st.tuples(st.sampled_from(members), st.sampled_from(members))
        escapes = {(a, b): draw(st.integers(1, 3)) for a, b in draw(st.lists(pairs)) if a != b}
        basins = {bits: draw(st.integers(1, 5)) for bits in members} if known else None
        parts.append(batch(index, {bits: levels[bits] for bits in members}, escapes, basins))
    return draw(st.permutations(parts + draw(st.lists(st.sampled_from(parts), max_size=2))))


def assert_equals_oracle(database, name, parts, features):
    metrics = store(database, name, parts, features)
    expected, stored = LON.of(parts, features), lonscope.load(name).lon()
    assert_frame_equal(stored.optima[expected.optima.columns], expected.optima, check_dtype=False)
    assert_frame_equal(stored.edges, expected.edges, check_dtype=False)

    graph, optima = expected.to_networkx(), stored.optima.set_index("bits")
    assert metrics == pytest.approx(naive.metrics(graph))
    assert optima.plateau.to_dict() == naive.plateaus(graph)
    assert optima.funnel.to_dict() == naive.funnels(graph)
    pagerank = nx.pagerank(graph, tol=1e-12, max_iter=1000)
    assert optima.pagerank.to_dict() == pytest.approx(pagerank, abs=1e-7)
    query = "MATCH (o:Optimum {study: $study}) WHERE o.reach IS NOT NULL RETURN o.bits, o.reach"
    reach = dict(row.values() for row in ask(database, query, study=name))
    assert reach == pytest.approx(naive.reach(graph))


@settings(max_examples=8)
@given(batches())
def test_any_batches_give_the_naive_graph(database, parts):
    assert_equals_oracle(database, uuid.uuid4().hex, parts, "abcd")


def grouped_landscape(seed):
    """Four groups of 60 optima, with most escapes inside a group."""
    random = np.random.default_rng(seed)
    bits = [f"{number:08b}" for number in range(240)]
    levels = dict(zip(bits, random.integers(0, 30, 240).tolist(), strict=True))
    pairs = [(a, b) for a, b in random.integers(0, 240, (8000, 2)) if a != b]
    kept = [(a, b) for a, b in pairs if a % 4 == b % 4 or random.random() < 0.02]
    return levels, {(bits[a], bits[b]): int(random.integers(1, 9)) for a, b in kept}


def test_a_larger_landscape_equals_the_oracle(database, name):
    assert_equals_oracle(database, name, [batch(0, *grouped_landscape(1))], "abcdefgh")


def test_leiden_finds_the_groups_whatever_the_order_of_writing(database, name):
    levels, escapes = grouped_landscape(2)
    backwards = dict(reversed(levels.items())), dict(reversed(escapes.items()))
    with ThreadPoolExecutor() as pool:  # which also shows that two analyses can run at once
        jobs = [
            pool.submit(store, database, f"{name}{index}", [batch(0, *landscape)], "abcdefgh")
            for index, landscape in enumerate([(levels, escapes), backwards])
        ]
    assert jobs[0].result() == jobs[1].result()
    assert contents(database, f"{name}0") == contents(database, f"{name}1")
    optima = lonscope.load(f"{name}0").lon().optima
    found = {frozenset(group) for _, group in optima.groupby("community").bits}
    assert found == {frozenset(list(levels)[group::4]) for group in range(4)}


def test_a_projection_is_dropped_after_an_error(database, name):
    def projections():
        return ask(database, "CALL gds.graph.list() YIELD graphName RETURN graphName")

    store(database, name, [batch(0, OPTIMA, ESCAPES)])
    assert projections() == []
    with loader.claim(database, name) as writer:
        structure = Structure(writer)
        with pytest.raises(lonscope.DatabaseError), structure.projected("escapes") as graph:
            assert len(projections()) == 1
            structure.gds.page_rank.stream(graph, relationship_weight_property="missing")
    assert projections() == []


@pytest.mark.slow
def test_memory_does_not_grow_with_optima_squared(database, name):
    """Neo4j charges a list to every buffered row that holds it, which would take gigabytes here."""
    bits = [f"{number:014b}" for number in range(2**14)]
    levels = dict(zip(bits, range(len(bits)), strict=True))
    escapes = {(each, bits[-1]): 1 for each in bits[:-1]}
    metrics = store(database, name, [batch(0, levels, escapes)], "abcdefghijklmn")
    assert (metrics["optima"], metrics["edges"], metrics["funnels"]) == (2**14, 2**14 - 1, 1)

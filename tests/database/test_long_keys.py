"""Text that is longer than the 8,160 bytes which an index key holds."""

import numpy as np
import pandas as pd
import pytest
from stored import ask, batch, contents, store

import lonscope
from lonscope import loader
from lonscope.settings import LONGEST_NAME
from lonscope.tables.table import MAX_COLUMNS

#: As versions 1 and 2 made it.
ON_BITS = "CREATE CONSTRAINT lonscope_optimum FOR (o:Optimum) REQUIRE (o.study, o.bits) IS UNIQUE"
#: Each character takes four bytes.
LONGEST = "𝔁" * LONGEST_NAME


def constraints(database):
    return {row["name"] for row in ask(database, "SHOW CONSTRAINTS YIELD name")}


@pytest.fixture
def longest(database):
    """The longest name, whose study is deleted, as it would stand against ``ON_BITS``."""
    yield LONGEST
    with loader.claim(database, LONGEST) as writer:
        writer.erase()


def test_optima_of_the_widest_table_that_differ_only_at_its_end(database, longest):
    features = [f"x{index}" for index in range(MAX_COLUMNS)]
    low, high = (end.rjust(MAX_COLUMNS, "0") for end in ("10", "01"))
    batches = [batch(index, {low: 1, high: 2}, {(low, high): 3}) for index in range(2)]
    assert store(database, longest, batches, features)["optima"] == 2

    study = lonscope.load(longest)
    assert study.lon().edges.to_numpy().tolist() == [[low, high, 6, "improving"]]
    path = study.query("path", bits=low)
    assert path.bits.tolist() == [low, high]
    assert path.gained.tolist() == [[], [features[-1]]]
    assert study.query("pairs")[["first", "second", "phi"]].to_numpy().tolist() == [
        [*features[-2:], -1]
    ]
    assert study.query("presence").presence[:3].tolist() == [0.5, 0.5, 0]
    assert len(study.query("compare", other=longest)) > 2 * MAX_COLUMNS


def test_the_constraint_on_bits_stays_until_it_is_in_the_way(database, name, longest):
    ask(database, ON_BITS, write=True)
    store(database, name, [batch(0, {"0001": 1}, {})])
    assert constraints(database) == {"lonscope_optimum", "lonscope_digest"}

    # The longest id of an imported network is too long for it only beside such a name.
    store(database, longest, [batch(0, {"é" * 3_750: 1}, {})], features=())
    assert constraints(database) == {"lonscope_digest"}
    assert lonscope.load(longest).query("best").bits.tolist() == ["é" * 3_750]


def test_optima_without_digests_are_read_and_then_added_to(database, name):
    levels, escapes = {"0001": 1, "0011": 2}, {("0001", "0011"): 3}
    first, second = (batch(index, levels, escapes) for index in range(2))
    store(database, name, [first])
    ask(database, "MATCH (o:Optimum {study: $s}) REMOVE o.digest", write=True, s=name)
    assert lonscope.load(name).lon().edges.weight.tolist() == [3]
    assert lonscope.load(name).query("escapes", bits="0001").weight.tolist() == [3]

    store(database, name, [second])
    store(database, f"{name} at once", [first, second])
    assert contents(database, name) == contents(database, f"{name} at once")


def test_a_stored_digest_never_changes(database, name):
    store(database, name, [batch(0, {"0001": 1}, {})])
    stored = ask(database, "MATCH (o:Optimum {study: $s}) RETURN o.digest AS digest", s=name)
    assert stored == [{"digest": 2454228313408489108}]


def test_names_of_features_and_panels_of_any_length(longest):
    random = np.random.default_rng(0)
    a, b, c, panel = (letter * 10_000 for letter in "abcp")
    table = pd.DataFrame(random.normal(size=(100, 2)), columns=[a, c])
    table[b] = table[a] + random.normal(0, 0.01, 100)
    y = table[a] + random.normal(0, 0.3, 100)
    study = lonscope.select(table, y, name=longest, panels={panel: {"features": [c], "cost": 1}})
    assert study.query("panels").panel.tolist() == [panel]
    assert study.query("substitutes").replaced_by.tolist() == [[b], [a]]
    assert study.best(exclude=a).features[0] == [b]
    assert study.query("asked").features[0] == [b]

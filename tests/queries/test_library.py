import json

import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score
from stored import ESCAPES, OPTIMA, ask, batch, store, store_example

import lonscope
from lonscope import cypher

NAME = "library example"


@pytest.fixture(scope="module")
def study(database):
    store_example(database, NAME)
    return lonscope.load(NAME)


def rows(frame, *columns):
    return list(frame[list(columns)].itertuples(index=False, name=None))


def test_best_and_smallest(study):
    assert study.query("best", limit=5).bits.tolist() == ["0001", "0011", "0101", "1111", "1110"]
    assert study.query("smallest", beta=0.7, limit=3).bits.tolist() == ["0001", "1000", "0011"]


def test_best_with_and_without_features(study):
    found = study.query("best-with", include=["b"], exclude=["d"])
    assert rows(found, "bits", "features")[:2] == [("1110", ["a", "b", "c"]), ("1100", ["a", "b"])]


def test_presence_above_a_threshold(study):
    found = study.query("presence", beta=0.9)
    assert rows(found, "feature", "presence") == [("d", 1), ("b", 0.5), ("c", 0.5), ("a", 0.25)]


def test_pairs_are_correlations(study):
    held = study.lon().optima.bits.apply(
        lambda bits: dict(zip("abcd", map(int, bits), strict=True))
    )
    expected = pd.DataFrame(held.tolist()).corr()
    found = study.query("pairs")
    assert rows(found, "first", "second", "relation")[0] == ("a", "d", "exclude each other")
    for first, second, phi in rows(found, "first", "second", "phi"):
        assert phi == pytest.approx(expected[first][second])


def test_escapes_gain_and_lose(study):
    found = study.query("escapes", bits="0110")
    assert rows(found, "target", "change", "gained", "lost") == [
        ("1110", 0.3, ["a"], []),
        ("1000", 0.2, ["a"], ["b", "c"]),
    ]


def test_a_plateau_and_what_varies_in_it(study):
    found = study.query("plateau")
    assert rows(found, "bits", "has") == [("0001", []), ("0011", ["c"]), ("0101", ["b"])]
    assert found.varying[0] == ["b", "c"]


def test_funnels_and_their_sizes(study):
    found = rows(study.query("funnels"), "funnel", "optima", "likeliest")
    assert found == [("0001", 6, 5), ("1111", 1, 1), ("1110", 2, 2)]


def test_the_likeliest_path_need_not_be_the_shortest(study):
    found = study.query("path", bits="1110")
    assert found.bits.tolist() == ["1110", "0110", "1000", "1100", "0101"]
    assert found.reach.tolist() == pytest.approx([0.15, 0.15, 0.75, 1, 1])


def test_two_studies_compared(database, study, name):
    store(database, name, [batch(0, {"0001": 3, "0010": 4}, {})])
    found = study.query("compare", other=name).set_index("measure")
    assert found.loc["optima"].tolist() == [8, 2]
    assert found.loc["best fitness"].tolist() == [0.9, 0.4]
    assert found.loc["shared optima"].tolist() == [1, 1]


def test_features_are_compared_by_name_in_the_order_of_their_tables(database, name):
    for each, features in ((name, "cab"), (f"{name} 2", "ebd")):
        store(database, each, [batch(0, {"001": 3}, {})], features)
        mark = "MATCH (f:Feature {study: $s}) SET f.presence = f.index"
        ask(database, mark, write=True, s=each)
    found = lonscope.load(name).query("compare", other=f"{name} 2")
    found = found[found.measure.str.startswith("presence")]
    assert found.measure.str[-1].tolist() == list("cabed")
    assert rows(found, "first", "second") == [(0, None), (1, None), (2, 1), (None, 0), (None, 2)]


def test_agreement_is_the_adjusted_rand_index(database, name):
    store(database, name, [batch(0, OPTIMA, ESCAPES)])
    ask(database, "MATCH (o:Optimum {study: $s}) SET o.cluster = o.size % 3", write=True, s=name)
    study = lonscope.load(name)
    optima = study.lon().optima
    expected = adjusted_rand_score(optima.cluster, optima.community)
    assert study.query("agreement").adjusted_rand[0] == pytest.approx(expected)


def test_the_command_prints_each_format(cli, study):
    arguments = ["query", "escapes", "--study", NAME, "--param", "bits=1110"]
    assert json.loads(cli(*arguments, "--format", "json").out)[0]["lost"] == ["a"]
    assert "deteriorating,2,1110,0110" in cli(*arguments, "--format", "csv").out
    assert cli(*arguments).out.split()[:2] == ["gained", "lost"]
    listed = cli("query", "best-with", "--study", NAME, "--param", "include=a, d").out
    assert listed.splitlines()[1].endswith("1111")


def test_the_list_describes_every_query(cli):
    printed = cli("query", "--list").out
    for query in cypher.library().values():
        assert f"\n{query.name}" in f"\n{printed}"
        assert query.description[:30] in printed


def test_a_parameter_has_one_default_as_browser_shares_them():
    pairs = {pair for query in cypher.library().values() for pair in query.parameters.items()}
    assert len(pairs) == len(dict(pairs))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["bset", "--study", NAME], "Did you mean 'best'"),
        (["best", "--study", "library exmple"], f"Did you mean '{NAME}'"),
        (["best", "--study", NAME, "--param", "limt=1"], "Did you mean 'limit'"),
        (["best", "--study", NAME, "--param", "limit=few"], "must be a number"),
        (["best-with", "--study", NAME, "--param", "include=z"], "no feature 'z'"),
        (["path", "--study", NAME, "--param", "bits=0000"], "not an optimum"),
        (["MATCH (n RETURN n"], "Invalid input"),
        (["RETURN $x"], "--param"),
    ],
)
def test_mistakes_are_named(cli, study, arguments, message):
    assert message in cli("query", *arguments, code=2).err


@pytest.mark.parametrize(
    "query",
    [
        "CREATE (:Typed)",
        "MATCH (o:Optimum) CALL (o) { SET o.typed = 1 } IN TRANSACTIONS",
        "CREATE INDEX typed FOR (n:Typed) ON (n.x)",
        "CALL db.createLabel('Typed')",
        "CREATE USER typed SET PASSWORD 'long enough'",
    ],
)
def test_typed_cypher_is_read_only(cli, study, query):
    assert "--write" in cli("query", query, code=2).err


def test_typed_cypher_writes_when_told_to(cli, database):
    cli("query", "CREATE (:Note {text: $text})", "--param", "text=}) DELETE '", "--write")
    assert ask(database, "MATCH (n:Note) RETURN n.text") == [{"n.text": "}) DELETE '"}]

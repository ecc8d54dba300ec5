import json

import numpy as np
import pandas as pd
import pytest
from stored import ESCAPES, OPTIMA, ask, batch, contents, store_example

import lonscope
from lonscope import loader


def test_delete_removes_one_study_and_nothing_else(cli, database, name):
    store_example(database, name)
    store_example(database, name + "!")
    own = """CREATE (:Study {study: $s})-[:OWNS]->(:Optimum {study: $s, bits: 'own'}),
        (:Plateau {study: $s})"""
    ask(database, own, write=True, s=name)
    other = contents(database, name + "!")
    assert lonscope.load(name).metrics()["optima"] == len(OPTIMA)

    assert "--yes" in cli("delete", name, code=2).err
    cli("delete", name, "--yes")
    left = "MATCH (n {study: $s}) RETURN count(n) AS nodes, sum(COUNT { (n)-->() }) AS links"
    assert ask(database, left, s=name) == [{"nodes": 3, "links": 1}]
    assert contents(database, name + "!") == other
    assert "There is no study" in cli("metrics", name, code=2).err


def test_a_later_schema_is_refused_untouched(cli, database, name, patients):
    store_example(database, name)
    ask(database, "MATCH (s:Study {study: $s}) SET s.schema_version = 4", write=True, s=name)
    before = contents(database, name)
    for command in [
        ["metrics", name],
        ["report", name],
        ["delete", name, "--yes"],
        ["query", "best", "--study", name],
        ["run", patients, "--target", "outcome", "--name", name],
    ]:
        assert "Upgrade lonscope" in cli(*command, code=2).err
    assert contents(database, name) == before


def test_a_second_writer_is_refused(database, name, monkeypatch):
    monkeypatch.setattr("lonscope.loader.writer._CLAIM_SECONDS", 0.3)
    with loader.claim(database, name), pytest.raises(lonscope.DatabaseError, match="Another"):
        lonscope.run(objective=sum, features=["a", "b"], name=name)
    assert lonscope.run(objective=sum, features=["a", "b"], name=name).status == "finished"


def test_an_unfinished_study_is_marked_wherever_it_is_shown(cli, database, name, tmp_path):
    store_example(database, name)
    with loader.claim(database, name) as writer:
        writer.reopen()
        loader.write_batch(writer, batch(1, OPTIMA, ESCAPES), "abcd")
    listed = {row["study"]: row["status"] for row in json.loads(cli("list", "--json").out)}
    assert listed[name] == json.loads(cli("metrics", name, "--json").out)["status"] == "unfinished"
    assert "unfinished" in cli("query", "best", "--study", name).err
    assert "unfinished" in cli("report", name, "--out", "out").err
    for file in ("report.html", "lon.html", "summary.json"):
        assert "unfinished" in (tmp_path / "out" / file).read_text().lower()


def test_py2neo_gets_the_optima_and_escapes(database, name):
    store_example(database, name)
    subgraph = lonscope.load(name).to_py2neo()
    assert {node["bits"]: node["level"] for node in subgraph.nodes} == OPTIMA
    links = subgraph.relationships
    assert {(r.start_node["bits"], r.end_node["bits"]): r["weight"] for r in links} == ESCAPES


@pytest.mark.parametrize("format", ["trace", "ochoa", "graphml"])
def test_an_exported_study_is_imported_with_the_same_structure(cli, database, name, format):
    heights = np.random.default_rng(3).integers(0, 12, 2**7)
    study = lonscope.run(
        objective=lambda bits: heights[bits @ 2 ** np.arange(7)],
        features=list("abcdefg"),
        name="exchanged",
        sampler="ils",
        runs=8,
    )
    cli("export", study.name, "--format", format, "--out", "exported")
    cli("import", "exported", "--name", name)
    if format == "graphml":
        cli("report", name, "--out", "out")
    copy = lonscope.load(name)
    assert copy.metrics() == study.metrics()
    pd.testing.assert_frame_equal(copy.lon().edges, study.lon().edges)
    unnamed = [] if format == "graphml" else ["features"]
    ours, theirs = (each.query("funnels").drop(columns=unnamed) for each in (copy, study))
    assert ours.equals(theirs)


def test_a_minimised_import_and_a_bad_one(cli, database, name, tmp_path):
    trace = "run,fit1,node1,fit2,node2\n1,5,x,3,y\n1,3,y,3,z\n2,4,w,3,z\n"
    (tmp_path / "bad.csv").write_text(trace + "2,3,z,oops,v\n")
    refusal = cli("import", "bad.csv", "--name", name, "--minimise", code=2).err
    assert "Line 5 of bad.csv" in refusal and "'oops'" in refusal
    assert contents(database, name) == ([], [])
    (tmp_path / "good.csv").write_text(trace)
    cli("import", "good.csv", "--name", name, "--minimise")
    study = lonscope.load(name)
    assert study.query("best").bits.tolist() == ["y", "z", "w", "x"]
    assert study.lon(beta=4).optima.bits.tolist() == ["w", "y", "z"]
    assert (study.metrics()["compressed_optima"], study.metrics()["funnels"]) == (3, 1)


def test_reduction_keeps_one_of_two_copies(database, name):
    def either_copy(bits):
        first, copy, cause, _idle = bits
        return max(first, copy) + cause

    features = ["first", "copy", "cause", "idle"]
    rounds = lonscope.run(
        objective=either_copy, features=features, name=name, analyses=False
    ).reduce()
    assert [each.lon().features for each in rounds] == [tuple(features[:3]), ("first", "cause")]
    assert rounds[-1].summary()["best"]["fitness"] == 2


def test_reduce_and_baselines_read_the_table_again(cli, patients, name, tmp_path):
    table = pd.read_csv(patients)[["age", "weight", "outcome"]].assign(nothing=1)
    table.to_csv("table.csv", index=False)
    cli("run", "table.csv", "--target", "outcome", "--as-is", "--no-analyses", "--name", name)
    (tmp_path / "table.csv").rename("moved.csv")
    assert "--data" in cli("reduce", name, code=2).err
    table[1:].to_csv("other.csv", index=False)
    assert "is not the table" in cli("reduce", name, "--data", "other.csv", code=2).err
    assert cli("reduce", name, "--data", "moved.csv").out.split()[-1] == "nothing"

    assert "forward" in cli("baselines", f"{name}-reduced-1", "--runs", 3).out
    ends = lonscope.load(f"{name}-reduced-1").query("baselines").set_index("method")
    assert ends.runs.to_dict() == {"filter": 1, "forward": 1, "genetic": 3}
    assert ends.is_global.all()


def test_a_refused_search_leaves_no_study(database, name):
    features = [f"bit {i}" for i in range(17)]
    with pytest.raises(lonscope.InputError, match="sampler='ils'"):
        lonscope.run(objective=len, features=features, name=name, sampler="exhaustive")
    assert contents(database, name) == ([], [])

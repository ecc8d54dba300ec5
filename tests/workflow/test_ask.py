import itertools
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from stored import contents

import lonscope
from benchmarks.checker import check_study
from lonscope.runtime.budget import Budget
from lonscope.runtime.parallel import Workers
from lonscope.selection.engine import Selection
from lonscope.selection.questions import of_size
from lonscope.workflow.problem import Problem


@pytest.fixture(scope="module")
def frame():
    """twin is a copy of b. Three proxies stand in for a, and each is far weaker than it."""
    random = np.random.default_rng(0)
    names = ["a", "b", "twin", "p1", "p2", "p3", "noise", "x, y"]
    table = pd.DataFrame(random.normal(size=(600, 8)), columns=names)
    table["twin"] = table.b + table.twin / 100
    table[["p1", "p2", "p3"]] = 2 * table[["p1", "p2", "p3"]] + table[["a"]].to_numpy()
    return table.assign(y=table.a + table.b + random.normal(0, 0.2, 600)).round(4)


@pytest.fixture(scope="module")
def study(database, frame, tmp_path_factory):
    folder = tmp_path_factory.mktemp("asked")
    frame.to_csv(folder / "table.csv", index=False)
    (folder / "panels.csv").write_text("feature,panel,cost\nb,lab,5\ntwin,scan,50\np1,lab,\n")
    lonscope.select(folder / "table.csv", target="y", name="asked", panels=folder / "panels.csv")
    return lonscope.load("asked")


def test_the_checker_passes_a_study_with_panels(study):
    assert check_study(study) == []


def test_best_without_a_feature_takes_its_weak_stand_ins(study):
    before = study.summary()
    row = study.best(exclude=["A"]).iloc[0]
    assert (row.features, row["size"], row.cost) == (["b", "p1", "p2", "p3"], 4, 5)
    assert row.difference == pytest.approx(row.score - before["recommended"]["score"])
    assert row.low < row.difference < row.high < -0.1
    assert study.assess(["p3", "p2", "p1", "b"]).equals(row)
    assert study.summary() == before


def test_the_network_answers_what_it_can(study, capsys):
    assert study.best(include="a").features.tolist() == [["a", "b"], ["a", "twin"]]
    assert "Searching" not in capsys.readouterr().err


def test_a_size_is_met_exactly(study):
    found = study.best(include=["x, y"], exclude=["b"], size=3)
    assert found.features[0] == ["a", "twin", "x, y"]
    assert all(len(names) == 3 and "x, y" in names and "b" not in names for names in found.features)


def test_a_listed_subset_comes_before_a_ban_with_features_to_spare():
    penguins = Path(__file__).parents[2] / "examples" / "penguins.csv"
    study = lonscope.select(penguins, target="species", store=False, analyses=False)
    first = study.best(exclude="body_mass_g").features[0]
    assert (
        first == ["island", "bill_length_mm"] and first in study.table("subsets").features.tolist()
    )


def test_swaps_find_the_best_of_all_subsets_of_a_size(frame):
    problem = Problem.of_table(frame, None, "priced", target="y")
    landscape = Selection(problem.objective, problem.settings, Budget(), Workers(1)).landscape
    for size in (1, 3, 7):
        every = map(frozenset, itertools.combinations(range(8), size))
        found = of_size(landscape, [frozenset()], size, 10)[:3]
        assert [*map(landscape.fitness, found)] == sorted(map(landscape.fitness, every))[:-4:-1]


def test_what_is_found_is_stored_once_and_changes_nothing_else(study, database, cli):
    forget = "MATCH (n:Asked {study: $study}) DETACH DELETE n"
    study.query(forget, write=True)
    assert study.query("best-with", include=["noise"]).empty
    before = contents(database, "asked")
    assert (
        "lonscope best" in cli("query", "best-with", "--study=asked", "--param=include=noise").err
    )
    for _ in range(2):
        rows = json.loads(cli("best", "asked", "--include", "noise", "--format", "json").out)
    stored = study.query("asked").query("question == \"with 'noise'\"")
    assert stored.features.tolist() == [row["features"] for row in rows]
    assert ["a", "b", "noise"] in study.query("best-with", include=["noise"]).features.tolist()
    used = "MATCH (:Asked {study: $study, question: $q, rank: 1})-[:USES]->(f) RETURN f.name AS f"
    assert set(study.query(used, q="with 'noise'").f) == {"a", "b", "noise"}
    study.query(forget, write=True)
    assert contents(database, "asked") == before


def test_other_prices_make_another_study(study, cli):
    (source,) = study.query("MATCH (s:Study {study: $study}) RETURN s.source AS source").source
    file = json.loads(source)["data"]
    command = "select", file, "--target", "y", "--name", "asked"
    panels = file.replace("table.csv", "panels.csv")
    assert "already finished" in cli(*command, "--panels", panels).err
    assert "its panels is" in cli(*command, code=2).err


def test_a_wrong_name_in_browser_gets_a_note(study, database):
    text = lonscope.cypher.text("explore/best-with")
    parameters = {"include": [], "exclude": ["A"], "limit": 5}
    assert study.query(text, **parameters).note.tolist()[0].startswith("There is no feature 'A'")


def test_the_table_names_the_features_and_the_recommended_subset(study, cli):
    lines = cli("assess", "asked", "a,twin", "x, y").out.splitlines()
    assert lines[0].split() == ["size", "score", "difference", "low", "high", "cost", "features"]
    assert lines[1].endswith("50  a, twin, x, y") and "(a and b)" in lines[3]


def test_panels_and_fronts_are_stored_by_name(study):
    assert study.summary()["panels"] == {"lab": "replaceable", "scan": "replaceable"}
    assert study.query("panels").used.tolist() == [[], ["b"]]
    members = "MATCH (f)-[:IN_PANEL]->(:Panel {study: $study, name: 'lab'}) RETURN f.name AS name"
    assert set(study.query(members).name) == {"b", "p1"}
    assert study.table("front").features[1] in (["a", "b"], ["a", "twin"])
    assert study.table("costs").cost.tolist()[:2] == [0, 5]


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"exclude": ["twim"]}, "no column 'twim' for exclude=. Did you mean 'twin'"),
        ({"include": ["a"], "exclude": ["A"]}, "both include and exclude 'a'"),
        ({"include": ["a", "b"], "size": 1}, "2 features must be in it"),
        ({"exclude": ["a"], "size": 8}, "only 7 features"),
        ({"size": 0}, "1 or more"),
        ({"size": 2.5}, "whole number"),
        ({"max_features": 1, "include": ["a", "b"]}, "max_features= is 1, but 2"),
        ({"max_cost": 4, "include": ["b"]}, "must be in it cost 5"),
        ({"max_cost": float("nan")}, "must be a number"),
        ({"size": 2, "max_cost": 5}, "takes no other limit"),
    ],
)
def test_an_impossible_question_is_refused(study, asked, message):
    with pytest.raises(lonscope.InputError, match=message):
        study.best(**asked)


def test_a_raw_study_of_a_frame_is_asked_within_its_own_limits(database, frame, name):
    table = frame[["a", "b", "twin", "noise", "y"]]
    lonscope.run(table, target="y", name=name, keep="a", max_features=2, shap="none")
    study = lonscope.load(name)
    assert study.best(exclude="b", data=table).features[0] == ["a", "twin"]
    assert study.assess(["b"], data=table).high < 0
    assert set(study.query("best-with").kind) >= {"minimal"}
    for asked, message in (
        ({}, "as data="),
        ({"data": table[1:]}, "599 rows"),
        ({"exclude": "a"}, "to keep 'a'"),
        ({"max_cost": 3}, "needs a study with costs="),
        ({"size": 3}, "max_features= is 2"),
    ):
        with pytest.raises(lonscope.InputError, match=message):
            study.best(**asked)


def test_a_limit_on_the_size_or_the_cost_is_kept(study, cli):
    assert study.best(max_features=1)["size"].max() == 1
    found = study.best(max_cost=4)
    assert found.features[0] == ["a"] and found.cost.max() == 0
    assert study.best(exclude="b", max_cost=50).features[0] == ["a", "twin"]
    assert "a cost of at most 4" in cli("best", "asked", "--max-cost", "4").err


def test_browser_finds_a_ban_and_puts_the_answer_of_best_first(frame, name):
    study = lonscope.select(frame, target="y", name=name)
    ban = study.query("best-with", exclude=["a"]).iloc[0]
    assert (ban.kind, ban.features) == ("ban", study.best(exclude="a").features[0])
    assert ban.score == pytest.approx(study.assess(ban.features).score)
    for asked in ({"exclude": ["twin", "a"]}, {"include": ["noise"], "exclude": ["b"]}):
        rows = study.best(**asked).features.tolist()
        assert study.query("best-with", **asked).features[: len(rows)].tolist() == rows


def test_a_joint_swap_is_marked_as_one_in_the_graph(frame, name):
    table = frame[["a", "b", "noise"]].assign(total=frame.a + frame.b, y=frame.y)
    study = lonscope.select(table, target="y", name=name)
    swaps = "MATCH (f {study: $study})-[r:REPLACED_BY]->(g) RETURN f.name AS f, r.how AS how"
    assert study.query(swaps).how.tolist() == ["jointly"] * 4
    found = study.query("substitutes").set_index("feature")
    assert (found.replaced_by["a"], found.along_with["a"]) == (["total"], ["b"])
    links = """MATCH (:Subset {study: $study})-[r:ADDS|DROPS]->(f)
        RETURN type(r) + ' ' + f.name AS link ORDER BY link"""
    assert study.query(links).link.tolist() == ["ADDS a", "ADDS b", "DROPS total"]

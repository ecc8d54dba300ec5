"""The public surface only grows. Add to ``surface.json``; never take from it."""

import argparse
import dataclasses
import inspect
import json
from pathlib import Path
from unittest import mock

import pytest
from stored import ask

import lonscope
from lonscope import cypher, report
from lonscope.cli.parser import build_parser
from lonscope.findings import Findings
from lonscope.notices import WORDINGS

PINNED = json.loads(Path(__file__).with_name("surface.json").read_text())
LON_MEMBERS = {*dir(lonscope.LON), *lonscope.LON.__annotations__}
METHODS = {
    "LONSelector": "fit save",
    "Classifier": "fit predict predict_proba decision_function",
    "Regressor": "fit predict",
    "RiskModel": "fit predict predict_survival score",
    "MultiTarget": "fit predict",
}
DOCS = Path(__file__).parents[2] / "docs"


def commands(parser=None, path="lonscope"):
    """Each command's flags and positional arguments."""
    found = {path: []}
    for action in (parser or build_parser())._actions:
        if isinstance(action, argparse._SubParsersAction):
            for name, below in action.choices.items():
                found |= commands(below, f"{path} {name}")
        elif action.dest != "help":
            found[path] += action.option_strings or [action.dest]
    return found


def python():
    """Each public callable's parameters."""
    functions = ("run", "select", "load", "studies", "measures", "import_lon", "Permutations")
    public = {name: getattr(lonscope, name) for name in functions}
    public |= {"analysis.presence": lonscope.analysis.presence, "LONSelector": lonscope.LONSelector}
    public |= {
        f"{owner}.{name}": getattr(getattr(lonscope, owner), name)
        for owner, names in METHODS.items()
        for name in names.split()
    }
    public |= {
        f"Study.{name}": member
        for name, member in vars(lonscope.Study).items()
        if name[0] != "_" and callable(member)
    }
    found = {name: list(inspect.signature(member).parameters) for name, member in public.items()}
    return found | {
        "lonscope": lonscope.__all__,
        "run keywords": sorted(found["run"][6:]),
        "select keywords": sorted(found["select"][4:]),
        "LON": [
            name for name in ("optima", "edges", "features", "to_networkx") if name in LON_MEMBERS
        ],
        "plots": list(report.PLOTS),
        "tables": [
            each.name for each in dataclasses.fields(Findings) if "DataFrame" in str(each.type)
        ],
    }


def graph(database, patients):
    """Each label's and relationship's properties, and each library query's columns."""
    settings = {"name": "surface", "target": "outcome", "metric": "accuracy", "decimals": 2}
    with mock.patch("lonscope.loader.analyses.MOST_LINKS", 0):
        study = lonscope.run(patients, costs={"age": 1}, explain=1, **settings)
    study.baselines(runs=1)
    panels = {"scan": {"features": ["weight", "height"], "cost": 4}}
    priced = lonscope.select(patients, "outcome", name="surface priced", panels=panels)
    priced.best(exclude="weight")
    priced.best(exclude="age")
    lonscope.select(patients, target=["outcome", "pulse"], name="surface targets")
    database.write("browser/open", study=priced.name)
    rows = ask(
        database,
        """MATCH (n:Lonscope) WHERE n.study STARTS WITH 'surface'
        UNWIND [label IN labels(n) WHERE label <> 'Lonscope' | [label, keys(n)]]
            + [(n)-[r]->() | [type(r), keys(r) + 'exists']] AS entry
        UNWIND entry[1] AS key
        WITH entry[0] AS kind, key ORDER BY kind, key
        RETURN kind, collect(DISTINCT key) AS keys""",
    )
    queries = {
        f"query {name}": [*query.parameters, *study.query(name).columns]
        for name, query in cypher.library().items()
    }
    ask(database, "MATCH (o:Opened) DELETE o", write=True)
    results = {
        "summary": list(study.summary()),
        "recommended": list(priced.summary()["recommended"]),
        "verdicts": list(priced.verdicts()),
        "assess": list(priced.assess(["age"]).index),
        "measures": list(study.measures()),
    }
    return {row["kind"]: row["keys"] for row in rows} | queries | results


def assert_only_grew(pinned, current):
    lost = {name: set(items) - set(current.get(name, ())) for name, items in pinned.items()}
    assert not any(lost.values()), lost
    assert pinned.keys() <= current.keys()


def test_commands_and_flags():
    assert_only_grew(PINNED["commands"], commands())


def test_python_names_and_arguments():
    current = python()
    assert_only_grew(PINNED["python"], current)
    for name, parameters in PINNED["python"].items():
        if "." in name or name in lonscope.__all__:
            in_order = [each for each in parameters if each != "parameters"]
            assert current[name][: len(in_order)] == in_order


def test_every_notice_that_was_ever_stored_can_be_worded():
    current = {kind: list(inspect.signature(words).parameters) for kind, words in WORDINGS.items()}
    assert PINNED["notices"] == current


def test_labels_properties_and_queries(database, patients):
    assert_only_grew(PINNED["graph"], graph(database, patients))


@pytest.mark.parametrize(
    ("page", "names"),
    [
        ("cli.md", {flag for flags in commands().values() for flag in flags if flag[0] == "-"}),
        ("graph.md", {f"`{name}`" for name in cypher.library()}),
        ("python.md", {name for name in vars(lonscope.Study) if name[0] != "_"}),
    ],
)
def test_the_references_name_everything(page, names):
    text = (DOCS / page).read_text(encoding="utf-8")
    assert [name for name in names if name not in text] == []


def test_every_keyword_of_a_run_is_a_flag():
    flags = {flag.lstrip("-").replace("-", "_") for flag in commands()["lonscope run"]}
    others = {"model_params", "scale", "analyses", "store", "sample_weight", "space"}
    assert set(python()["run keywords"]) - flags == others

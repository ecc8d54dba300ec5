import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.tree import DecisionTreeClassifier
from stored import ask, contents

import lonscope
from lonscope.samplers.exhaustive import blocks
from lonscope.samplers.ils import one_run

FILES = {"report.html", "lon.html", "optima.csv", "edges.csv", "features.csv", "summary.json"}
ILS = ["--target", "outcome", "--sampler", "ils", "--runs", 4, "--patience", 10, "--shap", "none"]


def read(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def test_a_table_becomes_a_study_and_a_report(cli, patients, database, name, tmp_path):
    copy = tmp_path / "copy.csv"
    copy.write_bytes(patients.read_bytes())
    printed = cli("run", copy, "--target", "outcome", "--name", name, "--out", "out")
    assert "age" in printed.out.splitlines()[0]
    assert str(tmp_path / "out" / "report.html") in printed.out
    assert "lonscope db browser" in printed.out
    assert "lonscope db stop" in printed.out

    written = read(tmp_path / "out")
    assert set(written) == {*FILES, ".lonscope-manifest"}
    summary = json.loads(written["summary.json"])
    assert summary["evaluations"] == 2**6
    # By luck, the three columns of noise together put two more rows right.
    assert summary["verdicts"] == dict.fromkeys(["pulse", "height", "sleep"], "undecided") | {
        "age": "essential",
        "weight": "replaceable",
        "waist": "replaceable",
    }
    assert json.loads(cli("metrics", name, "--json").out) == summary["metrics"]
    assert name in cli("list").out

    study = lonscope.load(name)
    substitutes = study.query("substitutes").set_index("feature").replaced_by.to_dict()
    assert substitutes == {"weight": ["waist"], "waist": ["weight"]}
    assert study.query("presence").set_index("feature").presence.to_dict() == summary["presence"]
    assert sorted(study.query("minimal").features) == [["age", "waist"], ["age", "weight"]]
    includes = "MATCH (:Optimum {study: $study})-[i:INCLUDES]->() RETURN sum(i.shap) AS total"
    assert study.query(includes).total[0] == pytest.approx(study.table("explained").shap.sum())

    before = contents(database, name)
    again = cli("run", copy, "--target", "outcome", "--name", name, "--out", "again")
    assert "already finished" in again.err
    copy.unlink()
    cli("report", name, "--out", "later")
    assert read(tmp_path / "again") == read(tmp_path / "later") == written
    assert contents(database, name) == before


def test_more_runs_give_the_graph_of_one_longer_search(cli, patients, database, name):
    cli("run", patients, *ILS, "--name", name, "--runs", 2, "--jobs", 1, "--no-analyses")
    cli("run", patients, *ILS, "--name", name)
    lonscope.run(
        patients, name=name + "!", target="outcome", sampler="ils", runs=4, patience=10, shap="none"
    )
    assert contents(database, name) == contents(database, name + "!")


def test_a_name_that_is_taken_is_refused_with_what_differs(cli, patients, database, name):
    cli("run", patients, *ILS, "--name", name, "--no-analyses")
    before = contents(database, name)
    pd.read_csv(patients).eval("age = age + 1").to_csv("older.csv", index=False)
    for data, flags, message in [
        (patients, ["--seed", 1], "its seed is 0, not 1"),
        (patients, ["--metric", "accuracy"], 'its metric is "balanced_accuracy", not "accuracy"'),
        (patients, ["--drop", "sleep"], "its features"),
        (patients, ["--runs", 3], "it has 4 runs"),
        ("older.csv", [], "its data has other values"),
    ]:
        assert message in cli("run", data, *ILS, *flags, "--name", name, code=2).err
    assert contents(database, name) == before


@pytest.mark.parametrize(
    ("sampler", "search"), [("exhaustive", (blocks, "_score")), ("ils", (one_run, "run"))]
)
def test_another_beta_analyses_again_without_searching(
    patients, name, monkeypatch, sampler, search
):
    def stored(beta):
        settings = {"sampler": sampler, "runs": 4, "patience": 10, "shap": "none"}
        study = lonscope.run(patients, target="outcome", name=name, beta=beta, **settings)
        (node,) = study.query("MATCH (s:Study {study: $study}) RETURN s").s
        return node, set(study.table("presence").beta)

    first, first_thresholds = stored(0.1)
    monkeypatch.setattr(*search, lambda *_: 1 / 0)
    second, second_thresholds = stored(0.8)
    assert (first["beta"], second["beta"]) == (0.1, 0.8)
    assert first_thresholds ^ second_thresholds == {0.1, 0.8}
    assert first["created"] == second["created"]


def test_unnamed_studies_get_a_suffix_only_when_they_differ(database):
    def count(bits):
        return sum(weights[i] for i in np.flatnonzero(bits))

    def run():
        return lonscope.run(objective=count, features=list("abc"), analyses=False)

    weights = [1, -1, 1]
    assert [run().name, run().name] == ["count", "count"]
    weights[1] = 1
    weights[0] = -3
    second = run()
    assert (second.name, second.lon().optima.bits.tolist()) == ("count-2", ["011"])


def test_provenance_is_enough_to_repeat_a_score(patients, name):
    table = pd.read_csv(patients)
    X, y = table.drop(columns="outcome"), table.outcome
    model, unseeded = (
        DecisionTreeClassifier(max_depth=2, random_state=0),
        StratifiedKFold(2, shuffle=True),
    )
    lonscope.run(
        X[["age", "weight", "pulse"]], y, name=name, model=model, cv=unseeded, analyses=False
    )
    study = lonscope.load(name)
    best = study.summary()["best"]
    scores = cross_val_score(
        model, X[best["features"]], y, cv=study.folds(), scoring="balanced_accuracy"
    )
    assert scores.mean() == pytest.approx(best["fitness"], abs=1e-6)
    stored = study.query("MATCH (s:Study {study: $study}) RETURN s").s[0]
    assert stored["schema_version"] == 3
    assert {"scikit-learn", "GDS", "python"} <= json.loads(stored["versions"]).keys()


def test_score_needs_no_database(cli, patients, monkeypatch, tmp_path):
    monkeypatch.setenv("LONSCOPE_HOME", str(tmp_path / "unused"))
    (tmp_path / "subsets").write_text("110000\n001001\n")
    flags = ["--target", "outcome", "--protocol", "adair2024"]
    scores = cli("score", patients, *flags, "--subsets", "subsets").out.split()
    table, model = pd.read_csv(patients), LogisticRegression(solver="newton-cholesky", tol=1e-10)
    expected = [
        cross_val_score(model, table[columns], table.outcome).mean()
        for columns in (["age", "weight"], ["pulse", "waist"])
    ]
    assert list(map(float, scores)) == pytest.approx(expected)
    assert json.loads(cli("inspect", patients, *flags, "--json").out)["rows"] == 300
    assert "waist" in cli("inspect", patients, *flags).out
    assert not (tmp_path / "unused").exists()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--target", "outcom"], "Did you mean 'outcome'"),
        (["--target", "outcome", "--runs", 0], "--runs must be"),
        (["--target", "outcome", "--cv", 2000], "--cv"),
        (["--target", "outcome", "--name", " "], "printable characters"),
        (["--target", "outcome", "--keep", "agee"], "Did you mean 'age'"),
        (["--target", "outcome", "--time-limit", "soon"], "not a time"),
        (["--target", "outcome", "--out", __file__], "where a folder must be"),
    ],
)
def test_mistakes_are_named_before_a_server_starts(
    cli, patients, monkeypatch, tmp_path, flags, message
):
    monkeypatch.setenv("LONSCOPE_HOME", str(tmp_path / "unused"))
    assert message in cli("run", patients, *flags, code=2).err
    assert not (tmp_path / "unused").exists()


def test_names_stay_text(cli, patients, database, tmp_path):
    names = ["</script>", "href_count", "=1+1", "a'b\"c", "größe", "`}) DELETE n //"]
    pd.read_csv(patients).set_axis([*names, "y"], axis=1).to_csv("odd.csv", index=False)
    study = '../it\'s "odd" $(x)'
    cli("run", "odd.csv", "--target", "y", "--name", study, "--shap", "none")
    assert [folder.name for folder in (tmp_path / "lonscope-out").iterdir()] == ["_it_s_odd_x_"]
    query = "MATCH (f:Feature {study: $study}) RETURN f.name AS name ORDER BY f.index"
    assert [row["name"] for row in ask(database, query, study=study)] == names
    assert "\n=1+1" not in cli("query", query, "--study", study, "--format", "csv").out


def test_quick_commands_leave_the_heavy_libraries_alone(database, patients, name):
    lonscope.run(objective=sum, features=["a"], name=name, analyses=False)
    script = (
        "import sys; from lonscope.cli import main, parser; parser.build_parser().format_help();"
        "assert main(['list']) == main(['metrics', sys.argv[1]]) == 0;"
        "sys.exit(str({'numba', 'sklearn', 'shap', 'matplotlib'} & set(sys.modules)))"
    )
    done = subprocess.run([sys.executable, "-c", script, name], capture_output=True, text=True)
    assert done.stderr.strip() == "set()"


def test_a_selector_saves_its_lon(patients, name):
    table = pd.read_csv(patients)
    selector = lonscope.LONSelector().fit(table.drop(columns="outcome"), table.outcome)
    study = selector.save(name)
    assert study.lon().optima.bits.tolist() == selector.lon_.optima.bits.tolist()
    assert study.verdicts().verdict["age"] == "essential"
    assert study.plot("presence").axes
    assert "<iframe" in study._repr_html_()


@pytest.mark.parametrize(
    ("costs", "message"), [({"agee": 1}, "Did you mean 'age'"), ({"age": -1}, "0 or more")]
)
def test_costs_are_checked_before_the_search(patients, costs, message):
    with pytest.raises(lonscope.InputError, match=message):
        lonscope.run(patients, target="outcome", costs=costs)

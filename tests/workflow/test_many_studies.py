"""Studies without analyses, and their measures."""

import io
import json
import shutil

import pandas as pd
import pytest
import slow_search
from stored import contents

import lonscope
from lonscope.analysis.measures.values import OF_LANDSCAPES
from lonscope.database.home import Home
from lonscope.queries import pull


@pytest.fixture(scope="module")
def studies(database):
    samplers = ("exhaustive", "ils")
    return [slow_search.run(f"bare {each}", each, analyses=False) for each in samplers]


def test_a_row_for_each_study(studies, cli):
    exact, sampled = (study.name for study in studies)
    rows = lonscope.measures([exact, studies[1]], walks=400).set_index("study")
    assert rows.optima[exact] == studies[0].metrics()["optima"]
    assert rows.estimated.tolist() == [[], list(OF_LANDSCAPES)]
    low, high = rows.loc[sampled, ["autocorrelation_low", "autocorrelation_high"]]
    assert low < rows.autocorrelation[exact] < high
    assert rows.filter(regex=r"walsh_\d$").loc[exact].sum() == pytest.approx(1)
    runs = studies[1].query("MATCH (b:Batch {study: $study}) RETURN b.path[-1] AS bits").bits
    is_global = studies[1].lon().optima.set_index("bits").is_global
    assert 0 < rows.success_rate[sampled] == is_global[runs].mean() < 1

    # By name alone, a function can no longer be called.
    first, second = json.loads(cli("measures", exact, sampled, "--format", "json").out)
    assert first["neutrality"] == rows.neutrality[exact]
    assert second["neutrality"] is None
    assert "is of a function" in second["reasons"]["neutrality"]
    assert second["clustering"] == rows.clustering[sampled]


def test_lost_scores_are_computed_again(studies, database):
    before = studies[0].measures()
    shutil.rmtree(Home.current().scores(pull.record(database, studies[0].name).key).parent)
    assert lonscope.load(studies[0].name).measures()["walsh_1"] is None
    assert studies[0].measures() == before


def test_analyses_are_added_and_never_taken_away(database, name, tmp_path):
    study = slow_search.run(name, "ils", analyses=False)
    with pytest.raises(lonscope.InputError, match="made with analyses=False"):
        study.table("presence")
    assert "made with analyses=False" in study.report(tmp_path).read_text()
    whole = contents(database, slow_search.undisturbed("ils"))
    for analyses in (True, False):
        slow_search.run(name, "ils", analyses=analyses)
        assert contents(database, name) == whole


@pytest.mark.parametrize("command", ["run", "select"])
def test_the_commands_on_a_table(cli, patients, name, tmp_path, command):
    flags = ["--target", "outcome", "--sampler", "ils", "--runs", 2, "--name", name]
    assert "lonscope measures" in cli(command, patients, *flags, "--no-analyses").out
    assert not list(tmp_path.iterdir())
    assert "--walks must be" in cli("measures", name, "--walks", 5, code=2).err
    if command == "run":
        printed = cli("measures", name, "--walks", 100).out
        assert "~ marks an estimate" in printed
        assert "Only an enumeration knows all optima." in " ".join(printed.split())
    else:
        printed = cli("measures", name, "--walks", 100, "--format", "csv").out
        (row,) = pd.read_csv(io.StringIO(printed)).itertuples()
        assert row.fitness_distance_correlation_high < 0


def test_a_variant_is_another_study(studies):
    with pytest.raises(lonscope.InputError, match='its improvement is "first", not "best"'):
        slow_search.run(studies[1].name, "ils", improvement="best")


def test_a_snowball_that_was_cut_short_goes_on(database, name, monkeypatch):
    options = {"runs": 2, "steps": 2, "escapes": 8}
    monkeypatch.setitem(slow_search.pace, "seconds", 0.01)
    study = slow_search.run(name, "snowball", time_limit=1, **options)
    assert (study.status, study.metrics()["edges"] > 0) == ("time_limited", True)
    monkeypatch.undo()
    assert (
        "may lack the best" in slow_search.run(name, "snowball", **options).summary()["answer"][-1]
    )
    undisturbed = slow_search.run(f"{name} whole", "snowball", **options)
    assert contents(database, name) == contents(database, undisturbed.name)

import json
import pickle
import subprocess
import sys
import time

import pandas as pd
import pytest
from sklearn.naive_bayes import GaussianNB
from stored import ask, contents

import lonscope
from benchmarks.checker import check_study
from benchmarks.planted import planted
from lonscope import cypher, loader, making
from lonscope.loader import analyses
from lonscope.settings import Output

TABLE = planted("copies", 0, rows=400, columns=16)


@pytest.fixture(scope="module")
def whole(database):
    return lonscope.select(TABLE.X, TABLE.y, name="selected whole")


def test_the_best_optima_of_the_stored_network_are_the_answer(whole):
    summary, best = whole.summary(), whole.query("best")
    assert summary["verdicts"] == TABLE.truth | {"noise5": "undecided"}
    assert (summary["landscape"], summary["status"]) == ("priced", "finished")
    assert best.features[0] == summary["recommended"]["features"]
    assert best.score[0] == summary["recommended"]["score"]
    assert set(best.bits[:6]) == set(whole.table("subsets").bits)
    assert whole.lon().optima.score.between(0.5, 1).all()
    assert 0.85 < summary["recommended"]["expected_score"] < 0.97
    assert whole.table("front")["size"].tolist()[:4] == [1, 2, 3, 4]
    assert summary["presence"]["a"] == 1 and whole.metrics()["funnels"] == 1


def test_the_checker_passes_it_in_every_place_that_shows_it(whole):
    assert check_study(whole) == []


def test_escapes_and_bans_say_what_they_change(whole):
    escapes = whole.query(
        "MATCH (:Optimum {study: $study, rank: 1})-[e:ESCAPES_TO]->() "
        "RETURN e.dropped[0] AS dropped, e.added[0] AS added"
    )
    assert sorted(escapes.dropped.str[0]) == sorted(escapes.added.str[0]) == ["b", "c", "c"]
    bans = whole.query(
        "MATCH (o:Optimum {study: $study, rank: 1})-[w:WITHOUT]->(b:Ban) RETURN w.feature AS "
        "feature, w.loss AS loss, o.fitness - b.fitness AS gap, w.feature IN b.features AS is_held"
    ).set_index("feature")
    assert len(bans) == 4 and not bans.is_held.any()
    assert bans.loss.tolist() == pytest.approx(bans.gap.tolist())
    assert bans.loss[["a", "d"]].min() > 5 > bans.loss.drop(["a", "d"]).max()


def test_the_librarys_queries_work_on_it(whole):
    empty = {name for name in cypher.library() if whole.query(name).empty}
    assert empty == {"asked", "baselines", "panels", "targets"}
    with pytest.raises(lonscope.InputError, match=r"lonscope\.run"):
        whole.baselines()


def test_an_interrupted_selection_goes_on_to_the_same_graph(
    whole, database, name, monkeypatch, capsys
):
    written, write = [], loader.write_batch

    def interrupted(*arguments):
        if len(written) == 3:
            raise KeyboardInterrupt
        written.append(write(*arguments))

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(loader, "write_batch", interrupted)
        lonscope.select(TABLE.X, TABLE.y, name=name)
    assert lonscope.select(TABLE.X, TABLE.y, name=name).status == "finished"
    assert "Going on from the 3 stored batches" in capsys.readouterr().err
    assert contents(database, name) == contents(database, whole.name)


def test_a_selection_that_ran_out_of_time_goes_on_too(whole, database, name):
    study = lonscope.select(TABLE.X, TABLE.y, name=name, time_limit=1e-3)
    assert study.status == "time_limited"
    assert set(study.verdicts().verdict) == {"undecided"}
    lonscope.select(TABLE.X, TABLE.y, name=name)
    assert contents(database, name) == contents(database, whole.name)


def test_an_additive_selector_saves_the_same_study(whole, database, name):
    selector = pickle.loads(pickle.dumps(lonscope.LONSelector("additive").fit(TABLE.X, TABLE.y)))
    assert selector.expected_score_ == whole.summary()["recommended"]["expected_score"]
    columns = ["bits", "fitness", "score"]
    pd.testing.assert_frame_equal(selector.lon_.optima[columns], whole.lon().optima[columns])
    assert selector.save(name, TABLE.X, TABLE.y).verdicts().equals(whole.verdicts())


def test_the_command_prints_the_answer_and_keeps_apart_from_run(cli, database, patients, tmp_path):
    (tmp_path / "ward.csv").write_bytes(patients.read_bytes())
    command = "select", "ward.csv", "--target", "outcome", "--model", "logistic", "--shap", "linear"
    printed = cli(*command).out
    assert printed.startswith("Recommended (2 of 6 features): age and ")
    assert printed.count("Take one of") == 1 and "e-0" not in printed
    summary = json.loads((tmp_path / "lonscope-out/ward-select/summary.json").read_text())
    assert summary["overview"]["chance"] == 0.5
    assert lonscope.load("ward-select").table("explained").shap.max() > 0.1
    assert check_study(lonscope.load("ward-select"), printed) == []
    before = contents(database, "ward-select")
    refusal = cli("run", "ward.csv", "--target", "outcome", "--name", "ward-select", code=2).err
    assert "its landscape is priced, not raw" in refusal
    again = cli(*command)
    assert "already finished" in again.err and again.out == printed
    assert contents(database, "ward-select") == before
    cli("delete", "ward-select", "--yes")
    assert contents(database, "ward-select") == ([], [])


def test_the_answer_is_shown_while_the_server_still_starts(database, name, monkeypatch):
    shown = []
    monkeypatch.setattr("lonscope.database.is_ready", lambda: False)

    def show(findings):
        shown.append((findings.answer[0], contents(database, name)))

    study = making.selected(TABLE.X, TABLE.y, Output(name), {"sampler": "ils"}, show)
    assert shown == [(study.summary()["answer"][0], ([], []))]
    assert study.metrics()["optima"] >= 6


@pytest.mark.slow
def test_a_killed_selection_ends_with_the_undisturbed_graph(database, name):
    child = subprocess.Popen([sys.executable, "-m", "lonscope", "select", "wdbc", "--name", name])
    while len(ask(database, "MATCH (b:Batch {study: $s}) RETURN 1", s=name)) < 4:
        assert child.poll() is None
        time.sleep(0.005)
    child.kill()
    child.wait()
    assert lonscope.load(name).status == "unfinished"
    resumed, undisturbed = (lonscope.select("wdbc", name=each) for each in (name, name + "!"))
    assert contents(database, resumed.name) == contents(database, undisturbed.name)


class Slow(GaussianNB):
    fits = 0

    def fit(self, X, y):
        Slow.fits += 1
        time.sleep(0.05)
        return super().fit(X, y)


def test_a_slow_model_stops_within_its_first_climb():
    """A whole climb would take some 300 fits."""
    options = {"model": Slow(), "time_limit": 1, "jobs": 1, "shap": "none"}
    study = lonscope.run(TABLE.X, TABLE.y, store=False, **options)
    assert Slow.fits < 80
    assert study.status == "time_limited"
    assert any("may be no optimum" in warning for warning in study.summary()["warnings"])


def test_a_feature_counts_the_optima_that_are_not_linked_to_it(database, name, monkeypatch):
    monkeypatch.setattr(analyses, "MOST_LINKS", 0)
    counts = lonscope.select(TABLE.X, TABLE.y, name=name).query(
        "MATCH (rest:Unlinked {study: $study})-[:ALSO_INCLUDE]->(f) RETURN rest.optima AS stated, "
        "COUNT { (o:Optimum {study: $study}) WHERE f.name IN o.features } AS counted"
    )
    assert len(counts) > 4 and counts.stated.equals(counts.counted)

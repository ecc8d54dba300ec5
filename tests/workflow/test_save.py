"""A study that is stored later equals one that was stored at once."""

import pickle
from pathlib import Path

import pandas as pd
import pytest
import slow_search
from stored import contents

import lonscope
from lonscope import loader

COSTS = {"panels": {"scan": {"features": ["waist", "height"], "cost": 4}}, "holdout": 0.2}


@pytest.mark.parametrize(
    ("make", "options"),
    [
        (lonscope.select, COSTS),
        (lonscope.run, {"sampler": "ils", "runs": 3, "patience": 5, "metric": "accuracy"}),
        (lonscope.run, {"analyses": False, "edges": "basin"}),
    ],
    ids=["select", "sampled", "enumerated"],
)
def test_the_graph_and_the_study_are_the_same(make, options, patients, database, name):
    at_once = make(patients, target="outcome", name=f"{name}!", **options)
    alone = make(patients, target="outcome", name=name, store=False, **options)
    apart = {"study": None, "metrics": None}
    assert alone.summary() | apart == at_once.summary() | apart
    optima = alone.lon().optima
    pd.testing.assert_frame_equal(optima, at_once.lon().optima[optima.columns], check_dtype=False)
    pd.testing.assert_frame_equal(alone.lon().edges, at_once.lon().edges)
    if make is lonscope.select:
        assert alone.best(exclude="age").equals(at_once.best(exclude="age"))
    later = pickle.loads(pickle.dumps(alone))
    assert later.save() is later and later.metrics() == at_once.metrics()
    assert contents(database, name) == contents(database, at_once.name)
    assert (
        alone.save().metrics() == make(patients, target="outcome", name=name, **options).metrics()
    )
    assert contents(database, name) == contents(database, at_once.name)


def test_it_replaces_no_other_study(database, name):
    def count(bits):
        return bits @ weights

    weights = [1, -1]
    options = {"objective": count, "features": "ab", "analyses": False}
    first = lonscope.run(name=name, **options)
    before, weights[1] = contents(database, name), 1
    with pytest.raises(lonscope.InputError, match="exists, and differs"):
        lonscope.run(store=False, **options).save(name)
    with pytest.raises(lonscope.InputError, match="keeps that name"):
        first.save("another")
    assert contents(database, name) == before


def test_an_unnamed_study_takes_the_first_free_name(database):
    def saved_later(bits):
        return bits.sum()

    studies = [
        lonscope.run(objective=saved_later, features=f, store=False) for f in ("a", "ab", "a")
    ]
    assert [study.save().name for study in studies] == [
        "saved_later",
        "saved_later-2",
        "saved_later",
    ]


def test_an_interrupted_save_can_be_repeated(database, name, monkeypatch):
    study = slow_search.run(name, "ils", store=False)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(loader, "write_findings", lambda *_: 1 / 0)
        study.save()
    assert lonscope.load(name).status == "unfinished"
    assert contents(database, study.save().name) == contents(
        database, slow_search.undisturbed("ils")
    )


def test_the_stored_model_predicts_without_the_table(cli, patients, name, monkeypatch):
    (table := Path("gone.csv")).write_bytes(patients.read_bytes())
    cli("select", table, "--target", "outcome", "--no-store", "--out", "out")
    expected = cli("predict", "out/study.json", patients).out
    table.unlink()
    assert "funnels" in cli("save", "out/study.json", "--name", name).out
    assert cli("predict", name, patients).out == expected
    assert "gone.csv is gone" in cli("predict", name, patients, "--feature", "age", code=2).err

    # Once it is loaded, it needs the server no more.
    study = pickle.loads(pickle.dumps(lonscope.load(name)))
    monkeypatch.setenv("NEO4J_URI", "no address")
    assert study.metrics()["funnels"] and len(study.model().predict(patients)) == 300
    assert "Plateaus" in study.report("out").read_text(encoding="utf-8")
    assert not Path("out/study.json").exists()


def test_a_large_networks_escapes_are_pulled_on_use(database, monkeypatch):
    whole = lonscope.load(slow_search.undisturbed("ils"))
    monkeypatch.setattr("lonscope.queries.pull._MANY_EDGES", 0)
    beta = whole.lon().optima.fitness.median()
    assert lonscope.load(whole.name).lon(beta).edges.equals(whole.lon(beta).edges)
    assert lonscope.load(whole.name).lon().edges.equals(whole.lon().edges)

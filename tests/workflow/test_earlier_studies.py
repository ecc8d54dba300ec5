"""Studies that an earlier release read or scored otherwise."""

import json

import pandas as pd
import pytest
from sklearn.model_selection import LeaveOneOut
from stored import ask

import lonscope
from lonscope.fitness.objective import TableObjective
from lonscope.workflow.problem import Problem

SET = "MATCH (s:Study {study: $study}) SET s += $properties"


def test_a_column_that_release_1_left_out_stays_out(patients, name, tmp_path):
    """It took a checkbox for a constant."""
    table, file = pd.read_csv(patients)[["age", "outcome"]], tmp_path / "boxes.csv"
    table.to_csv(file, index=False)
    made = lonscope.run(file, target="outcome", name=name, shap="none")
    table.assign(box=[1, None] * 150).to_csv(file, index=False)
    assert lonscope.load(name).assess(["age"]).equals(made.assess(["age"]))


def test_a_study_of_counts_is_known_by_its_metric(patients, name):
    table = pd.read_csv(patients)[["age", "pulse"]].eval("visits = (1 + age.abs()) // 1")
    options = {"target": "visits", "metric": "poisson", "name": name, "analyses": False}
    study = lonscope.select(table, **options)
    data = json.dumps(study.summary()["data"] | {"task": "regression"})
    study.query(SET, write=True, properties={"schema_version": 2, "data": data})
    assert lonscope.select(table, **options).summary()["data"]["task"] == "regression"
    assert lonscope.load(name).assess(["pulse"], table).equals(study.assess(["pulse"]))


def test_averaged_leave_one_out_scores_are_not_mixed_with_pooled_ones(database, name, monkeypatch):
    table = pd.DataFrame({"x": [1, 2, 3, 4, 5, 6] * 2, "y": [1.5, 1.9, 3.8, 3.1, 5.2, 9.0] * 2})
    metric = "neg_root_mean_squared_error"
    settings = {"target": "y", "metric": metric, "cv": LeaveOneOut(), "analyses": False}

    def best(runs):
        lonscope.run(table, name=name, runs=runs, sampler="ils", **settings)
        query = "MATCH (o:Optimum {study: $s}) RETURN max(o.fitness) AS best"
        return ask(database, query, s=name)[0]["best"]

    with monkeypatch.context() as patch:
        patch.setattr(TableObjective, "is_pooled", False)
        averaged = best(runs=1)
    pooled = Problem.of_table(table, **settings).objective.score(1)
    assert best(runs=1) == averaged
    assert best(runs=2) == pytest.approx(pooled, abs=1e-4) != averaged

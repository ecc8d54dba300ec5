"""Pipelines that release 1.0.0 pickled. Every later release must load, use and save them."""

import pickle
from pathlib import Path

import pandas as pd
import pytest

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")


@pytest.fixture(params=["logistic", "ridge", "knn", "estimator"])
def held(request):
    return pickle.loads(Path(__file__).with_name("version1.pickle").read_bytes())[request.param]


def test_a_pickled_pipeline_transforms_and_predicts_as_it_did(held):
    X = pd.DataFrame(held["X"])
    for pipeline in (held["pipeline"], pickle.loads(pickle.dumps(held["pipeline"]))):
        selector = pipeline[0]
        assert selector.get_feature_names_out().tolist() == held["selected"] == ["age", "weight"]
        assert selector.transform(X).tolist() == X[held["selected"]].to_numpy().tolist()
        assert pipeline.predict(X).tolist() == pytest.approx(held["predicted"])
        assert selector.lon_.optima.set_index("bits").fitness.to_dict() == held["optima"]
        assert selector.verdicts_.verdict["age"] == "essential"


def test_a_pickled_objective_scores_as_it_did(held):
    objective = held["pipeline"][0]._search[0]
    scores = {bits: objective.score(int(bits, 2)) for bits in held["optima"]}
    assert scores == pytest.approx(held["optima"], abs=1e-6)


def test_a_pickled_selector_saves_its_lon(held, name):
    study = held["pipeline"][0].save(name)
    assert study.status == "finished"
    assert study.lon().optima.set_index("bits").fitness.to_dict() == held["optima"]
    assert study.summary()["recommended"]["features"] == held["selected"]

"""What each release pickled. Every later release must load, use and save it."""

import pickle
from itertools import product
from pathlib import Path

import pandas as pd
import pytest

pytestmark = [
    pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning"),
    pytest.mark.xfail(
        pd.__version__.startswith("2.2."),
        reason="releases 1 and 2 needed pandas 3, whose pickled text pandas 2.2 cannot read",
        raises=pytest.RaisesExc(TypeError, match=r"StringDtype\.__init__"),
        strict=True,
    ),
]


def loaded(version):
    return pickle.loads(Path(__file__).with_name(f"version{version}.pickle").read_bytes())


KINDS = ["logistic", "ridge", "knn", "estimator"]
SELECTORS = [*product([1, 2], KINDS), (2, "additive")]


@pytest.fixture(params=SELECTORS, ids=str)
def held(request):
    version, kind = request.param
    return loaded(version)[kind]


@pytest.mark.parametrize("kind", ["additive", "knn", "estimator", "logarithm", "survival"])
def test_a_pickled_model_predicts_as_it_did(kind):
    model, X, predicted = loaded(2)["models"][kind].values()
    for each in (model, pickle.loads(pickle.dumps(model))):
        now = pd.Series(each.predict(pd.DataFrame(X)).tolist())
        pd.testing.assert_series_equal(now, pd.Series(predicted), rtol=1e-4, atol=1e-5)


def test_a_pickled_pipeline_transforms_and_predicts_as_it_did(held):
    X = pd.DataFrame(held["X"])
    for pipeline in (held["pipeline"], pickle.loads(pickle.dumps(held["pipeline"]))):
        selector = pipeline[0]
        assert selector.get_feature_names_out().tolist() == held["selected"] == ["age", "weight"]
        assert selector.transform(X).tolist() == X[held["selected"]].to_numpy().tolist()
        assert pipeline.predict(X).tolist() == pytest.approx(held["predicted"])
        assert selector.lon_.optima.set_index("bits").fitness.to_dict() == held["optima"]
        assert selector.verdicts_.verdict["age"] == "essential"


@pytest.mark.parametrize(
    "held", [(1, "ridge"), (1, "knn"), (2, "estimator"), (2, "additive")], ids=str, indirect=True
)
def test_a_pickled_selector_saves_its_lon(held, name):
    study = held["pipeline"][0].save(name)
    assert study.status == "finished"
    assert study.lon().optima.set_index("bits").fitness.to_dict() == held["optima"]
    assert study.summary()["recommended"]["features"] == held["selected"]

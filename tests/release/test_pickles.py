"""What each release pickled. Every later release must load, use and save it."""

import json
import pickle
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import lonscope

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
OF_PANDAS_3 = pytest.mark.xfail(
    pd.__version__.startswith("2.2."),
    reason="releases 1 and 2 needed pandas 3, whose pickled text pandas 2.2 cannot read",
    raises=pytest.RaisesExc(TypeError, match=r"StringDtype\.__init__"),
    strict=True,
)


def cases(*pairs):
    return [
        pytest.param(pair, id=f"{pair[0]}-{pair[1]}", marks=[OF_PANDAS_3] * (pair[0] < 3))
        for pair in pairs
    ]


def loaded(version):
    return pickle.loads(Path(__file__).with_name(f"version{version}.pickle").read_bytes())


KINDS = ["logistic", "ridge", "knn", "estimator"]
SELECTORS = cases(*product([1, 2, 3], KINDS), (2, "additive"), (3, "additive"))
MODELS = ["additive", "knn", "estimator", "logarithm", "survival"]


@pytest.fixture(params=SELECTORS)
def held(request):
    version, kind = request.param
    return loaded(version)[kind]


@pytest.mark.parametrize("case", cases(*product([2, 3], MODELS), (3, "counts"), (3, "targets")))
def test_a_pickled_model_predicts_as_it_did(case):
    model, X, predicted = loaded(case[0])["models"][case[1]].values()
    for each in (model, pickle.loads(pickle.dumps(model))):
        now = pd.DataFrame(pd.DataFrame(each.predict(pd.DataFrame(X))).to_dict("list"))
        pd.testing.assert_frame_equal(
            now, pd.DataFrame(predicted), rtol=1e-4, atol=1e-5, check_column_type=False
        )


@pytest.fixture(params=["pickle", "file"])
def unsaved(request, tmp_path):
    """A study that was made without a server, from its pickle or from its study.json."""
    kept = loaded(3)["unsaved"]
    (file := tmp_path / "study.json").write_text(kept["file"], encoding="utf-8")
    return kept["study"] if request.param == "pickle" else lonscope.load(file), kept


def test_a_kept_study_answers_predicts_and_reports_as_it_did(unsaved, tmp_path):
    study, kept = unsaved
    X = pd.DataFrame(kept["X"])
    assert {key: study.summary()[key] for key in kept["summary"]} == kept["summary"]
    assert json.loads(study.formula("json")) == json.loads(kept["formula"])
    np.testing.assert_allclose(study.model().predict_proba(X), kept["predicted"], atol=1e-6)
    assert study.table("validation").value[0] > 0.8
    assert study.best(exclude="age", data=(X, kept["y"])).features[0] == ["weight"]
    study.report(tmp_path / "out")
    assert "Keep age and weight" in (tmp_path / "out" / "report.html").read_text(encoding="utf-8")


def test_a_kept_study_can_be_saved(unsaved, name):
    study, kept = unsaved
    study.save(name)
    assert lonscope.load(name).summary()["recommended"] == kept["summary"]["recommended"]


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
    "held", cases((1, "ridge"), (1, "knn"), (2, "estimator"), (2, "additive")), indirect=True
)
def test_a_pickled_selector_saves_its_lon(held, name):
    study = held["pipeline"][0].save(name)
    assert study.status == "finished"
    assert study.lon().optima.set_index("bits").fitness.to_dict() == held["optima"]
    assert study.summary()["recommended"]["features"] == held["selected"]


@pytest.mark.parametrize("kind", ["logistic", "additive"])
def test_a_selector_that_was_pickled_without_its_rows_saves_with_them(kind, name):
    held = loaded(3)[kind]
    study = held["pipeline"][0].save(name, pd.DataFrame(held["X"]), held["y"])
    assert study.lon().optima.set_index("bits").fitness.to_dict() == held["optima"]
    assert study.summary()["recommended"]["features"] == held["selected"]

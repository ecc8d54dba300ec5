import io
import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import get_scorer

import lonscope


@pytest.fixture(scope="module")
def study(patients):
    return lonscope.select(patients, target="outcome", holdout=0.25, store=False)


@pytest.fixture(scope="module")
def file(study, tmp_path_factory):
    return study.report(tmp_path_factory.mktemp("report")).with_name("study.json")


def test_the_model_scores_on_the_held_out_rows_what_the_study_says(study, file, patients):
    before, loaded = study.summary(), lonscope.load(file)
    held, model = pd.read_csv(patients).iloc[loaded.held_out()], loaded.model()
    assert model.feature_names_in_.tolist() == before["recommended"]["features"]
    score = get_scorer("roc_auc")(model, held, held.outcome)
    assert score == pytest.approx(before["holdout"][0]["score"])
    assert study.table("calibration").rows.sum() == len(held) == 74
    assert study.summary() == before
    with pytest.raises(lonscope.InputError, match="Did you mean 'pulse'"):
        study.model(["age", "puls"])


def test_predict_gives_a_row_for_each_row(cli, study, file, patients):
    new = pd.read_csv(patients)[["pulse", "age"]][:5]
    new.to_csv("new.csv", sep=";", decimal=",", index=False)
    printed = pd.read_csv(io.StringIO(cli("predict", file, "new.csv", "--feature", "age").out))
    model = study.model("age")
    assert printed.columns.tolist() == ["predicted_outcome", "probability_ill", "probability_well"]
    assert printed.predicted_outcome.tolist() == model.predict(new).tolist()
    np.testing.assert_allclose(printed.iloc[:, 1:], model.predict_proba(new))
    assert "lack 1 column" in cli("predict", file, "new.csv", code=2).err


def test_every_row_keeps_its_place_and_has_its_doubt_beside_it(cli, tmp_path):
    random = np.random.default_rng(0)
    X = pd.DataFrame({"rating": ["poor", "average", "good"] * 30, "dose": random.uniform(1, 9, 90)})
    y = (X.dose + X.rating.map({"poor": 0, "average": 3, "good": 6}) > 8).astype(int)
    lonscope.select(X, y.rename("y"), store=False, analyses=False, out=".")
    lines = ["good,8,a", "", ",,", "good,1e9,b", "superb,-999,c", ",,d", "poor,2,e", "average,1,f"]
    (tmp_path / "new.csv").write_text("\n".join(["rating,dose,name", *lines, ""]))
    printed = cli("predict", "study.json", "new.csv").out
    rows = pd.read_csv(io.StringIO(printed), dtype=str, keep_default_na=False)
    assert rows.predicted_y[[0, 1, 2, 6, 7]].tolist() == ["1", "", "", "0", "0"]
    assert (rows.doubt == "").tolist() == [True, *[False] * 5, True, True]
    assert rows.doubt[3] == "Its 'dose' is far outside the study's values."
    assert "'rating' is none" in rows.doubt[4] and "'dose' is far" in rows.doubt[4]
    cli("predict", "study.json", "new.csv", "--out", "out.json")
    assert json.loads((tmp_path / "out.json").read_text())[1]["predicted_y"] is None


def test_predict_replaces_only_its_own_files(cli, file, patients, tmp_path):
    for out in ("out.csv", "out.csv", "out.json", "out.json"):
        cli("predict", file, patients, "--out", out)
    assert (
        len(json.loads((tmp_path / "out.json").read_text())) == len(pd.read_csv("out.csv")) == 300
    )
    pd.read_csv("out.csv").assign(note="mine").to_csv("out.csv", index=False)
    for out, cause in (("out.csv", "did not write it"), (patients, "this command reads")):
        assert cause in cli("predict", file, patients, "--out", out, code=2).err
    assert "note" in pd.read_csv("out.csv")
    cli("predict", file, patients, "--out", "out.json", "--feature", "age")
    theirs = "predicted_outcome,probability_ill,probability_well\nill,0.75,0.25\n"
    (tmp_path / "out.csv").write_text(theirs)
    cli("predict", file, patients, "--out", "out.csv", code=2)
    assert (tmp_path / "out.csv").read_text() == theirs


def test_a_file_without_a_header_is_read_again(cli, patients):
    table = pd.read_csv(patients)[["outcome", "age"]][:60].assign(box=[1, None] * 30)
    table.to_csv("bare.data", header=False, index=False)
    lonscope.select("bare.data", no_header=True, target="x0", store=False, out=".")
    table.drop(columns="outcome").to_csv("new.data", header=False, index=False)
    own = cli("predict", "study.json", "bare.data", "--feature", "x1,x2").out
    assert own == cli("predict", "study.json", "new.data", "--feature", "x1,x2", "--no-header").out
    assert len(own.splitlines()) == 61

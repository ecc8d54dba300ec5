"""The default answer on tables that would flatter a score, ruin it, or give a row away."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.metrics import make_scorer, mean_gamma_deviance

import lonscope
from lonscope import InputError, LONSelector
from lonscope.workflow.fit import fit_model
from lonscope.workflow.problem import Problem

pytestmark = pytest.mark.filterwarnings("ignore:No subset beats chance")


def select(frame, **keywords):
    return lonscope.select(frame, "y", store=False, analyses=False, jobs=1, **keywords)


def noise(rows, columns=4):
    return pd.DataFrame(np.random.default_rng(1).normal(size=(rows, columns))).add_prefix("x")


def houses(rows=300):
    random = np.random.default_rng(0)
    frame = noise(rows, 1).assign(
        area=random.normal(100, 25, rows), age=random.integers(0, 80, rows)
    )
    return frame.assign(y=3 * frame.area - frame.age + random.normal(0, 15, rows))


@pytest.mark.parametrize("holdout", [0, 0.25])
def test_noise_three_times_over_is_answered_as_the_noise_once(holdout):
    once = noise(100, 8).assign(y=np.arange(100) % 2)
    thrice = pd.concat([once] * 3, ignore_index=True).assign(id=lambda f: f.index.map("r{}".format))
    found, expected = (select(each, holdout=holdout).summary() for each in (thrice, once))
    assert found["answer"] == expected["answer"] and set(found["verdicts"].values()) == {"unneeded"}


def test_a_study_keeps_copies_in_their_originals_fold_and_finds_its_table_again():
    frame = pd.concat([houses(60)] * 2, ignore_index=True).assign(pid=lambda f: f.index % 20)
    study = select(frame, drop="pid")
    assert all(sorted(test % 20) == sorted([*set(test % 20)] * 6) for _, test in study.folds())
    again = pickle.loads(pickle.dumps(study))
    pd.testing.assert_frame_equal(again.best(["x0"], data=frame), study.best(["x0"]))


@pytest.mark.parametrize("target", [lambda y: y, lambda y: y > y.median()])
def test_independent_random_walks_have_no_essential_feature(target):
    walks = noise(400, 5).cumsum().rename(columns={"x4": "y"})
    frame = walks.assign(y=target(walks.y), date=pd.date_range("2020", periods=400))
    assert "essential" in select(frame, trust="folds").summary()["verdicts"].values()
    assert "essential" not in select(frame).summary()["verdicts"].values()


def test_a_patients_number_is_not_recommended():
    patients = np.arange(400) // 8
    X = noise(400).assign(patient_id=[f"P{each}" for each in patients])
    y = np.random.default_rng(0).integers(0, 2, 50)[patients]
    assert select(X.assign(y=y)).summary()["recommended"]["features"] == []
    selector = LONSelector("additive").fit(X, y)
    assert selector.expected_score_ < 0.6 and "'patient_id'" in selector.warnings_[0]


@pytest.mark.parametrize("model", ["additive", "ridge"])
@pytest.mark.parametrize(
    ("column", "rows", "value"),
    [("area", 1, 1000), ("y", 1, 3e5), ("area", 6, -999), ("y", 9, -999)],
)
def test_a_far_cell_changes_no_verdict(model, column, rows, value):
    frame = houses()
    frame.loc[: rows - 1, column] = value
    study = select(frame, model=model)
    summary = study.summary()
    assert summary["verdicts"] == {"x0": "unneeded", "area": "essential", "age": "essential"}
    assert (
        summary["recommended"]["expected_score"] > 0.9 and "trust='cells'" in summary["warnings"][0]
    )
    with pytest.warns(UserWarning, match="far outside"):
        predicted = study.model().predict(frame[:2].assign(area=[1e9, -999]))
    assert (abs(predicted) < 1200).all()
    assert (abs(predicted[1] - frame.y[9:].median()) < 60) == (column == "area" and value < 0)


def test_a_skewed_target_keeps_its_score():
    X = noise(400)
    frame = X.assign(y=np.exp(X.x0 + 1.5 * np.random.default_rng(0).normal(size=400)))
    assert select(frame).summary() == select(frame, trust="cells").summary()


def test_every_level_of_a_large_category_counts():
    random = np.random.default_rng(0)
    towns = random.integers(0, 150, 2400)
    y = random.normal(size=150)[towns] + random.normal(0, 0.1, 2400)
    assert (
        LONSelector("additive")
        .fit(pd.DataFrame({"town": towns.astype(str)}) + "t", y)
        .expected_score_
        > 0.98
    )


def with_doctors():
    frame = houses(200).assign(doctor=np.resize(["team A", "team B"], 200), note="none")
    frame.loc[:11, "doctor"] = [f"secret-{row // 2}" for row in range(12)]
    frame.loc[[20, 30], "note"] = ["Result: secret", "result: secret"]
    return frame.assign(y=frame.y + 200 * (frame.doctor == "team B") - 200 * (frame.index < 12))


def test_nothing_that_is_passed_on_names_a_rare_label(tmp_path, capsys):
    with_doctors().to_csv(tmp_path / "table.csv", index=False)
    study = lonscope.select(tmp_path / "table.csv", "y", store=False, out=tmp_path / "out")
    passed_on = [path.read_bytes() for path in (tmp_path / "out").iterdir()]
    passed_on += [pickle.dumps(each) for each in (study, study.model())]
    assert not any(b"secret" in each for each in passed_on) and b"team B" in passed_on[-1]
    assert "pools the labels of doctor" in study.summary()["warnings"][-1]
    assert "secret" in capsys.readouterr().err


@pytest.mark.filterwarnings("ignore:Column 'doctor'")
@pytest.mark.parametrize("model", ["additive", "ridge", "sklearn.linear_model:Lasso"])
@pytest.mark.parametrize("rare", [12, 2])
def test_rare_labels_share_one_effect_unless_they_are_rare_together_too(model, rare):
    frame = with_doctors()[12 - rare :].drop(columns="note")
    fitted = fit_model(Problem.of_table(frame, "y", model=model), [1, 2, 3])
    doctors = ["team A", "secret-5", "new"]
    known, pooled, new = fitted.predict(pd.DataFrame({"area": 100, "age": 40, "doctor": doctors}))
    assert b"secret" not in pickle.dumps(fitted) and pooled == new
    assert (pooled < known - 100) == (rare == 12)


def gamma_table():
    X = noise(400)
    return X, np.exp(0.8 * X.x0 + 0.5 * X.x1) * np.random.default_rng(0).gamma(2, 1, 400)


@pytest.mark.parametrize(
    "scoring",
    [
        "neg_mean_gamma_deviance",
        "neg_mean_squared_log_error",
        make_scorer(mean_gamma_deviance, greater_is_better=False),
    ],
)
def test_a_metric_of_positive_values_gets_a_model_that_predicts_them(scoring):
    selector = LONSelector("additive", scoring=scoring).fit(*gamma_table())
    assert selector.get_feature_names_out().tolist() == ["x0", "x1"] and not selector.warnings_


@pytest.mark.filterwarnings("ignore:The subset")
@pytest.mark.parametrize("model", ["ridge", LinearRegression()])
def test_fits_that_fail_are_no_evidence_of_noise(model):
    with pytest.raises(
        InputError, match=r"(?s)cannot be scored by neg_mean_gamma.*strictly positive"
    ):
        LONSelector(model, scoring="neg_mean_gamma_deviance").fit(*gamma_table())


def with_classes(*sizes):
    y = np.arange(len(sizes)).repeat(sizes)
    return noise(len(y)).assign(x0=lambda f: f.x0 + 4 * y, y=np.array(list("abcd"))[y])


@pytest.mark.parametrize(
    ("sizes", "folds", "said"),
    [
        ((60, 4), 4, "There are 4 folds in place of 5"),
        ((30, 30, 4), 5, "The class c has too few rows to be scored in each of the 5 folds"),
        ((30, 30, 1), 5, "The class c could not be scored"),
    ],
)
def test_a_small_class_gets_folds_that_work(sizes, folds, said):
    study = select(with_classes(*sizes))
    assert len(study.folds()) == folds and study.summary()["recommended"]["features"] == ["x0"]
    assert any(said in warning for warning in study.summary()["warnings"])


def test_a_small_site_joins_another_fold():
    frame = with_classes(60, 63).assign(site=[*np.arange(120) % 4, 4, 4, 4])
    tested = [sorted(set(frame.site[test])) for _, test in select(frame, group="site").folds()]
    assert sorted(map(len, tested)) == [1, 1, 1, 2]
    with pytest.raises(InputError, match=r"Even two folds leave one such\. Add groups"):
        select(frame.assign(site=np.where(frame.y == "a", 0, 1 + frame.index % 4)), group="site")

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone, is_classifier
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from sklearn.svm import LinearSVC

import lonscope
from lonscope.errors import InputError
from lonscope.workflow.fit import fit_model
from lonscope.workflow.problem import Problem


@pytest.fixture(scope="module")
def table():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(200, 2)), columns=["age", "noise"])
    table["site"] = random.choice(["north", "south", "west"], 200)
    signal = table.age + (table.site == "west") + random.normal(0, 0.5, 200)
    ill = pd.Categorical(np.where(signal > 0.5, "ill", "well"), ["well", "ill"])
    table = table.assign(ill=ill, bill=np.exp(signal), days=np.exp(-signal), died=signal > -1)
    return table.assign(w=random.integers(1, 4, 200))


def made(table, columns=(0, 2), target="ill", **keywords):
    """The problem of the first three columns, and its model."""
    roles = [target, *(keywords[role] for role in ("weight", "event") if role in keywords)]
    problem = Problem.of_table(table[[*table.columns[:3], *roles]], target=target, **keywords)
    return problem, fit_model(problem, list(columns))


def from_file(tmp_path, text, **keywords):
    (tmp_path / "old.csv").write_text(text)
    problem = Problem.of_table(tmp_path / "old.csv", target="y", cv=2, **keywords)
    return fit_model(problem, list(range(len(problem.objective.features))))


@pytest.mark.parametrize(
    "keywords",
    [
        {"model": "additive", "weight": "w"},
        {"model": "logistic"},
        {"model": "knn"},
        {"model": "xgboost:XGBClassifier", "model_params": {"n_estimators": 3, "n_jobs": 1}},
        {"model": "ridge", "target": "bill", "log_target": True, "weight": "w"},
        {"model": "additive", "target": "bill", "log_target": True},
        {"model": "cox", "target": "days", "event": "died"},
    ],
    ids=str,
)
def test_it_predicts_held_out_rows_as_the_study_did_and_keeps_no_row(table, keywords):
    problem, model = made(table, holdout=0.25, cv=2, **keywords)
    dataset, searched, held = problem.holdout
    expected = problem.objective.on(dataset, ((searched, held),)).predictions(0b101)[0]
    stored = pickle.dumps(model)
    model, new = pickle.loads(stored), table.iloc[held, ::-1]
    if is_classifier(model):
        assert model.classes_.tolist() == ["ill", "well"]
        # The additive model that is handed over converges further than the one that was scored.
        close = 5e-3 if keywords["model"] == "additive" else 2e-3
        np.testing.assert_allclose(model.predict_proba(new), expected[:, ::-1], atol=close)
        assert model.score(new, new.ill) > 0.7
    else:
        expected = np.exp(expected) if dataset.log_target else expected
        np.testing.assert_allclose(model.predict(new), expected, rtol=2e-3, atol=2e-3)
    if keywords["model"] != "knn":
        larger = made(pd.concat([table] * 5), holdout=0.25, cv=2, **keywords)[1]
        assert len(pickle.dumps(larger)) - len(stored) < 600 or "xgboost" in keywords["model"]
        assert sum(value.tobytes() in stored for value in table.age.to_numpy()) <= 34


def test_a_users_pipeline_gets_typical_values_for_what_it_refuses(table):
    steps = make_column_transformer((OneHotEncoder(), ["site"]), remainder=StandardScaler())
    pipeline = make_pipeline(steps, LogisticRegression())
    model = made(table, model=pipeline, cv=2)[1]
    own = clone(pipeline).fit(table[["age", "site"]], table.ill)
    usual = {"age": table.age.quantile(interpolation="lower"), "site": table.site.mode()[0]}
    new = pd.DataFrame({"site": ["moon", None, "WEST"], " Age": ["1.5", "0", "NA"]})
    meant = pd.DataFrame([usual | {"age": 1.5}, usual | {"age": 0}, usual | {"site": "west"}])
    with pytest.warns(UserWarning, match="1 cell of a category .* not seen .*'moon'"):
        np.testing.assert_allclose(model.predict_proba(new), own.predict_proba(meant))
    again = clone(model).fit(table[:50], table.ill[:50])
    own.fit(table[["age", "site"]][:50], table.ill[:50])
    np.testing.assert_allclose(again.predict_proba(table), own.predict_proba(table))


def test_a_model_without_probabilities_has_margins_in_the_order_of_its_classes(table):
    model = made(table, model="sklearn.svm:LinearSVC", cv=2)[1]
    assert isinstance(model.estimator_[-1], LinearSVC) and not hasattr(model, "predict_proba")
    chosen = model.classes_[(model.decision_function(table) > 0).astype(int)]
    assert chosen.tolist() == model.predict(table).tolist()


def test_a_logarithm_of_a_target_with_zeros_is_turned_back(table):
    table = table.assign(bill=np.expm1(table.age - table.age.min()))
    model = made(table, [0], "bill", model=LinearRegression(), log_target=True, cv=2)[1]
    np.testing.assert_allclose(model.predict(table), table.bill, atol=1e-9)


def test_without_features_it_is_a_constant(table):
    with pytest.warns(UserWarning, match="is a constant"):
        model = lonscope.select(table[["noise"]], table.ill, store=False).model()
    assert model.predict_proba(table[:2])[:, 0] == pytest.approx((table.ill == "ill").mean())


def doubled(frame):
    return frame[["age", "noise"]] * 2


def test_a_pipeline_that_needs_every_column_keeps_no_ones_row(table):
    pipeline = make_pipeline(FunctionTransformer(doubled), LinearRegression())
    model = made(table, [0], "bill", model=pipeline, cv=2)[1]
    blank = model.estimator_[0].kw_args["blank"]
    assert blank.noise[0] == table.noise.quantile(interpolation="lower") != table.noise[0]
    expected = LinearRegression().fit(table[["age"]], table.bill).predict(table[["age"]])
    np.testing.assert_allclose(model.predict(table[["age"]]), expected)


OLD = "dose;day;code;y\n" + "".join(
    f"{n},5 mg;{n + 10}.01.2024;{n % 3 + 1};{n}\n" for n in range(15)
)


@pytest.mark.parametrize(
    "new",
    [
        "dose;day;code\n1,250 mg;02.03.2024;2\n-9;;3\n;;\n",
        'Title\n\nid,CODE,day,dose\n7,2.0,2024-03-02,1.25\n\n,,,\n8,03,NA,\n9,,,"-9"\n,,,\n',
    ],
)
def test_a_file_is_read_as_the_studys_was(tmp_path, new):
    model = from_file(tmp_path, OLD, keep=["day"], categorical=["code"], missing_values=["-9"])
    (tmp_path / "new.csv").write_text(new)
    expected = [[1.25, 19784, 1], [np.nan, np.nan, 2], [np.nan] * 3]
    np.testing.assert_array_equal(model.read(tmp_path / "new.csv").matrix, expected)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"dose": "some"}, "'dose' has 1 cell that is not a number"),
        ({"dose": "2 g"}, "is in g .* learnt it in mg"),
        ({"dose": np.inf}, "infinite"),
        ({"dose": None, "doses": 1}, "lack 1 column .*: 'dose'. Did you mean 'doses'"),
    ],
)
def test_rows_that_cannot_be_read_are_refused(tmp_path, change, message):
    row = {name: [cell] for name, cell in ({"code": 1} | change).items() if cell is not None}
    with pytest.raises(InputError, match=message):
        from_file(tmp_path, OLD).predict(pd.DataFrame(row))


def column(*cells, separator=","):
    return f"x{separator}y\n" + "".join(f"{c}{separator}{n}\n" for n, c in enumerate(cells * 6))


POINTS, COMMAS = column("1.5", "8.25"), column("1,5", "8,25", separator=";")


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (POINTS, "x;other\n6,096;1,08\n", 6.096),
        (COMMAS, "x,other\n6.096,1.08\n", 6.096),
        (POINTS, "x;other\n6.096;1\n", 6.096),
        (POINTS, "x;other\n6,096;1\n", "decimals or thousands"),
        (COMMAS, "x,other\n6.096,1\n", "decimals or thousands"),
        (column("20%", "90%"), "x,other\n87%,1\n", 0.87),
        (column("20%", "90%"), "x,other\n87,1\n", "without a unit .* learnt it in %"),
        (column("20", "90"), "x,other\n87%,1\n", "in % .* learnt it without"),
        (column("20", "90"), "x,other\n110 lb,1\n", "in lb .* learnt it without"),
        *[(column("yes", "no"), f"x,other\n{yes},1\n", 1) for yes in ("TRUE", "Y", "1")],
        *[(column("TRUE", "FALSE"), f"x,other\n{no},1\n", 0) for no in ("No", "n", "0")],
    ],
)
def test_another_notation_gives_the_same_value_or_is_refused(tmp_path, old, new, expected):
    model = from_file(tmp_path, old)
    (file := tmp_path / "new.csv").write_text(new)
    if isinstance(expected, str):
        with pytest.raises(InputError, match=expected):
            model.read(file)
    else:
        assert model.read(file).matrix.tolist() == [[expected]]


def test_f_is_no_only_among_yes_and_no(tmp_path):
    with pytest.warns(UserWarning, match="not seen"):
        from_file(tmp_path, column("F", "M")).predict(pd.DataFrame({"x": ["no"]}))


def test_a_column_without_any_value_gets_a_warning(tmp_path):
    with pytest.warns(UserWarning, match="No row has a value for 'dose'"):
        from_file(tmp_path, OLD).predict(pd.DataFrame({"dose": None, "code": [1, 2]}))


def test_positions_count_the_rows_that_were_left_out(tmp_path):
    (tmp_path / "old.csv").write_text("a,y\n1,0\nnote,\n2,\n\n,\n3,1\n5,0\n6,1\n")
    dataset = Problem.of_table(tmp_path / "old.csv", target="y", skip_rows=3, cv=2).dataset
    assert pd.read_csv(tmp_path / "old.csv").a[dataset.positions].tolist() == list("1356")

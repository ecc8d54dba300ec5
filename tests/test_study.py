"""A study is a value: it needs no server, carries its model, and holds no rows."""

import io
import json
import pickle
import shutil
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMClassifier
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

import lonscope
from lonscope import DatabaseError, InputError, LONSelector
from lonscope.prediction import document
from lonscope.workflow.fit import fit_model
from lonscope.workflow.problem import Problem

FILES = {"report.html", "lon.html", "optima.csv", "edges.csv", "features.csv", "summary.json"}
#: A column's knots, and its typical value, are cells of it.
MOST_CELLS = 34


@pytest.fixture(autouse=True)
def no_server(tmp_path, monkeypatch):
    for name in ("HOME", "CACHE"):
        monkeypatch.setenv(f"LONSCOPE_{name}", str(tmp_path / "unused"))
    yield
    assert not (tmp_path / "unused").exists()


@pytest.fixture(scope="module")
def table():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(240, 3)), columns=["age", "dose", "noise"])
    table["site"] = random.choice(["north", "south", None], 240)
    signal = table.age + table.dose**2 + (table.site == "north") + random.normal(0, 0.4, 240)
    table.loc[::15, "dose"] = np.nan
    return table.assign(
        ill=np.where(signal > 1.2, "ill", "well"),
        stage=np.digitize(signal, [0.5, 2]),
        bill=np.exp(signal / 2),
        visits=random.poisson(np.exp(signal / 3)),
        days=np.exp(-signal),
        died=random.random(240) < 0.8,
    )


@pytest.fixture(scope="module")
def X(table):
    return table.iloc[:, :4]


@pytest.fixture(scope="module")
def study(X, table):
    return lonscope.select(X, table.ill, store=False)


def passed_on(value, X):
    """Unpickled, once it is known to name only public classes and to hold no rows."""
    named, stored = set(), pickle.dumps(value)

    class Noting(pickle.Unpickler):
        def find_class(self, module, name):
            named.add((module, name))
            return super().find_class(module, name)

    copy = Noting(io.BytesIO(stored)).load()
    ours = {(module, name) for module, name in named if module.startswith("lonscope")}
    assert ours and ours <= {("lonscope", name) for name in lonscope.__all__}
    for cells in (X.age, X.noise):
        forms = ([c.tobytes(), c.byteswap().tobytes(), str(c).encode()] for c in cells.to_numpy())
        assert sum(any(form in stored for form in each) for each in forms) <= 2 * MOST_CELLS
    return copy


def test_it_answers_and_reports(study, X, table, tmp_path):
    summary = study.summary()
    assert summary["recommended"]["features"] == ["age", "dose", "site"]
    assert (study.name, study.status, summary["metrics"]) == ("table-select", "finished", None)
    assert "age" not in study.best(exclude="age").features[0]
    assert study.assess(["noise"]).high < 0
    assert study.model().score(X, table.ill) > 0.85
    page = study.report(tmp_path / "out").read_text(encoding="utf-8")
    assert {file.name for file in (tmp_path / "out").iterdir()} >= FILES
    assert "this study is not stored" in page and "study.save()" in page
    assert "need Neo4j: <code>study.save()" in (tmp_path / "out" / "lon.html").read_text("utf-8")
    study.export(tmp_path / "lon.graphml", "graphml")
    assert (tmp_path / "lon.graphml").read_text().count("<node ") == len(study.lon().optima)


@pytest.mark.parametrize(
    "method", ["metrics", "measures", "query", "to_py2neo", "baselines", "reduce", "delete"]
)
def test_what_needs_neo4j_names_save(study, method):
    with pytest.raises(InputError, match=r"not stored\. study\.save\(\) stores it"):
        getattr(study, method)(*["best"] * (method == "query"))


def test_what_it_gives_can_be_changed_freely(study):
    before = study.summary()
    study.table("subsets").features[0].clear()
    verdicts, optima = study.table("verdicts"), study.lon().optima
    verdicts["verdict"], optima["fitness"] = "mine", 0
    assert study.summary() == before and study.table("subsets").features[0]


def test_its_pickle_and_its_file_give_the_same_study(study, X, table, tmp_path):
    written = study.report(tmp_path / "first").parent
    for number, copy in enumerate([passed_on(study, X), lonscope.load(written / "study.json")]):
        again = copy.report(tmp_path / str(number)).parent
        for name in {*FILES, "study.json"}:
            assert (again / name).read_bytes() == (written / name).read_bytes(), name
        assert copy.model().predict_proba(X).tolist() == study.model().predict_proba(X).tolist()
        assert copy.assess(["age"], (X, table.ill)).equals(study.assess(["age"]))


@pytest.mark.parametrize("text", ["[]", "{}", '{"properties": {}}', "a,b", '{"properties": 1}'])
def test_another_file_is_not_taken_for_a_study(text, tmp_path):
    (tmp_path / "study.json").write_text(text)
    with pytest.raises(InputError, match="not a study that lonscope wrote"):
        lonscope.load(tmp_path / "study.json")


def test_the_command_line_needs_no_server_either(cli, X, table):
    X.assign(ill=table.ill).to_csv("ward.csv", index=False)
    printed = cli("select", "ward.csv", "--target", "ill", "--no-store", "--out", "out").out
    assert printed.startswith("Recommended (3 of 4") and "out/study.json" in printed
    assert "age" not in cli("best", "out/study.json", "--exclude", "age").out.splitlines()[1]
    assert cli("assess", "out/study.json", "noise").out.splitlines()[1].endswith("noise")
    shutil.move("ward.csv", "new.csv")
    assert len(cli("predict", "out/study.json", "new.csv").out.splitlines()) == 241
    assert "'lonscope save FOLDER/study.json'" in cli("metrics", "out/study.json", code=2).err


def test_without_a_server_the_answer_and_its_report_come_before_the_error(
    cli, X, table, monkeypatch
):
    monkeypatch.setenv("NEO4J_URI", "no address")
    X.assign(ill=table.ill).to_csv("ward.csv", index=False)
    printed = cli("select", "ward.csv", "--target", "ill", code=2)
    assert printed.out.count("Recommended (3 of 4") == 1
    assert "NEO4J_URI must be" in printed.err and "lonscope save" in printed.err
    assert {file.name for file in Path("lonscope-out/ward-select").iterdir()} >= FILES
    with pytest.raises(DatabaseError, match=r"error\.study\.save") as caught:
        lonscope.run(objective=sum, features="abc", out="raw")
    written = json.loads(Path("raw/summary.json").read_bytes())
    assert written == caught.value.study.summary() and written["best"]["bits"] == "111"


def test_a_server_that_cannot_start_leaves_the_study_too(X, table, monkeypatch, tmp_path):
    (tmp_path / "file").touch()
    monkeypatch.setenv("LONSCOPE_HOME", str(tmp_path / "file" / "home"))
    with pytest.raises(DatabaseError, match="made, but not stored") as caught:
        lonscope.select(X[["age"]], table.ill)
    assert caught.value.study.verdicts().verdict["age"] == "essential"


MODELS = [
    {"target": "ill", "model": "additive"},
    {"target": "stage", "model": "additive"},
    {"target": "bill", "model": "additive", "log_target": True},
    {"target": "visits", "model": "additive", "task": "counts"},
    {"target": "days", "model": "additive", "event": "died"},
    {"target": "days", "model": "cox", "event": "died"},
    {"target": "stage", "model": "logistic", "model_params": {"C": 0.3}},
    {"target": "ill", "model": "logistic", "model_params": {"class_weight": "balanced"}},
    {"target": "bill", "model": "ridge", "scale": False},
]


def fitted(table, columns=(0, 1, 3), **options):
    roles = [options["target"], *[options.get("event")] * ("event" in options)]
    problem = Problem.of_table(table[[*table.columns[:4], *roles]], cv=2, **options)
    return fit_model(problem, list(columns))


def answers(model, X):
    new = X.assign(site=X.site.mask(X.index % 7 == 0, "moon"), age=X.age.mask(X.index % 5 == 0) * 3)
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        return getattr(model, "predict_proba", model.predict)(new).tolist()


@pytest.mark.filterwarnings("ignore:Column 'site' has")
@pytest.mark.parametrize("columns", [(0, 1, 3), ()], ids=["fitted", "constant"])
@pytest.mark.parametrize("options", MODELS, ids=str)
def test_a_model_is_the_same_from_its_json_and_from_its_pickle(table, X, options, columns):
    model = fitted(table, columns, **options)
    for copy in (document.from_json(document.to_json(model)), passed_on(model, X)):
        np.testing.assert_allclose(answers(copy, X), answers(model, X), rtol=1e-14)
        assert type(copy) is type(model)
    if "event" not in options:
        half, y = X[:120], table[options["target"]][:120]
        unfitted = passed_on(clone(document.from_json(document.to_json(model))), X)
        assert answers(unfitted.fit(half, y), X) == answers(clone(model).fit(half, y), X)


@pytest.mark.filterwarnings("ignore:Column 'site' has")
@pytest.mark.parametrize(
    "model",
    [
        GaussianNB(),
        "sklearn.linear_model:LogisticRegression",
        "xgboost:XGBClassifier",
        LGBMClassifier(n_estimators=3, n_jobs=1),
    ],
    ids=lambda model: str(model)[:12],
)
def test_the_pickle_of_an_own_estimator_names_only_it(table, X, model):
    odd = table.rename(columns={"dose": "dose [mg]"}).astype({"site": "category"})
    made = fitted(odd, target="ill", model=model)
    new = odd.astype({"site": object})
    assert answers(passed_on(made, X), new) == answers(made, new)


def test_knn_is_its_rows_and_so_is_not_stored(X, table):
    study = lonscope.select(X[["age", "dose"]], table.ill, model="knn", store=False)
    model = pickle.loads(pickle.dumps(study.model()))
    assert model.predict(X).tolist() == study.model().predict(X).tolist()
    with pytest.raises(InputError, match="as data="):
        passed_on(study, X).model()


def test_an_own_estimator_is_fitted_again_and_passes_on_no_earlier_fit(X, table):
    two, y = X[["age", "noise"]], table.ill
    study = lonscope.select(two, y, model=SVC().fit(two.to_numpy(), y), store=False, cv=2)
    again = passed_on(study, X).model(data=(two, y))
    assert again.decision_function(X).tolist() == study.model().decision_function(X).tolist()


def test_labels_that_json_lacks(X, table):
    banded = X.assign(age=pd.qcut(X.age, 4))
    model = lonscope.select(banded, table.ill, store=False).model()
    assert "age" in model.feature_names_in_ and model.score(banded, table.ill) > 0.8
    y = pd.qcut(table.bill, 2)
    assert (lonscope.select(X, y, store=False).model().predict(X) == y).mean() > 0.8


def test_a_later_model_is_refused(study):
    with pytest.raises(InputError, match="Upgrade lonscope"):
        document.from_json(json.dumps(json.loads(document.to_json(study.model())) | {"version": 2}))


@pytest.mark.parametrize("model", [None, "additive", "knn", GaussianNB()], ids=str)
def test_a_pickled_pipeline_holds_no_rows(X, table, model):
    numbers = X[["age", "noise"]]
    pipeline = make_pipeline(LONSelector(model), LogisticRegression()).fit(numbers, table.ill)
    optima = pipeline[0].lon_.optima
    copy = passed_on(passed_on(pipeline, X), X)
    assert copy.predict(numbers).tolist() == pipeline.predict(numbers).tolist()
    assert copy[0].lon_.optima.equals(optima) and copy[0].verdicts_.equals(pipeline[0].verdicts_)


def test_the_check_of_pickles_would_see_rows(X, study):
    with pytest.raises(AssertionError):
        passed_on((study, X.to_numpy()[:, 0].tolist()), X)


@pytest.mark.filterwarnings("ignore:.*far outside")
def test_the_task_says_that_a_target_is_counts(X, table):
    study = lonscope.select(X, table.visits, task="counts", store=False)
    assert "Poisson D²" in study.summary()["answer"][1]
    for options in ({"task": "counts", "metric": "r2"}, {"metric": "poisson"}):
        other = lonscope.select(X, table.visits, store=False, **options)
        assert other.summary()["data"]["task"] == "counts"
        assert other.model(["age"]).predict(pd.DataFrame({"age": [-30]})) > 0
    plain = lonscope.select(X, table.visits, task="regression", store=False)
    assert plain.model(["age"]).predict(pd.DataFrame({"age": [-30]})) < 0
    with pytest.raises(InputError, match="Counts cannot be negative"):
        lonscope.select(X, -table.visits, task="counts")


def test_the_file_may_be_renamed_and_indented_but_not_changed(study, tmp_path):
    text = study.report(tmp_path).with_name("study.json").read_text()
    (file := tmp_path / "Ward 3.JSON").write_text(json.dumps(json.loads(text), indent=2))
    assert lonscope.load(str(file)).summary() == study.summary()
    file.write_text(text.replace("rows", "swor"))
    with pytest.raises(InputError, match="it is damaged"):
        lonscope.load(str(file))

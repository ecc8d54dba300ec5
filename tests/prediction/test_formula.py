"""The equation, its SQL and its JSON all say what the model predicts."""

import json
import re
import sqlite3

import duckdb
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from naive.document import evaluate
from prediction.clinic import AGE, KINDS, SITES, awkward, clinic, select, study
from sklearn.tree import DecisionTreeRegressor

import lonscope
from lonscope import InputError
from lonscope.prediction.columns import outputs_of, predictions
from lonscope.prediction.points import natural_order

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def in_sqlite(query, data):
    data.to_sql("data", connection := sqlite3.connect(":memory:"), index=False)
    found = pd.read_sql(query, connection)
    connection.close()
    return found


def in_duckdb(query, data):
    with duckdb.connect() as connection:
        texts = dict.fromkeys(data.select_dtypes(["string", "object"]), object)
        return connection.register("data", data.astype(texts)).sql(query).df()


def assert_sql_predicts(made, new, run, times=()):
    outputs = outputs_of(made.model(), made._contents.record.data)
    expected = predictions(outputs, [each.model.read(new) for each in outputs], times)
    found = run(made.formula("sql", at=times), new)
    pd.testing.assert_frame_equal(found, expected, check_dtype=False, rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize("run", [in_sqlite, in_duckdb])
@pytest.mark.parametrize("kind", KINDS)
def test_the_sql_equals_predict(kind, run):
    assert_sql_predicts(study(kind), awkward(), run, [365, 1000] * ("event" in KINDS[kind][1]))


def test_the_models_have_every_kind_of_term():
    terms = json.loads(study("classes").formula("json"))["model"]["terms"]
    assert {term["kind"] for term in terms} == {"line", "levels", "cosines", "pair"}


@pytest.mark.parametrize("run", [in_sqlite, in_duckdb])
def test_the_sql_reads_dates_codes_and_truths_for_several_targets(run):
    random = np.random.default_rng(0)
    hours, x = random.integers(0, 20_000, 300), random.normal(size=300)
    table = pd.DataFrame({"x": np.where(np.arange(300) < 9, -999, x), "on": hours % 3 == 0})
    table["seen"] = (pd.Timestamp("2019-01-01") + pd.to_timedelta(hours, "h")).astype(str)
    table["ward"] = hours % 4
    y = hours / 5000 + x + 2 * table.on + 2 * (table.ward == 2) + random.normal(size=300)
    table = table.assign(y=y, high=y + random.normal(size=300) > 3)
    roles = {"target": ["y", "high"], "keep": "seen", "categorical": "ward", "trust": "folds"}
    made = lonscope.select(table, **roles, cv=3, store=False)
    assert len(made.model().feature_names_in_) == 4
    assert_sql_predicts(made, table.astype({"ward": float}), run)


@pytest.mark.parametrize("kind", KINDS)
def test_the_json_can_be_evaluated_from_the_manual_alone(kind):
    model, document = study(kind).model(), json.loads(study(kind).formula("json"))
    new = awkward().replace({"site": {"North": "north", "": None}})
    found = [evaluate(document, row) for row in new.to_dict("records")]
    if hasattr(model, "classes_"):
        chances = pd.DataFrame(found)[model.classes_].to_numpy()
        assert chances == pytest.approx(model.predict_proba(new), abs=1e-5)
    else:
        assert found == pytest.approx(model.predict(new), rel=1e-4, abs=1e-5)
    if hasattr(model, "predict_survival"):
        found = [evaluate(document, row, 400) for row in new.to_dict("records")]
        assert found == pytest.approx(model.predict_survival(new, 400)[:, 0], abs=1e-5)


def reference_fit(kind, X, y, table):
    if kind == "cox":
        return sm.PHReg(y, X, table.died.astype(int), ties="breslow").fit()
    family = {"ridge": sm.families.Gaussian, "counts": sm.families.Poisson}.get(
        kind, sm.families.Binomial
    )
    groups = {"cov_kwds": {"groups": table.ward}, "cov_type": "cluster"} if "ward" in table else {}
    scale = {"scale": "X2"} if kind == "counts" else {}
    return sm.GLM(y, sm.add_constant(X, prepend=False), family()).fit(**groups, **scale)


@pytest.mark.parametrize(
    ("kind", "measure"),
    [("logistic", "odds ratio"), ("additive", "odds ratio"), ("grouped", "odds ratio"),
     ("ridge", "slope"), ("counts", "rate ratio"), ("cox", "hazard ratio")],
)  # fmt: skip
def test_effects_and_their_intervals_equal_statsmodels(kind, measure):
    random, rows = np.random.default_rng(1), 3000
    X = pd.DataFrame({"age": random.normal(50, 10, rows), "treated": random.integers(0, 2, rows)})
    table, signal = X.copy(), 0.08 * (X.age - 50) - X.treated
    if kind == "grouped":
        table["ward"] = X.age.rank().astype(int) % 50 * 2 + X.treated
        signal += random.normal(size=100)[table.ward]
    keywords = {
        "ridge": {"model": "ridge"},
        "counts": {"task": "counts"},
        "cox": {"model": "cox", "event": "died"},
        "additive": {},
    }.get(kind, {"model": "logistic"} | ({"group": "ward"} if "ward" in table else {}))
    y = {
        "ridge": 100 * (signal + random.normal(size=rows)),
        "counts": random.poisson(np.exp(signal)),
        "cox": np.ceil(random.exponential(50 * np.exp(-signal))),
    }.get(kind, (signal > random.logistic(size=rows)).astype(int))
    table = table.assign(died=random.random(rows) < 0.7) if kind == "cox" else table
    made = lonscope.select(table, y, cv=2, store=False, keep=list(X), **keywords)
    effects, fit = made.table("effects")[1:], reference_fit(kind, X, y, table)
    assert effects["at"].tolist() == ["1", "1"]
    assert set(effects.measure) == {measure}
    found = effects[["estimate", "low", "high"]].to_numpy()
    estimate, low, high = (found if kind == "ridge" else np.log(found)).T
    assert estimate == pytest.approx(np.asarray(fit.params)[:2], rel=0.02)
    # With groups, the larger of the sandwich and the plain error counts.
    errors = np.maximum(
        fit.bse, reference_fit(kind, X, y, table.drop(columns="ward", errors="ignore")).bse
    )
    assert (high - low) / 3.92 == pytest.approx(np.asarray(errors)[:2], rel=0.03)


@pytest.mark.parametrize("kind", ["classes", "stages", "values", "counts", "times", "logistic"])
def test_each_effect_is_the_change_in_the_models_prediction(kind):
    model, effects = study(kind).model(), study(kind).table("effects")
    effects = effects[(effects.output == effects.output.iloc[-1]) & (effects.kind != "intercept")]

    def cell(feature, text):
        return None if text == "(missing)" else text if feature == "site" else float(text)

    reference = {row.feature: cell(row.feature, row.reference) for row in effects.itertuples()}
    rows = [
        reference
        | {e.feature: reference[e.feature] + e.step if e.kind == "slope" else cell(e.feature, e.at)}
        for e in effects.itertuples()
    ]
    rows = pd.DataFrame([reference, *rows])
    if hasattr(model, "classes_"):
        found = model.predict_proba(rows)[:, -1] / model.predict_proba(rows)[:, 0]
    else:
        found = np.exp(model.predict(rows)) if kind == "times" else model.predict(rows)
    assert effects.estimate.to_numpy() == pytest.approx(found[1:] / found[0], rel=1e-4)
    assert (effects.low < effects.estimate).all() and (effects.estimate < effects.high).all()


def test_the_printed_equation_of_a_linear_model_predicts():
    text, row = study("ridge").formula(), clinic().iloc[[20]].assign(site="north", marker=np.nan)
    total = float(re.match(r"level = (\S+)", text)[1])
    for sign, slope, name in re.findall(r"^  ([+-]) (\S+) × (.*)$", text, re.M):
        total += float(sign + slope) * np.nan_to_num(row[name].item())
    for at in ("north", r"\(missing\)\n", *["1\n"] * row.smokes.item()):
        line = "or" if "missing" in at else ".*;"
        total += float(re.search(rf"{line} (\S+) at {at}", text)[1])
    assert total == pytest.approx(study("ridge").model().predict(row).item(), abs=0.02)
    assert "slope (95% interval)" in text and "too narrow" in " ".join(text.split())


def test_no_output_names_a_rare_label():
    made = study("classes")
    for text in (*map(made.formula, ("text", "sql", "json")), made.table("curves").to_csv()):
        assert "ward" not in text and "north" in text


def test_other_models_and_formats_are_refused():
    with pytest.raises(InputError, match="Did you mean 'sql'"):
        study("classes").formula("sq")
    with pytest.raises(InputError, match="is for times to an event"):
        study("classes").formula("sql", at=3)
    made = select(clinic(200), "ridge", model=DecisionTreeRegressor(max_depth=3), scale=None)
    with pytest.raises(InputError, match="Only the additive and the linear models"):
        made.formula()
    curves = made.table("curves")
    assert (curves.low <= curves.prediction).all() and (curves.low < curves.high).any()


def test_curves_show_the_bend_with_a_band_and_no_single_row():
    curves = study("values").table("curves")
    bend, sites = (curves[curves.feature == name] for name in (AGE, "site"))
    truth = 0.3 * ((bend.value - 55) / 10) ** 2
    assert np.corrcoef(truth, bend.prediction)[0, 1] > 0.98
    assert (bend.high - bend.low).iloc[0] > (bend.high - bend.low).median() > 0.02
    assert sites.category.tolist() == [SITES[1], "north", "south", SITES[0], "(missing)"]
    assert curves.rows.min() >= 5 and bend.rows.sum() == 700
    assert not clinic()[AGE].isin(bend.value).any()


def test_a_band_is_as_wide_as_a_lines_own():
    random = np.random.default_rng(0)
    x = random.normal(size=1000)
    y = 50 * (x + random.normal(size=1000))
    curves = lonscope.select(x[:, None], y, model="ridge", store=False).table("curves")
    plain = sm.OLS(y, sm.add_constant(x)).fit().get_prediction(sm.add_constant(curves.value))
    assert (curves.high - curves.low).to_numpy() == pytest.approx(3.92 * plain.se_mean, rel=0.06)


def test_two_values_are_two_dots():
    panels = {axes.get_title(): axes for axes in study("values").plot("curves").axes}
    assert [line.get_linestyle() for line in panels["smokes"].lines][:1] == ["None"]
    assert [tick.get_text() for tick in panels["smokes"].get_xticklabels()] == ["0", "1"]


@pytest.mark.parametrize(
    "labels",
    [["low", "medium", "high"], ["<5", "5-9", "10-19", "80+"], ["g2", "g10"], ["Mon", "Tue", "Fri"],
     ["<=20", "20-50", ">50"], ["Very_Poor", "Fair", "Good", "Excellent"], ["-3", "-1", "2"]],
)  # fmt: skip
def test_labels_come_in_their_natural_order(labels):
    assert natural_order(sorted(labels)) == labels


def test_a_declared_order_stands():
    grade = pd.Categorical.from_codes(np.arange(200) % 3, ["z", "a", "m"], ordered=True)
    y = grade.codes + np.random.default_rng(0).normal(0, 0.3, 200)
    made = lonscope.select(pd.DataFrame({"grade": grade}), y, store=False)
    assert made.table("curves").category.tolist() == ["z", "a", "m"]

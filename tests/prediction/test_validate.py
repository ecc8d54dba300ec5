"""A model's figures on new rows, beside scikit-learn, scikit-survival and statsmodels."""

import copy
import html
import io
import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from prediction.clinic import AGE, KINDS, SITES, clinic, select, study
from scipy.special import logit
from sklearn import metrics
from sksurv.metrics import brier_score, concordance_index_censored
from sksurv.nonparametric import kaplan_meier_estimator
from sksurv.util import Surv

import lonscope
from lonscope import InputError

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
NEW = clinic(400, seed=1)


def values(made, new=NEW, group="all", **options):
    scores = copy.copy(made).validate(new, **options)
    assert ((scores.low <= scores.value) & (scores.value <= scores.high)).sum() > 0.9 * len(scores)
    return scores[scores.group == group].set_index("metric").value.to_dict()


def calibration(y, predictor, family, weights=None):
    ones, more = np.ones(len(y)), {"family": family, "var_weights": weights}
    return {
        "calibration_in_the_large": sm.GLM(y, ones, offset=predictor, **more).fit().params[0],
        "calibration_slope": sm.GLM(y, np.c_[ones, predictor], **more).fit().params[1],
    }


@pytest.mark.parametrize("is_weighted", [False, True])
def test_figures_of_classes(is_weighted):
    made, new, w = study("classes"), NEW, None
    if is_weighted:
        made = select(clinic(300).assign(w=np.arange(300) % 2 + 1), "classes", weight="w")
        new = NEW.assign(w=(w := np.arange(400) % 3 + 1.0))
    y, p = (new.ill == "no").to_numpy(int), made.model().predict_proba(new)[:, 1]
    of_chances = {
        "roc_auc": metrics.roc_auc_score,
        "log_loss": metrics.log_loss,
        "brier": metrics.brier_score_loss,
    }
    of_classes = {
        "accuracy": metrics.accuracy_score,
        "f1": metrics.f1_score,
        "mcc": metrics.matthews_corrcoef,
    }
    of_classes["balanced_accuracy"] = metrics.balanced_accuracy_score
    expected = {name: each(y, p, sample_weight=w) for name, each in of_chances.items()}
    expected |= {name: each(y, p > 0.5, sample_weight=w) for name, each in of_classes.items()}
    expected |= calibration(y, logit(p), sm.families.Binomial(), w)
    assert values(made, new) == pytest.approx(expected, abs=1e-6)


def test_figures_of_many_classes_in_each_group():
    rows, found = (
        NEW[NEW.site == SITES[0]],
        values(study("stages"), by="site", group=SITES[0], new=NEW[8:]),
    )
    rows = rows[rows.index >= 8]
    p = study("stages").model().predict_proba(rows)
    assert found["roc_auc"] == pytest.approx(
        metrics.roc_auc_score(rows.stage, p, multi_class="ovr")
    )
    assert found["f1_macro"] == pytest.approx(
        metrics.f1_score(rows.stage, p.argmax(1) + 1, average="macro")
    )
    slope = calibration((rows.stage == 3).to_numpy(int), logit(p[:, 2]), sm.families.Binomial())
    assert found["calibration_slope_3"] == pytest.approx(slope["calibration_slope"])


def test_figures_of_values_are_on_the_studys_scale():
    y, p = np.log(NEW.cost).to_numpy(), np.log(study("values").model().predict(NEW))
    expected = {"r2": metrics.r2_score(y, p), "mae": metrics.mean_absolute_error(y, p)}
    expected["rmse"] = metrics.root_mean_squared_error(y, p)
    expected |= calibration(y, p, sm.families.Gaussian())
    assert values(study("values")) == pytest.approx(expected, abs=1e-6)
    assert values(study("values"), NEW.drop(columns="cost"), y=NEW.cost.tolist()) == pytest.approx(
        expected, abs=1e-6
    )


def test_figures_of_counts():
    y, p, found = (
        NEW.visits.to_numpy(),
        study("counts").model().predict(NEW),
        values(study("counts")),
    )
    expected = {
        "d2_poisson": metrics.d2_tweedie_score(y, p, power=1),
        "poisson": metrics.mean_poisson_deviance(y, p),
    }
    expected |= calibration(y, np.log(p), sm.families.Poisson())
    assert {name: found[name] for name in expected} == pytest.approx(expected, abs=1e-6)


def test_figures_of_times():
    model, y = study("times").model(), Surv.from_arrays(NEW.died, NEW.days)
    risks, survival = model.predict(NEW), model.predict_survival(NEW, 365)
    times, chances = kaplan_meier_estimator(NEW.died, NEW.days)
    observed = 1 - chances[times <= 365][-1]
    assert values(study("times"), at=365) == pytest.approx(
        {
            "concordance": concordance_index_censored(NEW.died, NEW.days, risks)[0],
            "calibration_slope": sm.PHReg(NEW.days, risks[:, None], NEW.died * 1).fit().params[0],
            "observed_risk_at_365": observed,
            "predicted_risk_at_365": 1 - survival.mean(),
            "brier_at_365": brier_score(y, y, survival, 365)[1][0],
            "calibration_in_the_large_at_365": np.log(observed / (1 - survival.mean())),
        },
        abs=1e-6,
    )


def test_the_intervals_hold_the_truth_as_often_as_they_say():
    rows = clinic(20_000, seed=2)
    scores = copy.copy(study("ridge")).validate(rows.assign(lot=rows.index // 400), by="lot")
    truth = scores[scores.group == "all"].set_index("metric").value
    lots = scores[scores.group != "all"]
    assert 0.9 < lots.metric.map(truth).between(lots.low, lots.high).mean() < 0.99


def test_what_shifted_is_named_and_a_swap_is_shown_to_fail():
    made = copy.copy(study("classes"))
    made.validate(NEW)
    assert not made.table("shifts").is_clear.any()
    assert made.table("validated_subsets").difference.abs().max() < 0.005
    (other,) = {"weight", "waist"} - set(made.model().feature_names_in_)
    moved = NEW.assign(**{AGE: NEW[AGE] + 10, "dose": NEW.dose.mask(NEW.index % 4 == 0), other: 90})
    made.validate(moved.assign(site=moved.site.replace("north", "south")))
    shifts, subsets = made.table("shifts"), made.table("validated_subsets")
    assert shifts.feature[shifts.is_clear].tolist() == [AGE, "dose", "site"]
    assert shifts.gaps_now[1] == 0.25 and subsets.high[1] < -0.02
    assert made.table("validation").digest.nunique() == 2


@pytest.mark.parametrize(
    ("kind", "change", "options", "message"),
    [
        ("classes", lambda t: t.drop(columns="ill"), {}, "no column 'ill' for the target"),
        ("classes", lambda t: t.assign(ill=None), {}, "No new row has a value of 'ill'"),
        (
            "classes",
            lambda t: t.replace({"ill": {"no": "maybe"}}),
            {},
            "a class that the study had not",
        ),
        ("classes", lambda t: t, {"by": "dose"}, "400 different values"),
        ("classes", lambda t: t, {"y": [1, 2]}, "y needs as many values"),
        ("values", lambda t: t.assign(cost=t.cost.mask(t.index == 3, 0)), {}, "could not have had"),
        ("times", lambda t: t.drop(columns="died"), {}, "no column 'died'"),
        ("times", lambda t: t, {"at": 1e5}, "say nothing of the time"),
    ],
)
def test_what_cannot_be_scored_is_refused(kind, change, options, message):
    with pytest.raises(InputError, match=message):
        copy.copy(study(kind)).validate(change(NEW), **options)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("rows", [1, 12])
def test_a_few_rows_give_a_page(kind, rows, tmp_path):
    new = NEW[NEW.died & (NEW.ill == "no")][:rows]
    assert len(copy.copy(study(kind)).validate(new, by="smokes", out=tmp_path))
    assert "nan" not in re.sub(
        "<svg.*</svg>", "", (tmp_path / "validation.html").read_text("utf-8"), flags=re.S
    )


def test_the_command_stores_each_files_result_and_writes_a_page(cli, name, chromium):
    select(clinic(), "classes").save(name)
    NEW.to_csv("there.csv", sep=";", decimal=",", index=False)
    NEW[:200].assign(ill=NEW.ill.str.upper()).to_parquet("later.parquet")
    printed = cli(
        "validate", name, "there.csv", "--by", "site", "--format", "csv", "--out", "o"
    ).out
    assert pd.read_csv(io.StringIO(printed)).value[0] == pytest.approx(
        values(study("classes"))["roc_auc"]
    )
    for _ in range(2):
        assert "The study expected" in cli("validate", name, "later.parquet", "--out", "o").out
    stored = lonscope.load(name)
    scores = stored.table("validation").query("group == 'all' and metric == 'roc_auc'")
    assert scores.source.tolist() == ["later.parquet", "there.csv"]
    for file in (Path("o/validation.html"), stored.report("o")):
        (page := chromium.new_page()).goto(file.resolve().as_uri())
        assert SITES[1] in page.locator("table.validated").nth(1).inner_text()
        assert AGE in page.locator("table.shifts").first.inner_text()
        assert page.get_by_role("img", name="Calibration on").count() == 2


def test_a_study_that_is_not_stored_keeps_the_result_in_its_file_and_when_saved(cli, name):
    select(clinic(300), "ridge").report("out")
    NEW.to_csv("new.csv", index=False)
    cli("validate", "out/study.json", "new.csv")
    assert Path("out/validation.html").exists()
    assert lonscope.load("out/study.json").save(name).table("validation").rows[0] == 400


def test_the_report_scores_each_site_and_period():
    table = clinic()[8:].dropna(subset="site")
    table["day"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(table.index, "D")
    made = select(table, "ridge", group="site", cv=4)
    parts = made.table("parts").set_index("part")
    assert parts.rows.to_dict() == table.site.value_counts().to_dict()
    assert parts.score.mean() == pytest.approx(made.table("overview").expected_score[0])
    assert (
        "St John&#39;s" in lonscope.report.page(made._contents.results()).split('id="by-group"')[1]
    )
    made = select(table, "ridge", time="day")
    last = table.day.iloc[made.folds()[-1][1]].dt.date
    assert made.table("parts").part.iloc[-1] == f"{last.min()} to {last.max()}"
    with pytest.raises(InputError, match="few and large enough"):
        select(table.assign(site=table.index // 10), "ridge", group="site").table("parts")


def test_the_reports_command_repeats_the_study(cli):
    def read(folder):
        text = Path(folder, "report.html").read_text("utf-8")
        return [
            html.unescape(re.search(f'id="{name}">(.*?)</p', text, re.S)[1])
            for name in ("paragraph", "command")
        ]

    table = clinic(300)[["weight", "waist", "dose", "site", "level", "days", "died"]]
    table.to_csv("my table.csv", index=False)
    flags = "--target days --event died --drop level --drop site --seed 3 --cv 4 --tolerance 0.01"
    cli("select", "my table.csv", *flags.split(), "--no-store", "--out", "first")
    paragraph, command = read("first")
    for part in (
        f"lonscope {lonscope.__version__}",
        "3 candidates, on 300 rows",
        "additive Cox",
        "4-fold",
    ):
        assert part in paragraph
    cli(*shlex.split(command)[1:], "--no-store", "--out", "second")
    assert read("second") == [paragraph, command] and str(Path.cwd()) not in command
    table = table[["weight", "waist", "level"]]
    lonscope.select(
        table,
        "level",
        model="ridge",
        model_params={"alpha": 50.0},
        seed=2,
        store=False,
        out="third",
    )
    paragraph, command = read("third")
    eval(f"{command[:-1]}, store=False, out='fourth')", {"lonscope": lonscope, "table": table})
    assert read("fourth") == [paragraph, command]

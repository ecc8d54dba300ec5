import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_diabetes
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.metrics import r2_score
from sklearn.model_selection import KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from lonscope import fitness, tables
from lonscope.analysis.answer import judge
from lonscope.model import LON
from lonscope.settings import Settings
from lonscope.wording.searches import sufficiency


@pytest.fixture(scope="module")
def table():
    """y = 2a + b + noise, so a explains 4/6 of it and b 1/6; ``twin`` is b again."""
    random = np.random.default_rng(3)
    X = pd.DataFrame(random.normal(size=(600, 4)), columns=["a", "b", "m", "n"])
    return X.assign(twin=X.b * 3), 2 * X.a + X.b + random.normal(size=600)


class Fussy(LinearRegression):
    def fit(self, X, y):
        if X.shape[1] > 2:
            raise ValueError("too many columns")
        return super().fit(X, y)


def test_losses_are_in_the_metric_and_their_intervals_hold_the_truth(judged, table):
    verdicts = (findings := judged(*table)).verdicts
    # Of b and its twin, the one that is left out would add nothing.
    is_chosen = [bit == "1" for bit in findings.subsets.bits[0]]
    truth = np.array([4 / 6, 1 / 6, 0, 0, 1 / 6]) * is_chosen
    assert verdicts.loss.to_numpy() == pytest.approx(truth, abs=0.05)
    assert ((verdicts.loss_low < truth + 0.001) & (truth - 0.001 < verdicts.loss_high)).all()
    assert (verdicts.loss_high - verdicts.loss_low).max() < 0.25
    assert (verdicts.stability == 1).all()
    assert not verdicts.weak.any()


def test_copies_overlap_and_independent_causes_do_not_interact(judged, table):
    (pair,) = judged(*table).interactions.itertuples(index=False)
    assert pair == ("b", "twin", "overlap", pytest.approx(1 / 6, abs=0.05))


def test_real_data_gets_the_known_causes_and_some_doubts(judged):
    findings = judged(*load_diabetes(return_X_y=True, as_frame=True))
    verdicts = findings.verdicts.set_index("feature")
    assert set(verdicts.verdict[["bmi", "bp", "s5"]]) == {"essential"}
    assert verdicts.verdict["age"] in ("unneeded", "undecided")
    assert verdicts.weak.any()
    assert not verdicts.weak["bmi"]


@pytest.mark.parametrize(("dear", "cheapest"), [("b", "10001"), ("twin", "11000")])
def test_costs_pick_the_cheapest_good_subset(judged, table, dear, cheapest):
    findings = judged(*table, costs={"a": 1, "b": 2, "twin": 2, "m": 0, "n": 0, dear: 50})
    (row,) = findings.subsets.query("cheapest").itertuples()
    assert (row.bits, row.cost) == (cheapest, 3)
    assert "It costs 3." in findings.answer


def test_features_without_a_cost_are_counted_in_a_warning(judged, table):
    assert "leaves out 3 of the features" in str(judged(*table, costs={"a": 1, "b": 2}).warnings[0])


@pytest.mark.filterwarnings("ignore:The subset")
def test_a_scorer_that_needs_a_real_model_does_not_make_noise_beat_chance(judged, table):
    X, y = table
    findings = judged(X[["m", "n"]], y, metric=lambda fit, X, y: fit.score(X, y) + 0 * len(fit))
    assert set(findings.verdicts.verdict) == {"unneeded"}


def test_kept_features_are_in_every_subset_and_push_out_their_copies(judged, table):
    findings = judged(*table, keep=["n", "twin"])
    assert findings.subsets.bits.tolist() == ["10011"]
    assert findings.answer[2] == "You asked to keep n and twin."
    assert findings.answer[3].startswith("Keep a:")


def test_no_subset_is_larger_than_the_cap(judged, table):
    assert judged(*table, max_features=1).subsets.bits.tolist() == ["10000"]


def test_the_holdout_score_is_that_of_a_model_that_never_saw_those_rows(judged, table):
    X, y = table
    findings = judged(X, y, holdout=0.25)
    searched, held = fitness.hold_out(tables.read(X, y, as_is=True), Settings(holdout=0.25))
    for row, columns in zip(findings.holdout.itertuples(), (["a", "b"], list(X)), strict=True):
        model = make_pipeline(StandardScaler(), Ridge()).fit(X.loc[searched, columns], y[searched])
        assert row.score == pytest.approx(r2_score(y[held], model.predict(X.loc[held, columns])))
        assert row.score - 0.1 < row.low < row.score < row.high < row.score + 0.1
        assert (row.size, row.rows) == (len(columns), 150)
    assert findings.overview.expected_score[0] == findings.holdout.score[0]
    assert "on 150 rows that the selection had not seen" in findings.answer[1]


def test_repeated_rows_of_a_group_do_not_narrow_the_holdout_interval(judged, table):
    X, y = table
    rows = np.repeat(np.arange(120), 9)
    X, y = X.iloc[rows].reset_index(drop=True), y.to_numpy()[rows]
    by_row, by_group = (
        judged(X, y, group=g, holdout=0.4, trust="copies").holdout.iloc[0] for g in (None, rows)
    )
    assert by_group.high - by_group.low > 2 * (by_row.high - by_row.low)


def test_runs_count_each_minimal_subset_once(judged, table):
    findings = judged(*table, runs=12)
    assert findings.runs.run.tolist() == list(range(12))
    assert 1 <= findings.runs.new_subsets.sum() <= len(findings.subsets) == 2
    assert findings.answer[-1].startswith(f"{findings.runs.reached_best.sum()} of 12 runs")


def test_workers_change_nothing(judged, table):
    alone, together = (judged(*table, jobs=jobs) for jobs in (1, 3))
    assert alone.answer == together.answer
    for name, values in alone.tables().items():
        pd.testing.assert_frame_equal(values, together.tables()[name], check_exact=True)


def test_the_time_limit_is_named_where_it_cut_the_work(judged, table):
    findings = judged(*table, time_limit=1e-6)
    assert "time_limit=" in str(findings.warnings[0])
    assert set(findings.verdicts.verdict) == {"undecided"}
    assert findings.subsets.bits[0].startswith("1")


@pytest.mark.filterwarnings("ignore:The subset")
def test_subsets_that_the_model_cannot_fit_never_win(judged, table):
    findings = judged(*table, model=Fussy(), cv=3, sampler="exhaustive")
    assert set(findings.subsets.bits) == {"11000", "10001"}


def test_a_users_scorer_and_fixed_folds_are_used(judged, table):
    X, y = table
    options = {"cv": list(KFold(3).split(X)), "metric": lambda fit, X, y: 100 * fit.score(X, y)}
    assert judged(X, y, **options).verdicts.loss[0] == pytest.approx(400 / 6, abs=5)


def test_a_function_gets_its_exact_interactions_and_front(judged_function):
    findings = judged_function(lambda x: x[0] + x[1] + 3 * x[0] * x[1] - 2 * x[1] * x[2], "pqrs")
    assert findings.interactions.to_numpy().tolist() == [
        ["p", "q", "synergy", 3],
        ["q", "r", "overlap", 2],
    ]
    assert findings.front.to_numpy().tolist() == [[0, 0, "0000"], [1, 1, "0100"], [2, 5, "1100"]]
    assert findings.answer[0].startswith("The best subset holds p and q, with fitness 5.")
    assert findings.verdicts is None
    assert "function" in str(findings.absent["verdicts"])


def test_a_function_is_never_asked_about_a_forbidden_subset(judged_function):
    asked = []
    judged_function(lambda x: asked.append(x) or x.prod(), "pqrs", keep="p", max_features=3)
    assert all(x[0] and x.sum() <= 3 for x in asked)


def test_runs_that_agree_on_a_function_are_enough(judged_function):
    findings = judged_function(np.sum, "pqrs", sampler="ils", runs=6, patience=2)
    assert findings.runs.new_subsets.tolist() == [1, 0, 0, 0, 0, 0]
    assert findings.answer[-1].endswith("the search looks sufficient.")


@pytest.mark.parametrize("reached", [None, {1: 0}])
@pytest.mark.parametrize("second", [True, False])
def test_a_best_fitness_that_one_run_alone_reached_is_not_enough(reached, second):
    runs = pd.DataFrame({"reached_best": [True, second, False], "new_subsets": [1, 0, 0]})
    assert ("sufficient" in sufficiency(runs, reached)) == second


def test_an_imported_lon_gets_an_answer_and_reasons():
    optima = pd.DataFrame(
        {"bits": ["n1", "n2"], "fitness": [7.5, 3.25], "level": [0, 1], "size": np.nan}
    ).assign(is_global=[False, True])
    findings = judge(LON(optima, pd.DataFrame(), (), True), None, None, Settings(), None)
    assert findings.answer == ["The best optimum is n2, with fitness 3.25."]
    assert not findings.tables()
    assert {"verdicts", "front", "runs"} <= findings.absent.keys()

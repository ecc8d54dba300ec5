"""One subset for several targets, from the table to the predictions."""

import itertools
import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import r2_score, roc_auc_score
from sklearn.tree import DecisionTreeRegressor

import lonscope
from benchmarks import answers
from benchmarks.checker import check_study
from lonscope import InputError, LONSelector
from lonscope.samplers.baselines.gain import information_gains
from lonscope.workflow.read import read_table

TARGETS = ["level", "ill"]


def clinic(rows=400, seed=0):
    """``shared`` serves both targets, and ``twin`` does its work for the level alone."""
    random = np.random.default_rng(seed)
    X = pd.DataFrame(random.normal(size=(rows, 4)), columns=["shared", "lab", "scan", "noise"])
    X["twin"] = np.sign(X.shared)
    level = 2 * X.twin + X.lab + random.normal(0, 0.5, rows)
    ill = 2 * X.shared**2 + 2 * X.scan + random.logistic(size=rows) > 2
    Y = pd.DataFrame({"level": level, "ill": np.where(ill, "yes", "no")})
    return X, Y.mask(np.arange(rows)[:, None] % 5 == [0, 1])


def test_each_target_has_its_own_task_and_gaps():
    X, Y = clinic()
    Y.iloc[2] = None
    dataset, _ = read_table(X.join(Y), target="level, ILL")
    found = [(part.target, part.task, len(part.y)) for _, part in dataset.by_target()]
    assert found == [("level", "regression", 319), ("ill", "classification", 319)]
    assert len(dataset.y) == 399 and dataset.features == tuple(X)
    assert read_table(X, Y)[0].fingerprint == dataset.fingerprint


def test_evidence_adds_up_and_flips_and_swaps_are_its_differences():
    models = answers.selected(*clinic())[0].selection.models
    sketch, useful = models.sketch, [model.subset for model in models.each]
    both = useful[0] & useful[1] or useful[1] - useful[0]
    own = [model.sketch.evidence(both & model.subset) for model in models.each]
    assert sketch.evidence(both) >= sum(own) > 20
    for subset in map(frozenset, itertools.combinations(range(5), 2)):
        changes = [sketch.evidence(subset ^ {j}) - sketch.evidence(subset) for j in range(5)]
        assert sketch.flips(subset) == pytest.approx(changes, abs=1e-5)
        for (row, member), other in itertools.product(enumerate(sorted(subset)), range(5)):
            if other not in subset:
                swap = sketch.evidence(subset ^ {member, other}) - sketch.evidence(subset)
                assert sketch.swaps(subset)[row, other] == pytest.approx(swap, abs=1e-5)


def test_a_feature_that_serves_one_of_ten_targets_is_kept():
    random = np.random.default_rng(0)
    X = random.normal(size=(300, 14))
    selector = LONSelector("additive").fit(X, 0.5 * X[:, :10] + random.normal(size=(300, 10)))
    assert selector.get_support(indices=True).tolist() == list(range(10))


def test_a_target_of_noise_has_no_say():
    X, Y = clinic()
    Y = Y.assign(ill=np.random.default_rng(1).normal(size=400))
    answer, findings = answers.selected(X, Y)
    assert answer.table.names(answer.subset) == ["lab", "twin"]
    assert findings.targets.tolerance.isna().tolist() == [False, True]
    assert any("beat chance for ill" in str(each) for each in findings.warnings)


def test_a_stored_study_answers_for_each_target(cli, name, tmp_path):
    (X, Y), (fresh, truth) = clinic(), clinic(2000, seed=1)
    X.join(Y).to_csv("clinic.csv", index=False)
    fresh.to_csv("new.csv", index=False)
    flags = "--target", "level", "--target", "ill", "--name", name, "--out", "out"
    printed = cli("select", "clinic.csv", *flags).out
    study = lonscope.load(name)
    assert check_study(study, printed) == []
    verdicts = study.verdicts().verdict
    assert verdicts[["shared", "lab", "scan", "noise"]].tolist() == [*["essential"] * 3, "unneeded"]
    losses = study.table("by_target").pivot(index="feature", columns="target", values="loss")
    assert losses.level.lab > 0.1 > 0.01 > abs(losses.ill.lab)
    assert "scan" not in study.best(exclude="scan").features[0]
    cli("predict", name, "new.csv", "--out", "predicted.csv")
    predicted, expected = pd.read_csv("predicted.csv"), study.table("targets").expected_score
    level, ill = (truth[target].dropna() for target in TARGETS)
    scores = [
        r2_score(level, predicted.predicted_level[level.index]),
        roc_auc_score(ill == "yes", predicted.probability_ill_yes[ill.index]),
    ]
    assert scores == pytest.approx(expected.tolist(), abs=0.04)
    study.delete()


def test_a_pickle_predicts_each_target_by_its_own_model():
    X, Y = clinic()
    study = lonscope.select(X, Y, store=False, holdout=0.25)
    model = pickle.loads(pickle.dumps(study)).model()
    predicted = pickle.loads(pickle.dumps(model)).predict(X)
    assert list(predicted) == TARGETS and set(predicted.ill) == {"yes", "no"}
    assert predicted.level.tolist() == model.models["level"].predict(X).tolist()
    assert study.table("targets").rows.sum() < 200


@pytest.mark.parametrize("estimator", [None, DecisionTreeRegressor(max_depth=4, random_state=0)])
def test_other_models_and_costs(estimator):
    X, _ = clinic()
    X = X.assign(cheap=X.lab)
    selector = LONSelector(estimator, costs={"lab": 5, "cheap": 1}).fit(X, X[["lab", "scan"]] * 2)
    assert selector.get_feature_names_out().tolist() == ["scan", "cheap"]


def test_a_raw_landscape_is_of_the_mean_score():
    X, Y = clinic(150)
    study = lonscope.run(X[["twin", "scan"]], Y, store=False)
    ((bits, fitness),) = study.lon().optima[["bits", "fitness"]].to_numpy()
    assert bits == "11" and fitness == pytest.approx(study.table("targets").score.mean(), abs=1e-6)


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda Y: Y.assign(ill=None), {}, "'ill' has no value"),
        (lambda Y: Y, {"cv": 100}, "each fold needs several rows"),
        (lambda Y: np.tile(Y[["level"]], 31), {}, "31 targets, and the limit is 30"),
    ],
)
def test_what_is_refused(change, options, message):
    X, Y = clinic(100)
    with pytest.raises(InputError, match=message):
        lonscope.select(X, change(Y), store=False, **options)


def test_the_filter_baseline_sums_the_targets_gains():
    X, Y = clinic()
    rows = np.arange(400)
    alone = [information_gains(read_table(X, y)[0], rows[:320]) for _, y in Y.items()]
    assert information_gains(read_table(X, Y)[0], rows) == pytest.approx(sum(alone))
    assert sum(alone).max() > 0.5


def test_a_time_to_an_event_can_be_the_first_target():
    X, Y = clinic()
    table = X.assign(days=np.exp(-X.scan + X.noise / 3), dead=X.index % 4 > 0, level=Y.level)
    options = {"target": ["days", "level"], "event": "dead", "drop": "noise"}
    study = lonscope.select(table, store=False, **options)
    assert study.table("targets").metric.tolist() == ["concordance", "r2"]
    assert {"scan", "lab"} < set(study.summary()["recommended"]["features"])
    assert study.model().predict(X).days.corr(X.scan) > 0.9

"""The additive model's columns, terms and fits."""

import pickle

import numpy as np
import pytest
from naive import additive as naive
from sklearn.metrics import get_scorer

from lonscope import InputError, tables
from lonscope.selection.constants import SCALES
from lonscope.selection.estimators import AdditiveRegressor
from lonscope.selection.model import FINAL, Training
from lonscope.selection.table import Table
from lonscope.selection.weighing import evidence_by_scale
from tests.fitness.samples import built, messy, naively_encoded, shaped


def test_each_features_columns_equal_the_naive_ones_on_new_rows_too():
    table, train = Table(messy(0)), np.arange(72)
    encoding = Training.of(table, train, False).encoding
    everywhere = encoding.of(np.arange(90))
    for feature, parts in enumerate(naively_encoded(table, train)):
        found = everywhere.stack(np.array([feature]), *encoding.bases.widths[feature])[0]
        expected = np.hstack([parts[kind] for kind in ("line", "levels", "cosines")])
        assert pytest.approx(expected, abs=1e-5) == found.T
        padded = np.c_[naive.smoothest(parts), np.zeros((90, 3))][train, :3]
        assert pytest.approx(padded, abs=1e-5) == encoding.smooth(np.array([feature]))[0].T


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_the_terms_are_those_that_were_planted(classes):
    objective = built(shaped(classes), model="additive")
    terms = objective.whole.fit(objective.whole.subset).terms
    found = {(term.kind, *objective.table.names(term.features)) for term in terms}
    assert {("cosines", "a"), ("pair", "b", "c"), ("levels", "site"), ("levels", "gapped")} < found
    assert not any("noise" in each for each in found)


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_a_curves_evidence_is_its_bayes_factor_beside_the_line(classes):
    objective = built(shaped(classes, rows=200), model="additive")
    (a,), reference = objective.table.named("a"), objective.whole.sketch.reference
    encoding, group = objective.whole.training.encoding, np.array([a])
    stack = encoding.stack(group, *encoding.bases.widths[a])
    line, cosines = np.split(stack[0], [1])
    moments, inflation = reference.of_groups(
        encoding, lambda *_: stack, [group], reference.weighted_target, 1
    )
    found = evidence_by_scale(moments.grams, moments.cross_products, 1)[:, 0] * reference.share
    lengths, curvatures = (cosines**2).sum(axis=0), reference.curvatures
    sandwich = reference.gradients**2 @ lengths / (curvatures @ lengths)
    assert inflation[:, 0] == pytest.approx(sandwich.clip(1), 1e-5)
    for scale, width in ((0, 1), (4, 4), (6, 10)):
        Z = cosines[:width].T.astype(float) * SCALES[scale]
        expected = naive.evidence(Z, reference.target, curvatures, beside=line.T)
        assert found[scale, width - 1] == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("classes", [0, 2, 3])
@pytest.mark.parametrize("sample", [shaped, messy])
def test_a_fit_equals_the_naive_one(sample, classes):
    objective = built(dataset := sample(classes), model="additive")
    (train, test), table, model = objective.folds[0], objective.table, objective.models[0]
    fit = model.fit(table.everything, converged=FINAL)
    Z = naive.design(fit.terms, naively_encoded(table, train))
    expected = naive.predictions(Z, dataset.y, train, classes, fit.noise)[test]
    predictor = fit.predictor(model.training.encoding.of(test))
    assert model.training.family.predictions(predictor) == pytest.approx(expected, 1e-4, 1e-3)
    quick = objective.predictions(table.number(table.everything))[0]
    assert np.abs(quick - expected).mean() < 0.02 * expected.std()


def test_a_subsets_own_fit_shrinks_the_lines_of_noise():
    X = np.random.default_rng(0).normal(size=(200, 12))
    objective = built(tables.read(X[:, 1:], X[:, 0] + 2 * X[:, 1]), model="additive")
    cause = objective.table.named(["x0"])
    own, others = map(objective.whole.fit, (cause, objective.table.everything - cause))
    assert others.terms[0].scale < own.terms[0].scale / 5
    assert (own.noise, others.noise) == pytest.approx((1 / 5, 1), rel=0.3)


def test_a_curve_that_levels_off_does_not_shoot_up_beyond_its_rows():
    x = np.random.default_rng(0).lognormal(0, 0.8, (400, 1))
    model = AdditiveRegressor().fit(x, np.log(x[:, 0]))
    beyond = np.array([1.5, 2]) * x.max()
    assert model.predict(beyond[:, None]) == pytest.approx(np.log(beyond), abs=1.5)


def test_near_copies_get_the_same_pairs():
    random = np.random.default_rng(0)
    a, b, blur, noise = random.normal(size=(4, 500))
    dataset = tables.read(np.c_[a, b, a + blur / 100], a * b + a + noise / 2)
    objective = built(dataset, model="additive")
    pairs = [objective.table.names(t.features) for t in objective.whole.terms if t.kind == "pair"]
    assert sorted(pairs) == [["x0", "x1"], ["x1", "x2"]]
    assert objective.score(0b110) == pytest.approx(objective.score(0b011), abs=1e-3)


@pytest.mark.parametrize(("classes", "metric"), [(0, "r2"), (2, "roc_auc"), (3, "accuracy")])
def test_its_estimator_and_its_pickle_give_the_same_scores(classes, metric):
    ours, scored = (
        built(shaped(classes), model="additive", metric=m) for m in (metric, get_scorer(metric))
    )
    # The estimator's fit converges further, which can turn one close row of the 400.
    assert scored.score(0b111110) == pytest.approx(ours.score(0b111110), abs=1.01 / 400)
    assert pickle.loads(pickle.dumps(ours)).score(0b111110) == ours.score(0b111110)


def test_curves_shrink_to_lines_where_there_is_no_bend():
    cells = np.random.default_rng(0).normal(size=(400, 11))
    straight = tables.read(cells[:, 1:], cells[:, 0] + cells[:, 1:6].sum(axis=1) / 2)
    assert built(straight, model="additive").score(1023) > built(straight).score(1023) - 0.005
    bent = shaped(0)
    assert built(bent, model="additive").score(63) > built(bent).score(63) + 0.4


def test_a_fold_that_never_saw_a_class_gives_it_no_chance():
    dataset, rows = messy(3), np.arange(90)
    fold = rows[dataset.y > 0], rows[dataset.y == 0]
    (predicted,) = built(dataset, model="additive", cv=[fold]).predictions(0b1100000)
    assert not predicted[:, 0].any()
    assert predicted.sum(axis=1) == pytest.approx(1)


def test_takes_no_parameter():
    with pytest.raises(InputError, match="takes no model_params="):
        built(messy(), model="additive", model_params={"C": 1})


def test_a_curve_that_only_the_link_made_goes_once_its_line_is_fitted():
    random = np.random.default_rng(0)
    X = random.normal(size=(3000, 2))
    dataset = tables.read(X, 0.8 * X[:, 0] - X[:, 1] > random.logistic(size=3000))
    counts = tables.read(X, random.poisson(np.exp(0.8 * X[:, 0])), task="counts")
    for model in (built(each, model="additive").whole for each in (dataset, counts)):
        assert {term.kind for term in model.fit(model.subset).terms} == {"line"}

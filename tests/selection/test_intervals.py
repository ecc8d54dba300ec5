"""Each interval beside its textbook version."""

import numpy as np
import pytest
from naive import additive as naive
from scipy import stats
from sklearn import metrics
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from lonscope import fitness, tables
from lonscope.fitness import formulas
from lonscope.runtime.parallel import Workers
from lonscope.selection import influence
from lonscope.selection.bounds import Bounds
from lonscope.selection.constants import LARGE_EFFECT
from lonscope.selection.reference import Reference
from lonscope.selection.scoring import Scores
from lonscope.selection.table import Table
from lonscope.settings import Settings
from tests.fitness.samples import built, naively_encoded, shaped

MEASURES = {
    formulas.ROC_AUC: lambda y, p, **w: np.mean(
        [metrics.roc_auc_score(y == k, p[:, k], **w) for k in range(p.shape[1])]
    ),
    formulas.LOG_LOSS: lambda *given, **w: -metrics.log_loss(*given, **w),
    formulas.R2: metrics.r2_score,
    formulas.RMSE: lambda *given, **w: -metrics.root_mean_squared_error(*given, **w),
    formulas.POISSON: lambda *given, **w: -metrics.mean_poisson_deviance(*given, **w),
    formulas.D2_POISSON: lambda *given, **w: metrics.d2_tweedie_score(*given, power=1, **w),
}


@pytest.mark.parametrize("formula", influence.SMOOTH_METRICS)
@pytest.mark.parametrize("classes", [2, 3])
def test_a_rows_share_is_the_metrics_derivative_by_its_weight(formula, classes):
    random = np.random.default_rng(0)
    y, weights = np.arange(18) % classes, random.uniform(1, 3, 18)
    graded = random.integers(1, 5, (18, classes)).astype(float)  # with ties
    is_graded = formula in (formulas.ROC_AUC, formulas.LOG_LOSS)
    graded = graded / graded.sum(axis=1, keepdims=True) if is_graded else graded[:, 0]
    score, *nudged = (
        MEASURES[formula](y, graded, sample_weight=weights * (1 + 1e-6 * (np.arange(18) == row)))
        for row in range(-1, 18)
    )
    expected = (np.array(nudged) - score) / 1e-6
    assert influence.shares(formula, y, graded, weights) == pytest.approx(expected, abs=1e-6)


def test_the_jackknife_of_a_mean_gives_each_block_its_sum():
    values, blocks = np.random.default_rng(0).normal(size=23), np.arange(23) % 5
    shares = influence.jackknife(lambda at: values[at].mean(), values.mean(), blocks)
    expected = np.bincount(blocks, values - values.mean()) / 23
    assert np.bincount(blocks, shares) == pytest.approx(expected)


@pytest.mark.parametrize("groups", [None, np.arange(40) // 2], ids=["rows", "groups"])
def test_a_difference_has_students_paired_interval(groups):
    random = np.random.default_rng(0)
    X = random.normal(size=(40, 2))
    y = X.sum(axis=1) + random.normal(size=40)
    dataset = tables.read(X, y, group=groups)
    objective, table = (
        built(dataset, model="ridge", metric="neg_mean_absolute_error"),
        Table(dataset),
    )
    errors = np.empty((2, 40))
    for train, test in objective.folds:
        for size in (1, 2):
            model = make_pipeline(StandardScaler(), Ridge()).fit(X[train, :size], y[train])
            errors[size - 1, test] = np.abs(y[test] - model.predict(X[test, :size]))
    by_unit = errors if groups is None else errors.reshape(2, 20, 2).mean(axis=2)
    scores = Scores(objective, table, Workers(1), 0.1)
    for tests in (1, 4):
        found = scores.difference(table.everything, table.named(["x0"]), tests)
        expected = stats.ttest_rel(*by_unit).confidence_interval(1 - 0.1 / tests)
        assert (found.low, found.high) == pytest.approx(expected)
    expected = stats.ttest_1samp(-by_unit[1], 0).confidence_interval(0.9)
    assert scores.estimate(table.everything)[1:3] == pytest.approx(expected)


def test_a_score_without_an_error_has_the_binomial_interval():
    y = np.arange(60) % 2
    dataset = tables.read(10 * y[:, None] + np.sin(np.arange(60))[:, None], y)
    scores = Scores(built(dataset, metric="accuracy"), Table(dataset), Workers(1), 0.05)
    seen = stats.binomtest(60, 60).proportion_ci().low
    assert scores.estimate(scores.table.everything)[:3] == pytest.approx((1, (1 + seen) / 2, 1))


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_a_bound_rests_on_the_score_test_and_the_noncentral_chi_square(classes):
    objective = built(shaped(classes), model="additive")
    model, table, family = objective.whole, objective.table, objective.whole.training.family
    subset = table.named(["a", "gapped"])
    bounds, fit = Bounds(model, subset, 0.05, by_rank=False), model.fit(subset)
    predictor, features = model.predictor(fit), naively_encoded(table, np.arange(400))
    noise = family.noise(predictor, fit.freedom)
    reference, Z = Reference(family, predictor, noise, None), naive.design(fit.terms, features)
    X, prior = np.c_[Z, np.ones(400)], np.diag([1.0] * Z.shape[1] + [0])
    for feature in table.everything - subset:
        parts, square = features[feature], 0
        block = parts["line"] if parts["line"].size else parts["levels"]
        own = np.eye(block.shape[1]) * (1e-3 if parts["line"].size else LARGE_EFFECT**-2)
        for t, w in zip(reference.target, reference.curvatures, strict=True):
            left = np.diag(w) - (X.T * w).T @ np.linalg.solve(X.T * w @ X + prior, X.T * w)
            u = block.T @ left @ t
            square += u @ np.linalg.solve(block.T @ left @ block + own, u) * reference.share
        found = bounds.squares[0, feature] * bounds.inflation[feature]
        assert found == pytest.approx(square, rel=1e-3)
    (site,) = table.named(["site"])
    gain = (
        2
        * (family.derivatives(family.constant()).loss - family.derivatives(predictor).loss)
        / noise
    )
    limit = bounds.share(frozenset([site])) * gain / bounds.inflation[site]
    chances = stats.ncx2.cdf(bounds.squares[:, site], bounds.freedom[:, site], limit)
    assert chances.max() == pytest.approx(0.05, rel=1e-3)


def test_errors_that_follow_each_other_in_time_rarely_pass_for_a_gain():
    """Spurious regression (Granger and Newbold 1974): unrelated random walks seem related."""
    clear = []
    for seed in range(40):
        walks = np.random.default_rng(seed).normal(size=(300, 2)).cumsum(axis=0)
        dataset = tables.read(walks[:, :1], walks[:, 1], time=np.arange(300))
        objective = fitness.build(dataset, Settings.of(model="ridge"))
        scores = Scores(objective, Table(dataset), Workers(1), 0.05)
        gap = scores.difference(frozenset([0]), frozenset())
        clear.append(not gap.low <= 0 <= gap.high)
    assert np.mean(clear) <= 0.1

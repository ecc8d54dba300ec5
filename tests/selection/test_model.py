import pickle

import numpy as np
import pandas as pd
import pytest
from lonscope.fitness.additive import descent
from lonscope.fitness.additive.families import Classes, Values
from lonscope.fitness.additive.least_squares import Ridge
from lonscope.fitness.additive.many_classes import FewClasses, ManyClasses
from lonscope.fitness.priced.likelihood import Likelihood
from naive import additive as naive
from sklearn.metrics import get_scorer

from lonscope import InputError
from tests.fitness.samples import built, bundled, messy, table


@pytest.fixture
def exactly(monkeypatch):
    """Fits run on as far as single precision lets them."""
    monkeypatch.setattr(descent, "CONVERGED", 1e-8)


def shaped(classes, rows=400):
    """A curve, a pair, categories, a gap that means something, noise, and for values an outlier."""
    random = np.random.default_rng(0)
    a, b, c, gapped, noise = random.normal(size=(5, rows))
    site, is_gap = random.choice(["north", "south", None], rows), random.random(rows) < 0.3
    signal = 1.5 * a**2 + 3 * b * c + 2 * (site == "south") + 3 * is_gap + random.normal(size=rows)
    columns = {"a": a, "b": b, "c": c, "site": site, "gapped": np.where(is_gap, np.nan, gapped)}
    if classes:
        return table(columns | {"noise": noise}, pd.qcut(signal, classes, labels=False))
    return table(columns | {"noise": noise}, signal + 40 * (np.arange(rows) == 9), "regression")


@pytest.mark.parametrize("classes", [0, 2, 3])
@pytest.mark.parametrize("sample", [shaped, messy])
def test_equals_the_naive_model(sample, classes, exactly):
    dataset = sample(classes)
    objective, count = built(dataset, model="additive"), len(dataset.features)
    expected, kinds = naive.predictions(dataset, objective.folds[0], range(count))
    assert objective.predictions(2**count - 1)[0] == pytest.approx(expected, rel=1e-3, abs=2e-4)
    assert sample is messy or kinds == {"levels", "waves", "pair"}


@pytest.mark.parametrize("classes", [2, 3, 7])
def test_a_fit_stops_within_a_tenth_of_a_nat_for_each_class(classes):
    quick = Likelihood(shaped(classes), None, None).fit(0b111111).solution
    assert 0 <= quick.loss - descent.minimised(quick, 1e-8).loss < 0.1 * (classes - 1)


@pytest.mark.parametrize(("classes", "metric"), [(0, "r2"), (2, "roc_auc"), (3, "accuracy")])
def test_its_estimator_and_its_pickle_give_the_same_scores(classes, metric):
    ours, scored = (
        built(shaped(classes), model="additive", metric=m) for m in (metric, get_scorer(metric))
    )
    assert scored.fold_scores(0b111110) == pytest.approx(ours.fold_scores(0b111110))
    assert pickle.loads(pickle.dumps(ours)).score(0b111110) == ours.score(0b111110)


def test_curves_shrink_to_lines_where_there_is_no_bend():
    diabetes = bundled("diabetes")
    assert built(diabetes, model="additive").score(1023) > built(diabetes).score(1023) - 0.005
    bent = shaped(0)
    assert built(bent, model="additive").score(63) > built(bent).score(63) + 0.4


def test_a_fold_that_never_saw_a_class_gives_it_no_chance():
    dataset, rows = messy(3), np.arange(90)
    fold = rows[dataset.y > 0], rows[dataset.y == 0]
    (predicted,) = built(dataset, model="additive", cv=[fold]).predictions(0b1100000)
    assert not predicted[:, 0].any()
    assert predicted.sum(axis=1) == pytest.approx(1)


def test_takes_no_parameter():
    with pytest.raises(InputError, match="takes no --model-param"):
        built(messy(), model="additive", model_params={"C": 1})


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_one_fit_gives_what_leaving_each_row_out_would(classes, exactly):
    dataset = messy(classes)
    solution = Likelihood(dataset, None, None).fit(0b1110000).solution
    X, refitted = solution.design, []
    for row in range(X.shape[1]):
        rest, y = np.delete(X, row, axis=1), np.delete(dataset.y, row)
        if classes:
            other = type(solution).of(Classes(y, None, classes), rest)
        else:
            family = Values(y, None)
            family.y = np.delete(solution.outputs + solution.rows.residuals, row)
            other = Ridge(family, rest, rest @ rest.T, solution.noise)
        refitted.append(other.weights @ X[:, row])

    def contrasts(outputs):
        return outputs[1:] - outputs[0] if classes > 2 else outputs

    moves = contrasts(np.array(refitted).T - solution.outputs)
    errors = contrasts(solution.left_out() - np.array(refitted).T)
    assert np.abs(errors).mean() < (0.05 if classes else 1e-6) * np.abs(moves).mean()


@pytest.mark.parametrize("classes", [7, 12])
def test_many_classes_come_close_to_the_whole_hessian(classes, exactly):
    dataset = shaped(classes, rows=600)
    quick = Likelihood(dataset, None, None).fit(0b111111).solution
    exact = FewClasses.of(quick.family, quick.design)

    def loss(logits):
        return (np.log(np.exp(logits).sum(axis=0)) - logits[dataset.y, np.arange(600)]).sum()

    def optimism(solution):
        return loss(solution.left_out()) - loss(solution.weights @ solution.design)

    own = np.arange(len(quick.design)) < 2
    assert isinstance(quick, ManyClasses)
    assert quick.rows.fitted == pytest.approx(exact.rows.fitted, abs=0.01)
    assert quick.freedom == pytest.approx(exact.freedom, rel=0.1)
    assert optimism(quick) == pytest.approx(optimism(exact), rel=0.1)
    assert quick.wald(own) == pytest.approx(exact.wald(own), rel=0.25)


@pytest.mark.parametrize(("classes", "options"), [(0, {"alpha": 30}), (2, {"C": 0.1}), (3, {})])
def test_a_linear_models_likelihood_is_its_own(classes, options):
    dataset = messy(classes).select([0, 2, 6])
    objective = built(dataset, model_params=options)
    ours = Likelihood(dataset, objective.folds, objective.penalty).predictions(0b111)
    for (_, test), expected in zip(objective.folds, objective.predictions(0b111), strict=True):
        assert ours[test] == pytest.approx(expected, rel=1e-3, abs=1e-4)


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_the_screen_equals_score_tests_by_hand(classes, exactly):
    dataset = shaped(classes)
    likelihood = Likelihood(dataset, None, None)
    solution, tests = likelihood.fit(0b010100).solution, likelihood.tests(0b010100)
    X, rows = solution.design.T.astype(float), np.arange(len(dataset.y))
    settled = np.diag([solution.noise / solution.variance] * (X.shape[1] - 1) + [1e-3])
    for position, column in enumerate(likelihood.order):
        parts = naive.encoded(dataset.matrix[:, column], dataset.categorical[column], rows)
        parts["waves"] = parts["waves"][:, :8]
        block, lines = np.hstack(list(parts.values())), parts["line"].shape[1]
        prior, plain, whole = np.diag([1e-3] * lines + [0.2] * (block.shape[1] - lines)), 0, 0
        for r, w in zip(*solution.slopes, strict=True):
            shared = X.T * w @ block
            known = shared.T @ np.linalg.solve(X.T * w @ X + settled, shared)
            H, g, k = block.T * w @ block - known + prior, block.T @ r, lines or len(prior)
            plain, whole = (
                plain + g[:k] @ np.linalg.solve(H[:k, :k], g[:k]),
                whole + g @ np.linalg.solve(H, g),
            )
        found = [tests.plain[0, position], tests.plain[0, position] + tests.curved[0, position]]
        expected = np.array([plain, whole]) * (2 / 3 if classes > 2 else 1)
        assert found == pytest.approx(expected, rel=0.01, abs=0.01)

import pickle
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from naive import linear as naive

from lonscope.fitness import ridge
from lonscope.fitness.logistic.cross_validation import cross_validate
from tests.fitness.samples import built, bundled, messy, random_subsets, table

pytestmark = pytest.mark.filterwarnings("ignore:::sklearn")


def assert_predicts_as_scikit_learn(objective, subset, tolerance=1e-7, **options):
    expected = naive.predictions(objective.dataset, objective.folds, subset, **options)
    for ours, theirs in zip(objective.predictions(subset), expected, strict=True):
        np.testing.assert_allclose(ours, theirs, atol=tolerance)


@pytest.mark.parametrize(
    ("name", "scale"), [("breast_cancer", False), ("breast_cancer", True), ("wine", False)]
)
def test_scores_equal_converged_scikit_learn(name, scale):
    objective = built(bundled(name), scale=scale)
    for subset in [0, 2 ** len(objective.features) - 1, *random_subsets(objective, 5)]:
        expected = naive.fold_scores(
            objective.dataset, objective.folds, subset, "balanced_accuracy", scale=scale
        )
        np.testing.assert_allclose(objective.fold_scores(subset), expected, atol=1e-12)


@settings(max_examples=25)
@given(
    classes=st.sampled_from([0, 2, 3, 5]),
    seed=st.integers(0, 999),
    subset=st.integers(0, 127),
    scale=st.booleans(),
    strength=st.sampled_from([0.01, 1, 50]),
)
def test_messy_tables_equal_the_pipeline(classes, seed, subset, scale, strength):
    parameters = {"C" if classes else "alpha": strength}
    objective = built(messy(classes, seed), scale=scale, model_params=parameters, cv=3)
    assert objective.releases_gil and objective.is_cheap and objective.is_deterministic
    assert_predicts_as_scikit_learn(objective, subset, scale=scale, **parameters)


@pytest.mark.parametrize(
    ("classes", "metric"),
    [
        *[(2, name) for name in ("f1", "roc_auc", "neg_log_loss", "average_precision")],
        *[(3, name) for name in ("kappa", "roc_auc_ovr", "neg_log_loss", "precision_macro")],
        *[(0, name) for name in ("r2", "neg_root_mean_squared_error", "neg_mean_absolute_error")],
    ],
)
def test_each_kind_of_metric_equals_cross_val_score(classes, metric):
    objective = built(messy(classes), metric=metric, cv=3)
    for subset in (0, 0b1110011):
        expected = naive.fold_scores(objective.dataset, objective.folds, subset, metric)
        np.testing.assert_allclose(objective.fold_scores(subset), expected, atol=1e-9)


@pytest.mark.parametrize(
    ("classes", "metric", "unit"),
    [
        (2, "balanced_accuracy", 1),
        (2, "roc_auc", 1e4),
        (5, "kappa", 0.01),
        (0, "r2", 1),
        (0, "neg_root_mean_squared_error", 1e4),
    ],
)
def test_row_weights_equal_scikit_learns(classes, metric, unit):
    weights = unit * np.random.default_rng(1).lognormal(size=90)
    objective = built(messy(classes, weights=weights), metric=metric, cv=2)
    for subset in (0, 0b1110011):
        expected = naive.fold_scores(objective.dataset, objective.folds, subset, metric)
        np.testing.assert_allclose(objective.fold_scores(subset), expected, atol=1e-9)
    assert_predicts_as_scikit_learn(objective, subset)


@pytest.mark.parametrize(("strength", "weighted"), [(0.01, False), (1, True), (1e4, False)])
def test_many_classes_score_as_their_optimum_does(strength, weighted):
    digits, random = bundled("digits"), np.random.default_rng(0)
    weights = random.lognormal(size=400) if weighted else None
    dataset = table(digits.matrix[:400, 18:38], digits.y[:400], weights=weights)
    objective = built(dataset, cv=2, metric="accuracy", model_params={"C": strength})
    assert_predicts_as_scikit_learn(objective, 2**14 - 1, 1e-6, C=strength)
    for subset in random_subsets(objective, 20):
        folds = zip(objective.folds, objective.predictions(subset), strict=True)
        converged = [objective.measure(test, predicted) for (_, test), predicted in folds]
        assert objective.fold_scores(subset).tolist() == pytest.approx(converged, abs=1e-12)


def test_rows_beside_a_boundary_of_many_classes_fall_as_at_the_optimum():
    digits = bundled("digits")
    x, y, train = digits.matrix[:300, 18:30], digits.y[:300], np.arange(300)
    model = naive.fitted(table(x, y), train, 2**12 - 1)
    logits = model.decision_function(table(x, y).frame)
    # Digits move straight towards their second best class, to just before the tie and just past.
    second, best = logits.argsort(axis=1)[:, -2:].T
    towards = model[-1].coef_[second] - model[-1].coef_[best]
    lead = logits[train, best] - logits[train, second]
    unit = towards * x.std(axis=0) / np.square(towards).sum(axis=1, keepdims=True)
    near = table(np.vstack([x + (lead + gap)[:, None] * unit for gap in (-1e-5, 1e-5)]), y[:1])
    dataset = table(np.vstack([x, near.matrix]), np.r_[y, model.predict(near.frame)])
    objective = built(dataset, cv=[(train, np.arange(300, 900))], metric="accuracy")
    assert objective.score(2**12 - 1) == 1


@pytest.mark.parametrize("strength", [1, 1e6])
def test_separable_classes(strength):
    x = np.random.default_rng(0).normal(size=(60, 2))
    objective = built(table(x * 100, x[:, 0] > 0), scale=False, model_params={"C": strength})
    assert_predicts_as_scikit_learn(objective, 0b11, 1e-4, scale=False, C=strength)


def test_the_order_of_saturated_probabilities_counts_in_roc_auc():
    x = np.r_[np.linspace(-1, 1, 40), 500, 600, -1]
    labels = np.r_[x[:40] > 0, False, True, False]
    objective = built(table({"x": x}, labels), metric="roc_auc", cv=[(range(40), [40, 41, 42])])
    assert objective.score(1) == 1


@pytest.mark.parametrize("absent", [[0], [1], [0, 2]])
def test_classes_that_a_fold_never_trains_on(absent):
    dataset = messy(4)
    rows = np.arange(90)
    folds = [(rows[~np.isin(dataset.y, absent)], rows), (rows[:60], rows[60:])]
    assert_predicts_as_scikit_learn(built(dataset, cv=folds), 0b1110000)


def test_a_fold_that_trains_on_one_class_predicts_it():
    dataset = messy(2)
    objective = built(dataset, cv=[(np.flatnonzero(dataset.y == 1), range(90))], metric="accuracy")
    assert objective.score(0b1100000) == dataset.y.mean()


@pytest.mark.parametrize("classes", [0, 2])
def test_huge_unscaled_copies_score_as_one_of_them(classes):
    dataset = messy(classes)
    seconds = 1.7e9 + 1e8 * dataset.frame.age
    objective = built(table({"a": seconds, "b": seconds}, dataset.y, dataset.task), scale=False)
    assert objective.score(0b11) == pytest.approx(objective.score(0b01), abs=1e-7)


@given(
    seed=st.integers(0, 999),
    classes=st.sampled_from([2, 3, 5]),
    strength=st.sampled_from([1e3, 1e8, 1e10]),
    scale=st.booleans(),
)
def test_almost_unpenalised_fits_of_almost_equal_columns_agree(seed, classes, strength, scale):
    random = np.random.default_rng(seed)
    x = random.normal(size=(30, 2)) @ random.normal(size=(2, 6)) + random.normal(0, 1e-3, (30, 6))
    labels = x[:, :3].sum(axis=1).argsort().argsort() * classes // 30
    dataset = table(x * 10.0 ** random.integers(-3, 6, 6), labels)
    objective = built(dataset, cv=3, scale=scale, model_params={"C": strength})
    assert objective.score_range(0, 64).tolist() == list(map(objective.score, range(64)))


def coin_flips():
    """Few distinct rows and balanced classes, so that many logits tie exactly."""
    random = np.random.default_rng(1)
    return table(random.integers(0, 2, (30, 9)), np.arange(30) % 3)


@pytest.mark.parametrize(
    ("dataset", "options"),
    [
        (bundled("breast_cancer"), {"protocol": "adair2024"}),
        (bundled("wine"), {"scale": False, "model_params": {"C": 100}}),
        (messy(3), {"metric": "mcc"}),
        (coin_flips(), {}),
    ],
)
def test_short_cuts_never_change_a_score(dataset, options):
    objective, random = built(dataset, **options), np.random.default_rng(0)
    scorer, count, centre = objective.scorer(), len(dataset.features), 0
    for step in range(1500):
        subset = centre ^ (1 << int(random.integers(count)))
        score = scorer.score(subset)
        assert score == objective.score(subset)
        if step % 10 == 0:
            folds = zip(objective.folds, objective.predictions(subset), strict=True)
            converged = [objective.measure(test, predicted) for (_, test), predicted in folds]
            assert score == pytest.approx(np.mean(converged), abs=1e-12)
        if random.random() < 0.3:
            centre = subset if random.random() < 0.8 else int(random.integers(2**count))
            scorer.move_to(centre)


@pytest.mark.parametrize(
    ("name", "metric"), [("wine", "f1"), ("wine", "log_loss"), ("diabetes", "r2")]
)
def test_a_block_scores_as_its_subsets_do(name, metric):
    objective = built(bundled(name), metric=metric)
    for start, stop in [(0, 1), (512, 640)]:
        expected = [objective.score(subset) for subset in range(start, stop)]
        assert objective.score_range(start, stop).tolist() == expected


def test_subsets_wider_than_a_machine_word():
    x = np.random.default_rng(0).normal(size=(2100, 70))
    objective = built(table(x, x[:, 0] + x[:, 69] > x[:, 5]), cv=2)
    assert_predicts_as_scikit_learn(objective, 1 << 69 | 1 << 33 | 1)


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_linear_fits_are_the_pipelines_models(classes):
    objective, subset = built(messy(classes)), 0b1100001
    for fit, (model, train, test) in zip(
        objective.linear_fits(subset), objective.fitted(subset), strict=True
    ):
        np.testing.assert_allclose(fit.coefficients, np.atleast_2d(model[-1].coef_), atol=1e-7)
        np.testing.assert_allclose(fit.intercepts, model[-1].intercept_, atol=1e-7)
        np.testing.assert_allclose(fit.train, model[0].transform(train), atol=1e-9)
        np.testing.assert_allclose(fit.test, model[0].transform(test), atol=1e-9)
    assert objective.linear_fits(0b1010000)[0].owners.tolist() == [0, 2, 2, 2, 2, 2]


def test_ridge_scores_alike_without_room_for_its_products(monkeypatch):
    expected = built(messy(0)).score(0b1110001)
    monkeypatch.setattr(ridge, "_KEPT_CELLS", 0)
    monkeypatch.setattr(ridge, "_CHUNK_CELLS", 100)
    assert built(messy(0)).score(0b1110001) == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("classes", [0, 2])
def test_a_read_only_copy_scores_alike_without_compiling(classes):
    objective, buffers = built(messy(classes)), []
    expected = objective.score(0b1110001)
    kernel = cross_validate if classes else ridge._scores
    compiled = len(kernel.signatures)
    pickled = pickle.dumps(objective, protocol=5, buffer_callback=buffers.append)
    copy = pickle.loads(pickled, buffers=[bytes(buffer.raw()) for buffer in buffers])
    assert copy.score(0b1110001) == expected
    assert len(kernel.signatures) == compiled


def test_folds_do_not_copy_the_table():
    x = np.random.default_rng(0).normal(size=(5000, 200))
    dataset = table(x, x[:, 0] > 0)
    built(dataset).score(1)
    tracemalloc.start()
    built(dataset).score(2**10 - 1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < x.nbytes / 4

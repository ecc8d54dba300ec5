"""The shap package's explainers on one fold. Each gives rows by columns by outputs."""

import math
import threading
from collections.abc import Callable
from typing import Any

import numpy as np

from lonscope.analysis.importance import fits
from lonscope.fitness.estimator.anatomy import is_from
from lonscope.fitness.objective import LinearFit

TREE_ROWS = 100
TREE_BACKGROUND = 50
#: The most predictions, and the most cells of input, that a fold's permutations may ask for.
PREDICTIONS = 6000
_CELLS = 2_000_000

_global_generator = threading.Lock()


def linear(fit: LinearFit, centre: np.ndarray) -> np.ndarray:
    import shap

    # Given rows, shap would keep 100 of them; their mean is all that a linear model needs.
    explainer = shap.LinearExplainer((fit.coefficients, fit.intercepts), centre[None])
    return explainer.shap_values(fit.test)


def linear_permutation(
    fit: LinearFit, centre: np.ndarray, members: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """A linear model's permutation SHAP values, by feature.

    ``members`` is encoded columns by features.
    """
    centred = fit.test - centre
    terms = np.stack([(centred * row) @ members for row in fit.coefficients], axis=-1)
    return _permute(lambda masks: np.tensordot(masks, terms, (1, 1)), members.shape[1], rng)


def tree(model: Any, train: Any, test: Any, rng: np.random.Generator) -> np.ndarray | None:
    """Tree SHAP values by encoded column; None if they do not add up to the model's answers."""
    if _is_booster(last := fits.last_step(model)):
        return _own_values(last, fits.last_input(model, _sample(test, TREE_ROWS, rng)))
    import shap

    numbers = fits.encode(model, train)
    rows, background = _sample(test, TREE_ROWS, rng), _sample(numbers, TREE_BACKGROUND, rng)
    explainer = shap.TreeExplainer(last, background)
    encoded = fits.encode(model, rows)
    # shap checks against its own copy of the trees, which misreads some categorical splits.
    values = explainer.shap_values(encoded, check_additivity=False).reshape(*encoded.shape, -1)
    answers = fits.respond(model, rows) - explainer.expected_value
    adds_up = np.abs(values.sum(axis=1) - answers).mean() <= 0.05 * np.abs(answers).mean() + 1e-12
    return values if adds_up else None


def is_tree(model: Any) -> bool:
    if _is_booster(last := fits.last_step(model)):
        return True
    import shap

    return shap.TreeExplainer.supports_model_with_masker(last, None)


def _is_booster(model: Any) -> bool:
    return any(is_from(library, model) for library in ("lightgbm", "xgboost", "catboost"))


def _own_values(booster: Any, rows: Any) -> np.ndarray:
    """A booster's own tree SHAP. shap misreads its categories, and crashes on some of CatBoost."""
    if is_from("lightgbm", booster):
        values = booster.predict(rows, pred_contrib=True)
    elif is_from("xgboost", booster):
        from xgboost import DMatrix

        matrix = DMatrix(
            rows,
            missing=booster.missing,
            feature_types=booster.feature_types,
            enable_categorical=True,
        )
        values = booster.get_booster().predict(matrix, pred_contribs=True)
    else:
        from catboost import Pool

        pool = Pool(
            rows,
            cat_features=booster.get_cat_feature_indices(),
            text_features=booster.get_text_feature_indices(),
        )
        values = booster.get_feature_importance(pool, type="ShapValues")
    values = values.toarray() if hasattr(values, "toarray") else values
    # Each output has a value for each column, and then its mean.
    return values.reshape(rows.shape[0], -1, rows.shape[1] + 1)[:, :, :-1].swapaxes(1, 2)


def permutation(model: Any, train: Any, test: Any, rng: np.random.Generator) -> np.ndarray:
    """Permutation SHAP values by feature, for any estimator."""
    n_features = train.shape[1]
    pairs = max(1, min(PREDICTIONS, _CELLS // n_features) // (2 * n_features + 1))
    background = _sample(train, math.isqrt(pairs), rng)
    rows = _sample(test, pairs // len(background), rng)
    pool = fits.stack(rows, background)
    shown = np.arange(len(rows))[:, None, None]
    hidden = np.arange(len(rows), len(pool))[:, None]

    def answers(masks: np.ndarray) -> np.ndarray:
        sources = np.where(masks[:, None, None, :], shown, hidden).reshape(-1, n_features)
        outputs = fits.respond(model, fits.mix(pool, sources))
        return outputs.reshape(len(masks), len(rows), len(background), -1).mean(axis=2)

    return _permute(answers, n_features, rng)


def _permute(
    answers: Callable[[np.ndarray], np.ndarray], n_features: int, rng: np.random.Generator
) -> np.ndarray:
    """One permutation there and back. ``answers`` maps masks to masks by rows by outputs.

    shap sees only the masks. Its own masker takes numbers alone, ignores differences below 1e-8,
    and calls the model once for each row.
    """
    import shap

    shape: list[int] = []

    def model(masks: np.ndarray) -> np.ndarray:
        outputs = answers(masks)
        shape[:] = outputs.shape[1:]
        return outputs.reshape(len(masks), -1).astype(float)

    # shap seeds and draws from NumPy's global generator, which is the user's and every thread's.
    with _global_generator:
        state = np.random.get_state()
        try:
            seed = int(rng.integers(2**32))
            explainer = shap.PermutationExplainer(model, lambda mask, _: mask[None], seed=seed)
            shown = np.ones((1, n_features))
            values = explainer(shown, max_evals=2 * n_features + 1, silent=True).values
        finally:
            np.random.set_state(state)
    return values.reshape(n_features, *shape).swapaxes(0, 1)


def _sample(inputs: Any, size: int, rng: np.random.Generator) -> Any:
    return inputs.take(np.sort(rng.permutation(len(inputs))[:size]), axis=0)

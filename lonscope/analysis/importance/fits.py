"""A fitted estimator seen from outside: what it answers, and which feature feeds which column."""

from typing import Any

import numpy as np
import pandas as pd

from lonscope.fitness.estimator.boosters import Relabelled


def respond(model: Any, inputs: Any) -> np.ndarray:
    """Rows by outputs of what SHAP explains: margins, else probabilities, else predictions."""
    for method in ("decision_function", "predict_proba"):
        if hasattr(model, method):
            return np.reshape(getattr(model, method)(inputs), (len(inputs), -1))
    predicted = np.reshape(model.predict(inputs), (len(inputs), -1))
    return (predicted == model.classes_ if hasattr(model, "classes_") else predicted).astype(float)


def stack(first: Any, second: Any) -> Any:
    """The rows of two frames or two arrays."""
    if isinstance(first, pd.DataFrame):
        return pd.concat([first, second], ignore_index=True)
    return np.concatenate([first, second])


def mix(inputs: Any, rows: np.ndarray) -> Any:
    """New rows in the types of ``inputs``, whose cell (i, j) comes from row ``rows[i, j]``."""
    if isinstance(inputs, pd.DataFrame):
        columns = zip(inputs.items(), rows.T, strict=True)
        return pd.DataFrame({name: column.array.take(at) for (name, column), at in columns})
    return np.take_along_axis(inputs, rows, axis=0)


def last_step(model: Any) -> Any:
    return _steps(model)[-1]


def last_input(model: Any, inputs: Any) -> Any:
    """What the last step of a pipeline gets for these inputs."""
    for step in _steps(model)[:-1]:
        inputs = step.transform(inputs)
    return inputs


def encode(model: Any, inputs: Any, dtype: type | None = float) -> np.ndarray:
    """``last_input`` as an array."""
    inputs = last_input(model, inputs)
    return np.asarray(inputs.toarray() if hasattr(inputs, "toarray") else inputs, dtype=dtype)


def _steps(model: Any) -> list[Any]:
    if isinstance(model, Relabelled):
        return _steps(model.estimator_)
    if not hasattr(model, "steps"):
        return [model]
    # A sampler of imbalanced-learn acts only while it is fitted.
    *early, last = (step for _, step in model.steps)
    return [*(step for step in early if hasattr(step, "transform")), *_steps(last)]


def find_owners(model: Any, inputs: Any) -> np.ndarray | None:
    """For each column of ``encode``, the input that it is made from; -1 if it never varies.

    None if a column draws on several inputs, as after PCA. Pipelines do not tell, so this moves
    half of the inputs down a row and sees which columns change, once for each binary digit.
    """
    n_rows, n_inputs = inputs.shape

    def cells(rows: Any) -> np.ndarray:
        encoded = encode(model, rows, dtype=None)
        # Text reaches some models as it is, and its gaps cannot be compared.
        return np.where(pd.isna(encoded), "", encoded) if encoded.dtype == object else encoded

    plain = cells(inputs)

    def changed_by(moved: np.ndarray) -> np.ndarray:
        probe = cells(mix(inputs, (np.arange(n_rows)[:, None] + moved) % n_rows))
        return ~((probe == plain) | (pd.isna(probe) & pd.isna(plain))).all(axis=0)

    owners = np.zeros(plain.shape[1], dtype=int)
    for digit in range(max(1, (n_inputs - 1).bit_length())):
        has_digit = np.arange(n_inputs) >> digit & 1
        with_digit, without = changed_by(has_digit), changed_by(1 - has_digit)
        if (with_digit & without).any():
            return None
        owners += with_digit << digit
    return np.where(with_digit | without, owners, -1)

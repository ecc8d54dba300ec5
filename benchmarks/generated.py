"""Tables that are hard in known ways, with the share of the signal that each cause carries."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

KINDS = (
    *("strong", "slight", "many", "correlated", "curved"),
    *("exclusive-or", "difference", "rare", "wide", "noise"),
)
#: Each has a mean of 0 and a variance of 1 on a normal column, and next to no slope.
_CURVES = (
    lambda x: (x**2 - 1) / 1.414,
    lambda x: (np.abs(x) - 0.798) / 0.603,
    lambda x: (np.cos(2 * x) - 0.135) / 0.694,
    lambda x: np.where(np.abs(x) > 0.674, 1.0, -1.0),
)


@dataclass(frozen=True)
class Generated:
    X: pd.DataFrame
    y: pd.Series
    #: For each cause, the share of the signal's variance that the other causes do not tell.
    shares: dict[str, float]


def generated(kind, seed, rows=None, columns=None):
    """Two classes for an even seed, else values; by default 300 to 2,000 rows by 20 to 40."""
    random = np.random.default_rng([seed, *kind.encode()])
    drawn = {"strong": 500, "wide": 200, "rare": 2000}.get(kind, random.choice([300, 500, 2000]))
    rows, columns = rows or drawn, columns or (1000 if kind == "wide" else random.integers(20, 41))
    X = random.normal(size=(rows, columns))
    count = {"slight": 15, "many": 10, "correlated": 5, "noise": 0}.get(kind, random.integers(3, 5))
    weights = random.uniform(1, 1.8, count) * {"slight": 0.25, "many": 0.6}.get(kind, 1)
    parts, own = X[:, :count] * weights, weights**2
    if kind == "correlated":
        X = np.sqrt(0.4) * X + np.sqrt(0.6) * random.normal(size=(rows, 1))
        weights = weights * random.choice([-1, 1], count)
        covariance = 0.4 * np.eye(count) + 0.6
        parts, own = X[:, :count] * weights, weights**2 / np.diag(np.linalg.inv(covariance))
    elif kind == "curved":
        parts = np.column_stack([_CURVES[j](X[:, j]) for j in range(count)]) * weights
    elif kind == "exclusive-or":
        parts[:, 0], parts[:, 1], own[:2] = 2 * np.sign(X[:, 0] * X[:, 1]), 0, 4
    elif kind == "difference":
        parts[:, 0], X[:, 1], own[0] = 0, X[:, 0] + 0.05 * X[:, 1], own[1]
    signal = parts.sum(axis=1)
    if kind == "rare":
        y = signal + random.logistic(size=rows) > np.quantile(signal, 0.97) + 1
    elif seed % 2:
        y = signal + 1.5 * random.normal(size=rows)
    else:
        y = signal + random.logistic(size=rows) > 0
    names = [f"cause{j}" if j < count else f"noise{j}" for j in range(columns)]
    frame = pd.DataFrame(X, columns=names)[random.permutation(names)]
    shares = dict(zip(names, own / (signal.var() or 1), strict=False))
    return Generated(frame, pd.Series(y, name="y"), shares)

"""How far new rows' outcomes agree with their predictions (Van Calster and others 2016)."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import root_scalar
from scipy.special import expit, logit, ndtri

from lonscope.analysis.answer.calibration import calibration_table, shown_outputs
from lonscope.dataset import LEAST_SHARED, Dataset
from lonscope.selection.families import Cox

#: A figure of the rows at some positions.
Measure = Callable[[np.ndarray], float]
#: A plot has at most so many groups, of at least so many rows.
_GROUPS, _FEWEST_ROWS = 10, 30
#: By likelihood: the link, the mean that a predictor gives, and the variance at a mean.
_LINKS: dict[str, tuple[Any, Any, Any]] = {
    "logistic": (lambda p: logit(p.clip(1e-12, 1 - 1e-12)), expit, lambda p: p * (1 - p)),
    "poisson": (lambda rate: np.log(rate.clip(1e-300)), np.exp, np.asarray),
    "normal": (np.asarray, np.asarray, np.ones_like),
}


def measures(dataset: Dataset, graded: np.ndarray) -> Iterator[tuple[str, Measure]]:
    """The calibration in the large, which should be 0, and the slope, which should be 1.

    Both are from a regression of the outcome on the model's own predictor. The first is its
    intercept when the slope is held at 1. Of over two classes, each is set against the rest.
    """
    weights = dataset.row_weights
    if (events := dataset.events) is not None:
        yield (
            "calibration_slope",
            lambda at: _cox(dataset.y[at], events[at], graded[at], weights[at]),
        )
        return
    kind = "logistic" if dataset.classes else "poisson" if dataset.is_counts else "normal"
    for position in shown_outputs(dataset):
        y = (dataset.y == position) * 1.0 if dataset.classes else dataset.y
        predictor = _LINKS[kind][0](graded[:, position] if dataset.classes else graded)
        suffix = f"_{dataset.classes[position]}" if len(dataset.classes) > 2 else ""
        for name, size in (("calibration_in_the_large", 1), ("calibration_slope", 2)):
            yield name + suffix, _refitted(kind, y, predictor, weights, size)


def _refitted(
    kind: str, y: np.ndarray, predictor: np.ndarray, weights: np.ndarray, size: int
) -> Measure:
    """The intercept alone; or, for a ``size`` of 2, the slope beside it. By Newton's method."""
    _, mean_at, variance_at = _LINKS[kind]

    def measure(at: np.ndarray) -> float:
        own, truth, each = predictor[at], y[at], weights[at]
        Z, centre = np.array([np.ones(len(at)), own - own.mean()][:size]), own.mean()
        # From a slope of 0, as one of 1 may be too far off for Newton's steps.
        offset, fit = own if size == 1 else 0 * own + centre, np.zeros(size)
        for _ in range(50 if size == 1 or np.ptp(own) else 0):
            means = mean_at(offset + fit @ Z)
            hessian = Z * each * variance_at(means) @ Z.T
            if not np.isfinite(hessian).all() or np.linalg.det(hessian) <= 0:
                break
            step = np.linalg.solve(hessian, Z @ (each * (truth - means)))
            fit += step if kind == "normal" else step / max(1, abs(step[0]) / 2)
            if (abs(step) < 1e-9 * (1 + abs(fit) + abs(centre))).all():
                return float(fit[-1])
        return math.nan

    return measure


def _cox(times: np.ndarray, events: np.ndarray, risks: np.ndarray, weights: np.ndarray) -> float:
    if not (events.any() and np.ptp(risks)):
        return math.nan
    family = Cox(times, weights, events)
    found = root_scalar(
        lambda b: family.derivatives(b * risks[None]).gradients[0] @ risks, x0=0, x1=0.5
    )
    return found.root if found.converged else math.nan


def kaplan_meier(
    times: np.ndarray, events: np.ndarray, weights: np.ndarray, moment: float
) -> tuple[float, float]:
    """The chance of surviving the ``moment``, and Greenwood's variance of its logarithm.

    Both are NaN if no row was followed for so long, unless all had the event.
    """
    distinct, ranks = np.unique(times, return_inverse=True)
    at_risk = np.bincount(ranks, weights)[::-1].cumsum()[::-1][distinct <= moment]
    shares = (np.bincount(ranks, weights * events)[distinct <= moment] / at_risk).clip(max=1)
    if (chance := float(np.prod(1 - shares))) < 1e-12:
        return 0.0, math.nan
    variance = (shares / at_risk / (1 - shares)).sum() * (weights @ weights) / weights.sum()
    return (chance, float(variance)) if distinct[-1] >= moment else (math.nan, math.nan)


def at_time(dataset: Dataset, risks: np.ndarray, moment: float) -> Iterator[tuple[str, Measure]]:
    """Yield the measures of the predicted ``risks`` of an event by this ``moment``.

    The calibration in the large is the logarithm of Kaplan and Meier's risk over their mean. In the
    Brier score, a row counts by the inverse of its chance of no censoring (Graf and others 1999).
    """
    times, events, weights = dataset.y, dataset.events, dataset.row_weights
    assert events is not None

    def observed(at: np.ndarray) -> float:
        return 1 - kaplan_meier(times[at], events[at], weights[at], moment)[0]

    def predicted(at: np.ndarray) -> float:
        return float(np.average(risks[at], weights=weights[at]))

    def in_the_large(at: np.ndarray) -> float:
        return (
            math.log(risk / predicted(at))
            if (risk := observed(at)) * predicted(at) > 0
            else math.nan
        )

    def brier(at: np.ndarray) -> float:
        distinct, ranks = np.unique(times[at], return_inverse=True)
        rows, lost = (np.bincount(ranks, weights[at] * each) for each in (1, ~events[at]))
        # At one time, the events come before the censoring.
        left = rows[::-1].cumsum()[::-1] - rows + lost
        kept = np.cumprod(1 - lost / np.where(left > 0, left, 1))
        chances = np.append(1, kept)[distinct.searchsorted(times[at].clip(max=moment), "right")]
        has_had = events[at] & (times[at] <= moment)
        is_known = (has_had | (times[at] > moment)) & (chances > 0)
        errors = (has_had - risks[at]) ** 2 * is_known / np.where(is_known, chances, 1)
        return float(np.average(errors, weights=weights[at])) if distinct[-1] > moment else math.nan

    named = {"observed_risk": observed, "predicted_risk": predicted, "brier": brier}
    for name, measure in (named | {"calibration_in_the_large": in_the_large}).items():
        yield f"{name}_at_{moment:.12g}", measure


def table(dataset: Dataset, graded: np.ndarray, error_rate: float, moment: float) -> pd.DataFrame:
    """``Findings.validated_calibration``. For times to an event, ``graded`` are risks by then."""
    if dataset.classes:
        found = calibration_table(dataset, graded, error_rate).drop(columns="is_off")
        return found.assign(measure="chance")
    count, weights = np.clip(len(graded) // _FEWEST_ROWS, 1, _GROUPS), dataset.row_weights
    edges, z = np.quantile(graded, np.arange(1, count) / count), -ndtri(error_rate / 2)
    groups, rows = edges.searchsorted(graded), []
    for at in (np.flatnonzero(groups == group) for group in np.unique(groups)):
        y, each = dataset.y[at], weights[at] / weights[at].sum()
        if dataset.events is None:
            reach = z * math.sqrt(
                ((each * (y - each @ y)) ** 2).sum() * len(at) / max(len(at) - 1, 1)
            )
            seen = each @ y + np.array([0, -reach, reach])
        else:
            seen = _risk(*kaplan_meier(y, dataset.events[at], weights[at], moment), z, len(at))
        rows.append((each @ graded[at], *seen, len(at)))
    found = pd.DataFrame(rows, columns=["predicted", "observed", "low", "high", "rows"])
    found = found[found.observed.notna() & (found.rows >= LEAST_SHARED)]
    if dataset.events is None:
        return found.assign(output=dataset.target, measure="value")
    return found.assign(output=f"risk at {moment:.12g} ({dataset.target})", measure="chance")


def _risk(chance: float, variance: float, z: float, rows: int) -> np.ndarray:
    """A risk with its interval: on the log(−log) scale, or Wilson's if it is 0 or 1."""
    if chance in (0, 1):
        reach = z**2 / (rows + z**2)
        return np.clip(1 - chance + np.array([0, -reach, reach]), 0, 1)
    return 1 - chance ** np.exp(np.array([0, 1, -1]) * z * math.sqrt(variance) / math.log(chance))

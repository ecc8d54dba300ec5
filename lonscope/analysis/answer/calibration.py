"""How well the recommended model's probabilities hold on rows that it was not fitted to."""

import warnings

import numpy as np
import pandas as pd
from scipy.special import ndtri

from lonscope.dataset import Dataset
from lonscope.findings import Findings
from lonscope.fitness.folds import independent_units
from lonscope.fitness.objective import Folds
from lonscope.fitness.validated import ValidatedObjective
from lonscope.notices import Notice
from lonscope.runtime.budget import Budget
from lonscope.selection.answer import Holdout
from lonscope.wording import absences, notes

#: Where groups of like chances may end: closer near 0 and 1, where a good model puts most rows.
_EDGES = (0.003, 0.01, 0.03, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.97, 0.99, 0.997)
#: The fewest rows of a group, and so many rows in all that no more folds are fitted.
_FEWEST_ROWS, _ENOUGH_ROWS = 20, 10_000
#: A smaller gap changes no decision, however many rows show it.
_SLIGHT = 0.02
_MOST_CLASSES = 8


def calibration(
    objective: ValidatedObjective,
    subset: int,
    folds: Folds,
    holdout: Holdout | None,
    budget: Budget,
    error_rate: float,
) -> Findings:
    """The calibration table, from the rows of the ``holdout`` or else the ``folds``' test rows."""
    if reason := _why_not(objective, subset, budget):
        return Findings(absent={"calibration": reason})
    split, last = objective, slice(None)
    if holdout:
        split = objective.held_out(*holdout)
    else:
        tested = np.cumsum([len(test) for _, test in reversed(folds)])
        last = slice(-1 - int(tested.searchsorted(_ENOUGH_ROWS)), None)
        split = objective.on(objective.dataset, folds) if objective.is_pooled else objective
    tables, seen = [], set()
    for part, own in (each for each in split.parts if each.objective.dataset.classes):
        taken = range(len(part.folds))[last]
        try:
            with warnings.catch_warnings(action="ignore"):
                chances = np.concatenate([part.predictions_on(subset, fold) for fold in taken])
        except Exception as error:
            return Findings(absent={"calibration": absences.fit_failed(type(error).__name__)})
        # Repeated folds test a row several times, which must not count as more rows.
        tests = np.concatenate([test for _, test in part.folds[last]])
        rows, first = np.unique(tests, return_index=True)
        tables.append(
            calibration_table(part.dataset.select([]).take(rows), chances[first], error_rate)
        )
        seen.update(own[rows].tolist())
    table = pd.concat(tables, ignore_index=True)
    note = notes.calibrated(len(seen), bool(holdout), len(table), table.is_off.sum(), _worst(table))
    return Findings(calibration=table.drop(columns="is_off"), notes={"calibration": note})


def _why_not(objective: ValidatedObjective, subset: int, budget: Budget) -> Notice | None:
    of_classes = [part.objective for part in objective.parts if part.objective.dataset.classes]
    if not of_classes:
        return absences.no_classes(objective.dataset.task == "survival")
    if not all(each.abilities.has_probabilities for each in of_classes):
        return absences.no_probabilities()
    if not subset:
        return absences.none_recommended()
    return absences.out_of_time() if budget.expired else None


def calibration_table(dataset: Dataset, chances: np.ndarray, error_rate: float) -> pd.DataFrame:
    """``Findings.calibration``, and whether each group ``is_off`` beyond the luck of them all."""
    count, weights = len(dataset.y), dataset.row_weights
    units = independent_units(count, dataset.groups, dataset.times)
    groups = []
    for position, output in shown_outputs(dataset).items():
        hits, predicted = dataset.y == position, chances[:, position]
        for rows in _groups(predicted):
            mean, share = (np.average(v[rows], weights=weights[rows]) for v in (predicted, hits))
            worth = _worth(hits[rows] - share, weights[rows], units[rows])
            groups.append((output, mean, share, len(rows), worth))
    table = pd.DataFrame(groups, columns=["output", "predicted", "observed", "rows", "worth"])
    table["low"], table["high"] = _wilson(table, error_rate)
    low, high = _wilson(table, error_rate / len(table))
    table["is_off"] = ~table.predicted.between(low, high)
    table["is_off"] &= (table.predicted - table.observed).abs() > _SLIGHT
    return table[["output", "predicted", "observed", "low", "high", "rows", "is_off"]]


def shown_outputs(dataset: Dataset) -> dict[int, str]:
    """The columns of the predictions that are shown, each with its name."""
    if not dataset.classes:
        return {0: "risk score" if dataset.task == "survival" else dataset.target}
    commonest = np.argsort(-np.bincount(dataset.y), kind="stable")[:_MOST_CLASSES]
    shown = [1] if len(dataset.classes) == 2 else sorted(commonest.tolist())
    return {each: f"chance of {dataset.target} = {dataset.classes[each]}" for each in shown}


def _groups(predicted: np.ndarray) -> list[np.ndarray]:
    """The rows between the edges; too small a group joins the next."""
    order, cuts = np.argsort(predicted, kind="stable"), [0]
    for cut in predicted[order].searchsorted(_EDGES):
        if min(cut - cuts[-1], len(order) - cut) >= _FEWEST_ROWS:
            cuts.append(cut)
    return np.split(order, cuts[1:])


def _worth(errors: np.ndarray, weights: np.ndarray, units: np.ndarray) -> float:
    """The effective sample size: how many independent, equal rows would tell as much (Kish)."""
    alone = ((weights * errors) ** 2).sum()
    together = (np.bincount(units, weights * errors) ** 2).sum()
    return weights.sum() ** 2 / (weights**2).sum() / (max(together / alone, 1) if alone else 1)


def _wilson(table: pd.DataFrame, error_rate: float) -> tuple[pd.Series, pd.Series]:
    share, extra = table.observed, ndtri(error_rate / 2) ** 2 / table.worth
    centre, reach = share + extra / 2, np.sqrt(extra * share * (1 - share) + extra**2 / 4)
    low, high = (centre - reach) / (1 + extra), (centre + reach) / (1 + extra)
    return low.clip(0, share), high.clip(share, 1)


def _worst(table: pd.DataFrame) -> tuple[str, float, float] | None:
    """The output, prediction and outcome of the worst calibrated group; None if none is off."""
    if (off := table[table.is_off]).empty:
        return None
    worst = off.loc[(off.predicted - off.observed).abs().idxmax()]
    return worst.output, worst.predicted, worst.observed

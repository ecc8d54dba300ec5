"""Which rows train and which are held out. All of it is drawn once, from the seed."""

import copy
import hashlib
import itertools
import math
import warnings
from collections.abc import Iterable
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.model_selection import GroupKFold, KFold, StratifiedGroupKFold, StratifiedKFold

from lonscope.dataset import Dataset
from lonscope.errors import InputError
from lonscope.fitness.metrics import Metric, metrics_of
from lonscope.fitness.objective import Folds
from lonscope.settings import Settings
from lonscope.spelling import option

_PLENTY = 100_000


def draw(dataset: Dataset, settings: Settings) -> Folds:
    """The folds that the settings ask for."""
    if not isinstance(settings.cv, Integral):
        return _freeze(settings.cv, dataset, settings.seed)
    if settings.split == "halves":
        return _halves(dataset)
    _check_count(dataset, count := int(settings.cv))
    if (
        dataset.classes
        and dataset.groups is None
        and dataset.times is None
        and count < len(dataset.y)
    ):
        count = min(count, np.bincount(dataset.y).max())
    if dataset.times is not None:
        folds = _forward(dataset, np.arange(1, count + 1) / (count + 1))
    else:
        folds = _partition(dataset, count, None if settings.split == "ordered" else settings.seed)
    return _scorable(folds, dataset, metrics_of(settings, dataset))


def count_to_select(dataset: Dataset) -> int:
    """Return how many folds a selection takes by default: 5, or 3 or 2 where the rows are plenty.

    A fold then learns about as much as all rows do. Plenty is ``_PLENTY`` rows or groups, a tenth
    as many of the rarest class or of the events, and a hundred for each feature. A fifth of that
    takes 3.
    """
    rows, strata = len(dataset.y), np.bincount(strata_of(dataset))
    units = independent_units(rows, dataset.groups, dataset.times).max() + 1
    share = min(units, 10 * strata[strata > 0].min()) / max(_PLENTY, 100 * len(dataset.features))
    return 2 if share >= 1 else 3 if share >= 1 / 5 else Settings.cv


def hold_out(dataset: Dataset, settings: Settings) -> tuple[np.ndarray, np.ndarray]:
    """The positions of the rows to search on, and of those that ``holdout`` keeps back.

    These are the latest rows, whole groups, or else the same share of each stratum.
    """
    rows, share = np.arange(len(dataset.y)), settings.holdout
    if not share:
        return rows, rows[:0]
    if not isinstance(settings.cv, Integral) and not hasattr(settings.cv, "split"):
        raise InputError(
            f"{option('holdout')} renumbers the rows, so {option('cv')} must be a number or a "
            "splitter."
        )
    random = np.random.default_rng([settings.seed, 2])
    if dataset.times is not None:
        parts = _forward(dataset, np.array([1 - share]))
        search, held = parts[0] if parts else (rows, rows[:0])
    else:
        units = rows if dataset.groups is None else dataset.groups
        strata = strata_of(dataset)
        distinct, first = np.unique(units, return_index=True)
        kept = []
        for stratum in np.unique(strata[first]):
            members = random.permutation(distinct[strata[first] == stratum])
            kept.append(members[: min(round(share * len(members)), len(members) - 1)])
        is_held = np.isin(units, np.concatenate(kept))
        search, held = rows[~is_held], rows[is_held]
    if len(held) < 2:
        raise InputError(
            f"{option('holdout', share)} keeps back {len(held)} of {len(rows)} rows, too few to "
            "score. Pass a larger share, or leave it out."
        )
    return search, held


def strata_of(dataset: Dataset) -> np.ndarray:
    """For each row, its class or whether it had the event; 0 throughout for regression.

    With several targets a gap is a stratum too, and a row is in the smallest of its strata.
    """
    if dataset.several:
        strata = np.full((len(dataset.several), len(dataset.y)), -1)
        for own, (rows, part) in zip(strata, dataset.select([]).by_target(), strict=True):
            own[rows] = strata_of(part)
        strata = (strata + 1) * len(strata) + np.arange(len(strata))[:, None]
        smallest = np.bincount(strata.ravel())[strata].argmin(axis=0)
        return np.unique(strata[smallest, np.arange(len(smallest))], return_inverse=True)[1]
    if dataset.events is not None:
        return dataset.events.astype(int)
    return dataset.y if dataset.classes else np.zeros(len(dataset.y), dtype=int)


def independent_units(rows: int, groups: np.ndarray | None, times: np.ndarray | None) -> np.ndarray:
    """For each row, the number of its group, of its stretch of time, or else its own."""
    if groups is None and times is not None:
        groups = np.searchsorted(np.sort(times), times) // round(rows ** (1 / 3))
    return np.arange(rows) if groups is None else np.unique(groups, return_inverse=True)[1]


def within(folds: Folds, rows: np.ndarray) -> Folds:
    """The folds among these rows alone, renumbered. They respect whatever the folds did."""
    position = np.full(max(part.max() for fold in folds for part in fold) + 1, -1)
    known = np.flatnonzero(rows < len(position))
    position[rows[known]] = known
    parts = [[position[part][position[part] >= 0] for part in fold] for fold in folds]
    return tuple((train, test) for train, test in parts if len(train) and len(test))


def digest(folds: Folds) -> str:
    """A short text that changes with any row of any fold."""
    hashed = hashlib.sha256()
    for fold in folds:
        for rows in fold:
            hashed.update(rows.astype("<i8").tobytes() + b"|")
    return hashed.hexdigest()[:16]


def _check_count(dataset: Dataset, count: int) -> None:
    if count < 2:
        raise InputError(f"{option('cv')} must be 2 or more folds, not {count}.")
    supplies = {"The table has only {} rows": len(dataset.y)}
    if dataset.groups is not None:
        supplies["The table has only {} groups"] = len(np.unique(dataset.groups))
    if dataset.times is not None:
        supplies["The table has only {} times after its first"] = len(np.unique(dataset.times)) - 1
    for shortage, supply in supplies.items():
        if supply < count:
            fix = f"Pass {option('cv', supply)}." if supply > 1 else "More are needed."
            raise InputError(f"{shortage.format(supply)}, too few for {count} folds. {fix}")
    for _, part in dataset.select([]).by_target():
        _check_classes(part)


def _check_classes(dataset: Dataset) -> None:
    if dataset.classes and (np.bincount(dataset.y) > 1).sum() < 2:
        label = dataset.classes[np.bincount(dataset.y, minlength=len(dataset.classes)).argmin()]
        raise InputError(
            f"Class '{label}' of {dataset.target!r} has under 2 rows to search on, and two classes "
            "need one row to learn from and one to test. Add rows. If the target is a quantity, "
            f"pass {option('task', 'regression')}."
        )


def _scorable(folds: Folds, dataset: Dataset, metrics: list[Any]) -> Folds:
    """The folds, changed as little as will give each target's metric a value on each.

    A class's only row is never tested, as the model would not know the class. A fold on which the
    metric has no value joins a neighbour, the smaller one, and trains on what both did.
    """
    parts, is_alone = list(folds), np.zeros(len(dataset.y), bool)
    targets = dataset.select([]).by_target()
    measures = [Metric.of(metric, part) for metric, (_, part) in zip(metrics, targets, strict=True)]

    def has_value(test: np.ndarray) -> bool:
        return all(
            len(own := np.flatnonzero(np.isin(rows, test))) and metric.has_value(part, own)
            for metric, (rows, part) in zip(measures, targets, strict=True)
        )

    for rows, part in (each for each in targets if each[1].classes):
        is_alone[rows] |= np.bincount(part.y)[part.y] == 1
    if is_alone.any():
        parts = [(np.union1d(a, b[is_alone[b]]), b[~is_alone[b]]) for a, b in parts]
        parts = [(train, test) for train, test in parts if len(test)]
    # Folds of one row each are scored as one.
    while len(parts) > 2 and any(len(test) > 1 for _, test in parts):
        lacking = [i for i, (_, test) in enumerate(parts) if not has_value(test)]
        if not lacking:
            break
        pairs = (i for i in (lacking[0] - 1, lacking[0]) if 0 <= i < len(parts) - 1)
        first = min(pairs, key=lambda i: len(parts[i][1]) + len(parts[i + 1][1]))
        trains, tests = zip(*parts[first : first + 2], strict=True)
        parts[first : first + 2] = [(np.intersect1d(*trains), np.union1d(*tests))]
    return tuple(parts)


def _halves(dataset: Dataset) -> Folds:
    if dataset.groups is not None or dataset.times is not None:
        raise InputError(
            f"{option('split', 'halves')} cannot respect {option('group')} or {option('time')}. "
            f"Pass {option('split', 'shuffled')}."
        )
    rows = np.arange(len(dataset.y))
    half = math.ceil(len(rows) / 2)
    return ((rows[:half], rows[half:]),)


def _partition(dataset: Dataset, count: int, seed: int | None) -> Folds:
    """Folds that test each row once. Without a seed, the rows keep their order."""
    strata, has_strata = strata_of(dataset), dataset.task != "regression"
    if dataset.groups is None:
        kind = StratifiedKFold if has_strata and np.bincount(strata).max() >= count else KFold
    else:
        kind = StratifiedGroupKFold if has_strata else GroupKFold
    splitter = kind(min(count, len(dataset.y)), shuffle=seed is not None, random_state=seed)
    with warnings.catch_warnings(action="ignore"):
        folds = tuple(splitter.split(strata, strata, dataset.groups))
    return tuple((train, test) for train, test in folds if len(test))


def _forward(dataset: Dataset, shares: np.ndarray) -> Folds:
    """Cut time at these shares of the rows; each period is predicted from all before it."""
    times, groups = dataset.times, dataset.groups
    assert times is not None
    cuts = np.quantile(times, shares, method="higher")
    edges = np.unique([*cuts, np.inf])
    folds = []
    for start, stop in itertools.pairwise(edges):
        train, test = times < start, (start <= times) & (times < stop)
        if groups is not None:
            train &= ~np.isin(groups, groups[test])
        if train.any():
            folds.append((np.flatnonzero(train), np.flatnonzero(test)))
    if not folds:
        raise InputError(
            "No rows are left to train on: none is both earlier than the rows to predict and "
            f"outside their groups. Check the {option('time')} column, or pass only one of "
            f"{option('time')} and {option('group')}."
        )
    return tuple(folds)


def _freeze(cv: Any, dataset: Dataset, seed: int) -> Folds:
    """The folds of a user's splitter or iterable, as row positions."""
    if isinstance(cv, str) or not (hasattr(cv, "split") or isinstance(cv, Iterable)):
        raise InputError(f"cv must be a number, a splitter or (train, test) pairs, not {cv!r}.")
    rows = np.arange(len(dataset.y))
    try:
        if hasattr(cv, "split"):
            splitter = copy.deepcopy(cv)
            if getattr(splitter, "random_state", seed) is None:
                splitter.random_state = seed
            labels = dataset.labels if dataset.events is None else dataset.events
            labels = strata_of(dataset) if dataset.several else labels
            cv = splitter.split(dataset.frame, labels, dataset.groups)
        folds = tuple((rows[np.asarray(train)], rows[np.asarray(test)]) for train, test in cv)
    except (ValueError, TypeError, IndexError) as error:
        raise InputError(f"{option('cv')} cannot split these {len(rows)} rows: {error}") from error
    if not folds or not all(len(train) and len(test) for train, test in folds):
        raise InputError(
            f"{option('cv')} gave no folds, or an empty one. A generator can be used only once."
        )
    return folds

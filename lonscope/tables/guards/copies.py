"""Rows that repeat another in too much detail for chance."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import reduce
from itertools import chain

import numpy as np
import pandas as pd

from lonscope import matrices
from lonscope.dataset import Dataset
from lonscope.notices import Notice
from lonscope.wording import reading

#: Chance may explain this share of the repeats that are taken for copies.
_BY_CHANCE = 0.1
#: Copies matter if they are over this share of all rows, or of a class or the events.
_OF_ALL, _OF_A_CLASS = 1 / 200, 1 / 20
#: Most tables show in so many columns that few rows are equal.
_FIRST_LOOK = 8


def without_copies(
    dataset: Dataset, compared: Sequence[int], rows: pd.Index, warnings: list[Notice]
) -> tuple[Dataset, np.ndarray]:
    """Return the dataset with each set of copies as its first row, and each row's place in that.

    Copies agree in the target and in the ``compared`` features. ``rows`` are the rows' numbers.
    """
    own = np.arange(len(dataset.y))
    outcome = [
        cells for each in dataset.targets for cells in (each.y, each.events) if cells is not None
    ]
    for look in (compared[:_FIRST_LOOK], compared):
        columns = (matrices.column(dataset.cells, position) for position in look)
        if not (look and _matter(pd.Index(_keys(chain(columns, outcome))).duplicated(), dataset)):
            return dataset, own
    firsts = originals(dataset.cells[:, compared], outcome)
    if not _matter(is_copy := firsts != own, dataset):
        return dataset, own
    kept, places = np.unique(firsts, return_inverse=True)
    copy = is_copy.argmax()
    warnings.append(reading.copied_rows(len(firsts) - len(kept), rows[copy], rows[firsts[copy]]))
    single = dataset.take(kept)
    if dataset.weights is not None:
        single = replace(single, weights=np.bincount(places, dataset.weights) / np.bincount(places))
    return single, places


def _matter(is_copy: np.ndarray, dataset: Dataset) -> bool:
    """A few cannot move a score, and are as likely a coincidence that the test did not foresee."""
    for target in dataset.targets:
        if (labels := target.y if target.classes else target.events) is not None:
            strata = np.nan_to_num(labels + 1.0).astype(int)
            if (np.bincount(strata, is_copy) > _OF_A_CLASS * np.bincount(strata)).any():
                return True
    return bool(is_copy.mean() > _OF_ALL)


def originals(features: matrices.Matrix, outcome: Sequence[np.ndarray]) -> np.ndarray:
    """Return for each row the position of the first row that it is a copy of, or else its own.

    Distinct rows are ordered from the least likely on. Those up to the last place at which chance
    explains at most ``_BY_CHANCE`` of all repeats so far have copies, as Benjamini and Hochberg
    (1995) would choose discoveries. A row of only zeros and gaps has none.
    """
    keys = _keys(chain(matrices.columns(features), outcome))
    _, firsts, kinds, counts = np.unique(keys, True, True, True)
    distinct, is_filled = features[firsts], np.zeros(len(firsts), bool)
    for block in matrices.blocks(distinct):
        is_filled |= (abs(block) > 0).any(axis=1)
    independent, near = _by_chance(distinct[:, _unlike(distinct)], _keys(outcome)[firsts], counts)
    order = np.flatnonzero(is_filled)[np.argsort(independent[is_filled], kind="stable")]
    expected = np.maximum(independent[order].cumsum(), near[order].cumsum())
    is_rare = expected <= _BY_CHANCE * (counts[order] - 1).cumsum()
    # Rows that are equally likely are judged together.
    is_rare &= np.diff(independent[order], append=np.inf) > 1e-9 * independent[order]
    copied = order[: np.flatnonzero(is_rare).max(initial=-1) + 1]
    return np.where(np.isin(kinds, copied), firsts[kinds], np.arange(len(kinds)))


def _unlike(features: matrices.Matrix) -> list[int]:
    """The positions, but only one of those that make the same large groups, as x and log x do."""
    kept: dict[bytes | int, int] = {}
    for place, cells in enumerate(matrices.columns(features)):
        codes = pd.factorize(cells)[0]
        kept.setdefault(
            hashlib.sha1(codes).digest() if 2 * codes.max() < len(codes) else place, place
        )
    return list(kept.values())


def _by_chance(
    features: matrices.Matrix, targets: np.ndarray, counts: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For distinct rows that occur so often: how many others would equal each by chance, two ways.

    With independent columns it is n Πp, where p is the share of the rows that have its value in a
    column. Related columns agree more often, and then nearly agree more often too. So the second
    way counts the rows that differ in one column alone, each with the odds p / (1 − p) to agree.

    The features may decide the target, and then its agreement says nothing. So the target counts as
    a column only if rows with the same features differ in it at least half as often as by chance.
    """
    rows, keys = counts.sum(), _keys(matrices.columns(features))
    twins = _shared(keys, counts)
    independent, near = np.full(len(keys), float(rows)), np.zeros(len(keys))
    # How many rows would share a row's features by chance, if its own repeats did not raise p.
    strangers = rows - counts + 0.0
    for place, cells in enumerate(matrices.columns(features)):
        hashes = _hashes(cells, place)
        alike, elsewhere = (_shared(each, counts) for each in (hashes, keys - hashes))
        independent *= alike / rows
        strangers *= (alike - counts) / np.maximum(rows - counts, 1)
        near += (elsewhere - twins) * alike / np.maximum(rows - alike, 1)
    alike, differing = _shared(targets, counts), twins - counts
    if differing.sum() > strangers @ (1 - alike / rows) / 2:
        independent, near = independent * alike / rows, near * alike / rows
    return independent, near + differing * alike / np.maximum(rows - alike, 1)


def _shared(keys: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """For each key, the sum of the counts of all that equal it."""
    codes = pd.factorize(keys)[0]
    return np.bincount(codes, counts)[codes]


def _keys(columns: Iterable[np.ndarray]) -> np.ndarray:
    """A hash of each row, from which that of any one cell can be subtracted."""
    return reduce(np.add, (_hashes(cells, place) for place, cells in enumerate(columns)))


def _hashes(cells: np.ndarray, place: int) -> np.ndarray:
    """That of a zero is zero, which spares a sparse column the work."""
    hashes, filled = np.zeros(len(cells), np.uint64), np.flatnonzero(cells != 0)
    spelled = np.nan_to_num(cells[filled] + 0.0, nan=np.inf)
    hashes[filled] = pd.util.hash_array(pd.util.hash_array(spelled) + np.uint64(place))
    return hashes

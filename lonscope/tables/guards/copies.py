"""Rows that repeat another in too much detail for chance."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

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
    own, cells = np.arange(len(dataset.y)), dataset.cells
    values = (each for target in dataset.targets for each in (target.y, target.events))
    outcome = np.column_stack([each for each in values if each is not None]).astype(float)
    for look in (compared[:_FIRST_LOOK], compared):
        columns = matrices.part(cells, look)
        if not (look and _matter(pd.Index(_keys(columns, outcome)).duplicated(), dataset)):
            return dataset, own
    firsts = originals(columns, outcome)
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
    """Whether the copies are enough to move a score. A few may well be a coincidence."""
    for target in dataset.targets:
        if (labels := target.y if target.classes else target.events) is not None:
            strata = np.nan_to_num(labels + 1.0).astype(int)
            if (np.bincount(strata, is_copy) > _OF_A_CLASS * np.bincount(strata)).any():
                return True
    return bool(is_copy.mean() > _OF_ALL)


def originals(features: matrices.Matrix, outcome: np.ndarray) -> np.ndarray:
    """Return for each row the position of the first row that it is a copy of, or else its own.

    Distinct rows are ordered from the least likely on. Those up to the last place at which chance
    explains at most ``_BY_CHANCE`` of all repeats so far have copies, as Benjamini and Hochberg
    (1995) would choose discoveries. A row of only zeros and gaps has none.
    """
    _, firsts, kinds, counts = np.unique(_keys(features, outcome), True, True, True)
    distinct = matrices.part(features, range(features.shape[1]), firsts)
    is_filled = np.zeros(len(firsts), bool)
    for rows, cells in matrices.filled(distinct):
        is_filled[rows] |= ~np.isnan(cells)
    distinct = matrices.part(distinct, _unlike(distinct))
    independent, near = _by_chance(distinct, _keys(outcome)[firsts], counts)
    order = np.flatnonzero(is_filled)[np.argsort(independent[is_filled], kind="stable")]
    expected = np.maximum(independent[order].cumsum(), near[order].cumsum())
    is_rare = expected <= _BY_CHANCE * (counts[order] - 1).cumsum()
    # Rows that are equally likely are judged together.
    is_rare &= np.diff(independent[order], append=np.inf) > 1e-9 * independent[order]
    copied = order[: np.flatnonzero(is_rare).max(initial=-1) + 1]
    return np.where(np.isin(kinds, copied), firsts[kinds], np.arange(len(kinds)))


def _unlike(features: matrices.Matrix) -> list[int]:
    """The columns to compare: only one of any that group the rows alike, as x and log x do."""

    def grouping(place: int) -> bytes | int:
        rows, cells = matrices.filled_in(features, place)
        # The groups are told by the rows outside the largest, which in a sparse column are few.
        if 2 * len(rows) >= features.shape[0]:
            codes = pd.factorize(matrices.column(features, place), use_na_sentinel=False)[0]
            cells = codes[rows := np.flatnonzero(codes != np.bincount(codes).argmax())]
        codes, groups = pd.factorize(cells, use_na_sentinel=False)
        return matrices.digest(rows, codes) if 2 * len(groups) < features.shape[0] else place

    kept: dict[bytes | int, int] = {}
    for place, key in enumerate(matrices.by_column("Grouping rows", grouping, features)):
        kept.setdefault(key, place)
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
    rows, keys = counts.sum(), _keys(features)
    kinds, known = pd.factorize(keys)
    known, sizes = pd.Index(known), np.bincount(kinds, counts)
    twins, others = sizes[kinds], np.maximum(rows - counts, 1)
    independent, near = np.full(len(keys), float(rows)), np.zeros(len(keys))
    # How many rows would share a row's features by chance, if its own repeats did not raise p.
    strangers, near_zeros = rows - counts + 0.0, np.zeros(len(sizes))

    def agreements(place: int) -> tuple[np.ndarray, ...]:
        filled, cells = matrices.filled_in(features, place)
        hashes, own = _hashes(cells, place), counts[filled]
        # The kind of row that each would be with a zero here, if there is one.
        with_zero = known.get_indexer(rest := keys[filled] - hashes)
        return filled, own, _shared(hashes, own), with_zero, _shared(rest, own)

    known.get_indexer(keys[:1] + 1)  # builds its table, before the threads share it
    found = matrices.by_column("Weighing repeated rows", agreements, features)
    for filled, own, same, with_zero, others_alike in found:
        alike = np.full(len(keys), zeros := rows - own.sum(), float)
        alike[filled] = same
        independent *= alike / rows
        strangers *= (alike - counts) / others
        elsewhere = others_alike + sizes[with_zero] * (exists := with_zero >= 0)
        near[filled] += (elsewhere - twins[filled]) * same / np.maximum(rows - same, 1)
        np.add.at(near_zeros, with_zero[exists], own[exists] * zeros / max(rows - zeros, 1))
    near += near_zeros[kinds]
    alike, differing = _shared(targets, counts), twins - counts
    if differing.sum() > strangers @ (1 - alike / rows) / 2:
        independent, near = independent * alike / rows, near * alike / rows
    return independent, near + differing * alike / np.maximum(rows - alike, 1)


def _shared(keys: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """For each key, the sum of the counts of all that equal it."""
    codes = pd.factorize(keys)[0]
    return np.bincount(codes, counts)[codes]


def _keys(*parts: matrices.Matrix) -> np.ndarray:
    """A hash of each row: the sum of those of its cells that are not zero."""
    keys = np.zeros(parts[0].shape[0], np.uint64)

    def hashed(part: matrices.Matrix, first: int, place: int) -> tuple[np.ndarray, np.ndarray]:
        rows, cells = matrices.filled_in(part, place)
        return rows, _hashes(cells, first + place)

    first = 0
    for part in parts:
        for rows, hashes in matrices.by_column(
            "Comparing rows", partial(hashed, part, first), part
        ):
            keys[rows if len(rows) < len(keys) else slice(None)] += hashes
        first += part.shape[1]
    return keys


def _hashes(cells: np.ndarray, place: int) -> np.ndarray:
    return pd.util.hash_array(pd.util.hash_array(matrices.spelled(cells)) + np.uint64(place))

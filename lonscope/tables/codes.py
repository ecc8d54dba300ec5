"""Numbers such as -999 that stand for a missing value."""

from collections import defaultdict

import numpy as np

from lonscope.dataset import Dataset
from lonscope.notices import Notice
from lonscope.tables.messages import few
from lonscope.wording import reading

_NINES = [
    float("9" * digits + decimals) for digits in range(2, 10) for decimals in ("", ".9", ".99")
]
#: These give themselves away by their digits.
_PLAIN = [*_NINES, *(-number for number in _NINES), -999.25, 888, 8888, -888, -8888, -32768]
#: These are often real, so they must be repeated too.
_POSSIBLE = [9, -1, -7, -8, -9, -77, -88, -100, -200, -1000]
#: With fewer rows, any value may lie far from the rest by chance.
_ENOUGH_ROWS = 10


def code_warnings(dataset: Dataset, low: np.ndarray, high: np.ndarray) -> list[Notice]:
    """``low`` and ``high`` are each feature's least and greatest value."""
    suspects = np.isin([low, high], _PLAIN + _POSSIBLE).any(axis=0) & ~np.array(dataset.categorical)
    columns = {dataset.features[c]: dataset.matrix[:, c] for c in np.flatnonzero(suspects).tolist()}
    if not dataset.classes:
        columns[dataset.target] = dataset.y
    found = defaultdict(list)
    for name, values in columns.items():
        known = values[~np.isnan(values)]
        for end in {known.min(), known.max()}:
            if _is_code(end, known):
                found[f"{end:.12g}"].append(f"{name!r} ({(known == end).sum():,} of its cells)")
    return [reading.far_code(code, few(names)) for code, names in found.items()]


def _is_code(end: float, values: np.ndarray) -> bool:
    count = (values == end).sum()
    if len(values) < _ENOUGH_ROWS or not (end in _PLAIN or (end in _POSSIBLE and count > 2)):
        return False
    # A survey's codes come in a row: 97 for refused, 98 for not known, 99 for not asked.
    in_row = abs(values - end) <= (2 if abs(end) > 2 else 0)
    rest = np.unique(values[~in_row])
    if len(rest) < 2:
        return len(rest) == 1 and abs(end) > 9 > abs(rest[0])
    gap = abs(rest - end).min()
    if end < 0 <= rest[0] and gap > 1 and (end < -1 or gap > 10 * np.median(np.diff(rest))):
        return True
    gap -= np.ptp(values[in_row])  # or the end of an unbroken scale would seem to lie apart
    return gap > max(rest[-1] - rest[0], abs(end) / 4)

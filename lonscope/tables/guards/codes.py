"""Numbers such as -999 that stand for a missing value."""

import numpy as np

_NINES = [
    float("9" * digits + decimals) for digits in range(2, 10) for decimals in ("", ".9", ".99")
]
#: These give themselves away by their digits.
_PLAIN = [*_NINES, *(-number for number in _NINES), -999.25, 888, 8888, -888, -8888, -32768]
#: These are often real, so they must be repeated too.
_POSSIBLE = [9, -1, -7, -8, -9, -77, -88, -100, -200, -1000]
#: With fewer rows, any value may lie far from the rest by chance.
_ENOUGH_ROWS = 10


def may_be_codes(ends: np.ndarray) -> np.ndarray:
    return np.isin(ends, _PLAIN + _POSSIBLE)


def codes_in(cells: np.ndarray) -> list[float]:
    """The codes at either end of these numbers, and those that they hide, as -999 does -99."""
    values = cells[~np.isnan(cells)]
    for end in (values.min(), values.max()) if len(values) >= _ENOUGH_ROWS else ():
        # A survey's codes come in a row: 97 for refused, 98 for not known, 99 for not asked.
        in_row = abs(values - end) <= (2 if abs(end) > 2 else 0)
        if _is_code(end, values, in_row):
            return sorted([*np.unique(values[in_row]).tolist(), *codes_in(values[~in_row])])
    return []


def _is_code(end: float, values: np.ndarray, in_row: np.ndarray) -> bool:
    if not (end in _PLAIN or (end in _POSSIBLE and (values == end).sum() > 2)):
        return False
    # Between two values, no distance changes a fit.
    if len(rest := np.unique(values[~in_row])) < 2 or ((values[in_row] - end) % 1).any():
        return False
    gap = abs(rest - end).min()
    if end < 0 <= rest[0] and gap > 1 and (end < -1 or gap > 10 * np.median(np.diff(rest))):
        return True
    gap -= np.ptp(values[in_row])  # or the end of an unbroken scale would seem to lie apart
    return gap > max(rest[-1] - rest[0], abs(end) / 4)

"""Labels: the cells of a categorical column or of a target with classes."""

import numpy as np
import pandas as pd
from pandas.api import types

from lonscope.notices import Notice
from lonscope.tables.messages import few
from lonscope.tables.names import fold, spell, tidy
from lonscope.wording import reading


def to_labels(cells: pd.Series, verbatim: bool, warnings: list[Notice]) -> pd.Series:
    """A categorical with sorted labels, each in its commonest spelling.

    Unless ``verbatim``, spellings that differ only by case or a final full stop are one label.
    """
    if types.infer_dtype(cells) == "boolean":
        return cells.astype("category")
    if cells.dtype == object:
        cells = cells.map(spell, na_action="ignore").astype("str")
    codes, found = pd.factorize(cells)
    spellings = [tidy(spelling) for spelling in found.tolist()]
    keys = spellings if verbatim else list(map(loosely, spellings))
    counts = np.bincount(codes[codes >= 0], minlength=len(spellings))
    chosen: dict[str, str] = {}
    for _, spelling, key in sorted(zip((-counts).tolist(), spellings, keys, strict=True)):
        chosen.setdefault(key, spelling)
    labels = [chosen[key] for key in keys]
    merged = [f"{a!r} as {b!r}" for a, b in zip(spellings, labels, strict=True) if a != b]
    if merged:
        warnings.append(reading.merged_labels(str(cells.name), few(merged)))
    ordered = pd.Categorical(labels)
    values = pd.Categorical.from_codes(np.append(ordered.codes, -1)[codes], dtype=ordered.dtype)
    return pd.Series(values, cells.index, name=cells.name)


def loosely(label: str) -> str:
    """What the spellings of one label have in common."""
    return fold(label).removesuffix(".")


def with_booleans(labels: pd.Series) -> pd.Series:
    """True and false, in whatever case a file writes them, as Python's own."""
    words = [str(label).lower() for label in labels.cat.categories[:3]]
    if sorted(words) != ["false", "true"]:
        return labels
    named = labels.cat.rename_categories([word == "true" for word in words])
    return named.cat.reorder_categories([False, True])

"""Labels: the cells of a categorical column or of a target with classes."""

import re
from collections import Counter, defaultdict

import numpy as np
import pandas as pd
from pandas.api import types

from lonscope.notices import Notice
from lonscope.tables.cells.text import as_text
from lonscope.tables.messages import few
from lonscope.tables.names import fold, spell, tidy
from lonscope.wording import reading

YES = ("1", "true", "yes", "t", "y")
NO = ("0", "false", "no", "f", "n")
#: A spelling in fewer rows is a slip, and could tell a model nothing.
_SLIPS = 5
#: The letters of what is no word: one or two, or runs of one letter as in a genotype.
_CODE = re.compile(r".{1,2}|(?:(.)\1+(?!\1))+")


def to_labels(cells: pd.Series, verbatim: bool, warnings: list[Notice]) -> pd.Series:
    """A categorical with sorted labels, each in its commonest spelling.

    Unless ``verbatim``, spellings that differ only by case or a final full stop are one label;
    but not in a column whose case may say something, as that of AA, Aa and aa does.
    """
    if types.infer_dtype(cells) == "boolean":
        return cells.astype("category")
    if cells.dtype == object:
        cells = as_text(cells.map(spell, na_action="ignore"))
    codes, found = pd.factorize(cells)
    spellings = [tidy(spelling) for spelling in found.tolist()]
    keys = spellings if verbatim else list(map(loosely, spellings))
    counts = np.bincount(codes[codes >= 0], minlength=len(spellings))
    if len(set(keys)) < len(keys) and (cased := _told_by_case(spellings, keys, counts.tolist())):
        keys = [spelling.removesuffix(".") for spelling in spellings]
        warnings.append(reading.case_kept(str(cells.name), few(list(map(repr, cased)))))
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


def _told_by_case(spellings: list[str], keys: list[str], counts: list[int]) -> list[str]:
    """Common spellings of one code, which only case tells apart. A word's case says nothing."""
    alike = defaultdict[str, Counter[str]](Counter)
    for spelling, key, count in zip(spellings, keys, counts, strict=True):
        alike[key][spelling.removesuffix(".")] += count
    for key, rows in sorted(alike.items()):
        common = sorted(spelling for spelling, count in rows.items() if count >= _SLIPS)
        if len(common) > 1 and key not in YES + NO:
            is_usual = all(s in (s.lower(), s.upper(), s.title(), s.capitalize()) for s in common)
            if not is_usual or _CODE.fullmatch("".join(filter(str.isalpha, key))):
                return common
    return []


def loosely(label: str) -> str:
    """The label without its case and any final full stop, to match its other spellings."""
    return fold(label).removesuffix(".")


def with_booleans(labels: pd.Series) -> pd.Series:
    """True and false, in whatever case a file writes them, as Python's own."""
    words = [str(label).lower() for label in labels.cat.categories[:3]]
    if sorted(words) != ["false", "true"]:
        return labels
    named = labels.cat.rename_categories([word == "true" for word in words])
    return named.cat.reorder_categories([False, True])

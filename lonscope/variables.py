"""Spaces beyond bit strings, and the words for their configurations.

A configuration is a row of *codes*: the number of each variable's value, or of the item at each
place. Its id is text, such as ``depth=6, booster=dart``, which stands where a subset's bits do.
Each value is a *feature* that a configuration has or lacks, so all that counts features counts it.
"""

import json
import math
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import accumulate, combinations, groupby, pairwise
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lonscope.errors import InputError, suggest
from lonscope.public import public

#: How a value that is missing is spelt.
NONE = "None"
#: The most values of all variables together, and the most items of a permutation.
MOST_VALUES, MOST_ITEMS = 50_000, 200
MOVES = ("swap", "2-opt")


class SearchSpace(ABC):
    """The ids and the features of a space's configurations."""

    @property
    @abstractmethod
    def features(self) -> tuple[str, ...]: ...

    @abstractmethod
    def ids(self, codes: np.ndarray) -> list[str]:
        """The id of each row of codes."""

    @abstractmethod
    def codes(self, text: str) -> list[int]:
        """The codes of the configuration with this id."""

    @abstractmethod
    def _columns(self, codes: list[int]) -> list[int]: ...

    @cached_property
    def _known(self) -> dict[str, list[int]]:
        return {}

    def columns(self, text: str) -> list[int]:
        """The positions of the features that the configuration with this id has."""
        if text not in self._known:
            self._known[text] = self._columns(self.codes(text))
        return self._known[text]


class Variable(NamedTuple):
    name: str
    values: Sequence[str]
    #: If so, only the next value up or down is a neighbour.
    is_ordered: bool = False
    #: The column of text that it is one position of.
    sequence: str | None = None


@dataclass(frozen=True, eq=False)
class Variables(SearchSpace):
    """A space of variables, each with a list of values.

    If all are 0 or 1, an id is a bit string.
    """

    each: tuple[Variable, ...]

    def __post_init__(self) -> None:
        if sum(self.sizes) > MOST_VALUES:
            widest = max(self.each, key=lambda variable: len(variable.values))
            raise InputError(
                f"The variables have {sum(self.sizes):,} values, and the limit is {MOST_VALUES:,}. "
                f"{widest.name!r} alone has {len(widest.values):,}. Give it fewer, or leave it out."
            )
        for variable, separator in zip(self.each, self._prefixes[1:], strict=False):
            _check_apart(variable.values, separator)

    @cached_property
    def sizes(self) -> list[int]:
        return [len(variable.values) for variable in self.each]

    @cached_property
    def count(self) -> int:
        return math.prod(self.sizes)

    @cached_property
    def features(self) -> tuple[str, ...]:
        return tuple(f"{each.name}={value}" for each in self.each for value in each.values)

    def others(self, variable: int, code: int) -> list[int]:
        """The values that one move can give a variable which has this one."""
        size = self.sizes[variable]
        near = (code - 1, code + 1) if self.each[variable].is_ordered else range(size)
        return [other for other in near if other != code and 0 <= other < size]

    def moves(self, codes: Iterable[int]) -> list[tuple[int, int]]:
        """Each variable and new value that lead from this configuration to a neighbour."""
        return [(j, other) for j, code in enumerate(codes) for other in self.others(j, code)]

    def ids(self, codes: np.ndarray) -> list[str]:
        pieces = [
            np.array([prefix + value for value in each.values], object)[own]
            for each, prefix, own in zip(self.each, self._prefixes, codes.T, strict=True)
        ]
        return list(map("".join, zip(*pieces, strict=True)))

    def codes(self, text: str) -> list[int]:
        found = self._pattern.fullmatch(text)
        assert found, text
        return [codes[value] for codes, value in zip(self._codes, found.groups(), strict=True)]

    def _columns(self, codes: list[int]) -> list[int]:
        return [start + code for start, code in zip(self._starts, codes, strict=False)]

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *accumulate(self.sizes)]

    @cached_property
    def _prefixes(self) -> list[str]:
        """What stands before each variable's value in an id. A sequence is written whole."""
        if all(list(each.values) == ["0", "1"] for each in self.each):
            return [""] * len(self.each)
        prefixes: list[str] = []
        for column, own in groupby(self.each, lambda each: each.sequence or each.name):
            prefixes += [f"{', ' * bool(prefixes)}{column}=", *[""] * (len(list(own)) - 1)]
        return prefixes

    @cached_property
    def _codes(self) -> list[dict[str, int]]:
        return [{value: code for code, value in enumerate(each.values)} for each in self.each]

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        pairs = zip(self._prefixes, self.each, strict=True)
        return re.compile("".join(re.escape(text) + _either(each.values) for text, each in pairs))


@dataclass(frozen=True, eq=False)
class PermutationSpace(SearchSpace):
    """Permutations. A feature is an item at a place; for tours and 2-opt, two neighbours."""

    items: Sequence[str]
    moves: str
    is_cyclic: bool

    @cached_property
    def features(self) -> tuple[str, ...]:
        if self._pairs:
            return tuple(f"{self.items[a]} beside {self.items[b]}" for a, b in self._pairs)
        places = range(1, len(self.items) + 1)
        return tuple(f"place {place}={item}" for place in places for item in self.items)

    def ids(self, codes: np.ndarray) -> list[str]:
        return list(map(", ".join, np.array(self.items, object)[codes].tolist()))

    def codes(self, text: str) -> list[int]:
        return list(map(self._codes.__getitem__, self._pattern.findall(f"{text}, ")))

    def _columns(self, codes: list[int]) -> list[int]:
        if not self._pairs:
            return [place * len(codes) + code for place, code in enumerate(codes)]
        links = pairwise(codes + codes[: self.is_cyclic])
        return sorted(self._pairs[min(link), max(link)] for link in links)

    @cached_property
    def _pairs(self) -> dict[tuple[int, int], int]:
        is_linked = self.is_cyclic or self.moves == "2-opt"
        pairs = combinations(range(len(self.items) * is_linked), 2)
        return {pair: column for column, pair in enumerate(pairs)}

    @cached_property
    def _codes(self) -> dict[str, int]:
        return {item: code for code, item in enumerate(self.items)}

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        return re.compile(f"{_either(self.items)}, ")


def _check_apart(texts: Iterable[str], separator: str) -> None:
    """Two configurations must never be written alike."""
    known = set(texts) if separator else set()
    for text in sorted(text for text in known if separator in text):
        for found in re.finditer(re.escape(separator), text):
            if (head := text[: found.start()]) in known:
                raise InputError(f"{text!r} would read as {head!r} and what follows it. Rename it.")


def _either(texts: Iterable[str]) -> str:
    return f"({'|'.join(map(re.escape, sorted(texts, key=len, reverse=True)))})"


def to_json(search_space: SearchSpace) -> str:
    if isinstance(search_space, Variables):
        return json.dumps({"variables": search_space.each})
    assert isinstance(search_space, PermutationSpace)
    return json.dumps(
        {
            "items": search_space.items,
            "moves": search_space.moves,
            "is_cyclic": search_space.is_cyclic,
        }
    )


@lru_cache(8)
def from_json(text: str) -> SearchSpace:
    stored = json.loads(text)
    if "variables" in stored:
        return Variables(tuple(Variable(*each) for each in stored["variables"]))
    return PermutationSpace(**stored)


def spelt(value: Any) -> str:
    """A value in few characters and on one line: 0.1 + 0.2 is 0.3."""
    if isinstance(value, np.generic):
        value = float(str(value)) if isinstance(value, np.floating) else value.item()
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return NONE
    return " ".join(str(float(f"{value:z.12g}") if isinstance(value, float) else value).split())


@public
@dataclass(frozen=True)
class Permutations:
    """The orders of some items, as the ``space`` of ``run``. Your function gets an array of them.

    Parameters
    ----------
    items
        The items, or their number n for 0 to n − 1.
    moves
        ``"swap"`` exchanges two items, and ``"2-opt"`` reverses a stretch.
    cyclic
        Whether an order is a round tour, which is the same from any start and in both directions.

    Examples
    --------
    >>> import lonscope
    >>> def misplaced(order):
    ...     return sum(item != place for place, item in enumerate(order))
    >>> study = lonscope.run(objective=misplaced, space=lonscope.Permutations(4), minimise=True)
    >>> study.lon().optima.bits.tolist()
    ['0, 1, 2, 3']
    """

    items: int | Iterable[Any]
    moves: str = "swap"
    cyclic: bool = False

    def __post_init__(self) -> None:
        given = self.items
        items = tuple(given if isinstance(given, Iterable) else range(min(given, MOST_ITEMS + 1)))
        object.__setattr__(self, "items", items)
        if self.moves not in MOVES:
            raise InputError(f"moves= cannot be {self.moves!r}. {suggest(str(self.moves), MOVES)}")
        least = 4 if self.cyclic else 2
        if not least <= len(set(map(spelt, items))) == len(items) <= MOST_ITEMS:
            raise InputError(f"Permutations takes {least} to {MOST_ITEMS} items, and none twice.")
        _check_apart(map(spelt, items), ", ")


class Trials(NamedTuple):
    """A table of evaluated configurations, as it was read. A configuration may be repeated."""

    variables: Variables
    #: Variables by rows.
    codes: np.ndarray
    #: Rows by folds, or with one column; NaN where it failed.
    scores: np.ndarray
    #: The name of the fitness.
    fitness: str
    warnings: tuple[Any, ...] = ()

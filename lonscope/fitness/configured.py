"""A user's function of a configuration as an objective.

While it is searched, a configuration is a *key*: its codes, of 16 bits each, as one number.
"""

from array import array
from collections.abc import Callable, Iterable, Mapping
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from lonscope.errors import InputError
from lonscope.fitness.identity import identify
from lonscope.fitness.objective import Objective
from lonscope.variables import (
    Permutations,
    PermutationSpace,
    SearchSpace,
    Variable,
    Variables,
    spelt,
)


def key_of(codes: Iterable[int]) -> int:
    return int.from_bytes(array("H", codes), "little")


def codes_of(key: int, length: int) -> "array[int]":
    return array("H", key.to_bytes(2 * length, "little"))


class ConfigurationObjective(Objective):
    """``function`` takes a dict with a value for each variable, or else an array of items."""

    search_space: SearchSpace

    def __init__(
        self, function: Callable[[Any], float], space: Any, minimise: bool, decimals: int | None
    ) -> None:
        if not callable(function):
            raise InputError(f"objective= must be a function of a configuration, not {function!r}.")
        self.function, self.minimise = function, minimise
        self.decimals = 6 if decimals is None else decimals
        self._items, self._values = None, dict[Any, list[Any]]()
        if isinstance(space, Permutations):
            self._items = pd.Series(space.items).to_numpy()
            self.search_space = PermutationSpace(
                list(map(spelt, self._items)), space.moves, space.cyclic
            )
        elif isinstance(space, Mapping) and space:
            found = {name: _variable(name, values) for name, values in space.items()}
            self._values = {name: values for name, (_, values) in found.items()}
            self.search_space = Variables(tuple(variable for variable, _ in found.values()))
        else:
            raise InputError(
                "space= takes each variable's values, such as {'depth': [2, 4, 6]}, or "
                f"lonscope.Permutations, and not {space!r}."
            )
        self.features, self.length = self.search_space.features, len(self._values or space.items)
        # Taken now, as calls may change what the function holds.
        self._identity = identify(function)

    @property
    def width(self) -> int:
        return 16 * self.length

    def id_of(self, subset: int) -> str:
        return self.search_space.ids(np.array([codes_of(subset, self.length)]))[0]

    def key_of(self, text: str) -> int:
        return key_of(self.search_space.codes(text))

    def score(self, subset: int) -> float:
        codes = codes_of(subset, self.length)
        if self._items is None:
            pairs = zip(self._values.items(), codes, strict=True)
            argument: Any = {name: values[code] for (name, values), code in pairs}
        else:
            argument = self._items.take(np.frombuffer(codes, np.uint16))
        try:
            return float(self.function(argument)) * (-1 if self.minimise else 1)
        except Exception as error:
            return self.failure(subset, error)

    def describe(self) -> dict[str, Any]:
        described = {"model": self._identity, "metric": "objective", "decimals": self.decimals}
        return described | {"minimise": self.minimise}


def _variable(name: Any, given: Any) -> tuple[Variable, list[Any]]:
    """Numbers are ordered, with None last. A pandas Categorical says for itself whether it is."""
    if isinstance(given, pd.Categorical):
        values, is_ordered = list(given.sort_values() if given.ordered else given), given.ordered
    elif pd.api.types.is_list_like(given):
        values = sorted(given, key=spelt) if isinstance(given, set | frozenset) else list(given)
        known = [each for each in values if each is not None]
        if is_ordered := all(isinstance(v, Real) and not isinstance(v, bool) for v in known):
            values = [*sorted(known), *[None] * (len(values) - len(known))]
    else:
        raise InputError(f"space= needs a list of values for {name!r}, not {given!r}.")
    spellings = tuple(map(spelt, values))
    if not values or len(set(spellings)) < len(values):
        raise InputError(f"space= must give {name!r} at least one value, and none twice.")
    return Variable(str(name), spellings, bool(is_ordered)), values

"""A condition on subsets, checked against the study that it is put to."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from lonscope.errors import InputError
from lonscope.runtime.counting import counted
from lonscope.selection.questions import SAME_COST
from lonscope.spelling import command, option
from lonscope.tables.names import find_all
from lonscope.wording.words import listed


@dataclass(frozen=True)
class Question:
    #: Names as the table spells and orders them.
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    size: int | None = None
    max_features: int | None = None
    max_cost: float | None = None

    @classmethod
    def of(cls, features: Sequence[str], include: Any, exclude: Any, *limits: Any) -> "Question":
        """The ``limits`` are the size, the most features and the highest cost."""
        size, most, cost = _checked(*limits)
        wanted, unwanted = (
            find_all(include, features, option("include")),
            find_all(exclude, features, option("exclude")),
        )
        if both := [repr(name) for name in wanted if name in unwanted]:
            raise InputError(f"You both include and exclude {listed(both)}. Choose one of the two.")
        left = len(features) - len(unwanted)
        if not left:
            raise InputError(f"{option('exclude')} names every feature. Leave at least one.")
        if size is not None and size > left:
            raise InputError(
                f"{option('size')} is {size}, but there are only {left:,} features to choose from."
            )
        return cls(wanted, unwanted, size, most, cost)

    def check(self, config: Mapping[str, Any]) -> None:
        """Refuse what the study's own settings rule out."""
        keep, most = config.get("keep", ()), config.get("max_features")
        if kept := [repr(name) for name in self.exclude if name in keep]:
            raise InputError(
                f"The study was made to keep {listed(kept)}, so all its subsets have that. "
                f"Make a study without that, or score one subset with {command('assess')}."
            )
        held = {*self.include, *keep}
        cause = " with those that the study keeps" * (len(held) > len(self.include))
        for name in ("size", "max_features"):
            if (limit := getattr(self, name)) is not None and limit < len(held):
                raise InputError(
                    f"{option(name)} is {limit}, but {len(held):,} features must be in it{cause}. "
                    f"Raise {option(name)}, or include fewer."
                )
        if most is not None and (least := self.size or len(held)) > most:
            raise InputError(
                f"This asks for {least:,} features, and the study's {option('max_features')} is "
                f"{most}. Ask for fewer, or make a study with more."
            )
        if self.max_cost is None:
            return
        own, panels = config.get("costs") or {}, (config.get("panels") or {}).values()
        if not (own or panels):
            raise InputError(
                f"{option('max_cost')} needs a study with {option('costs')} or {option('panels')}."
            )
        bought = [panel["cost"] for panel in panels if held.intersection(panel["features"])]
        if not self._affords(total := sum([*bought, *(own.get(name, 0) for name in held)])):
            raise InputError(
                f"{option('max_cost')} is {self.max_cost:g}, but the features that must be in it "
                f"cost {total:g}{cause}. Raise {option('max_cost')}, or include fewer."
            )

    def admits(self, names: Collection[str], cost: float) -> bool:
        is_sized = self.size in (None, len(names)) and len(names) <= (self.max_features or math.inf)
        has_all = set(names) >= set(self.include) and set(names).isdisjoint(self.exclude)
        return is_sized and has_all and self._affords(cost)

    def _affords(self, cost: float) -> bool:
        return self.max_cost is None or cost <= self.max_cost * (1 + SAME_COST)

    def __str__(self) -> str:
        """Two questions have the same words only if they are the same."""
        lists = {"with": self.include, "without": self.exclude}
        parts = [
            self.size and counted(self.size, "feature"),
            self.max_features and f"at most {counted(self.max_features, 'feature')}",
            self.max_cost is not None and f"a cost of at most {self.max_cost:.15g}",
            *(f"{word} {', '.join(map(repr, names))}" for word, names in lists.items() if names),
        ]
        return "; ".join(part for part in parts if isinstance(part, str)) or "any features"


def _checked(size: Any, most: Any, cost: Any) -> tuple[int | None, int | None, float | None]:
    for name, count in (("size", size), ("max_features", most)):
        if count is not None and not (isinstance(count, int | np.integer) and count > 0):
            raise InputError(f"{option(name)} must be a whole number, 1 or more, not {count!r}.")
    if cost is not None and not (isinstance(cost, Real) and 0 <= float(cost) < math.inf):
        raise InputError(f"{option('max_cost')} must be a number, 0 or more, not {cost!r}.")
    if size is not None and (most is not None or cost is not None):
        raise InputError(
            f"{option('size')} asks for just so many features, and takes no other limit. "
            f"Use {option('max_features')} in its place."
        )
    return size and int(size), most and int(most), None if cost is None else float(cost)

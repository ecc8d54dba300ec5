"""What the user pays for a subset."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from lonscope.selection.table import Subset, Table
from lonscope.settings import Settings


class Panel(NamedTuple):
    name: str
    features: Subset
    cost: float


@dataclass(frozen=True, eq=False)
class Costs:
    """A panel is paid for once, however many of its features are used; a feature's own cost too."""

    #: By feature.
    own: np.ndarray
    panels: tuple[Panel, ...] = ()

    @classmethod
    def of(cls, table: Table, settings: Settings) -> "Costs":
        own = np.zeros(table.width)
        for name, cost in (settings.costs or {}).items():
            own[list(table.named([name]))] = cost
        panels = (settings.panels or {}).items()
        return cls(own, tuple(Panel(n, table.named(p["features"]), p["cost"]) for n, p in panels))

    @cached_property
    def items(self) -> list[tuple[Subset, float]]:
        """Each panel and each single feature that has a cost, as its features and that cost."""
        singles = [(frozenset([j]), cost) for j, cost in enumerate(self.own.tolist()) if cost]
        return [(panel.features, panel.cost) for panel in self.panels if panel.cost] + singles

    def total(self, subset: Subset) -> float:
        bought = [panel.cost for panel in self.panels if panel.features & subset]
        return math.fsum([*self.own[list(subset)], *bought])

    def flips(self, subset: Subset) -> np.ndarray:
        """What adding each feature would cost, or removing it would save."""
        amounts = self.own.copy()
        for panel in self.panels:
            if len(held := panel.features & subset) < 2:
                amounts[list(held or panel.features)] += panel.cost
        return amounts

    def without(self, free: Subset) -> "Costs":
        """The same costs, except that these features are free."""
        own = self.own.copy()
        own[list(free)] = 0
        return Costs(own, tuple(p._replace(features=p.features - free) for p in self.panels))

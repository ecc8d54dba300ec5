"""What the user pays for a subset."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from lonscope.model import to_subset
from lonscope.settings import Settings


class Panel(NamedTuple):
    name: str
    features: int
    cost: float


@dataclass(frozen=True)
class Tariff:
    """A panel is paid for once, however many of its features are used; a feature's own cost too."""

    #: By feature, as a subset of one.
    costs: dict[int, float] = field(default_factory=dict)
    panels: tuple[Panel, ...] = ()

    @classmethod
    def of(cls, features: Sequence[str], settings: Settings) -> "Tariff":
        column = {name: position for position, name in enumerate(features)}

        def subset(*names: str) -> int:
            return to_subset(map(column.__getitem__, names), len(features))

        panels = (
            Panel(name, subset(*panel["features"]), panel["cost"])
            for name, panel in (settings.panels or {}).items()
        )
        costs = {subset(name): cost for name, cost in (settings.costs or {}).items()}
        return cls(costs, tuple(panels))

    @property
    def dearest(self) -> float:
        """The cost of the dearest feature or panel; 0 if all is free."""
        return max([0, *self.costs.values(), *(panel.cost for panel in self.panels)])

    def cost(self, subset: int) -> float:
        return math.fsum(cost for _, cost in self.bill(subset))

    def bill(self, subset: int) -> Iterator[tuple[int, float]]:
        """The panels and single features that the subset pays for, each with its cost."""
        for panel in self.panels:
            if panel.cost and panel.features & subset:
                yield panel.features, panel.cost
        while subset and self.costs:
            feature = subset & -subset
            subset ^= feature
            if self.costs.get(feature):
                yield feature, self.costs[feature]

"""The priced landscape: a subset's held-out log-likelihood, less a price for each feature."""

from functools import cached_property
from typing import Any

import numpy as np

from lonscope.fitness.objective import Objective
from lonscope.fitness.priced.likelihood import Likelihood
from lonscope.fitness.priced.tariff import Tariff


class PricedLandscape(Objective):
    """Fitness is in nats above a constant prediction; ``unit`` is the loss that is one nat.

    A subset pays ``price`` nats for each feature, and ``rate`` nats for each unit of its cost.
    """

    decimals = 3
    is_deterministic = True

    def __init__(
        self,
        likelihood: Likelihood,
        price: float,
        unit: float,
        tariff: Tariff | None = None,
        rate: float = 0.0,
    ) -> None:
        self.likelihood, self.price, self.unit = likelihood, price, unit
        self.tariff, self.rate = tariff or Tariff(), rate
        self.features = likelihood.dataset.features

    def at(self, rate: float) -> "PricedLandscape":
        return PricedLandscape(self.likelihood, self.price, self.unit, self.tariff, rate)

    def score(self, subset: int) -> float:
        paid = self.price * subset.bit_count() + self.rate * self.tariff.cost(subset)
        return self.likelihood.gain(subset) / self.unit - paid

    def level_of(self, subset: int) -> int:
        return self.level(self.score(subset))

    def prices(self, subset: int) -> np.ndarray:
        """What flipping each feature would charge or refund, in the likelihood's order."""
        prices = self._own_prices.copy()
        for panel in self.tariff.panels:
            if (held := subset & panel.features).bit_count() < 2:
                prices[self.likelihood.positions(held or panel.features)] += self.rate * panel.cost
        return prices

    def describe(self) -> dict[str, Any]:
        model = "linear" if self.likelihood.penalty else "additive"
        return {"model": model, "metric": "nats", "decimals": self.decimals}

    @cached_property
    def _own_prices(self) -> np.ndarray:
        if not self.tariff.costs:
            return np.full(len(self.features), self.price, float)
        costs = [self.tariff.costs.get(feature, 0.0) for feature in self.likelihood.flips]
        return self.price + self.rate * np.array(costs)

"""The priced landscape: a subset's held-out log-likelihood, less a price for each feature."""

from typing import Any

from lonscope.fitness.objective import Objective
from lonscope.fitness.priced.likelihood import Likelihood


class PricedLandscape(Objective):
    """Fitness is in nats above a constant prediction; ``unit`` is the loss that is one nat."""

    decimals = 3
    is_deterministic = True

    def __init__(self, likelihood: Likelihood, price: float, unit: float) -> None:
        self.likelihood, self.price, self.unit = likelihood, price, unit
        self.features = likelihood.dataset.features

    def score(self, subset: int) -> float:
        return self.likelihood.gain(subset) / self.unit - self.price * subset.bit_count()

    def level_of(self, subset: int) -> int:
        return self.level(self.score(subset))

    def describe(self) -> dict[str, Any]:
        model = "linear" if self.likelihood.penalty else "additive"
        return {"model": model, "metric": "nats", "decimals": self.decimals}

"""A user's function of a bit vector as an objective."""

import math
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from lonscope.errors import InputError
from lonscope.fitness.identity import identify
from lonscope.fitness.objective import Objective


class FunctionObjective(Objective):
    """Maximises ``function``, which takes an int64 vector with a 0 or 1 for each feature."""

    def __init__(
        self,
        function: Callable[[np.ndarray], float],
        features: Iterable[str],
        decimals: int | None = None,
    ) -> None:
        self.function = function
        self.features = tuple(map(str, features))
        self.decimals = 6 if decimals is None else decimals
        if not self.features or len(set(self.features)) < len(self.features):
            raise InputError("features= must list one name for each bit, and no name twice.")
        self._bytes = -(-len(self.features) // 8)
        self._padding = -len(self.features) % 8

    def score(self, subset: int) -> float:
        packed = np.frombuffer(subset.to_bytes(self._bytes), np.uint8)
        try:
            return float(self.function(np.unpackbits(packed)[self._padding :].astype(np.int64)))
        except Exception:
            return math.nan

    def describe(self) -> dict[str, Any]:
        return {"model": identify(self.function), "metric": "objective", "decimals": self.decimals}

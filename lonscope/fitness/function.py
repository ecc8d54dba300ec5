"""A user's function of a bit vector as an objective."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from lonscope.errors import InputError
from lonscope.fitness.identity import identify
from lonscope.fitness.objective import Objective

_BIT = np.dtype(np.int64)
_UNPACKED = [np.unpackbits(np.uint8(byte)).astype(_BIT).tobytes() for byte in range(256)]
_join = bytearray().join


class FunctionObjective(Objective):
    """Maximises ``function``, which takes an int64 vector with a 0 or 1 for each feature."""

    def __init__(
        self,
        function: Callable[[np.ndarray], float],
        features: Iterable[str],
        decimals: int | None = None,
    ) -> None:
        if not callable(function):
            raise InputError(f"objective= must be a function of a bit vector, not {function!r}.")
        self.function = function
        self.features = tuple(map(str, features))
        self.decimals = 6 if decimals is None else decimals
        if not self.features or len(set(self.features)) < len(self.features):
            raise InputError("features= must list one name for each bit, and no name twice.")
        self._bytes = -(-len(self.features) // 8)
        self._padding = -len(self.features) % 8 * _BIT.itemsize
        # Taken now, as calls may change what the function holds.
        self._identity = identify(function)

    def score(self, subset: int) -> float:
        # Joining ready-made pieces takes half the time of np.unpackbits and a conversion.
        cells = _join([_UNPACKED[byte] for byte in subset.to_bytes(self._bytes)])
        try:
            return float(self.function(np.frombuffer(cells, _BIT, -1, self._padding)))
        except Exception as error:
            return self.failure(subset, error)

    def describe(self) -> dict[str, Any]:
        return {"model": self._identity, "metric": "objective", "decimals": self.decimals}

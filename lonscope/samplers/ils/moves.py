"""The random choices of iterated local search: where it starts, looks and jumps."""

from abc import ABC, abstractmethod
from collections.abc import Iterable

import numpy as np

from lonscope.samplers.space import Space
from lonscope.settings import Settings

#: Past this many free features, a subset with half of them is too costly and too noisy a start.
WIDE = 100
_WIDE_FLIPS = 4
#: The most free features in a sparse start, and in a wide table's subsets unless the user says.
SPARSE = 20


def is_wide(space: Space, settings: Settings) -> bool:
    return len(space.free) > WIDE and settings.protocol != "adair2024"


def default_flips(space: Space, settings: Settings) -> int:
    flips = _WIDE_FLIPS if is_wide(space, settings) else space.n_features // 10
    if space.is_capped and settings.protocol != "adair2024":
        flips = min(flips, space.room // 2)
    return max(2, flips)


class Moves(ABC):
    """One run's draws, all from the seed and the run's index, and all inside the space."""

    #: How many solutions the space has, and how many moves a perturbation makes by default.
    count: int
    usual_flips: int

    def __init__(self, settings: Settings, index: int) -> None:
        self._random = np.random.default_rng((settings.seed, index))

    @abstractmethod
    def start(self) -> int:
        """A random solution."""

    @abstractmethod
    def order(self, subset: int) -> Iterable[int]:
        """The bits that each allowed move flips, in the order in which a climb tries them."""

    @abstractmethod
    def perturb(self, subset: int) -> int:
        """The solution after some random moves."""

    @abstractmethod
    def per_climb(self) -> float:
        """About how many solutions a climb scores."""

    def is_simpler(self, subset: int, other: int) -> bool:
        """Whether to move on to the first if both are equally fit. No circle of moves is."""
        return subset < other


class Flips(Moves):
    """The moves among subsets: each adds or drops one feature."""

    def __init__(self, space: Space, settings: Settings, index: int) -> None:
        super().__init__(settings, index)
        self._space, self.count, self.usual_flips = (
            space,
            space.count,
            default_flips(space, settings),
        )
        self._free = np.array(space.free, dtype=object)
        self._flips = min(settings.flips or self.usual_flips, len(space.free))
        self._sparse = space.is_capped or is_wide(space, settings)
        self._orders: list[list[int]] = []

    def start(self) -> int:
        if self._sparse:
            size = int(self._random.integers(min(self._space.room, SPARSE) + 1))
        else:
            size = self._random.binomial(len(self._free), 0.5)
        return self._space.keep + sum(self._shuffled()[:size])

    def order(self, subset: int) -> list[int]:
        flips = self._shuffled()
        if subset.bit_count() < self._space.max_features:
            return flips
        return [flip for flip in flips if subset & flip]

    def perturb(self, subset: int) -> int:
        """Flip distinct features."""
        flips = self._shuffled()
        if not self._sparse:
            return subset ^ sum(flips[: self._flips])
        # Uniform flips would all but always add to a sparse subset, and overflow a full one.
        inside = [flip for flip in flips if subset & flip]
        outside = [flip for flip in flips if not subset & flip]
        for wants_more in self._random.random(self._flips) < 0.5:
            has_room = outside and subset.bit_count() < self._space.max_features
            if has_room and (wants_more or not inside):
                subset ^= outside.pop()
            elif inside:
                subset ^= inside.pop()
        return subset

    def per_climb(self) -> float:
        """A rule of thumb, drawn from runs on tables of 30 to 2,000 features."""
        return min(max(1.6, 0.55 * self._flips) * len(self._free), self._space.room**2)

    def is_simpler(self, subset: int, other: int) -> bool:
        return subset.bit_count() < other.bit_count()

    def _shuffled(self) -> list[int]:
        if not self._orders:
            # Drawing many at once takes under half the time.
            positions = np.tile(np.arange(len(self._free)), (32, 1))
            self._orders = self._free[self._random.permuted(positions, axis=1)].tolist()[::-1]
        return self._orders.pop()

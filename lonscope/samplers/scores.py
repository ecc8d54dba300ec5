"""Where a climb gets its levels: memory, then the disk, then the model."""

import hashlib
import time
from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np

from lonscope.fitness.objective import FAILED, Objective
from lonscope.model import to_bits
from lonscope.runtime.budget import Budget
from lonscope.runtime.stopping import checkpoint
from lonscope.samplers.store import Store

_CACHE_BYTES = 200e6
_BYTES_PER_ENTRY = 130
_SECONDS_BETWEEN_CHECKS = 0.01


class Scores(dict[int, int]):
    """The level of every subset that one run has asked for; a new one is found on look-up.

    A run asks for most subsets many times, and as a dict it pays for no Python call then.
    """

    __slots__ = (
        "_cache",
        "_capacity",
        "_next_check",
        "_objective",
        "_scorer",
        "_scorer_centre",
        "_store",
        "budget",
        "centre",
    )

    def __init__(
        self, objective: Objective, cache: dict[int, int] | None = None, store: Path | None = None
    ) -> None:
        #: The subset whose neighbours are being asked for.
        self.centre: int | None = None
        self.budget = Budget()
        self._next_check = 0.0
        self._objective = objective
        self._scorer = objective.scorer()
        self._scorer_centre: int | None = None
        self._cache = {} if cache is None else cache
        self._capacity = _CACHE_BYTES / (_BYTES_PER_ENTRY + objective.width / 7.5)
        self._store = Store(store) if store else None

    def __missing__(self, subset: int) -> int:
        level = self._cache.get(subset)
        if level is None:
            if time.time() > self._next_check:
                self.check_time()
            store = self._store
            if store is None or (level := store.level(subset)) is None:
                if self.centre != self._scorer_centre and self.centre is not None:
                    self._scorer.move_to(self.centre)
                    self._scorer_centre = self.centre
                level = self._objective.level(self._scorer.score(subset))
                if store:
                    store.add(subset, level)
            self._cache[subset] = level
        self[subset] = level
        return level

    def check_time(self) -> None:
        """Stop if the run is out of time or abandoned, and keep the shared cache in bounds."""
        self.budget.check()
        self._next_check = time.time() + _SECONDS_BETWEEN_CHECKS
        if len(self._cache) > self._capacity:
            self._cache.clear()

    def close(self) -> None:
        if self._store:
            self._store.close()

    def scored(self) -> np.ndarray:
        return digests(self, self._objective.width)

    def failed(self) -> np.ndarray:
        failed = [subset for subset, level in self.items() if level == FAILED]
        return digests(failed, self._objective.width)

    def front(self) -> tuple[tuple[str, float], ...]:
        """The best subset of each size, the smallest on a tie."""
        n_features = len(self._objective.features)
        levels, subsets = [FAILED] * (n_features + 1), [0] * (n_features + 1)
        for subset, level in self.items():
            size = subset.bit_count()
            if level >= levels[size] and (level > levels[size] or subset < subsets[size]):
                levels[size], subsets[size] = level, subset
        return tuple(
            (to_bits(subset, n_features), self._objective.fitness(level))
            for subset, level in zip(subsets, levels, strict=True)
            if level != FAILED
        )


def score_each(objective: Objective, subsets: Sequence[int]) -> dict[int, float]:
    """A worker's task: the fitness of these subsets, unless nobody waits for it any more."""
    found = {}
    for subset in subsets:
        checkpoint()
        found[subset] = objective.score(subset)
    return found


def digests(subsets: Collection[int], n_features: int) -> np.ndarray:
    """The subsets as ``Batch.scored`` has them."""
    if n_features <= 64:
        return np.sort(np.fromiter(subsets, np.uint64, len(subsets)))
    # Python's own hash of an integer would confuse features that lie 61 columns apart.
    length = (n_features + 7) // 8
    hashes = (hashlib.blake2b(subset.to_bytes(length), digest_size=8) for subset in subsets)
    return np.sort(np.frombuffer(b"".join(entry.digest() for entry in hashes), "<u8"))

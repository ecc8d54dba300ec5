"""The subsets of a space by number, and which of them are neighbours.

Subsets of one size are numbered in the order of their bits. A neighbourhood is worked on as whole
arrays, so an enumeration compiles nothing and its time does not depend on ties.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate, combinations, pairwise

import numpy as np
from scipy import sparse

from lonscope.fitness.objective import Objective
from lonscope.runtime.stopping import checkpoint
from lonscope.samplers.space import Space

#: ``source, target, weight``, sorted by source and then by target.
Escapes = tuple[np.ndarray, np.ndarray, np.ndarray]
#: How many escapes are followed at a time: few enough to stay in the processor's cache.
_CHUNK = 2**16


class Lattice(ABC):
    """A numbering of the solutions of a space, from 0 to ``count``."""

    count: int

    @abstractmethod
    def subsets(self, numbers: np.ndarray) -> list[int]:
        """The subsets with these numbers."""

    @abstractmethod
    def steps(self, levels: np.ndarray) -> np.ndarray:
        """Each subset's best neighbour if it is better, else itself. Ties flip the first column."""

    @abstractmethod
    def escapes(self, optima: np.ndarray, ends: np.ndarray, radius: int) -> Iterator[Escapes]:
        """Count where the climbs end that start within ``radius`` flips of each optimum.

        ``ends`` gives the position in ``optima`` that each subset climbs to.
        """

    @abstractmethod
    def pairs(self) -> Iterator[np.ndarray]:
        """All neighbours, in parts of two rows. For subsets: without and with each free bit."""

    @abstractmethod
    def squares(self) -> Iterator[np.ndarray]:
        """All pairs of moves, in parts of four rows: after neither, after each, and after both."""

    def score(self, objective: Objective, start: int, stop: int) -> np.ndarray:
        """The fitness of an aligned block of numbers."""
        scorer = objective.scorer()
        fitness = np.empty(stop - start)
        for row, subset in enumerate(self.subsets(np.arange(start, stop))):
            checkpoint()
            fitness[row] = scorer.score(subset)
        return fitness


class Subsets(Lattice):
    def __init__(self, space: Space) -> None:
        self.space, self.count = space, space.count

    @abstractmethod
    def sizes(self) -> np.ndarray:
        """How many free features each subset has."""


class Hypercube(Subsets):
    """A space without a cap. A subset's number is its free bits, closed up."""

    def subsets(self, numbers: np.ndarray) -> list[int]:
        if not self.space.keep:
            return numbers.tolist()
        subsets = np.full(len(numbers), self.space.keep, dtype=object)
        for bit, feature in enumerate(self.space.free):
            subsets[numbers >> bit & 1 == 1] += feature
        return subsets.tolist()

    def score(self, objective: Objective, start: int, stop: int) -> np.ndarray:
        if self.space.keep:
            return super().score(objective, start, stop)
        return objective.score_range(start, stop)

    def sizes(self) -> np.ndarray:
        sizes = np.zeros(1, np.uint8)
        for _ in self.space.free:
            sizes = np.concatenate([sizes, sizes + 1])
        return sizes

    def steps(self, levels: np.ndarray) -> np.ndarray:
        best = levels.copy()
        flip = np.zeros(len(levels), np.int32)
        for bit in reversed(range(len(self.space.free))):
            neighbours = levels.reshape(-1, 2, 1 << bit)[:, ::-1].ravel()
            np.putmask(flip, neighbours > best, 1 << bit)
            np.maximum(best, neighbours, out=best)
        return flip ^ np.arange(len(levels), dtype=np.int32)

    def pairs(self) -> Iterator[np.ndarray]:
        for bit in range(len(self.space.free)):
            yield _opened(np.arange(self.space.count // 2), bit) + np.array([[0], [1 << bit]])

    def squares(self) -> Iterator[np.ndarray]:
        for low, high in combinations(range(len(self.space.free)), 2):
            corners = np.array([[0], [1 << low], [1 << high], [1 << low | 1 << high]])
            yield _opened(_opened(np.arange(self.space.count // 4), low), high) + corners

    def escapes(self, optima: np.ndarray, ends: np.ndarray, radius: int) -> Iterator[Escapes]:
        masks = np.flatnonzero(self.sizes() <= min(radius, len(self.space.free)))[1:]
        if not len(masks):
            return
        step = max(1, _CHUNK // len(masks))
        for first in range(0, len(optima), step):
            targets = ends.take(optima[first : first + step, None] ^ masks)
            targets.sort()
            is_new = np.ones(targets.shape, bool)
            np.not_equal(targets[:, 1:], targets[:, :-1], out=is_new[:, 1:])
            starts = np.flatnonzero(is_new)
            sources = np.arange(first, first + len(targets), dtype=np.int32)
            weights = np.diff(starts, append=targets.size).astype(np.int32)
            yield sources.repeat(is_new.sum(axis=1)), targets.take(starts), weights


def _opened(numbers: np.ndarray, bit: int) -> np.ndarray:
    """The numbers with a zero inserted at this bit."""
    return numbers + (numbers >> bit << bit)


class CappedHypercube(Subsets):
    """A space with a cap, numbered size after size, so that 200 columns need no 2^200 numbers."""

    def __init__(self, space: Space) -> None:
        super().__init__(space)
        sizes, width = range(space.room + 1), len(space.free)
        self._choose = np.array([[math.comb(n, size) for n in range(width)] for size in sizes])
        self._first = np.array([0, *accumulate(math.comb(width, size) for size in sizes)])

    def subsets(self, numbers: np.ndarray) -> list[int]:
        free = np.array(self.space.free, dtype=object)
        subsets = np.full(len(numbers), self.space.keep, dtype=object)
        sizes = np.searchsorted(self._first, numbers, side="right") - 1
        for size in np.unique(sizes):
            members = self._members(numbers[sizes == size], size)
            subsets[sizes == size] += free[members].sum(axis=1)
        return subsets.tolist()

    def sizes(self) -> np.ndarray:
        return np.arange(self.space.room + 1, dtype=np.uint8).repeat(np.diff(self._first))

    def steps(self, levels: np.ndarray) -> np.ndarray:
        best = levels.copy()
        steps = np.arange(len(levels), dtype=np.int32)
        for bit in reversed(range(len(self.space.free))):
            smaller, larger = self._pairs[:, bit]
            for here, there in ((smaller, larger), (larger, smaller)):
                better = levels[there] > best[here]
                steps[here[better]] = there[better]
                best[here[better]] = levels[there[better]]
        return steps

    def pairs(self) -> Iterator[np.ndarray]:
        yield from self._pairs.swapaxes(0, 1)

    def squares(self) -> Iterator[np.ndarray]:
        for (start, _, below), (first, members, smaller) in pairwise(self._layers()):
            both = first + np.arange(len(members))
            for low, high in combinations(range(members.shape[1]), 2):
                # Without its higher member, a subset has its lower one in the same place.
                neither = below[smaller[:, high] - start, low]
                yield np.array([neither, smaller[:, high], smaller[:, low], both])

    def escapes(self, optima: np.ndarray, ends: np.ndarray, radius: int) -> Iterator[Escapes]:
        # Dropping before adding never passes the cap, so flips between subsets are steps here.
        count = self.space.count
        radius = min(radius, 2 * self.space.room)
        smaller, larger = self._pairs.reshape(2, -1)
        up = sparse.csr_array((np.ones(len(smaller), bool), (smaller, larger)), (count, count))
        down = up.T.tocsr()
        itself = sparse.eye_array(count, dtype=bool, format="csr")
        climbs = sparse.csr_array((np.ones(count, np.int32), ends, itself.indptr))
        # A sparse product costs as much as a pass over all subsets, so these chunks are larger.
        step = max(1, 64 * _CHUNK // min(count, len(self.space.free) ** radius))
        for first in range(0, len(optima), step):
            reached = itself[optima[first : first + step]]
            for _ in range(radius):
                reached = reached + reached @ up + reached @ down
            counted = (reached @ climbs).sorted_indices().tocoo()
            sources, targets = np.array(counted.coords, np.int32)
            sources += first
            # An optimum is within reach of itself, but that is no escape.
            yield sources, targets, counted.data - (sources == targets)

    def _members(self, numbers: np.ndarray, size: int) -> np.ndarray:
        """The free bits of subsets of one size, lowest first: the combinatorial number system."""
        members = np.empty((len(numbers), size), np.int16)
        rank = numbers - self._first[size]
        for place in range(size, 0, -1):
            members[:, place - 1] = np.searchsorted(self._choose[place], rank, side="right") - 1
            rank -= self._choose[place, members[:, place - 1]]
        return members

    def _layers(self) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
        """For each size from 1: its first number, its members, and the subset without each."""
        for size, (start, stop) in enumerate(pairwise(self._first[1:]), 1):
            members = self._members(np.arange(start, stop), size)
            smaller = np.empty(members.shape, np.int32)
            rank = np.arange(stop - start)
            for place in range(size, 0, -1):
                bit = members[:, place - 1]
                rank -= self._choose[place, bit]
                smaller[:, place - 1] = self._first[size - 1] + rank
                rank += self._choose[place - 1, bit]
            yield start, members, smaller

    @cached_property
    def _pairs(self) -> np.ndarray:
        """The smaller and the larger of every two neighbours, by the bit that they differ in."""
        width = len(self.space.free)
        layers = [np.empty((2, width, 0), np.int32)]
        for start, members, smaller in self._layers():
            by_bit = members.argsort(axis=None, kind="stable").reshape(width, -1)
            larger = start + by_bit // members.shape[1]
            layers.append(np.array([smaller.take(by_bit), larger], np.int32))
        return np.concatenate(layers, axis=2)


def lattice_of(space: Space) -> Subsets:
    return CappedHypercube(space) if space.is_capped else Hypercube(space)

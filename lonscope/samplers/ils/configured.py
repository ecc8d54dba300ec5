"""The moves among configurations: of variables, and of permutations."""

import math
from collections.abc import Iterator, MutableSequence
from itertools import combinations

from lonscope.fitness.configured import codes_of, key_of
from lonscope.samplers.ils.moves import Moves
from lonscope.settings import Settings
from lonscope.variables import PermutationSpace, Variables

#: About how often a climb goes through all moves.
_SCANS = 3


class Changes(Moves):
    """A move gives one variable any other category, or the next value up or down."""

    def __init__(self, variables: Variables, settings: Settings, index: int) -> None:
        super().__init__(settings, index)
        self._variables, self._length = variables, len(variables.each)
        self._free = [place for place, size in enumerate(variables.sizes) if size > 1]
        self.count, self.usual_flips = variables.count, max(2, self._length // 10)
        self._flips = settings.flips or self.usual_flips

    def start(self) -> int:
        return key_of(self._random.integers(self._variables.sizes).tolist())

    def order(self, subset: int) -> Iterator[int]:
        codes = codes_of(subset, self._length)
        moves = self._variables.moves(codes)
        for move in self._random.permutation(len(moves)).tolist():
            variable, other = moves[move]
            yield key_of([codes[variable] ^ other]) << 16 * variable

    def perturb(self, subset: int) -> int:
        """Make random moves, each on another variable until all have had a turn."""
        codes, turns = codes_of(subset, self._length), self._random.permutation(self._free).tolist()
        for variable in (turns * self._flips)[: self._flips]:
            others = self._variables.others(variable, codes[variable])
            codes[variable] = others[self._random.integers(len(others))]
        return key_of(codes)

    def per_climb(self) -> float:
        return _SCANS * sum(len(self._variables.others(j, 0)) for j in self._free)


class Reorderings(Moves):
    """A move swaps two items, or reverses the stretch from one to the other.

    A round tour starts with the first item, and goes on to the earlier of its two neighbours.
    """

    def __init__(self, orders: PermutationSpace, settings: Settings, index: int) -> None:
        super().__init__(settings, index)
        self._orders, self._length = orders, len(orders.items)
        self._pairs = list(combinations(range(self._length), 2))
        if orders.is_cyclic and orders.moves == "2-opt":
            # To reverse the rest of a tour is the same, so no stretch need hold the start.
            self._pairs = [(a, b) for a, b in self._pairs if a and b - a < self._length - 2]
        self.count = math.factorial(self._length) // (2 * self._length if orders.is_cyclic else 1)
        self.usual_flips = max(2, self._length // 10)
        self._flips = settings.flips or self.usual_flips

    def start(self) -> int:
        return self._key(self._random.permutation(self._length).tolist())

    def order(self, subset: int) -> Iterator[int]:
        codes = codes_of(subset, self._length)
        for move in self._random.permutation(len(self._pairs)).tolist():
            yield subset ^ self._key(self._moved(codes[:], move))

    def perturb(self, subset: int) -> int:
        codes = codes_of(subset, self._length)
        count = min(self._flips, len(self._pairs))
        for move in self._random.choice(len(self._pairs), count, replace=False).tolist():
            self._moved(codes, move)
        return self._key(codes)

    def per_climb(self) -> float:
        return _SCANS * len(self._pairs)

    def _moved(self, codes: MutableSequence[int], move: int) -> MutableSequence[int]:
        first, last = self._pairs[move]
        if self._orders.moves == "swap":
            codes[first], codes[last] = codes[last], codes[first]
        else:
            codes[first : last + 1] = codes[first : last + 1][::-1]
        return codes

    def _key(self, codes: MutableSequence[int]) -> int:
        if self._orders.is_cyclic:
            start = codes.index(0)
            codes[: self._length - start], codes[self._length - start :] = (
                codes[start:],
                codes[:start],
            )
            if codes[1] > codes[-1]:
                codes[1:] = codes[:0:-1]
        return key_of(codes)

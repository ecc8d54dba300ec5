"""The evaluated configurations of some variables, and which of them are neighbours.

A *line* holds configurations that are all neighbours of each other: those that differ in one
category, or two that differ by one step of an ordered variable. Each category partitions the
configurations into lines once. An ordered variable does so twice, for its odd and its even steps.
"""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from lonscope.fitness.configured import key_of
from lonscope.fitness.evaluated import keys_of, strides_of
from lonscope.samplers.exhaustive.lattices import Escapes, Lattice
from lonscope.variables import Variables

#: About so many neighbours are followed at a time.
_CHUNK = 2**22


class Grid(Lattice):
    def __init__(self, variables: Variables, codes: np.ndarray | None = None) -> None:
        """``codes`` is variables by distinct configurations, in their order; by default all."""
        if codes is None:
            every = np.unravel_index(np.arange(variables.count), variables.sizes)
            codes = np.array(every, np.uint16)
        self.variables, self.codes, self.count = variables, codes, codes.shape[1]
        self.is_complete = self.count == variables.count

    @cached_property
    def keys(self) -> np.ndarray:
        return np.arange(self.count) if self.is_complete else keys_of(self.variables, self.codes)

    def numbers(self, codes: np.ndarray) -> np.ndarray:
        """The numbers of these rows of codes; −1 for one that was not evaluated."""
        keys = keys_of(self.variables, codes.T)
        return keys if self.is_complete else self._index.get_indexer(keys)

    @cached_property
    def _index(self) -> pd.Index:
        return pd.Index(self.keys)

    def subsets(self, numbers: np.ndarray) -> list[int]:
        return list(map(key_of, self.codes[:, numbers].T.tolist()))

    @cached_property
    def lines(self) -> list[tuple[int, np.ndarray]]:
        """For each partition into lines: its variable, and each configuration's line number."""
        found = []
        for j, (variable, stride) in enumerate(
            zip(self.variables.each, strides_of(self.variables), strict=True)
        ):
            codes, size = self.codes[j], len(variable.values)
            # A line is known by the key of its first configuration, evaluated or not.
            steps = [codes]
            if variable.is_ordered and size > 2:
                steps = [codes & 1, (codes > 0) & (codes & 1 == 0)]
            for each in steps if size > 1 else ():
                keys = self.keys - np.multiply(each, stride, dtype=np.int64)
                own = keys if self.is_complete else pd.factorize(keys)[0]
                found.append((j, own.astype(np.int32)))
        return found

    def steps(self, levels: np.ndarray) -> np.ndarray:
        """Ties go to the first variable, and then to its first value."""
        numbers = np.arange(self.count, dtype=np.int32)
        best, steps, last = levels.copy(), numbers.copy(), None
        for variable, lines in self.lines:
            tops = np.full(self.count, levels.min())
            np.maximum.at(tops, lines, levels)
            tops = tops.take(lines)
            winners = np.flatnonzero(tops == levels)[::-1]
            leaders = np.empty(self.count, np.int32)
            leaders[lines[winners]] = winners
            leaders, is_better = leaders.take(lines), tops > best
            if variable == last:
                is_along = self.codes[variable, steps] != self.codes[variable]
                is_better |= (tops == best) & is_along & (leaders < steps)
            np.putmask(steps, is_better, leaders)
            best, last = np.maximum(best, tops, out=best), variable
        return steps

    @cached_property
    def _members(self) -> tuple[sparse.csr_array, sparse.csr_array]:
        """Configurations by the lines of all partitions, and the transpose."""
        width, sizes = len(self.lines), [int(lines.max()) + 1 for _, lines in self.lines]
        columns = np.empty((self.count, width), np.int32 if sum(sizes) < 2**31 else np.int64)
        for place, (_, lines) in enumerate(self.lines):
            np.add(lines, sum(sizes[:place]), out=columns[:, place], dtype=columns.dtype)
        starts = np.arange(0, columns.size + 1, width, dtype=columns.dtype)
        cells = np.ones(columns.size, bool), columns.ravel(), starts
        members = sparse.csr_array(cells, (self.count, sum(sizes)))
        return members, members.T.tocsr()

    def around(
        self, numbers: np.ndarray, radius: int = 1
    ) -> Iterator[tuple[int, sparse.csr_array]]:
        """A sparse matrix of these configurations by all: those within ``radius`` moves of each.

        It comes in parts, each after the position of its first row. No move leaves the table.
        """
        members, transposed = self._members
        step = max(_CHUNK // min(self.count, max(self.most_neighbours, 2) ** radius), 1)
        for first in range(0, len(numbers), step):
            reached = members[numbers[first : first + step]] @ transposed
            for _ in range(min(radius, sum(self.variables.sizes)) - 1):
                reached = reached @ members @ transposed
            yield first, reached

    @cached_property
    def most_neighbours(self) -> int:
        return sum(
            len(self.variables.others(j, min(1, size - 1)))
            for j, size in enumerate(self.variables.sizes)
        )

    def escapes(self, optima: np.ndarray, ends: np.ndarray, radius: int) -> Iterator[Escapes]:
        for first, reached in self.around(optima, radius):
            cells = np.ones(reached.nnz, np.int32), ends.take(reached.indices), reached.indptr
            counted = sparse.csr_array(cells, (reached.shape[0], ends.max() + 1))
            counted.sum_duplicates()
            sources, targets = np.array(counted.tocoo().coords, np.int32)
            # An optimum is within reach of itself, but that is no escape.
            yield (
                sources + first,
                targets,
                counted.data - (ends[optima[sources + first]] == targets),
            )

    def pairs(self) -> Iterator[np.ndarray]:
        for _, lines in self.lines:
            yield from _pairs_within(lines)

    def squares(self) -> Iterator[np.ndarray]:
        for variable, lines in self.lines:
            pairs = np.concatenate([np.empty((2, 0), int), *_pairs_within(lines)], axis=1)
            size, values = self.variables.sizes[variable], self.codes[variable, pairs[1]]
            # Two pairs make a square if their first ends share a line, and their others a value.
            for across in (each for other, each in self.lines if other > variable):
                for one, other in _pairs_within(across[pairs[0]].astype(np.int64) * size + values):
                    yield np.concatenate([pairs[:, one], pairs[:, other]])


def _pairs_within(groups: np.ndarray) -> Iterator[np.ndarray]:
    """All pairs of positions that are in one group, the earlier first, in parts of two rows."""
    order = groups.argsort(kind="stable")
    ordered, places, apart = groups[order], np.arange(len(groups)), 1
    while len(places := places[places + apart < len(groups)]):
        places = places[ordered[places] == ordered[places + apart]]
        if len(places):
            yield np.array([order[places], order[places + apart]])
        apart += 1

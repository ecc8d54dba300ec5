"""The network and the measures of a table of configurations, by their definitions."""

import itertools
import math
from collections import Counter


class Table:
    """``fitness`` is by tuples of codes, and None where it failed."""

    def __init__(self, fitness, ordered):
        self.fitness = {c: -math.inf if f is None else f for c, f in fitness.items()}
        self.ordered = ordered

    def distance(self, a, b):
        pairs = zip(a, b, self.ordered, strict=True)
        return sum(abs(x - y) if is_ordered else x != y for x, y, is_ordered in pairs)

    def neighbours(self, a):
        """By the variable that differs, and then by its value."""
        near = [b for b in self.fitness if self.distance(a, b) == 1]
        return sorted(near, key=lambda b: ([x == y for x, y in zip(a, b, strict=True)], b))

    def end(self, a):
        best = max([a, *self.neighbours(a)], key=self.fitness.get)
        return self.end(best) if best != a else a if self.fitness[a] > -math.inf else None

    def basins(self):
        return Counter(filter(None, map(self.end, self.fitness)))

    def escapes(self, radius):
        found = Counter()
        for optimum in self.basins():
            reached = {optimum}
            for _ in range(radius):
                reached |= {b for a in reached for b in self.neighbours(a)}
            found.update((optimum, end) for a in reached - {optimum} if (end := self.end(a)))
        return found

    def borders(self):
        ends = ((self.end(a), self.end(b)) for a in self.fitness for b in self.neighbours(a))
        return Counter(pair for pair in ends if all(pair))

    def squares(self):
        for a, d in itertools.combinations(sorted(self.fitness), 2):
            differing = [j for j in range(len(a)) if a[j] != d[j]]
            if len(differing) == self.distance(a, d) == 2 and a[differing[1]] < d[differing[1]]:
                b, c = ((*a[:j], d[j], *a[j + 1 :]) for j in differing)
                if b in self.fitness and c in self.fitness:
                    yield a, b, c, d

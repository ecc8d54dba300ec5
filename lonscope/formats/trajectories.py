"""A LON as runs of moves, which is how traces and sampled files hold one."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from lonscope.formats.network import spell
from lonscope.model import LON

MAX_MOVES = 20_000_000
#: ``fit1, node1, fit2, node2``
Move = tuple[str, str, str, str]


def obstacle(lon: LON) -> str | None:
    """Why the LON cannot be written with a row for each move, if it cannot."""
    if (lon.edges.weight % 1).any() or (lon.optima.returns % 1).any():
        return "its weights are fractions"
    if (moves := lon.edges.weight.sum() + lon.optima.returns.sum()) > MAX_MOVES:
        return f"it has {moves:,.0f} moves, and the limit is {MAX_MOVES:,}"
    return None


def as_runs(lon: LON, paths: Sequence[Sequence[str]]) -> tuple[list[list[Move]], list[Move]]:
    """The moves along each path, and the moves that no path accounts for.

    Returns become self-loops, and so does an optimum that would otherwise be in no move.
    """
    bits = lon.optima.bits.tolist()
    fitness = dict(zip(bits, map(spell, lon.optima.fitness), strict=True))
    pairs = zip(lon.edges.source, lon.edges.target, strict=True)
    left = Counter(dict(zip(pairs, map(int, lon.edges.weight), strict=True)))
    linked = {*lon.edges.source, *lon.edges.target}
    for node, returns in zip(bits, lon.optima.returns, strict=True):
        left[node, node] = max(int(returns), int(node not in linked))
    visits = Counter(node for path in paths for node in path)

    def take(source: str, target: str, most: int) -> list[Move]:
        if not (count := min(most, left[source, target])):
            return []
        left[source, target] -= count
        return [(fitness[source], source, fitness[target], target)] * count

    def along(path: Sequence[str]) -> Iterator[Move]:
        for node, following in pairwise([*path, ""]):
            # Only an optimum's total of returns is known, so its visits share it evenly.
            yield from take(node, node, -(-left[node, node] // visits[node]))
            visits[node] -= 1
            yield from take(node, following, 1)

    runs = [moves for path in paths if (moves := list(along(path)))]
    return runs, [move for pair, count in left.items() for move in take(*pair, count)]

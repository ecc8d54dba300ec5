"""From a 2^17 table of fitness to basins and edges, beside GraphFLA.

Each side runs in a process of its own, so that its peak memory is its own.
"""

import multiprocessing
import resource
import sys
from collections.abc import Callable

import numpy as np

from benchmarks.timing import compare, seconds

N, K = 17, 4
TIED_DECIMALS = 2
PATIENCE_SECONDS = 120


def nk_table() -> np.ndarray:
    """An NK landscape in which each bit interacts with the K that follow it."""
    subsets = np.arange(2**N)
    wrapped = subsets | subsets << N
    parts = np.random.default_rng(0).random((N, 2 ** (K + 1)))
    return sum(parts[bit, wrapped >> bit & 2 ** (K + 1) - 1] for bit in range(N)) / N


def ours(table: np.ndarray) -> tuple[float, int]:
    from lonscope import samplers
    from lonscope.fitness.objective import Objective
    from lonscope.parallel import Workers
    from lonscope.progress import silenced
    from lonscope.settings import Settings

    class Table(Objective):
        features, decimals, compiled = tuple(map(str, range(N))), 12, True

        def score(self, subset: int) -> float:
            return table[subset]

        def score_range(self, start: int, stop: int) -> np.ndarray:
            return table[start:stop]

        def describe(self) -> dict:
            return {"model": "table", "metric": "value", "decimals": self.decimals}

    def count_edges() -> int:
        batches = samplers.sample(Table(), Settings(sampler="exhaustive"), Workers(jobs=1))
        return sum(len(batch.edges) for batch in batches)

    with silenced():
        return seconds(count_edges, repeats=10), count_edges()


def graphfla(table: np.ndarray) -> tuple[float, int]:
    import pandas as pd
    from graphfla.landscape import BooleanLandscape

    bits = pd.DataFrame({str(bit): np.arange(2**N) >> bit & 1 == 1 for bit in range(N)})
    edges = []

    def build() -> None:
        landscape = BooleanLandscape().build_from_data(bits, table, verbose=False)
        # Its defaults leave out worsening and rare edges.
        edges.append(landscape.get_lon(mlon=False, min_edge_freq=0, verbose=False).ecount())

    return seconds(build, repeats=1), edges[0]


def measure(side: Callable, table: np.ndarray) -> tuple[float, int, float]:
    """Seconds, edges, and the process's peak megabytes with its imports."""
    unit = 1e6 if sys.platform == "darwin" else 1e6 / 1024
    return *side(table), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / unit


def apart(side: Callable, table: np.ndarray) -> tuple[float, int, float]:
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply_async(measure, (side, table)).get(PATIENCE_SECONDS)


def main() -> None:
    table = nk_table()
    time, edges, memory = apart(ours, table)
    their_time, their_edges, their_memory = apart(graphfla, table)
    compare(f"Basins and edges of a 2^{N} NK table", time, "GraphFLA", their_time, 30)
    cells = [f"{memory:.0f} MB", "GraphFLA", f"{their_memory:.0f} MB"]
    print(f"| The same, peak memory | {' | '.join(cells)} | {their_memory / memory:.1f}× | 2× |")
    tied_time, tied_edges, _ = apart(ours, table.round(TIED_DECIMALS))
    compare(f"The same, rounded to {TIED_DECIMALS} decimals", tied_time, "unrounded", time, 0.5)
    print(f"Edges: {edges:,}; GraphFLA {their_edges:,}; rounded {tied_edges:,}.", file=sys.stderr)


if __name__ == "__main__":
    main()

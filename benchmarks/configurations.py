"""The exact network of a million evaluated configurations, beside GraphFLA's and a plain loop's."""

import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from graphfla.landscape import Landscape

import lonscope
from benchmarks.timing import compare, seconds
from lonscope.runtime.progress import silenced

VARIABLES, LETTERS, K = 10, "ACGT", 2
#: The plain loop climbs from so many rows, and its time is scaled to all.
LOOPED = 20_000


def nk_frame(variables: int = VARIABLES, k: int = K, seed: int = 0) -> pd.DataFrame:
    """Every configuration of an NK landscape of categories, in a random order."""
    random, shape = np.random.default_rng(seed), (len(LETTERS),) * variables
    codes = np.array(np.unravel_index(random.permutation(np.prod(shape)), shape))
    parts = random.random((variables, *shape[: k + 1]))
    fitness = sum(part[*np.roll(codes, -j, axis=0)[: k + 1]] for j, part in enumerate(parts))
    columns = {f"x{j}": np.array(list(LETTERS))[own] for j, own in enumerate(codes)}
    return pd.DataFrame(columns).assign(fitness=fitness / variables)


def timed(work: Callable[[], Any]) -> tuple[Any, float]:
    began = time.perf_counter()
    return work(), time.perf_counter() - began


def best_neighbours(frame: pd.DataFrame) -> float:
    """The seconds that a dictionary takes to find every row's best neighbour."""
    table, built = timed(lambda: {row[:-1]: row[-1] for row in frame.itertuples(False, None)})

    def loop() -> None:
        for row, _ in zip(table, range(LOOPED), strict=False):
            near = ((*row[:j], each, *row[j + 1 :]) for j in range(len(row)) for each in LETTERS)
            max(near, key=table.__getitem__)

    return built + timed(loop)[1] * len(frame) / LOOPED


def main() -> None:
    frame = nk_frame()
    X, kinds = frame.drop(columns="fitness"), dict.fromkeys(frame.columns[:-1], "categorical")
    landscape, built = timed(
        lambda: Landscape().build_from_data(X, frame.fitness, data_types=kinds, verbose=False)
    )
    # Its defaults leave out worsening and rare edges.
    peer, linked = timed(lambda: landscape.get_lon(mlon=False, min_edge_freq=0, verbose=False))
    print(f"GraphFLA builds its landscape in {built:.1f} s, and its LON in {linked:.1f} s more.")

    def ours() -> lonscope.LON:
        with silenced():
            return lonscope.run(frame, fitness="fitness", store=False, analyses=False).lon()

    lon = ours()
    if (counts := (len(lon.optima), len(lon.edges))) != (peer.vcount(), peer.ecount()):
        sys.exit(f"lonscope finds {counts}, but GraphFLA {peer.vcount(), peer.ecount()}.")
    work, own = (
        f"{len(frame):,} rows to {counts[0]:,} optima and {counts[1]:,} edges",
        seconds(ours),
    )
    compare(work, own, "GraphFLA", built + linked)
    compare("The same", own, "a dictionary, best neighbours alone", best_neighbours(frame))


if __name__ == "__main__":
    main()

"""A server of a benchmark's own, and LONs of any size to fill it with."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import pandas as pd

from lonscope.database import Database, connect
from lonscope.database.server import Server
from lonscope.model import LON, to_bits


@contextmanager
def scratch_server() -> Iterator[Database]:
    """Commands use this server inside the block, and its data is gone afterwards."""
    with tempfile.TemporaryDirectory() as home:
        os.environ.pop("NEO4J_URI", None)
        os.environ["LONSCOPE_HOME"] = home
        try:
            yield connect()
        finally:
            Server().stop()


def random_lon(optima: int, escapes_each: int, n_features: int = 24) -> LON:
    random = np.random.default_rng(0)
    bits = [
        to_bits(each, n_features) for each in np.sort(random.choice(2**n_features, optima, False))
    ]
    level = random.integers(0, 10_000, optima)
    nodes = pd.DataFrame({"bits": bits, "fitness": level / 10_000, "level": level})
    nodes = nodes.assign(size=nodes.bits.str.count("1"), visits=0, returns=0, basin=2)
    source = np.repeat(np.arange(optima), escapes_each)
    steps = random.integers(1, optima // escapes_each, (optima, escapes_each)).cumsum(axis=1)
    edges = pd.DataFrame({"source": source, "target": (source + steps.ravel()) % optima})
    edges["weight"] = random.integers(1, 10, len(edges))
    return LON.from_positions(nodes, edges, [f"x{i}" for i in range(n_features)], minimise=False)

"""Where optima stand on the ground, as rows of (x, depth) in the unit square. Fitness is height."""

import numpy as np
import pandas as pd

_GOLDEN = (5**0.5 - 1) / 2


def by_features(bits: np.ndarray) -> np.ndarray:
    """The first two principal components of a boolean matrix: like subsets stand together."""
    varying = bits[:, bits.any(axis=0) & ~bits.all(axis=0)]
    centred = varying - varying.mean(axis=0)
    if centred.shape[1] > len(centred):
        # The same distances in as many columns as rows, as a wide table's square is too large.
        centred = np.asarray(np.linalg.qr(centred.T, mode="r")).T
    axes = np.linalg.eigh(centred.T @ centred).eigenvectors[:, :-3:-1]
    places = np.zeros((len(bits), 2))
    places[:, : axes.shape[1]] = (centred @ axes).round(9)
    # The sign of a component is arbitrary: take the one that has the best optimum on the left.
    return _stretch(places * np.where(places[0] > 0, -1, 1))


def by_escapes(links: pd.DataFrame, plateaus: int) -> np.ndarray:
    """Plateaus as trees of their heaviest improving links, for ids that are not bit strings.

    Plateaus are numbered best first, so a parent always comes before its children.
    """
    heaviest = links.sort_values("weight", kind="stable").drop_duplicates("source", keep="last")
    ground = plateaus
    parent = np.full(plateaus, ground)
    parent[heaviest.source.to_numpy(int)] = heaviest.target
    width = np.zeros(plateaus + 1)
    for node in reversed(range(plateaus)):
        width[node] = max(width[node], 1)
        width[parent[node]] += width[node]
    free = np.zeros(plateaus + 1)
    places = np.zeros((plateaus + 1, 2))
    for node in range(plateaus):
        free[node] = free[parent[node]]
        free[parent[node]] += width[node]
        spread = 1 if parent[node] == ground else 0.2
        depth = places[parent[node], 1] + spread * (node * _GOLDEN % 1 - 0.5)
        places[node] = free[node] + width[node] / 2, depth
    return _stretch(places[:ground]) if plateaus else places[:0]


def _stretch(places: np.ndarray) -> np.ndarray:
    span = np.ptp(places, axis=0)
    centred = np.full_like(places, 0.5)
    return np.divide(places - places.min(axis=0), span, out=centred, where=span > 0)

"""The part of a LON that is drawn: its best optima, and the escapes that matter most."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import coo_array

from lonscope.model import LON
from lonscope.report.graph import layout

_ENDS = ["source", "target"]
_SHOWN = ["bits", "fitness", "score", "visits", "returns", "basin"]
_SHOWN += ["seen", "error", "stays", "merged"]
_STRUCTURE = ["plateau", "is_sink", "funnel", "cluster"]


@dataclass(frozen=True, eq=False)
class Drawing:
    """Optima and plateaus are numbered from 0, best first; edges and links use those numbers."""

    #: ``bits, fitness, visits, returns, basin, role, plateau, funnel, cluster, x, depth``, a priced
    #: LON's ``score``, and how many edges are ``leaving`` and ``arriving`` in the whole LON.
    optima: pd.DataFrame
    #: ``source, target, weight, kind``.
    edges: pd.DataFrame
    #: How many optima each plateau has in the whole LON.
    members: np.ndarray
    #: For each plateau, the columns that only some of all those optima have.
    varying: list[list[int]]
    #: ``source, target, weight, kind`` of the improving edges between plateaus.
    links: pd.DataFrame
    #: How many links there are before thinning.
    all_links: int
    #: False until a study's plateaus and funnels are known; then each optimum stands alone.
    structured: bool

    @classmethod
    def of(cls, lon: LON, max_optima: int, max_edges: int) -> "Drawing":
        ranked = lon.ranked().reset_index(drop=True)
        structure = ranked.reindex(columns=_STRUCTURE)
        structured = len(ranked) > 0 and bool(structure.plateau.notna().all())
        plateau = pd.factorize(structure.plateau if structured else ranked.bits)[0]
        edges = _numbered(lon.edges, ranked.bits)

        optima = ranked.filter(_SHOWN).assign(
            role=_roles(ranked.level, structure.is_sink),
            plateau=plateau,
            funnel=_funnel_numbers(structure),
            cluster=structure.cluster.astype("Int64"),
            leaving=np.bincount(edges.source, minlength=len(ranked)),
            arriving=np.bincount(edges.target, minlength=len(ranked)),
        )[:max_optima]
        members = np.bincount(plateau)[: optima.plateau.nunique()]
        links = _links(edges, plateau)
        drawn_links = _thin(links, len(members), max_edges)
        if lon.features and len(optima):
            places = layout.by_features(lon.held(optima.bits))
        else:
            places = layout.by_escapes(drawn_links, len(members))[optima.plateau.to_numpy()]
        optima[["x", "depth"]] = places.round(4)
        drawn_edges = _thin(edges, len(optima), max_edges)
        varying = _varying(lon, ranked.bits, plateau, members)
        return cls(optima, drawn_edges, members, varying, drawn_links, len(links), structured)


def _numbered(edges: pd.DataFrame, bits: pd.Series) -> pd.DataFrame:
    # As objects, for pandas would else copy the text of millions of edges.
    position = pd.Index(bits, dtype=object)
    ends = {end: position.get_indexer(pd.Index(edges[end], dtype=object)) for end in _ENDS}
    return edges.assign(**ends)


def _roles(level: pd.Series, is_sink: pd.Series) -> np.ndarray:
    tests = [level == level.max(), is_sink.astype("boolean").fillna(False)]
    return np.select([test.to_numpy(bool) for test in tests], ["global", "sink"], "other")


def _funnel_numbers(structure: pd.DataFrame) -> pd.Series:
    """Funnels are numbered from 1 by the fitness of their sink."""
    sinks = structure.plateau[structure.plateau.isin(structure.funnel.dropna())].unique()
    numbers = {sink: number for number, sink in enumerate(sinks, 1)}
    return structure.funnel.map(numbers).astype("Int64")


def _varying(
    lon: LON, bits: pd.Series, plateau: np.ndarray, members: np.ndarray
) -> list[list[int]]:
    varying: list[list[int]] = [[] for _ in members]
    for number in np.flatnonzero(members > 1) if lon.features else ():
        held = lon.held(bits[plateau == number])
        varying[number] = np.flatnonzero(held.any(axis=0) & ~held.all(axis=0)).tolist()
    return varying


def _links(edges: pd.DataFrame, plateau: np.ndarray) -> pd.DataFrame:
    improving = edges.kind.to_numpy() == "improving"
    source, target = (plateau[edges[end].to_numpy()[improving]] for end in _ENDS)
    pairs = (edges.weight.to_numpy(float)[improving], (source, target))
    summed = coo_array(pairs, shape=(len(plateau), len(plateau))).tocsr().tocoo()
    links = {"source": summed.row, "target": summed.col, "weight": summed.data}
    return pd.DataFrame(links).assign(kind="improving")


def _thin(edges: pd.DataFrame, nodes: int, limit: int) -> pd.DataFrame:
    """The edges among the first ``nodes``, up to the limit.

    Each node keeps its heaviest improving and neutral edge, which carry the funnels and plateaus.
    What room is left goes to the edges among the best nodes.
    """
    edges = edges[(edges.source < nodes) & (edges.target < nodes)]
    edges = edges.sort_values(["weight", "source", "target"], ascending=[False, True, True])
    spare = edges.duplicated(["source", "kind"]) | (edges.kind == "deteriorating")
    order = np.lexsort((np.maximum(edges.source, edges.target), spare))
    return edges.iloc[order[:limit]].sort_values(["source", "target"], ignore_index=True)

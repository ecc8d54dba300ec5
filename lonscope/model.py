"""Subsets, the batches that samplers yield, and the LON that they fold into.

A subset is stored and shown as ``bits``, text whose leftmost character is the first feature.
While searching it is that text read as a binary number.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, NamedTuple, TypedDict

import numpy as np
import pandas as pd

from lonscope.public import public
from lonscope.variables import from_json

if TYPE_CHECKING:
    import networkx as nx

#: The kind of an escape, indexed by the sign of its change in level.
KINDS = np.array(["neutral", "improving", "deteriorating"], dtype=object)


def to_bits(subset: int, n_features: int) -> str:
    return format(subset, f"0{n_features}b")


def to_subset(columns: Iterable[int], n_features: int) -> int:
    """The subset that holds the features at these positions."""
    bits = bytearray(b"0" * (n_features + 1))
    for column in columns:
        bits[column + 1] = ord("1")
    return int(bits, 2)


def to_columns(subset: int, n_features: int) -> list[int]:
    """The positions of a subset's features, in increasing order."""
    return [column for column, bit in enumerate(to_bits(subset, n_features)) if bit == "1"]


def feature_names(bits: str, features: Sequence[str]) -> list[str]:
    """The names of the features in ``bits``; none for the node ids of an imported LON."""
    return [name for name, bit in zip(features, bits, strict=False) if bit == "1"]


def bit_matrix(bits: Iterable[str], n_features: int) -> np.ndarray:
    """Bit strings as the rows of a boolean matrix."""
    characters = np.frombuffer("".join(bits).encode("ascii"), dtype=np.uint8)
    return characters.reshape(-1, n_features) == ord("1")


class Ban(NamedTuple):
    """Where a climb from an optimum ends when one of its features is forbidden."""

    optimum: str
    #: The feature's position in the table.
    feature: int
    bits: str
    fitness: float


@dataclass(frozen=True, eq=False)
class Batch:
    """One run, one step of a priced search, or a part of an enumeration or an imported file.

    A batch is whole in itself, so batches add up to the same LON in any order.
    """

    index: int
    #: ``bits, fitness, level, visits, returns, basin`` of every optimum that ``edges`` touches.
    #: The last three add up over batches; ``basin`` is NaN where it is not known.
    optima: pd.DataFrame
    #: ``source, target, weight``, by position in ``optima``; no pair twice, and no self-loop.
    edges: pd.DataFrame
    #: An ILS run's accepted optima in order.
    path: tuple[str, ...] = ()
    #: False for a run that the time limit cut short.
    complete: bool = True
    #: Sorted uint64 digests of the subsets that a run scored, to count distinct ones over runs.
    scored: np.ndarray = field(default_factory=lambda: np.empty(0, np.uint64))
    #: Those of ``scored`` whose score failed; an enumeration lists its failures here too.
    failed: np.ndarray = field(default_factory=lambda: np.empty(0, np.uint64))
    #: How many subsets an enumeration scored, given in one of its batches only.
    enumerated: int = 0
    #: ``(bits, fitness)`` of the best subset scored at each size, the smallest bits on a tie.
    front: tuple[tuple[str, float], ...] = ()
    #: A priced step's optima, and the bans of one of them.
    reached: tuple[str, ...] = ()
    bans: tuple[Ban, ...] = ()
    #: Whether the time limit ended the first climb, so that ``path`` holds no proven optimum.
    is_climbing: bool = False


@dataclass(frozen=True, eq=False)
class Search:
    """What a search did, beside finding optima."""

    #: Each ILS run's accepted optima, in the order of the runs. Other searches have none.
    paths: tuple[tuple[str, ...], ...]
    evaluations: int
    failures: int
    #: ``size, fitness, bits``: the best subset scored at each size.
    front: pd.DataFrame
    #: Whether every allowed subset was scored.
    is_exact: bool = False

    @classmethod
    def of(cls, batches: Iterable[Batch]) -> "Search":
        distinct = [batch for _, batch in sorted({b.index: b for b in batches}.items())]
        front = pd.DataFrame(
            [(bits.count("1"), score, bits) for batch in distinct for bits, score in batch.front],
            columns=["size", "fitness", "bits"],
        ).sort_values(["size", "fitness", "bits"], ascending=[True, False, True])
        return cls(
            paths=tuple(batch.path for batch in distinct if batch.path),
            evaluations=_count_distinct([batch.scored for batch in distinct])
            + sum(batch.enumerated for batch in distinct),
            failures=_count_distinct([batch.failed for batch in distinct]),
            front=front.drop_duplicates("size", ignore_index=True),
            is_exact=any(batch.enumerated for batch in distinct),
        )


def _count_distinct(digests: list[np.ndarray]) -> int:
    joined = np.concatenate([np.empty(0, np.uint64), *digests])
    joined.sort()
    return int(np.count_nonzero(joined[1:] != joined[:-1])) + bool(len(joined))


class Metrics(TypedDict):
    """The structure of a LON in numbers, as defined in ``docs/measures.md``."""

    optima: int
    edges: int
    global_optima: int
    optima_density: float | None
    compressed_optima: int
    neutral_proportion: float | None
    global_strength: float | None
    funnels: int
    global_funnels: int
    global_basin: float | None
    global_log_basin: float | None


@public
@dataclass(frozen=True, eq=False)
class LON:
    """A local optima network, as ``Study.lon`` gives it.

    Attributes
    ----------
    optima : pandas.DataFrame
        Sorted by ``bits``, with ``fitness, level, size, visits, returns, basin, is_global``. A
        study's also has ``cluster``, a stored one's ``plateau, is_sink, funnel, pagerank,
        community``, and a priced one's ``score``.
    edges : pandas.DataFrame
        ``source, target, weight, kind``, with the ends named by their bits.
    features : tuple of str
        The name of each bit, from the left.

    Examples
    --------
    >>> import lonscope
    >>> lon = lonscope.run(objective=lambda bits: abs(bits.sum() - 1), features="abc").lon()
    >>> lon.optima.bits.tolist()
    ['000', '111']
    >>> lon.to_networkx().edges["000", "111"]["kind"]
    'improving'
    """

    optima: pd.DataFrame
    edges: pd.DataFrame
    #: Empty for an imported LON whose node ids are not bit strings.
    features: tuple[str, ...]
    #: Whether the fitness is a cost. A higher ``level`` is better in any case.
    minimise: bool = False
    #: The optimum at which each run of a trace ended, while that is being imported.
    run_ends: tuple[str, ...] = ()
    #: Of a space beyond bit strings, as JSON. Its values are then the features.
    space: str | None = None

    @classmethod
    def of(
        cls,
        batches: Iterable[Batch],
        features: Sequence[str],
        minimise: bool = False,
        space: str | None = None,
    ) -> "LON":
        """Fold batches into a LON. A repeated batch adds nothing."""
        distinct = {batch.index: batch for batch in batches}.values()
        grouped = pd.concat([batch.optima for batch in distinct]).groupby("bits")
        optima = (
            grouped[["fitness", "level"]]
            .first()
            .join(grouped[["visits", "returns", "basin"]].sum(min_count=1))
        )
        optima.insert(2, "size", optima.index.str.count("1") if features and not space else np.nan)
        optima["is_global"] = optima.level == optima.level.max()

        def renumbered(batch: Batch) -> pd.DataFrame:
            position = optima.index.get_indexer(batch.optima.bits)
            source, target = (batch.edges[end].to_numpy(np.int64) for end in ("source", "target"))
            return batch.edges.assign(source=position[source], target=position[target])

        edges = pd.concat(map(renumbered, distinct))
        edges = edges.groupby(["source", "target"], as_index=False).weight.sum()
        return replace(
            cls.from_positions(optima.reset_index(), edges, features, minimise), space=space
        )

    @classmethod
    def from_positions(
        cls, optima: pd.DataFrame, edges: pd.DataFrame, features: Sequence[str], minimise: bool
    ) -> "LON":
        """Build a LON from edges whose ends are positions in ``optima``."""
        bits, level = optima.bits.to_numpy(object), optima.level.to_numpy(np.int64)
        source, target = (edges[end].to_numpy(np.int64) for end in ("source", "target"))
        kind = KINDS[np.sign(level[target] - level[source])]
        # Object columns share each optimum's text, where text columns would copy it per edge.
        named = pd.DataFrame({"source": bits[source], "target": bits[target]}, dtype=object)
        named["weight"] = edges.weight.to_numpy()
        named["kind"] = pd.Series(kind, dtype=object)
        return cls(optima, named, tuple(features), minimise)

    def with_scores(self, scores: pd.DataFrame) -> "LON":
        """A priced LON with each optimum's ``score`` in the user's metric, from ``bits, score``."""
        score = self.optima.bits.map(scores.set_index("bits").score)
        return replace(self, optima=self.optima.assign(score=score))

    def best_score(self) -> float:
        """The best optimum's score in the user's metric, which for a raw LON is its fitness."""
        scores = self.optima.get("score", self.optima.fitness)
        return float(scores.min() if self.minimise else scores.max())

    def held(self, bits: Iterable[str]) -> np.ndarray:
        """A boolean matrix of these optima by features: whether each has each."""
        if self.space is None:
            return bit_matrix(bits, len(self.features))
        columns = list(map(from_json(self.space).columns, bits))
        matrix = np.zeros((len(columns), len(self.features)), bool)
        matrix[np.arange(len(columns))[:, None], np.array(columns or np.empty((0, 0)), int)] = True
        return matrix

    def names(self, bits: str) -> list[str]:
        """The features of one optimum."""
        if self.space is None:
            return feature_names(bits, self.features)
        return [self.features[column] for column in from_json(self.space).columns(bits)]

    def is_high(self, beta: float) -> pd.Series:
        """Which optima are at least as fit as ``beta``."""
        return self.optima.fitness <= beta if self.minimise else self.optima.fitness >= beta

    def above(self, beta: float) -> "LON":
        """The optima that are at least as fit as ``beta``, and the escapes among them."""
        optima = self.optima[self.is_high(beta)].reset_index(drop=True)
        inside = self.edges.source.isin(optima.bits) & self.edges.target.isin(optima.bits)
        return replace(self, optima=optima, edges=self.edges[inside].reset_index(drop=True))

    def ranked(self) -> pd.DataFrame:
        """The optima, best first; among equals the smaller first, then by bits."""
        return self.optima.sort_values(["level", "size", "bits"], ascending=[False, True, True])

    def to_networkx(self) -> "nx.DiGraph":
        """A directed graph whose nodes are bits, with every column as an attribute."""
        import networkx as nx

        graph = nx.DiGraph()
        graph.add_nodes_from(self.optima.set_index("bits").to_dict("index").items())
        graph.add_edges_from(
            (source, target, {"weight": weight, "kind": kind})
            for source, target, weight, kind in self.edges.itertuples(index=False)
        )
        return graph

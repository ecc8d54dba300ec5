"""Gathering what a file says about optima and escapes, and making a LON of it."""

import math
import re
from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from lonscope.errors import InputError
from lonscope.model import LON
from lonscope.runtime import progress
from lonscope.spelling import option

#: Fitness values this close are equal, as they are in lonkit.
TIE = 1e-12
#: The bits of the widest table.
MAX_ID_BYTES = 20_000
#: Sums of weights must stay exact in a float, and fit the database's integers.
_MAX_AMOUNT = 1e15
_CONTROL = re.compile("[\x00-\x1f\x7f\ufffe\uffff]")


@dataclass(slots=True)
class Optimum:
    fitness: float
    visits: float = 0
    returns: float = 0
    basin: float = math.nan


class Network:
    """The optima and escapes read so far. A ``place`` is text such as "Line 3 of run1.dat"."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.optima: dict[str, Optimum] = {}
        self.weights: dict[tuple[str, str], float] = defaultdict(float)
        #: The direction and the features, where the file states them.
        self.minimise: bool | None = None
        self.features: tuple[str, ...] = ()
        #: Whether the escapes are all that exist, so that they say nothing about the direction.
        self.enumerated = False
        self.run_ends: list[str] = []
        self._conflicts: dict[str, str] = {}

    def meet(self, node: str, fitness: float, place: str) -> Optimum:
        """The optimum with this id. Of several fitness values the least counts, as in lonkit."""
        if (optimum := self.optima.get(node)) is None:
            _check_id(node, place)
            optimum = self.optima[node] = Optimum(fitness)
        elif abs(fitness - optimum.fitness) > TIE:
            self._conflicts.setdefault(node, f"{place} gives {fitness} after {optimum.fitness}")
        optimum.fitness = min(optimum.fitness, fitness)
        return optimum

    def declare(self, node: str, fitness: float, place: str) -> Optimum:
        if node in self.optima:
            raise InputError(f"{place} lists node {node[:60]!r} a second time. Keep one of them.")
        return self.meet(node, fitness, place)

    def escape(self, source: str, target: str, weight: float, place: str) -> None:
        for node in (source, target):
            if node not in self.optima:
                raise InputError(f"{place} names node {node[:60]!r}, which is not listed. Add it.")
        if source == target:
            self.optima[source].returns += weight
        elif weight:
            self.weights[source, target] += weight

    def to_lon(self, minimise: bool | None) -> LON:
        if not self.optima:
            raise InputError(f"{self.name} holds no optima. Export it again.")
        if self._conflicts:
            progress.say(
                f"Warning: {len(self._conflicts)} of the nodes have several fitness values, and "
                f"the least of each was used. {next(iter(self._conflicts.values()))}."
            )
        stated = self.minimise if minimise is None else minimise
        features = self._features()
        optima = self._optima_frame(bool(stated), bool(features))
        position = {node: index for index, node in enumerate(optima.bits.tolist())}
        edges = pd.DataFrame(
            [(position[a], position[b], weight) for (a, b), weight in self.weights.items()],
            columns=["source", "target", "weight"],
        ).sort_values(["source", "target"])
        edges["weight"] = _counts(edges.weight)
        lon = LON.from_positions(optima, edges, features, bool(stated))
        self._warn_of_direction(lon, stated)
        return replace(lon, run_ends=tuple(self.run_ends))

    def _optima_frame(self, minimise: bool, sized: bool) -> pd.DataFrame:
        optima = pd.DataFrame(
            [(n, o.fitness, o.visits, o.returns, o.basin) for n, o in sorted(self.optima.items())],
            columns=["bits", "fitness", "visits", "returns", "basin"],
        )
        optima.insert(2, "level", _ranks(optima.fitness.to_numpy() * (-1 if minimise else 1)))
        optima.insert(3, "size", optima.bits.str.count("1") if sized else np.nan)
        return optima.assign(
            visits=_counts(optima.visits),
            returns=_counts(optima.returns),
            is_global=optima.level == optima.level.max(),
        )

    def _features(self) -> tuple[str, ...]:
        """The stated names, or numbered ones, if the ids are bit strings of one length."""
        length = len(next(iter(self.optima)))
        if any(len(node) != length or node.strip("01") for node in self.optima):
            return ()
        if len(self.features) == length:
            return self.features
        # Shorter ids, such as 0 and 1 or 10 and 11, are as likely to be numbers.
        return tuple(f"x{column}" for column in range(length)) if length > 2 else ()

    def _warn_of_direction(self, lon: LON, stated: bool | None) -> None:
        better, worse = (
            lon.edges.weight[lon.edges.kind == kind].sum()
            for kind in ("improving", "deteriorating")
        )
        if self.enumerated and stated is None:
            reason = "Files in this layout are usually minimised"
        elif not self.enumerated and self.minimise is None and worse > better:
            reason = (
                f"Most moves in {self.name} lead to a {'higher' if stated else 'lower'} fitness"
            )
        else:
            return
        taken, fix = ("minimised", "Leave out") if stated else ("maximised", "Pass")
        progress.say(
            f"Warning: {reason}, but it was read as {taken}. {fix} {option('minimise', True)} if "
            "that is wrong."
        )


def number(text: str, what: str, place: str) -> float:
    try:
        value = float(text.replace("−", "-")) if "_" not in text else math.nan
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise InputError(
            f"{place} has {text[:60]!r} as its {what}. Write a finite number, such as 1234.5."
        )
    return value


def amount(text: str, what: str, place: str) -> float:
    """A weight, basin or count, which may be a fraction."""
    if not 0 <= (value := number(text, what, place)) <= _MAX_AMOUNT:
        raise InputError(f"{place} has {text[:60]} as its {what}. Scale it to between 0 and 1e15.")
    return value


def spell(value: float) -> str:
    """The shortest text that reads back as this number."""
    return repr(float(value)).removesuffix(".0")


def _check_id(node: str, place: str) -> None:
    if not node or _CONTROL.search(node):
        raise InputError(
            f"{place} has a node id that is empty or holds a control character. Fix it."
        )
    if len(node.encode()) > MAX_ID_BYTES:
        raise InputError(
            f"{place} has a node id of {len(node.encode()):,} bytes, and the limit is "
            f"{MAX_ID_BYTES:,}. Replace the ids by hashes or numbers."
        )


def _ranks(fitness: np.ndarray) -> np.ndarray:
    distinct, positions = np.unique(fitness, return_inverse=True)
    with np.errstate(over="ignore"):
        return np.append(0, np.cumsum(np.diff(distinct) > TIE))[positions]


def _counts(values: pd.Series) -> pd.Series:
    """Integers, unless the file gave fractions."""
    values = values.astype(float)
    return values.astype(np.int64) if ((values % 1 == 0) & (values < 2**53)).all() else values

"""Studies and their parts, pulled from the graph as plain data."""

import math
from array import array
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from lonscope.contents import Contents, StoredFindings, with_certainty
from lonscope.database import Database
from lonscope.errors import InputError, suggest
from lonscope.findings import PRICED
from lonscope.model import LON, Batch, Search
from lonscope.record import Record

_OPTIMUM_COLUMNS = [
    *("bits", "fitness", "level", "size", "visits", "returns", "basin", "is_global"),
    *("plateau", "is_sink", "funnel", "pagerank", "community", "cluster", "score"),
]
#: So many take about a second to pull.
_MANY_EDGES = 200_000


def records(database: Database, study: str | None = None) -> list[Record]:
    return [Record(row["properties"]) for row in database.read("pull/studies", study=study)]


def record(database: Database, study: str) -> Record:
    """A study that exists and that this release can read."""
    found = records(database, study)
    if not found:
        known = [each.name for each in records(database)]
        raise InputError(f"There is no study {study!r}. {suggest(study, known)}")
    found[0].require_readable()
    return found[0]


def lon(database: Database, study: Record, beta: float | None = None, edges: bool = True) -> LON:
    """The optima at least as fit as ``beta`` in the order of their bits, and their escapes."""
    minimise = study.properties["minimise"]
    which = {"study": study.name, "beta": beta, "minimise": minimise}
    rows = database.stream("pull/optima", **which)
    optima = pd.DataFrame([row["values"] for row in rows], columns=_OPTIMUM_COLUMNS)
    optima = optima.sort_values("bits", ignore_index=True).astype(
        {"bits": str, "fitness": float, "level": "int64", "pagerank": float}
        | {"community": "Int64", "cluster": "Int64"}
    )
    for column in ("size", "basin"):
        optima[column] = pd.to_numeric(optima[column])
    optima = optima.astype({"score": float}) if study.landscape == PRICED else optima.iloc[:, :-1]
    if not study.is_analysed:
        optima["is_global"] = optima.level == optima.level.max()
    escapes = _escapes(
        database.stream("pull/escapes", **which) if edges else (), optima.bits.tolist()
    )
    return replace(LON.from_positions(optima, escapes, study.features, minimise), space=study.space)


def _escapes(rows: Iterable[dict[str, Any]], bits: Sequence[str]) -> pd.DataFrame:
    position = {each: index for index, each in enumerate(bits)}
    source, target, weight = array("i"), array("i"), array("d")
    for row in rows:
        source.extend([position.get(row["bits"], -1)] * len(row["targets"]))
        target.extend([position.get(each, -1) for each in row["targets"]])
        weight.extend(row["weights"])
    edges = pd.DataFrame({"source": source, "target": target, "weight": weight})
    # A writer may have added optima since these were pulled.
    edges = edges[(edges.source >= 0) & (edges.target >= 0)]
    edges = edges.sort_values(["source", "target"], ignore_index=True)
    return edges if (edges.weight % 1).any() else edges.astype({"weight": "int64"})


def search(database: Database, study: str) -> Search:
    nothing = pd.DataFrame()
    return Search.of(
        Batch(
            index=stored["index"],
            optima=nothing,
            edges=nothing,
            path=tuple(stored["path"]),
            scored=np.frombuffer(stored["scored"], "<u8"),
            failed=np.frombuffer(stored["failed"], "<u8"),
            enumerated=stored["enumerated"],
            front=tuple(zip(stored["front_bits"], stored["front_fitness"], strict=True)),
        )
        for stored in (row["properties"] for row in database.stream("pull/batches", study=study))
    )


def progress(database: Database, study: str) -> dict[int, bool]:
    """Whether each stored batch is complete, by index."""
    return {row["index"]: row["complete"] for row in database.read("pull/progress", study=study)}


def contents(database: Database, name: str, whole: bool = False) -> Contents:
    """All of a study. Unless ``whole``, a very large network's escapes stay in the database."""
    study = record(database, name)
    has_edges = whole or study.properties.get("edges", math.inf) <= _MANY_EDGES
    rows = database.stream("pull/tables", study=name) if study.is_analysed else ()
    tables = {row["name"]: row["json"] for row in rows}
    words = study.properties.get("findings", "{}")
    documents = tables.pop("Model", None), tables.pop("Surrogate", None)
    findings = StoredFindings(study.properties.get("beta"), words, tables, *documents).read(
        study.features
    )
    return Contents(
        study,
        findings,
        with_certainty(lon(database, study, edges=has_edges), findings),
        [row["path"] for row in database.stream("pull/paths", study=name)],
        [(row["train"], row["test"]) for row in database.stream("pull/folds", study=name)],
        has_edges,
    )

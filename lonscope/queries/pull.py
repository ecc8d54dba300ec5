"""Studies and their parts, pulled from the graph as plain data."""

import json
import zlib
from array import array
from collections.abc import Sequence

import numpy as np
import pandas as pd

from lonscope.database import Database
from lonscope.database.record import Record
from lonscope.errors import InputError, suggest
from lonscope.findings import PRICED, Findings, Results
from lonscope.model import LON, Batch, Search, feature_names

_OPTIMUM_COLUMNS = [
    *("bits", "fitness", "level", "size", "visits", "returns", "basin", "is_global"),
    *("plateau", "is_sink", "funnel", "pagerank", "community", "cluster", "score"),
]
#: The tables whose subsets are also given by name.
_OF_SUBSETS = {"subsets", "front", "costs"}
_SOURCES_PER_QUERY = 20_000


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
    rows = database.stream("pull/optima", study=study.name, beta=beta, minimise=minimise)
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
    escapes = _escapes(database, study.name, optima.bits.tolist() if edges else [])
    return LON.from_positions(optima, escapes, study.features, minimise)


def _escapes(database: Database, study: str, bits: Sequence[str]) -> pd.DataFrame:
    position = {each: index for index, each in enumerate(bits)}
    source, target, weight = array("i"), array("i"), array("d")
    for start in range(0, len(bits), _SOURCES_PER_QUERY):
        chunk = bits[start : start + _SOURCES_PER_QUERY]
        for row in database.stream("pull/escapes", study=study, bits=chunk):
            source.extend([position[row["bits"]]] * len(row["targets"]))
            target.extend([position.get(each, -1) for each in row["targets"]])
            weight.extend(row["weights"])
    edges = pd.DataFrame({"source": source, "target": target, "weight": weight})
    edges = edges[edges.target >= 0].sort_values(["source", "target"], ignore_index=True)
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


def folds(database: Database, study: str) -> list[tuple[np.ndarray, np.ndarray]]:
    def unpack(packed: bytes) -> np.ndarray:
        return np.frombuffer(zlib.decompress(packed), "<i4").cumsum()

    rows = database.read("pull/folds", study=study)
    return [(unpack(row["train"]), unpack(row["test"])) for row in rows]


def findings(database: Database, study: Record) -> Findings:
    if not study.is_analysed:
        return Findings()
    rows = database.stream("pull/tables", study=study.name)
    tables = {row["name"]: _table(row["json"]) for row in rows}
    if "verdicts" in tables and "reason" not in tables["verdicts"]:
        tables["verdicts"]["reason"] = None  # version 1 gave none
    for name in tables.keys() & _OF_SUBSETS:
        names = [feature_names(bits, study.features) for bits in tables[name].bits]
        tables[name]["features"] = pd.Series(names, dtype=object)
    return Findings(beta=study.properties.get("beta"), **study.document("findings"), **tables)


def _table(text: str) -> pd.DataFrame:
    table = pd.DataFrame(json.loads(text))
    # JSON's null leaves a column that has no values without its type.
    return table.astype({name: float for name, values in table.items() if values.isna().all()})


def results(database: Database, study: Record, edges: bool = True) -> Results:
    return Results(
        name=study.name,
        status=study.status,
        sampler=study.properties["sampler"],
        config=study.document("config") | study.document("analysis"),
        data=study.document("data"),
        provenance={
            "fingerprint": study.properties["fingerprint"],
            "created": study.properties["created"],
            "versions": study.document("versions"),
        },
        evaluations=study.properties.get("evaluations"),
        metrics=study.metrics,
        lon=lon(database, study, edges=edges),
        findings=findings(database, study),
        landscape=study.landscape,
    )

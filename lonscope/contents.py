"""All that a study holds, as a value: no connection, and no row of its table."""

import json
import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePath
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lonscope import wording  # noqa: F401 (it words the notices that are read here)
from lonscope.findings import PRICED, Findings, Results
from lonscope.model import LON, Batch, Search, feature_names
from lonscope.notices import Message, Notice
from lonscope.record import Record
from lonscope.runtime.plain import plain

#: The tables whose subsets are also given by name.
_OF_SUBSETS = {"subsets", "front", "costs"}
#: A fold's training rows and its test rows, each packed.
Fold = tuple[bytes, bytes]


class StoredFindings(NamedTuple):
    """Findings as they are stored: each part as JSON."""

    beta: float | None
    sentences: str
    tables: dict[str, str]
    model: str | None
    surrogate: str | None = None

    @classmethod
    def of(cls, findings: Findings) -> "StoredFindings":
        words = {
            name: getattr(findings, name) for name in ("answer", "warnings", "absent", "notes")
        }
        tables = {name: dict(table.items()) for name, table in as_found(findings).tables().items()}
        texts = {name: json.dumps(plain(columns)) for name, columns in tables.items()}
        said = json.dumps(words, default=vars)
        return cls(findings.beta, said, texts, findings.model, findings.surrogate)

    def read(self, features: Sequence[str]) -> Findings:
        tables = {name: _table(text) for name, text in self.tables.items()}
        if "verdicts" in tables and "reason" not in tables["verdicts"]:
            tables["verdicts"]["reason"] = None  # version 1 gave none
        for name in tables.keys() & _OF_SUBSETS:
            names = [feature_names(bits, features) for bits in tables[name].bits]
            tables[name]["features"] = pd.Series(names, dtype=object)
        words = json.loads(self.sentences)
        return Findings(
            beta=self.beta,
            answer=words.get("answer", []),
            warnings=list(map(_said, words.get("warnings", ()))),
            absent={name: _said(each) for name, each in words.get("absent", {}).items()},
            notes={name: _said(each) for name, each in words.get("notes", {}).items()},
            model=self.model,
            surrogate=self.surrogate,
            **tables,
        )


def as_found(findings: Findings) -> Findings:
    """The findings as they were before storing: undoes what ``StoredFindings.read`` changes."""
    tables = findings.tables()
    for name in tables.keys() & _OF_SUBSETS:
        tables[name] = tables[name].drop(columns="features", errors="ignore")
    if "verdicts" in tables:
        tables["verdicts"] = tables["verdicts"].astype({"group": "Int64"})
    return replace(findings, **tables)


def _table(text: str) -> pd.DataFrame:
    def typed(cells: list[Any]) -> Any:
        """JSON's null leaves a column that has no values without its type."""
        return np.full(len(cells), np.nan) if cells.count(None) == len(cells) else cells

    return pd.DataFrame({name: typed(cells) for name, cells in json.loads(text).items()})


def _said(stored: str | dict[str, Any]) -> Message:
    return stored if isinstance(stored, str) else Notice(**stored)


def packed(folds: Iterable[tuple[np.ndarray, np.ndarray]]) -> list[Fold]:
    """Row positions as their deflated differences, which are mostly ones."""

    def pack(rows: np.ndarray) -> bytes:
        return zlib.compress(np.diff(rows, prepend=0).astype("<i4").tobytes())

    return [(pack(train), pack(test)) for train, test in folds]


def with_certainty(lon: LON, findings: Findings) -> LON:
    """The LON, with the columns that say how sure each optimum is, where the study has them."""
    if findings.certainty is None:
        return lon
    return replace(lon, optima=lon.optima.join(findings.certainty.set_index("bits"), on="bits"))


class Unsaved(NamedTuple):
    """What a study keeps until it is stored."""

    batches: Sequence[Batch]
    #: If not, it takes the first free name like its own.
    is_named: bool
    #: The rows that ``best`` gave, by question.
    asked: dict[str, list[dict[str, Any]]]


@dataclass(frozen=True, eq=False)
class Contents:
    record: Record
    findings: Findings
    #: With the columns of its structure only if it is stored.
    lon: LON
    #: Each ILS run's accepted optima.
    paths: Sequence[Sequence[str]]
    packed_folds: Sequence[Fold] = field(default_factory=list)
    #: False while the escapes of a very large network are only in the database.
    has_edges: bool = True
    unsaved: Unsaved | None = None

    @classmethod
    def of(
        cls,
        properties: Mapping[str, Any],
        written: StoredFindings,
        folds: list[Fold],
        unsaved: Unsaved,
        lon: LON | None = None,
    ) -> "Contents":
        """Build a study that is not stored. Its findings are read just as a stored one's are.

        ``lon`` is that of its batches, if they have been folded already.
        """
        record = Record(dict(properties))
        findings = written.read(record.features)
        lon = lon or LON.of(unsaved.batches, record.features, properties["minimise"], record.space)
        members = findings.members
        clusters = {} if members is None else members.set_index("bits").cluster
        cluster = lon.optima.bits.map(clusters).astype("Int64")
        lon = replace(lon, optima=lon.optima.assign(cluster=cluster))
        if record.landscape == PRICED:
            lon = lon.with_scores(findings.table("scores"))
        lon = with_certainty(lon, findings)
        return cls(record, findings, lon, Search.of(unsaved.batches).paths, folds, True, unsaved)

    def folds(self) -> list[tuple[np.ndarray, np.ndarray]]:
        def unpack(rows: bytes) -> np.ndarray:
            return np.frombuffer(zlib.decompress(rows), "<i4").cumsum()

        return [(unpack(train), unpack(test)) for train, test in self.packed_folds]

    def results(self) -> Results:
        """What a report is made from."""
        record = self.record
        return Results(
            name=record.name,
            status=record.status,
            sampler=record.properties["sampler"],
            config=record.document("config") | record.document("analysis"),
            data=record.document("data"),
            provenance={
                "fingerprint": record.properties["fingerprint"],
                "created": record.properties["created"],
                "versions": record.document("versions"),
            },
            evaluations=record.properties.get("evaluations"),
            metrics=None if self.unsaved else record.metrics,
            lon=self.lon,
            findings=self.findings,
            landscape=record.landscape,
            is_stored=self.unsaved is None,
            source=self._source(),
            folds=len(self.packed_folds),
        )

    def _source(self) -> dict[str, Any]:
        """A report is passed on, so it names the table's file without its folder."""
        if source := self.record.document("source"):
            return source | {"data": PurePath(source["data"]).name}
        return {"keywords": self.record.document("reading")}

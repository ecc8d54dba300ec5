"""The way into Neo4j for a study that is a value, and what becomes of one if there is no way."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import pandas as pd

from lonscope import database, loader
from lonscope.contents import Contents
from lonscope.database import Database
from lonscope.errors import DatabaseError
from lonscope.findings import PRICED
from lonscope.model import Batch
from lonscope.queries import pull
from lonscope.queries.structure import Structure
from lonscope.record import Record
from lonscope.runtime import progress
from lonscope.workflow import describe, resume

#: The properties that say how far a study has come.
_OF_THE_END = ("status", "evaluations", "schema_version")
#: Those that a study which was begun before keeps until then.
_KEPT = {"status", "evaluations", "created", "versions"}


class Unreachable(DatabaseError):
    """There is no server to store a study in. It was made all the same."""

    def __init__(self, cause: Exception, contents: Contents) -> None:
        super().__init__(str(cause))
        self.contents = contents


@contextmanager
def or_else(alone: Callable[[], Contents]) -> Iterator[None]:
    """If the server fails inside this block, make the study without it, and then fail."""
    try:
        yield
    except (DatabaseError, OSError) as error:
        progress.say("Neo4j cannot be used, so the study is made without it.")
        raise Unreachable(error, alone()) from error


def reach() -> Database:
    """A server that is known to answer, and to have GDS."""
    graph = database.connect()
    graph.require_gds()
    graph.read("schema/indexes")
    return graph


def save(contents: Contents, name: str | None) -> Contents:
    """Store a study under this name, or else its own. It never replaces another's answer."""
    assert contents.unsaved
    record, graph = contents.record, reach()
    name = name or (record.name if contents.unsaved.is_named else None)
    properties = {key: each for key, each in record.properties.items() if key != "study"}
    with resume.open_study(
        graph, name, record.name, lambda stored: _differences(graph, stored, contents)
    ) as (writer, before):
        if before is None:
            writer.create(properties, contents.packed_folds)
        elif not before.is_analysed:
            writer.reopen(**{key: properties[key] for key in properties.keys() - _KEPT})
            writer.clear_network()
        if not (before and before.is_analysed):
            write_batches(writer, contents.unsaved.batches, () if record.space else record.features)
            finish(writer, contents)
        for question, rows in contents.unsaved.asked.items():
            loader.write_asked(writer, question, pd.DataFrame(rows))
        return pull.contents(graph, writer.name)


def write_batches(writer: loader.Writer, batches: Iterable[Batch], features: Any) -> None:
    """Store the batches. ``features`` name the bits of the optima's ids, if those are bits."""
    for batch in batches:
        loader.write_batch(writer, batch, features)


def structure(writer: loader.Writer, seed: int, analyses: bool) -> dict[str, Any]:
    """Compute it in the graph, and return the metrics."""
    progress.say("Analysing the network in Neo4j.")
    return dict(Structure(writer).compute(seed, analyses))


def finish(writer: loader.Writer, contents: Contents) -> None:
    """Compute the structure of a study whose batches are stored; write its findings and status."""
    record = contents.record
    if record.landscape == PRICED:
        writer.sweep("load/changes")
    analyses = record.document("analysis").get("analyses", True)
    metrics = structure(writer, record.document("config")["seed"], analyses)
    with writer.at_once() as together:
        loader.write_findings(together, contents.findings, contents.lon)
        ended = {key: record.properties.get(key) for key in (*_OF_THE_END, "specifications")}
        versions = describe.versions(writer.database, record.document("versions"))
        together.update(**metrics, **ended, **versions)


def _differences(graph: Database, stored: Record, contents: Contents) -> list[str]:
    own = contents.record
    if found := resume.compare(stored, own.properties):
        return found
    if not stored.has_same("config", own):
        return ["it has another number of runs"]
    if not stored.is_analysed:
        return []
    if not stored.has_same("analysis", own):
        return ["it was analysed with other settings"]
    best = contents.lon.optima.sort_values(["level", "bits"], ascending=[False, True])
    sample = graph.read("pull/sample", study=stored.name)
    is_same = sample == best[["bits", "level"]][: len(sample)].to_dict("records")
    is_same &= all(stored.properties.get(key) == own.properties[key] for key in _OF_THE_END)
    return [] if is_same else ["its search came to another result"]

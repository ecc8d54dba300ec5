"""The one writer of a study, and the life of its ``:Study`` node.

A writer holds a marked transaction open. Other writers see it from any machine, and the server
ends it when the connection drops, so a killed writer leaves no lock behind.
"""

import random
import shutil
import time
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import neo4j

from lonscope import cypher
from lonscope.contents import Fold
from lonscope.database import Database
from lonscope.database.connection import Rows, Statement
from lonscope.database.home import Home
from lonscope.errors import DatabaseError
from lonscope.loader import schema
from lonscope.record import DELETING, METRICS, SCHEMA_VERSION, UNFINISHED, Record

#: How long a claim waits, which is also the time that the server gets to notice a dead writer.
_CLAIM_SECONDS = 3
#: What follows a study's name in that of its draft, and of what the draft replaced. No name that
#: a user gives holds a tab.
DRAFT, REPLACED = "\tdraft", "\treplaced"


class StudyBusy(DatabaseError):
    """Another command is writing the study."""


@dataclass(frozen=True)
class Writer:
    database: Database
    #: The study as its user knows it.
    name: str
    #: What the nodes that are written carry: the name, unless they are a draft's.
    study: str
    _mark: neo4j.Transaction
    _held: list[Statement] | None = None

    def under(self, suffix: str) -> "Writer":
        return replace(self, study=self.name + suffix)

    def write(self, statement: str, /, **parameters: Any) -> None:
        if self._held is not None:
            self._held.append((statement, {"study": self.study, **parameters}))
            return
        self.confirm()
        self.database.write(statement, study=self.study, **parameters)

    @contextmanager
    def at_once(self) -> Iterator["Writer"]:
        """A writer whose writes wait for the end of the block, and commit all or none."""
        held: list[Statement] = []
        yield replace(self, _held=held)
        self.confirm()
        self.database.write_all(held)

    def sweep(self, statement: str, /, **parameters: Any) -> None:
        self.confirm()
        self.database.sweep(statement, study=self.study, **parameters)

    def confirm(self) -> None:
        """Fail if the claim was lost, as it is when the server restarts."""
        with self.database.explained():
            self._mark.run(cypher.text("load/ping")).consume()

    def create(self, properties: dict[str, Any], folds: Sequence[Fold] = ()) -> None:
        self.write(
            "load/study",
            properties={**properties, "schema_version": SCHEMA_VERSION, "status": UNFINISHED},
            folds=[
                {"index": index, "train": train, "test": test}
                for index, (train, test) in enumerate(folds)
            ],
        )

    def update(self, **properties: Any) -> None:
        self.write("load/update", properties=properties)

    def reopen(self, **properties: Any) -> None:
        """Mark the study unfinished, and remove all that was computed from its optima."""
        # Only version 2 has an edition.
        computed = dict.fromkeys([*METRICS, "beta", "findings", "evaluations", "edition"])
        self.update(**{"schema_version": SCHEMA_VERSION} | computed | properties, status=UNFINISHED)
        self.sweep("load/clear_links")
        self.sweep("load/clear_analysis")
        # A batch finds the stored optima by their digests, which versions 1 and 2 lack.
        lacking = self.database.stream("pull/undigested", study=self.study)
        if rows := [[row["id"], schema.digest(row["bits"])] for row in lacking]:
            self.sweep("load/digests", rows=rows)

    def clear_network(self) -> None:
        """Remove all that a search found, from a study that has just been reopened."""
        self.sweep("load/delete_escapes")
        self.sweep("load/delete_network")

    def forget_scores(self) -> None:
        shutil.rmtree(self.scores().parent, ignore_errors=True)

    def scores(self) -> Path:
        """The file that keeps the study's costly scores."""
        (row,) = self.database.read("pull/studies", study=self.name)
        return Home.current().scores(Record(row["properties"]).key)

    def delete(self, record: Record) -> None:
        self.update(status=DELETING)
        shutil.rmtree(Home.current().scores(record.key).parent, ignore_errors=True)
        for suffix in (DRAFT, REPLACED, ""):
            self.under(suffix).erase()

    def erase(self) -> None:
        self.update(status=DELETING)
        for statement in ("load/clear_links", "load/delete_escapes", "load/delete_nodes"):
            self.sweep(statement)


@contextmanager
def claim(database: Database, study: str) -> Iterator[Writer]:
    """Be the only writer of a study, which need not exist yet."""
    _require_one_server(database)
    schema.create_indexes(database)
    token = uuid.uuid4().hex
    deadline = time.monotonic() + _CLAIM_SECONDS
    while time.monotonic() < deadline:
        session = database.driver.session(database=database.address.database)
        try:
            with database.explained():
                marks = {"lonscope_study": study, "lonscope_writer": token}
                mark = session.begin_transaction(marks, timeout=0)
            writer = Writer(database, study, study, mark)
            writer.confirm()
            # Marking before looking means that of two who race, at least one sees the other.
            if not _has_rivals(database.read("load/writers"), study, token):
                yield writer
                return
        finally:
            with suppress(neo4j.exceptions.GqlError):
                session.close()
        time.sleep(random.uniform(0.05, 0.4))
    raise StudyBusy(
        f"Another command is writing the study {study!r}. Wait until it ends, or interrupt it."
    )


def _has_rivals(writers: Rows, study: str, token: str) -> bool:
    """The own mark tells which database this is, as its name may be left out or be an alias."""
    here = {row["database"] for row in writers if row["writer"] == token}
    rivals = (row for row in writers if row["study"] == study and row["writer"] != token)
    return any(row["database"] in here for row in rivals)


@cache
def _require_one_server(database: Database) -> None:
    if not database.address.server:
        refuse_cluster(database.address.uri, database.read("schema/servers"))


def refuse_cluster(uri: str, servers: Rows) -> None:
    if len(servers) > 1:
        raise DatabaseError(
            f"Neo4j at {uri} is a cluster of {len(servers)} servers. lonscope "
            "writes to a single server only, as a study's lock and GDS's in-memory graphs do not "
            "reach the others. Point NEO4J_URI at one, or unset it to use lonscope's own."
        )

"""A connection that runs the statements in ``cypher/`` and turns failures into advice."""

import asyncio
import atexit
import logging
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any

import neo4j
from neo4j import exceptions

from lonscope import cypher
from lonscope.database import failures
from lonscope.database.address import Address, given_address
from lonscope.database.server import Server
from lonscope.errors import DatabaseError

Rows = list[dict[str, Any]]
#: A file in ``cypher/``, and its parameters.
Statement = tuple[str, dict[str, Any]]

_NO_GDS = (
    "The Neo4j server at {uri} has no Graph Data Science (GDS) plugin, which lonscope needs.\n"
    "Put the GDS jar in its plugins folder, set dbms.security.procedures.unrestricted=gds.* and "
    "restart it (with Docker: NEO4J_PLUGINS='[\"graph-data-science\"]'). "
    "Or unset NEO4J_URI, and lonscope starts its own server."
)

# The driver logs each retry as a warning, which Python would print beside our own message.
logging.getLogger("neo4j").addHandler(logging.NullHandler())


class Database:
    def __init__(self, address: Address) -> None:
        self.address = address
        #: When the latest command of this process began to use the server.
        self.reached = time.time()
        try:
            # The driver takes http:// too, as a preview that GDS's client cannot use.
            if not address.uri.startswith(("bolt", "neo4j")):
                raise ValueError(f"It is {address.uri!r}.")
            self.driver = neo4j.GraphDatabase.driver(
                address.uri,
                auth=(address.username, address.password),
                # The defaults would take a minute to report a server that is down.
                connection_timeout=5,
                connection_acquisition_timeout=15,
                max_transaction_retry_time=3,
                liveness_check_timeout=0,
                notifications_min_severity="OFF",
                telemetry_disabled=True,
            )
        except (exceptions.ConfigurationError, ValueError) as error:
            raise DatabaseError(
                f"NEO4J_URI must be an address such as bolt://localhost:7687. {error}"
            ) from None

    @contextmanager
    def session(self, write: bool) -> Iterator[neo4j.Session]:
        """Ctrl-C drops its connection, upon which the server ends what was running."""
        mode = neo4j.WRITE_ACCESS if write else neo4j.READ_ACCESS
        with self.driver.session(database=self.address.database, default_access_mode=mode) as held:
            try:
                yield held
            except KeyboardInterrupt:
                # Closing waits for the statement. Only a cancellation makes the driver hang up.
                held.__exit__(asyncio.CancelledError, None, None)
                raise

    def read(self, statement: str, /, **parameters: Any) -> Rows:
        return list(self.stream(statement, **parameters))

    def stream(self, statement: str, /, **parameters: Any) -> Iterator[dict[str, Any]]:
        with self.explained(), self.session(write=False) as session:
            yield from map(dict, session.run(cypher.text(statement), parameters))

    def write(self, statement: str, /, **parameters: Any) -> Rows:
        """Run in one transaction. The driver may repeat it, so it must be safe to repeat."""
        return self.write_all([(statement, parameters)])[0]

    def write_all(self, statements: Sequence[Statement]) -> list[Rows]:
        """Run the statements in one write transaction, and return each one's rows."""

        def run(work: neo4j.ManagedTransaction) -> list[Rows]:
            return [work.run(cypher.text(name), values).data() for name, values in statements]

        with self.explained(), self.session(write=True) as session:
            return session.execute_write(run)

    def sweep(self, statement: str, /, **parameters: Any) -> None:
        """Run a statement that commits as it goes, with ``IN TRANSACTIONS``."""
        with self.explained(), self.session(write=True) as session:
            session.run(cypher.text(statement), parameters).consume()

    def require_gds(self) -> None:
        if not self.address.server and not self.read("schema/gds")[0]["installed"]:
            raise DatabaseError(_NO_GDS.format(uri=self.address.uri))

    def works(self) -> bool:
        """Whether the database still takes work, as it does when only a statement has failed."""
        try:
            with self.session(write=True) as session:
                session.run(cypher.text("schema/nodes")).consume()
        except (exceptions.Neo4jError, exceptions.DriverError):
            return False
        return True

    @contextmanager
    def explained(self) -> Iterator[None]:
        """Turn the driver's errors into ones that name the fix."""
        try:
            yield
        except (exceptions.Neo4jError, exceptions.DriverError) as error:
            raise DatabaseError(
                failures.explain(error, self.address, self.reached, self.works)
            ) from error


def prepare() -> None:
    """Let our own server start while the caller does something else."""
    if given_address() is None:
        Server().launch()


def is_ready() -> bool:
    """Whether ``connect`` would return without waiting for our own server."""
    return given_address() is not None or Server().answers()


def connect(server: Server | None = None) -> Database:
    """The server in ``NEO4J_URI``, or else our own, which is started if need be."""
    address = None if server else given_address()
    if address is None:
        server = server or Server()
        address = Address(server.start(), "neo4j", server.home.password(), server=server)
    database = _open(address)
    database.reached = time.time()
    return database


@cache
def _open(address: Address) -> Database:
    database = Database(address)
    atexit.register(database.driver.close)
    return database

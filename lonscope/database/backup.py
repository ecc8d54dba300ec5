"""Dumping the managed database to a file, and loading such a file."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from lonscope.database import jars
from lonscope.database.connection import connect
from lonscope.database.home import Home
from lonscope.database.server import Server
from lonscope.errors import DatabaseError, InputError
from lonscope.spelling import option


def dump(server: Server, file: Path, overwrite: bool = False) -> None:
    if file.exists() and not overwrite:
        raise InputError(
            f"{file} exists. Choose another name, or pass {option('overwrite', True)}."
        )
    if not file.parent.is_dir():
        raise InputError(f"There is no folder {file.parent}. Create it, or choose another.")
    with _offline(server), tempfile.TemporaryDirectory(dir=file.parent.resolve()) as scratch:
        server.home.admin("database", "dump", "neo4j", f"--to-path={scratch}")
        written = Path(scratch, "neo4j.dump")
        written.chmod(0o600)  # as private as the database that it holds
        written.replace(file)


def load(server: Server, file: Path, overwrite: bool = False) -> None:
    if not file.is_file():
        raise InputError(f"There is no file {file}. 'lonscope db dump FILE' writes one.")
    with server.exclusively():
        jars.fetch()
        # Neo4j deletes the database before it reads the dump, so the dump is tried aside first.
        with tempfile.TemporaryDirectory(dir=server.home.root) as scratch:
            try:
                _load(Home(Path(scratch)), file)
            except DatabaseError as error:
                raise InputError(
                    f"{file} is not a whole Neo4j dump, so nothing was changed. {error}"
                ) from None
        exists = (server.home.neo4j / "data" / "databases" / "neo4j").exists()
        if exists and not overwrite and (nodes := connect(server).read("schema/nodes")[0]["nodes"]):
            raise InputError(
                f"The database holds {nodes:,} nodes, which loading would replace. Pass "
                f"{option('overwrite', True)}, or set LONSCOPE_HOME to a new folder to keep both."
            )
        server = server.as_it_runs()
        was_running = _stop_if_idle(server, "load")
        _load(server.home, file)
        if was_running:
            server.start()


def _load(home: Home, file: Path) -> None:
    with file.open("rb") as stream:
        arguments = ["neo4j", "--from-stdin", "--overwrite-destination=true"]
        home.admin("database", "load", *arguments, stdin=stream)


@contextmanager
def _offline(server: Server) -> Iterator[None]:
    """Stop the server for the block. It runs first, as only a clean stop can be dumped."""
    with server.exclusively():
        server, was_running = server.as_it_runs(), server.process() is not None
        server.start()
        _stop_if_idle(server, "dump")
        try:
            yield
        finally:
            if was_running:
                server.start()


def _stop_if_idle(server: Server, command: str) -> bool:
    if server.process() and (writers := connect(server).read("load/writers")):
        raise DatabaseError(
            f"The study {writers[0]['study']!r} is being written, and this needs the server "
            "stopped. Wait for that command, or interrupt it: it resumes later."
        )
    return server.stop(command)

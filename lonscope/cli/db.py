"""The commands on lonscope's own server."""

import webbrowser
from contextlib import suppress
from pathlib import Path

from lonscope.cli import output
from lonscope.database import backup, connect
from lonscope.database.address import given_address
from lonscope.database.browser import fit_tour
from lonscope.database.server import Server
from lonscope.errors import DatabaseError, InputError
from lonscope.queries import pull
from lonscope.runtime import progress


def start(heap: str | None) -> None:
    server = _own_server(heap)
    if heap and server.process():
        raise InputError("Neo4j is running, with its heap set. Run 'lonscope db stop' first.")
    connect(server).require_gds()
    if heap:
        server.home.heap_file.write_text(server.heap)
    output.print_pairs(server.status())


def stop() -> None:
    server, writers = Server(), []
    # A server that is broken, or whose password is lost, must be stopped all the same.
    with server.exclusively(), suppress(DatabaseError):
        writers = connect(server).read("load/writers") if server.answers() else []
    print("Neo4j has stopped." if server.stop() else "Neo4j was not running.")
    for study in sorted({row["study"] for row in writers}):
        progress.say(
            f"This interrupted the study {study!r}. Its command goes on from there if run again."
        )


def status(as_json: bool) -> None:
    values = Server().status()
    if address := given_address():
        progress.say(f"Commands use the server at {address.uri}, as NEO4J_URI is set. Our own:")
    (output.print_json if as_json else output.print_pairs)(values)


def browser(study: str | None) -> None:
    server = _own_server()
    database = connect(server)
    if study is not None:
        pull.record(database, study).warn_unless_finished()
    opened = database.write("browser/open", study=study)[0]["study"]
    if opened:
        traits = database.read("browser/traits", study=opened)[0]
        fit_tour(server.home.browser, server.home.ports()[1], traits)
    url = server.status()["browser"]
    login = {"address": url, "username": "neo4j", "password": server.home.password()}
    output.print_pairs(login | {"study": opened or "none is stored yet"})
    webbrowser.open(url)


def dump(file: str, overwrite: bool) -> None:
    backup.dump(_own_server(), Path(file), overwrite)
    print(file)


def load(file: str, overwrite: bool) -> None:
    backup.load(_own_server(), Path(file), overwrite)
    print(f"Loaded {file}. 'lonscope list' shows its studies.")


def _own_server(heap: str | None = None) -> Server:
    if address := given_address():
        raise InputError(
            f"NEO4J_URI points at {address.uri}, and this command is for lonscope's own server. "
            "Use that server's own tools, or unset NEO4J_URI."
        )
    return Server(heap=heap)

"""Starting and stopping the Neo4j server that lonscope manages.

The server is recognised by its owner and command line. No process id is stored, so none goes stale.
"""

import os
import re
import shutil
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import psutil

from lonscope.database import jars
from lonscope.database.home import Home
from lonscope.errors import DatabaseError, InputError
from lonscope.runtime import progress, waiting

_MAIN = "org.neo4j.server.CommunityEntryPoint"
_DEFAULT_HEAP = "2g"
_START_SECONDS = 600
_STOP_SECONDS = 120
#: Neo4j neither comes up nor gives up on a disk that is full.
_LEAST_FREE_MB = 10

#: The servers whose start this process has told its user of.
_announced: set[int] = set()
#: By home: the server that was last seen to answer. Looking for it anew takes longer than a query.
_answering: dict[Path, psutil.Process] = {}


class Server:
    def __init__(self, home: Home | None = None, heap: str | None = None) -> None:
        self.home = home or Home.current()
        self.heap = (heap or os.environ.get("LONSCOPE_HEAP") or self._usual_heap()).lower()
        self._marker = f"--home-dir={self.home.neo4j}"

    def process(self) -> psutil.Process | None:
        if (known := _answering.get(self.home.root)) and _is_alive(known):
            return known
        user = psutil.Process().username()
        for pid in psutil.pids():
            with suppress(psutil.Error):
                process = psutil.Process(pid)
                if {_MAIN, self._marker} <= set(process.cmdline()) and process.username() == user:
                    return process
        return None

    def answers(self) -> bool:
        process = self.process()
        return process is not None and self._listens(process)

    def status(self) -> dict[str, Any]:
        process = self.process()
        status: dict[str, Any] = {"running": process is not None, "home": str(self.home.root)}
        if process:
            bolt, http = self.home.ports()
            status |= {
                "pid": process.pid,
                "uri": f"bolt://127.0.0.1:{bolt}",
                "browser": f"http://localhost:{http}/browser/"
                f"?dbms=bolt://neo4j@localhost:{bolt}&db=neo4j",
                "username": "neo4j",
                "password_file": str(self.home.password_file),
            }
        return status

    @contextmanager
    def exclusively(self) -> Iterator[None]:
        """Keep other commands from starting or stopping the server meanwhile."""
        self.home.root.mkdir(mode=0o700, parents=True, exist_ok=True)
        with waiting.locked(self.home.root / "server.lock", "starting, stopping or copying Neo4j"):
            yield

    def launch(self) -> psutil.Process:
        """Start the server unless it runs, without waiting for it to answer."""
        with self.exclusively():
            if process := self.process():
                return process
            process = self._spawn()
            _announced.add(process.pid)
            return process

    def start(self) -> str:
        """Start the server unless it runs, and give its Bolt address once it answers."""
        for _ in range(3):
            if self._comes_up(self.launch()):
                return f"bolt://127.0.0.1:{self.home.ports()[0]}"
            log = self.home.log.read_text(errors="replace")
            # A port can be taken between our choice and Neo4j's bind, and a server that was
            # just killed can hold the store's lock for a moment.
            if not re.search(r"already in use|locked by another process", log):
                break
        causes = re.findall(r"^(?:Caused by: |\S+ \S+ ERROR )(.+)", log, re.MULTILINE)
        raise DatabaseError(
            f"Neo4j did not start: {causes[-1] if causes else log.strip()[-400:]}\n"
            f"Check the free disk and memory (the heap is {self.heap}; LONSCOPE_HEAP sets it). "
            f"The whole log is {self.home.log}."
        )

    def stop(self, command: str = "stop") -> bool:
        """Stop the server for a ``db`` command, and say whether it was running."""
        with self.exclusively():
            process = self.process()
            if process is None:
                return False
            with suppress(OSError):  # a full disk must not keep the server running
                self.home.stop_file.write_text(command)
            _end(process, _STOP_SECONDS)
            return True

    def kill(self) -> None:
        """End a server that cannot end cleanly. It recovers at its next start."""
        with self.exclusively():
            if process := self.process():
                _end(process, grace=3)

    def stopped_by(self, since: float) -> str | None:
        """The ``db`` command that has stopped the server after this time, if one has."""
        note = self.home.stop_file
        return note.read_text() if note.exists() and note.stat().st_mtime > since else None

    def as_it_runs(self) -> "Server":
        """This server with the heap that it has now, to start it again after a stop."""
        process = self.process()
        sizes = re.findall(r"-Xmx(\w+)", " ".join(process.cmdline())) if process else []
        return Server(self.home, sizes[-1]) if sizes else self

    def _usual_heap(self) -> str:
        file = self.home.heap_file
        return (file.exists() and file.read_text().strip()) or _DEFAULT_HEAP

    def _require_room(self) -> None:
        if (free := shutil.disk_usage(self.home.root).free // 10**6) < _LEAST_FREE_MB:
            self.kill()
            raise DatabaseError(
                f"Neo4j cannot start, as the disk of {self.home.root} is full ({free} MB left).\n"
                "Free some space, and run the command again. Nothing that was stored is lost."
            )

    def _spawn(self) -> psutil.Process:
        if not re.fullmatch(r"[1-9]\d*g|[1-9]\d{2,}m", self.heap):
            raise InputError(f"The heap must be a size such as 512m or 4g, not {self.heap!r}.")
        self._require_room()
        jars.fetch()
        bolt, http = _free_ports(self.home.ports())
        self.home.configure(bolt, http, self.heap)
        progress.say("Starting Neo4j. It stays up until 'lonscope db stop'.")
        conf = f"--config-dir={self.home.neo4j / 'conf'}"
        with self.home.log.open("wb") as log:
            return psutil.Popen(
                self.home.java(f"-Xmx{self.heap}", _MAIN, self._marker, conf, "--console-mode"),
                cwd=self.home.neo4j,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                # Each system ignores the other's way to outlive us and our Ctrl-C.
                start_new_session=True,
                creationflags=getattr(subprocess, "DETACHED_PROCESS", 0),
            )

    def _listens(self, process: psutil.Process) -> bool:
        try:
            sockets = process.net_connections("tcp")
        except psutil.Error:
            return False
        listening = {each.laddr.port for each in sockets if each.status == "LISTEN"}
        return listening >= set(self.home.ports())

    def _comes_up(self, process: psutil.Process) -> bool:
        """Wait until the server owns both of its ports; False if it ends first."""
        deadline = time.monotonic() + _START_SECONDS
        while _is_alive(process):
            if process is _answering.get(self.home.root) or self._listens(process):
                _answering[self.home.root] = process
                return True
            self._require_room()
            if process.pid not in _announced:
                _announced.add(process.pid)
                progress.say("Waiting for Neo4j, which another command has started.")
            if time.monotonic() > deadline:
                raise DatabaseError(
                    f"Neo4j has not come up in {_START_SECONDS} s. See {self.home.log}, "
                    "run 'lonscope db stop', and try again."
                )
            time.sleep(0.1)
        return False


def _end(process: psutil.Process, grace: float) -> None:
    """Ask the process to end, and kill it after ``grace`` seconds."""
    with suppress(psutil.NoSuchProcess):
        process.terminate()
        deadline = time.monotonic() + grace
        while _is_alive(process):
            if time.monotonic() > deadline:
                process.kill()
            time.sleep(0.05)


def _is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def _free_ports(wished: list[int]) -> list[int]:
    """The wished ports where they are free, so that bookmarks last, and else any free ones."""
    ports = []
    with ExitStack() as held:
        for port in wished:
            try:
                probe = socket.create_server(("127.0.0.1", port))
            except OSError:
                probe = socket.create_server(("127.0.0.1", 0))
            ports.append(held.enter_context(probe).getsockname()[1])
    return ports

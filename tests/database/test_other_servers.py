import os
import re
import socket
import socketserver
import threading

import pytest

import lonscope
from lonscope.database import connect
from lonscope.database.home import Home
from lonscope.database.server import Server
from lonscope.queries import pull


@pytest.fixture
def point_at(monkeypatch, tmp_path):
    def point(uri, password):
        monkeypatch.setenv("LONSCOPE_HOME", str(tmp_path / "client"))
        monkeypatch.setenv("NEO4J_URI", uri)
        monkeypatch.setenv("NEO4J_USERNAME", "neo4j")
        monkeypatch.setenv("NEO4J_PASSWORD", password)

    yield point
    assert not (tmp_path / "client" / "neo4j").exists()


def test_a_whole_run_on_a_server_given_by_its_address(cli, database, point_at, patients):
    point_at(database.address.uri.replace("bolt", "neo4j"), database.address.password)
    printed = cli("run", patients, "--target", "outcome", "--name", "elsewhere")
    assert "db stop" not in printed.out
    assert pull.record(database, "elsewhere").status == "finished"
    assert len(lonscope.load("elsewhere").to_py2neo().nodes) > 0
    assert "NEO4J_URI" in cli("db", "dump", "file", code=2).err


def test_a_wrong_password_or_database(cli, database, point_at, monkeypatch):
    point_at(database.address.uri, "not the password")
    assert "NEO4J_PASSWORD" in cli("list", code=2).err
    point_at(database.address.uri, database.address.password)
    monkeypatch.setenv("NEO4J_DATABASE", "absent")
    assert "NEO4J_DATABASE" in cli("list", code=2).err


def test_a_server_that_is_too_old_is_called_so(cli, point_at):
    class Handshake(socketserver.BaseRequestHandler):
        def handle(self):
            self.request.recv(20)
            self.request.sendall(bytes([0, 0, 4, 4]))  # Neo4j 4.4 speaks no later protocol
            self.request.recv(1000)

    with socketserver.TCPServer(("127.0.0.1", 0), Handshake) as old:
        threading.Thread(target=old.handle_request, daemon=True).start()
        point_at(f"bolt://127.0.0.1:{old.server_address[1]}", "password")
        said = cli("list", code=2).err
    assert "is too old" in said and "Protocol 4.4" in said and "5.26" in said


def test_a_server_that_is_down_or_misspelt(cli, point_at, patients):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        point_at(f"bolt://{address}", "password")
        said = cli("run", patients, "--target", "outcome", code=2).err
        assert "does not answer" in said and "Connection refused" in said
        point_at(f"http://{address}", "password")
        assert "such as bolt://" in cli("list", code=2).err


class HomeWithoutGds(Home):
    def configure(self, *arguments):
        super().configure(*arguments)
        conf = self.neo4j / "conf" / "neo4j.conf"
        conf.write_text(re.sub(r"server.directories.plugins=.*", "", conf.read_text()))

    def java(self, *arguments):
        command = super().java(*arguments)
        at = command.index("-cp") + 1
        command[at] = os.pathsep.join(command[at].split(os.pathsep)[:2])
        return command


@pytest.mark.server
@pytest.mark.slow
def test_a_server_without_gds_is_refused_and_stays_empty(cli, point_at, patients, tmp_path):
    server = Server(HomeWithoutGds(tmp_path.resolve() / "plain"), heap="512m")
    try:
        point_at(server.start(), server.home.password())
        assert "plugins folder" in cli("run", patients, "--target", "outcome", code=2).err
        assert connect().read("schema/nodes") == [{"nodes": 0}]
    finally:
        if process := server.process():
            process.kill()

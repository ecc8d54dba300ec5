import pytest

from lonscope.database.home import Home
from lonscope.database.server import Server


@pytest.fixture(scope="session")
def second_server(tmp_path_factory):
    """A server that tests may kill. Each test starts it if it needs it."""
    server = Server(Home(tmp_path_factory.mktemp("second").resolve() / "größe & co"), heap="512m")
    yield server
    server.stop()


@pytest.fixture
def spare(second_server, monkeypatch):
    """Makes the second server the one that commands manage."""
    monkeypatch.setenv("LONSCOPE_HOME", str(second_server.home.root))
    monkeypatch.setenv("LONSCOPE_HEAP", second_server.heap)
    return second_server

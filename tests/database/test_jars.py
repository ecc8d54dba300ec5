import base64
import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

import lonscope
from lonscope.database import jars, maven

CONTENT = b"a jar" * 1000
LOGIN = "Basic " + base64.b64encode(b"reader:secret").decode()


@pytest.fixture
def mirrors(tmp_path, monkeypatch):
    """Writes Maven's settings, with a mirror for each (pattern, address). The first has a login."""
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("TOKEN", "secret")
    maven.settings_file().parent.mkdir()

    def write(*given):
        listed = "".join(
            f"<mirror><id>m{i}</id><mirrorOf>{of}</mirrorOf><url> {url} </url></mirror>"
            for i, (of, url) in enumerate(given)
        )
        login = "<id>m0</id><username>reader</username><password>${env.TOKEN}</password>"
        maven.settings_file().write_text(
            '<settings xmlns="http://maven.apache.org/SETTINGS/1.2.0">'
            f"<mirrors>{listed}</mirrors><servers><server>{login}</server></servers></settings>"
        )

    return write


@pytest.fixture
def repository(tmp_path, monkeypatch, mirrors):
    """A repository on loopback with one locked jar. Yields the answers that it has yet to give."""
    answers = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            is_known = self.headers["Authorization"] == LOGIN
            is_known &= self.path == "/some/group/one/1.0/one-1.0.jar"
            body = answers.pop(0) if is_known and answers else None
            self.send_response(404 if body is None else 200)
            self.send_header("Content-Length", "0" if body is None else str(len(CONTENT)))
            self.end_headers()
            self.wfile.write(body or b"")

    lock = tmp_path / "jars.lock"
    lock.write_text(
        f"server some.group:one:1.0: {len(CONTENT)} {hashlib.sha256(CONTENT).hexdigest()}"
    )
    monkeypatch.setattr(jars, "LOCK", lock)
    monkeypatch.setenv("LONSCOPE_CACHE", str(tmp_path / "cache"))
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        mirrors(("*", f"http://127.0.0.1:{server.server_port}/"))
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield answers, server
        server.shutdown()


def test_a_broken_download_and_a_corrupt_jar_mend_themselves(repository, capsys):
    answers, _ = repository
    answers += [CONTENT[:100], CONTENT, CONTENT]
    (jar,) = jars.locked()
    jars.fetch()
    assert jar.path.read_bytes() == CONTENT
    assert "GPLv3" in capsys.readouterr().err
    jar.path.write_bytes(CONTENT[::-1])
    jars.fetch()
    assert jar.path.read_bytes() == CONTENT


def test_a_jar_with_another_hash_is_refused(repository):
    repository[0].extend([CONTENT[::-1]] * 2)
    with pytest.raises(lonscope.DatabaseError, match="SHA-256"):
        jars.fetch()


def test_no_network_at_the_first_start(repository, cli, monkeypatch, tmp_path):
    _, server = repository
    server.shutdown()
    server.server_close()
    monkeypatch.setenv("LONSCOPE_HOME", str(tmp_path / "home"))
    assert "needs the network" in cli("db", "start", code=2).err


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ([("*", "a"), ("central", "b")], ("b", None)),
        ([("other, external:*", "a"), ("*", "b")], ("a", ("reader", "secret"))),
        ([("*,!central", "a"), ("external:http:*", "b")], (maven.CENTRAL, None)),
    ],
)
def test_the_mirror_is_the_one_that_maven_takes_and_alone_gets_its_login(mirrors, given, expected):
    assert maven.repository() == (maven.CENTRAL, None)
    mirrors(*given)
    assert maven.repository() == expected


def test_broken_maven_settings_are_named(mirrors):
    mirrors(("<", "a"))
    with pytest.raises(lonscope.DatabaseError, match=r"settings\.xml .* is not XML"):
        maven.repository()

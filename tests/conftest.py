import functools
import gc
import os
import shutil
import signal
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from filelock import FileLock
from hypothesis import HealthCheck, settings
from threadpoolctl import threadpool_limits

from lonscope import fitness, tables
from lonscope.cli import main
from lonscope.database import connect
from lonscope.database.home import Home
from lonscope.database.server import Server
from lonscope.settings import Settings

# A shell starts background jobs with Ctrl-C ignored, which the tests that send it would inherit.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=30,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def needs_no_kernel(item):
    return item.path.parent.name == "queries" and "database" in item.fixturenames


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests run in two processes; those that share a server must share a process."""
    assert sum("slow" in item.keywords for item in items) <= 20, "Make a slow test quick."
    # These need no kernel, so the server warms up on them while the other process compiles.
    items.sort(key=lambda item: not needs_no_kernel(item))
    for item in items:
        for server in ("database", "second_server"):
            if server in item.fixturenames:
                item.add_marker(pytest.mark.xdist_group(server))
                item.add_marker(pytest.mark.server)


@pytest.fixture(scope="session", autouse=True)
def thrift():
    """Two processes and a server share the cores, where threads would only spin.

    And the collector need not walk all the libraries and tests again and again.
    """
    gc.freeze()
    gc.set_threshold(50_000)
    with threadpool_limits(1):
        yield


@pytest.fixture(scope="session", autouse=True)
def home(tmp_path_factory):
    """Keeps every test away from the user's own studies and servers."""
    folder = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("NEO4J_")]:
            patch.delenv(name)
        patch.setenv("LONSCOPE_HOME", str(folder))
        patch.setenv("BROWSER", "true")
        yield folder


@functools.cache
def compile_models(locks):
    X = np.random.default_rng(0).normal(size=(30, 2))
    for model in (name for name in fitness.MODELS if fitness.task_of(name) != "survival"):
        with FileLock(locks / f"{model}.lock"):
            y = X[:, 0] if fitness.task_of(model) == "regression" else X[:, 0] > 0
            fitness.build(tables.read(X, y, as_is=True), Settings(model=model)).score(3)


@pytest.fixture(autouse=True)
def kernels(request, tmp_path_factory, worker_id):
    """One process compiles the models while the other starts its server, and then loads them."""
    if worker_id != "master" and not needs_no_kernel(request.node):
        compile_models(tmp_path_factory.getbasetemp().parent)


class SharedHome(Home):
    def configure(self, *arguments):
        """Each small study would else have Neo4j plan every statement again."""
        super().configure(*arguments)
        with (self.neo4j / "conf" / "neo4j.conf").open("a") as conf:
            conf.write("dbms.cypher.min_replan_interval=1h\n")

    def java(self, *arguments):
        """It does not live to repay an optimising compiler, a verifier or a collector's threads."""
        program, *rest = (
            each.replace("UseG1GC", "UseSerialGC") for each in super().java(*arguments)
        )
        unverified = ["-XX:+UnlockDiagnosticVMOptions", "-XX:-BytecodeVerificationRemote"]
        return [program, "-XX:TieredStopAtLevel=1", *unverified, *rest]


@pytest.fixture(scope="session")
def database(home):
    """The one server that the tests share."""
    server = Server(SharedHome(home.resolve()))
    yield connect(server)
    server.stop()


@pytest.fixture
def name(request, database):
    """A study name that no other test uses."""
    return request.node.nodeid[-150:]


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Runs the command line in this process and in a scratch folder, and checks its exit code."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, code=0):
        capsys.readouterr()
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as exit:
            status = exit.code
        printed = capsys.readouterr()
        assert status == code, printed.err
        return printed

    return run


@pytest.fixture
def small_blocks(monkeypatch):
    """Once it is called, a few hundred rows are as a tall table, whose blocks are not kept."""

    def shrink():
        for module in ("encoding", "fold_scores", "ridge"):
            monkeypatch.setattr(f"lonscope.selection.{module}.BLOCK", 150)
        monkeypatch.setattr("lonscope.selection.encoding.KEPT", 4000)

    return shrink


@pytest.fixture(scope="session")
def patients(tmp_path_factory):
    """A CSV whose outcome follows from age and from weight, which has a near-copy."""
    random = np.random.default_rng(0)
    columns = ["age", "weight", "pulse", "height", "sleep"]
    table = pd.DataFrame(random.normal(size=(300, 5)), columns=columns)
    table["waist"] = table.weight + random.normal(0, 0.01, 300)
    is_ill = 2 * table.age + 2 * table.weight + random.logistic(size=300) > 0
    table["outcome"] = np.where(is_ill, "ill", "well")
    file = tmp_path_factory.mktemp("tables") / "patients.csv"
    table.round(4).to_csv(file, index=False)
    return file


@pytest.fixture(scope="session")
def mostert_data():
    """The folder with the 2019 paper's ARFF files and Weka's value for every subset."""
    folder = Path(__file__).parents[2] / "shared" / "mostert2019"
    if not folder.is_dir():
        if os.environ.get("CI"):
            pytest.fail(f"{folder} is missing")
        pytest.skip("the 2019 paper's data is not in ../shared/mostert2019")
    return folder


@pytest.fixture(scope="module")
def playwright():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as started:
        yield started


@pytest.fixture(scope="module")
def chromium(playwright):
    """The system's, or else Playwright's own."""
    browser = playwright.chromium.launch(
        executable_path=shutil.which("chromium") or shutil.which("chromium-browser"),
        args=["--disable-quic", "--disable-background-networking"],
    )
    yield browser
    browser.close()


@pytest.fixture(scope="module")
def firefox(playwright):
    """The system's, which is driven through WebDriver BiDi, or else Playwright's own."""
    path = shutil.which("firefox-esr") or shutil.which("firefox")
    browser = playwright.firefox.launch(channel=path and "moz-firefox", executable_path=path)
    yield browser
    browser.close()

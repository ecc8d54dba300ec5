import random
import signal
import subprocess
import sys
import time

import pytest
import slow_search
from stored import ask, contents

import lonscope


@pytest.mark.parametrize("sampler", ["ils", "exhaustive"])
@pytest.mark.slow
def test_interrupted_and_killed_searches_end_with_the_undisturbed_graph(
    database, name, tmp_path, sampler
):
    chance, log = random.Random(sampler), tmp_path / "calls"
    for stop in (signal.SIGKILL, signal.SIGINT):
        child = slow_search.start(name, sampler, log, chance.randint(70, 90))
        child.send_signal(stop)
        child.communicate(timeout=30)
        assert lonscope.load(name).status == "unfinished"
    slow_search.run(name, sampler)
    calls = log.read_text().split()
    assert contents(database, name) == contents(database, slow_search.undisturbed(sampler))
    assert len(calls) - len(set(calls)) < 45, "the second search scored the first's subsets again"


@pytest.mark.parametrize("stage", ["Batch", "Plateau"])
@pytest.mark.slow
def test_a_kill_while_writing_loses_nothing(database, name, stage):
    script = "import slow_search, sys; slow_search.run(sys.argv[1], 'exhaustive')"
    child = subprocess.Popen([sys.executable, "-c", script, name], cwd=slow_search.FOLDER)
    while not ask(database, f"MATCH (n:{stage} {{study: $s}}) RETURN 1 LIMIT 1", s=name):
        assert child.poll() is None
        time.sleep(0.005)
    child.kill()
    child.wait()
    slow_search.run(name, "exhaustive")
    assert contents(database, name) == contents(database, slow_search.undisturbed("exhaustive"))
    assert ask(database, "CALL gds.graph.list() YIELD graphName RETURN graphName") == []


@pytest.mark.parametrize("version", [1, 2])
def test_a_time_limit_gives_a_valid_study_that_goes_on(
    database, name, monkeypatch, tmp_path, version
):
    monkeypatch.setitem(slow_search.pace, "seconds", 0.03)
    study = slow_search.run(name, "ils", time_limit=1)
    assert study.status == "time_limited"
    assert study.metrics()["optima"] > 0
    if version == 2:
        assert "time limit" in study.report(tmp_path).read_text()
    else:
        only_paths = """MATCH (b:Batch {study: $study, complete: false})
            REMOVE b.optima, b.sources, b.targets, b.weights RETURN b.path"""
        assert len(study.query(only_paths, write=True))
    monkeypatch.undo()
    assert slow_search.run(name, "ils").status == "finished"
    assert contents(database, name) == contents(database, slow_search.undisturbed("ils"))

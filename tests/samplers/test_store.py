import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from samplers.landscapes import plain, rugged, sample

from lonscope.errors import LonscopeError

OPTIONS = {"runs": 4, "patience": 8}
SAMPLERS = pytest.mark.parametrize("sampler", ["ils", "exhaustive"])

#: Logs each fit of a slow model, on two worker processes.
SEARCH = """
import os, sys
from samplers.landscapes import Function, rugged, sample
values = rugged(9).function
def logged(subset):
    with open(sys.argv[1], "a") as log:
        print(os.getpid(), subset, file=log)
    return values(subset)
objective = Function(logged, 9, delay=0.1)
sample(objective, jobs=2, store=sys.argv[2], sampler=sys.argv[3], runs=4, patience=8)
"""

#: No file may grow past 40 kB, which SQLite meets as it meets a full disk.
CRAMPED = """
import resource, sys
from samplers.landscapes import rugged, sample
resource.setrlimit(resource.RLIMIT_FSIZE, (40_000, 40_000))
sample(rugged(14, delay=3e-4), store=sys.argv[1], sampler=sys.argv[2])
"""


def python(code, *arguments, **options):
    command = [sys.executable, "-c", code, *map(str, arguments)]
    return subprocess.Popen(command, cwd=Path(__file__).parents[1], text=True, **options)


def slow():
    return rugged(9, delay=3e-4)


@SAMPLERS
def test_saved_scores_are_not_computed_again(tmp_path, sampler):
    store = tmp_path / "new folder" / "scores.sqlite"
    expected = plain(sample(slow(), sampler=sampler, store=store, **OPTIONS))
    again = slow()
    assert plain(sample(again, sampler=sampler, store=store, **OPTIONS)) == expected
    timed = 2 * OPTIONS["runs"] if sampler == "ils" else 0
    assert len(again.calls) <= timed


def test_cheap_scores_are_not_saved(tmp_path):
    sample(rugged(9), sampler="ils", store=tmp_path / "scores.sqlite", **OPTIONS)
    assert not list(tmp_path.iterdir())


@SAMPLERS
def test_a_kill_loses_few_scores_and_leaves_no_worker(tmp_path, sampler):
    log, store = tmp_path / "log", tmp_path / "scores.sqlite"
    log.touch()
    with python(SEARCH, log, store, sampler) as search:
        while len(log.read_text().splitlines()) < 50 and search.poll() is None:
            time.sleep(0.05)
        children = psutil.Process(search.pid).children(recursive=True)
        search.kill()
    fits = [tuple(map(int, line.split())) for line in log.read_text().splitlines()]
    workers = [child for child in children if child.pid in dict(fits)]
    assert workers
    for worker in psutil.wait_procs(workers, timeout=2)[1]:
        assert worker.status() == psutil.STATUS_ZOMBIE

    resumed = slow()
    batches = sample(resumed, sampler=sampler, store=store, **OPTIONS)
    assert plain(batches) == plain(sample(rugged(9), sampler=sampler, **OPTIONS))
    assert len({subset for _, subset in fits} & set(resumed.calls)) <= 20


@SAMPLERS
@pytest.mark.parametrize("offset", [0, 4096])
def test_a_damaged_store_is_replaced(tmp_path, sampler, offset):
    store = tmp_path / "scores.sqlite"
    expected = plain(sample(slow(), sampler=sampler, store=store, **OPTIONS))
    store.write_bytes(store.read_bytes()[:offset] + b"\xa5" * 20_000)
    assert plain(sample(slow(), sampler=sampler, store=store, **OPTIONS)) == expected


@SAMPLERS
def test_a_full_disk_is_explained(tmp_path, sampler):
    search = python(CRAMPED, tmp_path / "scores.sqlite", sampler, stderr=subprocess.PIPE)
    assert "LonscopeError: Scores cannot be saved" in search.communicate()[1].splitlines()[-1]


def test_a_store_that_cannot_be_opened_is_explained(tmp_path):
    with pytest.raises(LonscopeError, match="cannot be saved"):
        sample(slow(), store=tmp_path)

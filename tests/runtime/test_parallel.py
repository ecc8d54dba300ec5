import logging
import os
import pickle
import signal
import socket
import sys
import threading
import time
from functools import partial
from itertools import chain, repeat

import dask.dataframe
import joblib
import numpy as np
import pandas as pd
import psutil
import pytest
from samplers.landscapes import plain, rugged, sample

import lonscope
from lonscope import fitness, samplers, tables
from lonscope.analysis.answer.conclusion import select
from lonscope.errors import InputError, LonscopeError
from lonscope.runtime.cluster import in_use
from lonscope.runtime.parallel import Workers
from lonscope.runtime.partitions import Partitions
from lonscope.runtime.stopping import checkpoint
from lonscope.selection import remote
from lonscope.settings import Settings

LOOPBACK = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_port": 0}


@pytest.fixture(autouse=True, scope="module")
def tests_travel_by_value():
    """Worker processes cannot import the tests."""
    import cloudpickle

    modules = [sys.modules[__name__], sys.modules[rugged.__module__]]
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    yield
    for module in modules:
        cloudpickle.unregister_pickle_by_value(module)


@pytest.fixture(scope="module")
def cluster():
    from distributed import LocalCluster

    with LocalCluster(n_workers=2, threads_per_worker=1, **LOOPBACK) as cluster:
        yield cluster


@pytest.fixture(params=["threads", "processes", "dask"])
def anywhere(request):
    """Two workers, and the ``threads`` argument that picks them."""
    address = request.param == "dask" and request.getfixturevalue("cluster").scheduler_address
    with Workers(2, address or None) as workers:
        yield workers, request.param == "threads"


def count_up(seen, item):
    time.sleep(0.1)
    seen.append(item)
    return item, os.getpid(), len(seen)


def tick_unless_first(path, _):
    """The first piece to start ends once another is ticking, which the others do for ever."""
    try:
        path.with_name("first").mkdir()
    except FileExistsError:
        while True:
            checkpoint()
            path.touch()
            time.sleep(0.01)
    while not path.exists():
        time.sleep(0.01)


def is_still(path):
    last = path.stat().st_mtime_ns
    time.sleep(0.5)
    return path.stat().st_mtime_ns == last


def test_a_stream_shares_once_raises_and_stops(anywhere, tmp_path):
    workers, threads = anywhere
    results = list(workers.stream(count_up, [], range(12), threads=threads))
    assert sorted(item for item, _, _ in results) == list(range(12))
    assert sum({pid: count for _, pid, count in sorted(results, key=lambda r: r[2])}.values()) == 12
    assert ({pid for _, pid, _ in results} == {os.getpid()}) == threads

    ticks = tmp_path / "ticks"
    stream = workers.stream(tick_unless_first, ticks, range(9), threads=threads)
    next(stream)
    stream.close()
    assert any(is_still(ticks) for _ in range(40))

    with pytest.raises(ZeroDivisionError):
        list(workers.stream(divmod, 1, [1, 0, 2], threads=threads))


def test_leaving_the_block_stops_a_stream_that_is_still_held(tmp_path):
    before = set(threading.enumerate())
    with Workers(2) as workers:
        stream = workers.stream(tick_unless_first, tmp_path / "ticks", range(9), threads=True)
        next(stream)
    assert set(threading.enumerate()) <= before


def test_processes_end_without_a_traceback_while_work_is_waiting(monkeypatch):
    failures = []
    monkeypatch.setattr(threading, "excepthook", failures.append)
    with Workers(2) as workers:
        stream = workers.stream(divmod, 1, range(1, 5000), threads=False)
        for _ in range(50):
            next(stream)
    assert not failures


def test_ctrl_c_stops_a_search():
    signal.siginterrupt(signal.SIGINT, False)  # as polars leaves it
    threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        sample(rugged(12, compiled=True, delay=0.001), sampler="ils", patience=10**9, jobs=2)
    assert not [each for each in threading.enumerate() if "DummyProcess" in type(each).__name__]


@pytest.mark.parametrize("sampler", ["ils", "exhaustive"])
def test_a_cheap_function_starts_no_process(sampler):
    before = set(psutil.Process().children())
    with Workers(2) as workers:
        list(samplers.sample(rugged(10), Settings(sampler=sampler), workers))
        assert set(psutil.Process().children()) <= before


def test_what_cannot_be_pickled_runs_here(capsys):
    stream = Workers(2).stream(lambda _, item: -item, threading.Lock(), [1, 2], threads=False)
    assert list(stream) == [-1, -2]
    assert "One core is used" in capsys.readouterr().err


def test_a_model_in_a_worker_takes_one_core():
    """Two LightGBM fits that each spin on both of two cores take a hundred times as long."""

    def threads(*_):
        from lightgbm import LGBMRegressor

        fitted = LGBMRegressor(n_estimators=1, verbose=-1).fit(np.eye(3), [1, 2, 3])
        return fitted.booster_.params["num_threads"], joblib.effective_n_jobs(-1)

    with Workers(2) as workers:
        assert list(workers.stream(threads, None, [1, 2], threads=False)) == [(1, 1)] * 2


def test_a_worker_that_dies_is_explained():
    with Workers(2) as workers, pytest.raises(LonscopeError, match="fewer jobs="):
        list(workers.stream(lambda code, _: os._exit(code), 1, [1, 2], threads=False))


def dying_once(objective, mark):
    """Make the first worker that scores its 40th subset kill itself."""
    values, client = objective.function, os.getpid()

    def score(subset):
        if os.getpid() != client and len(objective.calls) >= 40 and not mark.exists():
            mark.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return values(subset)

    objective.function = score
    return objective


@pytest.mark.parametrize("sampler", ["ils", "exhaustive"])
def test_a_cluster_gives_the_local_result_though_a_worker_is_killed(cluster, tmp_path, sampler):
    options = {"sampler": sampler, "runs": 8, "patience": 10}
    objective = dying_once(rugged(10, delay=0.001), tmp_path / "killed")
    batches = sample(objective, scheduler=cluster.scheduler_address, **options)
    assert (tmp_path / "killed").exists()
    assert plain(batches) == plain(sample(rugged(10), **options))


def test_a_cluster_runs_a_compiled_model(cluster):
    rows = np.random.default_rng(0).normal(size=(60, 9))
    objective = fitness.build(tables.read(rows[:, 1:], rows[:, :3].sum(axis=1)), Settings())
    options = {"sampler": "ils", "runs": 4, "patience": 5}
    local = plain(sample(objective, **options))
    assert plain(sample(objective, scheduler=cluster.scheduler_address, **options)) == local


def test_a_cluster_gives_the_local_selection(cluster):
    rows = np.random.default_rng(0).normal(size=(80, 5))
    objective = fitness.build(tables.read(rows[:, 1:], rows[:, :3].sum(axis=1)), Settings())
    local = select(objective, Settings(jobs=1))[1]
    tasks = cluster.scheduler.n_tasks
    shared = select(objective, Settings(scheduler=cluster.scheduler_address))[1]
    assert cluster.scheduler.n_tasks > tasks + 5
    assert shared.answer == local.answer
    assert shared.verdicts.equals(local.verdicts)


def of_block_or_die(mark, pids, *arguments):
    """The first worker to sum its 40th block kills both, so that no copy of a partition is left."""
    from distributed import get_worker

    worker = get_worker()
    worker.blocks = getattr(worker, "blocks", 0) + 1
    if worker.blocks >= 40 and not mark.exists():
        mark.touch()
        for pid in sorted(pids, key=os.getpid().__eq__):
            os.kill(pid, signal.SIGKILL)
    return remote._of_block(*arguments)


def test_workers_sum_their_own_rows_and_may_die_in_a_pass(
    cluster, small_blocks, tmp_path, monkeypatch
):
    random, sent, partition = np.random.default_rng(0), [], remote._partition
    frame = pd.DataFrame(random.normal(size=(500, 4)), columns=list("abcd"))
    frame["y"] = frame.a + frame.b**2 + random.logistic(size=500) > 1
    frame.to_parquet(file := tmp_path / "tall.parquet")
    small_blocks()
    local = lonscope.select(file, "y", cv=2, store=False, jobs=1)
    mark, cells = tmp_path / "killed", frame[list("abcd")].to_numpy()
    cluster.wait_for_workers(2)
    pids = [nanny.pid for nanny in cluster.workers.values()]
    monkeypatch.setattr(remote, "_partition", lambda *a: sent.append(a[-1]) or partition(*a))
    monkeypatch.setattr(remote, "_of_block", partial(of_block_or_die, mark, pids))
    submit, tasks = Partitions._submit, []
    monkeypatch.setattr(Partitions, "_submit", lambda *a: tasks.append(a[3:]) or submit(*a))
    shared = lonscope.select(file, "y", cv=2, store=False, scheduler=cluster.scheduler_address)
    assert mark.exists() and len(sent) < 12
    assert min(map(sent.count, range(4))) == 2
    assert len(tasks) > 100 and cells[0, :1].tobytes() not in pickle.dumps(tasks)
    assert shared.verdicts().equals(local.verdicts())


def test_a_partition_for_a_worker_that_has_just_gone_goes_to_another(cluster):
    with in_use(cluster.scheduler_address) as own:
        lists = chain([["tcp://127.0.0.1:1"]], repeat(own.workers()))  # A name, never dialled.
        own.workers = lambda: next(lists)
        sums = Partitions(own, 2, float).map(lambda held, k: sum(held) + k, [([0, 1], 5)])
        assert list(sums) == [6]


def test_a_dask_frame_is_computed_and_searched_on_the_users_own_cluster(cluster, small_blocks):
    from distributed import Client

    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(320, 3)), columns=list("aby"))
    frame["y"] += frame.a
    small_blocks()
    local, tasks = lonscope.select(frame, "y", cv=2, store=False), cluster.scheduler.n_tasks
    with Client(cluster) as client:
        lazy = dask.dataframe.from_pandas(frame, npartitions=3).persist()
        shared = lonscope.select(lazy, "y", cv=2, store=False)
        assert client.status == "running" and cluster.scheduler.n_tasks > tasks + 50
    assert shared.verdicts().equals(local.verdicts())


def test_a_cluster_without_workers_and_then_without_scheduler_is_explained(monkeypatch, caplog):
    from distributed import LocalCluster

    empty = LocalCluster(n_workers=0, **LOOPBACK)
    with empty, Workers(scheduler=empty.scheduler_address) as workers:
        said = []
        monkeypatch.setattr("lonscope.runtime.cluster._SILENT_SECONDS", 0.1)
        monkeypatch.setattr(
            "lonscope.runtime.cluster.say", lambda s: (said.append(s), empty.close())
        )
        monkeypatch.setattr(logging.getLogger("distributed.client"), "handlers", [caplog.handler])
        with pytest.raises(LonscopeError, match="could not do the work"):
            list(workers.stream(divmod, 1, [1, 2], threads=False))
    assert len(said) == 1 and "has no workers" in said[0]
    assert not [each for each in caplog.records if each.exc_info and each.name.endswith("client")]


def test_a_scheduler_that_does_not_answer_is_explained(monkeypatch):
    monkeypatch.setattr("lonscope.runtime.cluster._CONNECT_SECONDS", 0.3)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        port = silent.getsockname()[1]
        for address in (f"tcp://127.0.0.1:{port}", f"nonsense://127.0.0.1:{port}"):
            with pytest.raises(InputError, match="No Dask scheduler answers"):
                sample(rugged(3), scheduler=address)
        monkeypatch.setitem(sys.modules, "distributed", None)
        with pytest.raises(InputError, match="dask extra"):
            sample(rugged(3), scheduler=f"tcp://127.0.0.1:{port}")

"""Scoring every subset, in blocks that are short enough to stop, save and share out."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from pathlib import Path

import numpy as np

from lonscope.errors import InputError
from lonscope.fitness.objective import FAILED, Objective
from lonscope.runtime.budget import Budget, duration, probe
from lonscope.runtime.parallel import Workers
from lonscope.runtime.progress import bar
from lonscope.samplers.exhaustive.lattices import Lattice
from lonscope.samplers.store import Store, prepare
from lonscope.spelling import option

_UNKNOWN = FAILED - 1
_BLOCK_SECONDS = 0.25
#: Blocks grow until one takes this long, so that the cost of starting one does not count.
_TIMED_SECONDS = 0.01

Block = tuple[int, int]


def score_all(
    objective: Objective,
    lattice: Lattice,
    workers: Workers,
    path: Path | None,
    budget: Budget,
) -> np.ndarray:
    """The level of every subset, by number."""
    with ExitStack() as stack:
        store = stack.enter_context(closing(Store(prepare(path)))) if path else None
        levels = _known(lattice, store)

        def record(start: int, scored: np.ndarray) -> None:
            levels[start : start + len(scored)] = scored
            if store:
                store.add_block(start, scored)

        least = objective.least_block if len(levels) >= objective.least_block else 1
        cost = _cost(levels, least, lambda block: record(*_score((objective, lattice), block)))
        left = int(np.count_nonzero(levels == _UNKNOWN))
        workers = budget.workers_for(left * cost, workers, objective.releases_gil)
        cores = workers.cores()
        _check_time(left, left * cost / cores, budget)

        most = min(_BLOCK_SECONDS / cost, max(left / (4 * cores), _TIMED_SECONDS / cost))
        blocks = _unknown_blocks(levels, 1 << max(least, int(most)).bit_length() - 1)
        stream = workers.stream(
            _score, (objective, lattice), blocks, threads=objective.releases_gil
        )
        stack.enter_context(closing(stream))
        with bar("Scoring", len(levels), "score", initial=len(levels) - left) as progress:
            for start, scored in stream:
                record(start, scored)
                progress.update(len(scored))
    return levels


def saved_levels(lattice: Lattice, path: Path) -> np.ndarray | None:
    """What ``score_all`` found, if this file still holds all of it."""
    if not path.exists():
        return None
    with closing(Store(prepare(path))) as store:
        levels = _known(lattice, store)
    return None if (levels == _UNKNOWN).any() else levels


def _known(lattice: Lattice, store: Store | None) -> np.ndarray:
    levels = np.full(lattice.count, _UNKNOWN)
    for start, saved in store.blocks() if store else ():
        levels[start : start + len(saved)] = saved
    return levels


def _score(shared: tuple[Objective, Lattice], block: Block) -> tuple[int, np.ndarray]:
    objective, lattice = shared
    return block[0], objective.levels(lattice.score(objective, *block))


def _unknown_blocks(levels: np.ndarray, length: int) -> Iterator[Block]:
    """Aligned blocks, of this length where they can be, that cover just the unknown subsets."""

    def within(start: int, length: int) -> Iterator[Block]:
        unknown = np.count_nonzero(levels[start : start + length] == _UNKNOWN)
        if unknown == length:
            yield start, start + length
        elif unknown:
            yield from within(start, length // 2)
            yield from within(start + length // 2, length // 2)

    for start in range(0, len(levels), length):
        yield from within(start, length)


def _cost(levels: np.ndarray, length: int, score: Callable[[Block], object]) -> float:
    """Seconds per subset, from unknown blocks of this length or more, from all over the space."""
    random = np.random.default_rng(0)
    cost = _TIMED_SECONDS
    while True:
        whole = levels[: len(levels) // length * length].reshape(-1, length)
        starts = length * np.flatnonzero((whole == _UNKNOWN).all(axis=1))
        if not len(starts):
            return cost
        drawn = random.choice(starts, min(4, len(starts)), replace=False).tolist()
        seconds = probe(score, [(start, start + length) for start in drawn])
        cost = max(seconds / length, 1e-9)
        length *= 16
        if seconds > _TIMED_SECONDS or length * 32 > len(levels):
            return cost


def _check_time(left: int, seconds: float, budget: Budget) -> None:
    if seconds > budget.seconds:
        raise InputError(
            f"Scoring {left:,} subsets would take about {duration(seconds)}, and the time limit "
            f"leaves the search {duration(budget.seconds)}. Part of an enumeration is no network. "
            f"Use {option('sampler', 'ils')}, which can stop at any time, or raise "
            f"{option('time_limit')}."
        )
    budget.announce(f"{left:,} subsets", seconds)

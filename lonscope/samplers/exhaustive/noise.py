"""Which optima of a noisy table are luck."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.special import stdtrit

from lonscope.fitness.evaluated import EvaluatedObjective
from lonscope.fitness.objective import FAILED
from lonscope.samplers.exhaustive.grid import Grid

RESAMPLES = 1000
#: So many neighbours are resampled at a time.
_CHUNK = 2**12


def neighbours(grid: Grid, numbers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each evaluated neighbour of these configurations: its owner's position, and itself."""
    parts = [(first, reached.tocoo().coords) for first, reached in grid.around(numbers)]
    owners = np.concatenate([first + rows for first, (rows, _) in parts])
    others = np.concatenate([columns for _, (_, columns) in parts])
    is_other = others != numbers[owners]
    return owners[is_other], others[is_other]


def stays(table: EvaluatedObjective, grid: Grid, optima: np.ndarray, seed: int) -> np.ndarray:
    """Return the share of resamples in which no neighbour beats each optimum; NaN if it has none.

    A resample adds a normal error to every value, with the variances and the covariances that the
    rows or the folds show: the multiplier bootstrap.
    """
    owners, others = _scored_neighbours(table, grid, optima)
    found, starts = np.full(len(optima), np.nan), np.flatnonzero(np.diff(owners, prepend=-1))
    places = np.arange(len(owners)) - starts.repeat(np.diff(starts, append=len(owners)))
    random, folds = np.random.default_rng(seed), table.by_fold.shape[1]
    # Each optimum's share is a question of its own, so all can use the same draws.
    of_folds, (of_optimum, *_), of_others = (
        random.standard_normal((rows, RESAMPLES)) for rows in (folds, 1, places.max(initial=0) + 1)
    )
    levels = table.all_levels
    for own in np.split(starts, np.flatnonzero(np.diff(starts // _CHUNK)) + 1)[: len(starts)]:
        span = slice(own[0], owners.searchsorted(owners[own[-1]], "right"))
        here, there = optima[owners[span]], others[span]
        leads = (table.by_fold[there] - table.by_fold[here]) @ of_folds
        if not folds:
            leads += table.own[there, None] * of_others[places[span]]
            leads -= table.own[here, None] * of_optimum
        gaps = (table.values[here] - table.values[there]) * (levels[here] != levels[there])
        is_beaten = np.logical_or.reduceat(leads > gaps[:, None], own - own[0])
        found[owners[own]] = 1 - is_beaten.mean(axis=1)
    return found


def margins(
    table: EvaluatedObjective, grid: Grid, optima: np.ndarray, error_rate: float
) -> np.ndarray:
    """Return the lead by which each optimum is clearly above another configuration.

    Luck may have made any configuration an optimum, so Student's test is corrected for all pairs,
    by Bonferroni. One difference's error rests on too few rows or folds. So it is pooled over an
    optimum's neighbours, and raised to what is pooled over those of all optima.
    """
    owners, others = _scored_neighbours(table, grid, optima)
    squares = table.errors_between(optima[owners], others) ** 2
    counts = np.maximum(np.bincount(owners, minlength=len(optima)), 1)
    variances = np.bincount(owners, squares, len(optima)) / counts
    freedom = max(table.freedom[np.unique(others)].sum(), 1)
    quantile = -stdtrit(freedom, error_rate / (grid.count * (grid.count - 1)))
    return quantile * np.sqrt(np.maximum(variances, variances.mean()))


def merged(
    table: EvaluatedObjective, grid: Grid, optima: np.ndarray, ends: np.ndarray, error_rate: float
) -> np.ndarray:
    """Return the position of the optimum that each is merged into, which may be its own.

    The best way from an optimum to a better one has a lowest point, its pass. If the optimum is not
    clearly above that, it joins what lies across the pass. This is clustering by persistence
    (Chazal, Guibas, Oudot and Skraba 2013).
    """
    count, values = len(optima), table.values
    leads = margins(table, grid, optima, error_rate)
    order = np.lexsort((np.arange(count), -table.all_levels[optima])).argsort()
    parents = np.arange(count)

    def root(optimum: int) -> int:
        while parents[optimum] != optimum:
            parents[optimum] = parents[parents[optimum]]
            optimum = parents[optimum]
        return optimum

    for first, second, lowest in _passes(table, grid, ends, count):
        better, worse = sorted((root(first), root(second)), key=order.__getitem__)
        is_level = table.all_levels[optima[worse]] == table.all_levels[lowest]
        if is_level or values[optima[worse]] - values[lowest] <= leads[worse]:
            parents[worse] = better
    return np.array(list(map(root, range(count))))


def _passes(table: EvaluatedObjective, grid: Grid, ends: np.ndarray, count: int) -> list[list[int]]:
    """The highest passes that join all basins, highest first: two basins, and the lowest point."""
    levels = table.all_levels
    falling = np.argsort(-levels, kind="stable")
    depths, tree = falling.argsort() + 1, sparse.csr_array((count, count))
    for pairs in grid.pairs():
        pairs = pairs[:, (ends[pairs[0]] != ends[pairs[1]]) & (levels[pairs] != FAILED).all(axis=0)]
        known = tree.tocoo()
        joined = np.sort(np.hstack([ends[pairs], known.coords]), axis=0).astype(np.int64)
        lows = np.append(depths[pairs].max(axis=0), known.data)
        order = lows.argsort(kind="stable")
        firsts = order[np.unique((joined[0] * count + joined[1])[order], return_index=True)[1]]
        links = sparse.csr_array((lows[firsts], joined[:, firsts].astype(np.int32)), (count, count))
        tree = minimum_spanning_tree(links)
    found = sparse.coo_array(tree)
    order = found.data.argsort(kind="stable")
    return np.column_stack([*found.coords, falling[found.data.astype(int) - 1]])[order].tolist()


def _scored_neighbours(
    table: EvaluatedObjective, grid: Grid, optima: np.ndarray
) -> tuple[np.ndarray, ...]:
    owners, others = neighbours(grid, optima)
    is_scored = table.all_levels[others] != FAILED
    return owners[is_scored], others[is_scored]

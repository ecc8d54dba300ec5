"""The compiled votes of the k nearest neighbours, for one subset or for a block of them.

A squared distance is summed in increasing feature order, so that both kernels see the same ties.
Every training row that is as near as the k-th votes.
"""

import numpy as np

from lonscope.fitness.compiling import kernel
from lonscope.fitness.formulas import of_confusion
from lonscope.fitness.knn.points import CATEGORY, NUMBER, Points
from lonscope.fitness.lanes import (
    LANES,
    add,
    any_at_most,
    at_most,
    larger,
    load,
    smaller,
    spread,
    store,
    sums,
    times,
)

#: The subsets that differ in this many last features are voted on together, one in each lane.
_TAIL = LANES.bit_length() - 1
#: Each lane's subset of them. The first feature is a lane's lowest bit, but a subset's highest.
_SUBSETS = np.array([int(f"{lane:0{_TAIL}b}"[::-1], 2) for lane in range(LANES)])
#: Covers the rounding of a sum taken in another order.
_SLACK = 1 + 1e-12


@kernel
def vote(points: Points, columns: np.ndarray) -> np.ndarray:
    """Test rows by outputs: the votes for each class, or the neighbours' sum and number."""
    n_train = len(points.outputs)
    votes = np.zeros((len(points.test), points.n_outputs))
    distances, minima, nearest = np.empty(n_train), np.empty(2 * LANES), np.empty(points.k)
    near = np.empty(n_train, np.int64)
    for row in range(len(votes)):
        _measure(points, row, columns, distances)
        bound = _bound(distances, minima, points.k)
        nearest[:] = np.inf
        count = 0
        for lane in range(LANES):
            if minima[lane] <= bound:
                for other in range(lane, n_train, LANES):
                    near[count] = other
                    count += distances[other] <= bound
        for other in near[:count]:
            _insert(nearest, distances[other])
        for other in near[:count]:
            if distances[other] <= nearest[-1]:
                votes[row, points.outputs[other]] += points.amounts[other]
                votes[row, -1] += points.is_regression
    return votes


@kernel
def vote_block(points: Points, fixed: np.ndarray, truth: np.ndarray, tallies: np.ndarray) -> None:
    """Vote for each subset of the last features, joined to the ``fixed`` columns before them.

    ``tallies`` is zeroed, and has an item for each such subset: a confusion matrix if ``truth``
    has the test rows' classes, and what ``vote`` returns if it is empty.
    """
    n_features, n_train = points.train.shape
    n_middle = round(np.log2(len(tallies))) - _TAIL
    terms, heads = np.empty((n_middle + _TAIL, n_train)), np.empty((n_middle + 1, n_train))
    tail, whole, near = np.empty(n_train), np.empty(n_train), np.empty(n_train, np.int64)
    minima, ranks = np.empty(2 * LANES), np.empty((points.k, LANES))
    distances, votes = np.empty((n_train, LANES)), np.empty((points.n_outputs, LANES))
    for row in range(len(points.test)):
        _measure(points, row, fixed, heads[0])
        terms[:] = 0
        for free in range(len(terms)):
            _add_feature(points, row, n_features - len(terms) + free, terms[free])
        for other in range(n_train):
            tail[other] = 0
            for free in range(_TAIL):
                tail[other] += terms[n_middle + free, other]
        depth = 0
        for middle in range(2**n_middle):
            if middle:
                # Counting up drops the trailing features and adds one: a depth-first walk.
                dropped = 0
                while not middle >> dropped & 1:
                    dropped += 1
                depth += 1 - dropped
                _sum(heads[depth - 1], terms[n_middle - 1 - dropped], heads[depth])
            # No lane's k-th distance exceeds that with the whole tail, and the tail only adds.
            _sum(heads[depth], tail, whole)
            count = _within(heads[depth], _bound(whole, minima, points.k) * _SLACK, near)
            count = _rank_lanes(heads[depth], terms[n_middle:], near[:count], distances, ranks)
            _vote_lanes(points, near[:count], distances, ranks, votes)
            _tally(votes, row, truth, tallies[middle * LANES :])


@kernel
def measure_block(code: int, confusions: np.ndarray) -> np.ndarray:
    scores = np.empty(len(confusions))
    for subset in range(len(scores)):
        scores[subset] = of_confusion(code, confusions[subset])
    return scores


@kernel
def _measure(points: Points, row: int, columns: np.ndarray, distances: np.ndarray) -> None:
    """The squared distance from a test row to each training row."""
    train, test, weights, kinds = points.train, points.test, points.weights, points.kinds
    distances[:] = 0
    done = 0
    while done < len(columns):
        if done + 3 <= len(columns):
            a, b, c = columns[done], columns[done + 1], columns[done + 2]
            # Three numbers a pass, as loading and storing the sums is what takes the time.
            if kinds[a] == kinds[b] == kinds[c] == NUMBER:
                x, y, z = test[row, a], test[row, b], test[row, c]
                u, v, w = weights[a], weights[b], weights[c]
                for other in range(len(distances)):
                    total = distances[other] + u * (x - train[a, other]) ** 2
                    total += v * (y - train[b, other]) ** 2
                    distances[other] = total + w * (z - train[c, other]) ** 2
                done += 3
                continue
        _add_feature(points, row, columns[done], distances)
        done += 1


@kernel
def _add_feature(points: Points, row: int, column: int, distances: np.ndarray) -> None:
    train, value, weight = points.train, points.test[row, column], points.weights[column]
    if points.kinds[column] == NUMBER:
        for other in range(len(distances)):
            distances[other] += weight * (value - train[column, other]) ** 2
    elif points.kinds[column] == CATEGORY:
        for other in range(len(distances)):
            distances[other] += weight if value != train[column, other] else 0.0
    else:
        low, width = points.lows[row, column], points.widths[row, column]
        value = (value - low) / width
        for other in range(len(distances)):
            distances[other] += _weka_difference(value, (train[column, other] - low) / width) ** 2


@kernel
def _weka_difference(first: float, second: float) -> float:
    """A missing value is as far from the other as the range allows."""
    present = second if np.isnan(first) else first
    farthest = 1.0 if np.isnan(present) else 1 - present if present < 0.5 else present
    return farthest if np.isnan(first - second) else first - second


@kernel
def _sum(first: np.ndarray, second: np.ndarray, out: np.ndarray) -> None:
    for other in range(len(out)):
        out[other] = first[other] + second[other]


@kernel
def _bound(distances: np.ndarray, minima: np.ndarray, k: int) -> float:
    """At least the k-th smallest distance: the k-th smallest of each lane's minimum.

    These are left in the first half of ``minima``, and their ranks in the second.
    """
    rounds, least = len(distances) // LANES, spread(np.inf)
    for run in range(rounds):
        least = smaller(load(distances, run), least)
    store(minima, 0, least)
    for lane in range(len(distances) - rounds * LANES):
        minima[lane] = min(minima[lane], distances[rounds * LANES + lane])
    least, no_larger = load(minima, 0), spread(0.0)
    for lane in range(LANES):
        no_larger = add(no_larger, at_most(spread(minima[lane]), least))
    store(minima, 1, no_larger)
    bound = np.inf
    for lane in range(LANES):
        bound = min(bound, minima[lane] if minima[LANES + lane] >= k else np.inf)
    return bound


@kernel
def _insert(nearest: np.ndarray, distance: float) -> None:
    """Keep the smallest distances in order."""
    for rank in range(len(nearest)):
        nearest[rank], distance = min(nearest[rank], distance), max(nearest[rank], distance)


@kernel
def _within(distances: np.ndarray, bound: float, near: np.ndarray) -> int:
    count = 0
    for other in range(len(distances)):
        near[np.uint64(count)] = other
        count += distances[other] <= bound
    return count


@kernel
def _rank_lanes(
    head: np.ndarray, terms: np.ndarray, near: np.ndarray, distances: np.ndarray, ranks: np.ndarray
) -> int:
    """Put in ``ranks`` each lane's k smallest distances to the rows in ``near``.

    The rows that may be a neighbour in some lane move to the front of ``near``, with their
    ``distances``, and their number is returned.
    """
    ranks[:] = np.inf
    count = 0
    for candidate in range(len(near)):
        other = np.uint64(near[candidate])
        tail = terms[0, other], terms[1, other], terms[2, other], terms[3, other], terms[4, other]
        distance = sums(head[other], tail)
        if any_at_most(distance, load(ranks, len(ranks) - 1)):
            near[count] = other
            store(distances, count, distance)
            count += 1
            for rank in range(len(ranks)):
                held = load(ranks, rank)
                store(ranks, rank, smaller(held, distance))
                distance = larger(held, distance)
    return count


@kernel
def _vote_lanes(
    points: Points, near: np.ndarray, distances: np.ndarray, ranks: np.ndarray, votes: np.ndarray
) -> None:
    votes[:] = 0
    for position in range(len(near)):
        output, amount = points.outputs[near[position]], points.amounts[near[position]]
        is_neighbour = at_most(load(distances, position), load(ranks, len(ranks) - 1))
        store(votes, output, add(load(votes, output), times(is_neighbour, spread(amount))))
        if points.is_regression:
            store(votes, 1, add(load(votes, 1), is_neighbour))


@kernel
def _tally(votes: np.ndarray, row: int, truth: np.ndarray, tallies: np.ndarray) -> None:
    if not len(truth):
        for lane in range(LANES):
            for output in range(len(votes)):
                tallies[_SUBSETS[lane], row, output] = votes[output, lane]
        return
    most, chosen = spread(-1.0), spread(0.0)
    for label in range(len(votes)):
        # Labels only grow, so the last class to beat all before it is the first with most votes.
        wins = at_most(add(most, spread(1.0)), load(votes, label))
        most, chosen = larger(most, load(votes, label)), larger(chosen, times(wins, spread(label)))
    store(votes, 0, chosen)
    for lane in range(LANES):
        tallies[_SUBSETS[lane], truth[row], int(votes[0, lane])] += 1

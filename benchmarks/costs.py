"""Whether ``select`` finds the cheapest good subset, and what panels add to its time.

The narrow tables are real or planted, with costs and panels drawn at random. The cheapest good
subset is found by scoring every subset that costs less than the recommended one.
"""

import itertools
import warnings
from functools import partial

import numpy as np
from joblib import Parallel, delayed

from benchmarks import answers, planted, real
from benchmarks.timing import compare, cpu_seconds
from lonscope.selection.threads import one_thread

#: Lower seeds were used to develop the method.
FIRST_SEED = 2000
NARROW = ("Boston", "Carseats", "concrete", "HMDA", "Hitters", "OJ", "SaratogaHouses", "wage2")


def panels_of(names, random, size):
    """Panels of about so many columns each, whose costs lie between 1 and 100."""
    groups = np.array_split(random.permutation(list(names)), len(names) // size)
    costs = np.rint(10 ** random.uniform(0, 2, len(groups)))
    return {
        f"panel {number}": {"features": group.tolist(), "cost": cost}
        for number, (group, cost) in enumerate(zip(groups, costs.tolist(), strict=True))
    }


def priced_table(seed, columns=10):
    """So many columns of a table, its target, and panels for half of them or else for each."""
    random = np.random.default_rng(seed)
    if seed % 2:
        table = planted.planted(random.choice(planted.KINDS), seed, 500, columns)
        X, y = table.X, table.y
    else:
        name = random.choice(NARROW)
        X, y = real.load(*next(table for table in real.DEVELOPMENT if table[1] == name))
    X = X[random.permutation(list(X))[:columns]]
    if seed % 4 < 2:
        return X, y, {"panels": panels_of(X.columns, random, 2)}
    costs = np.rint(10 ** random.uniform(0, 2, X.shape[1])).tolist()
    return X, y, {"costs": dict(zip(X, costs, strict=True))}


def cheapest_and_least(X, y, options):
    """The recommended subset's cost, and the least of any within the tolerance of the best."""
    with warnings.catch_warnings(action="ignore"), one_thread():
        answer, findings = answers.selected(X, y, jobs=1, **options)
        assert not (faults := answers.violations(answer, findings)), faults
        (least,) = answer.criterion.best - answer.criterion.tolerance
        cost = answer.selection.costs.total
        features = range(X.shape[1])
        every = (frozenset(s) for size in features for s in itertools.combinations(features, size))
        cheaper = sorted((each for each in every if cost(each) < cost(answer.subset)), key=cost)
        good = (each for each in cheaper if answer.scores.score(each) >= least)
        return cost(answer.subset), cost(next(good, answer.subset))


def main():
    tables = map(priced_table, range(FIRST_SEED, FIRST_SEED + 100))
    found = Parallel(2)(delayed(cheapest_and_least)(*table) for table in tables)
    missed = [f"{ours:g} for {least:g}" for ours, least in found if ours > least]
    print(f"The cheapest in {len(found) - len(missed)} of {len(found)}. Missed: {missed}")
    X, y = real.load(*real.DEVELOPMENT[0])
    panels = panels_of(X.columns, np.random.default_rng(FIRST_SEED), 5)
    plain, priced = (
        cpu_seconds(partial(answers.selected, X, y, jobs=1, panels=each), repeats=2)
        for each in (None, panels)
    )
    compare(f"Ames with {len(panels)} panels", priced, "without", plain)


if __name__ == "__main__":
    main()

"""``related`` beside Boruta: which columns bear on the target at all, and in what time.

The tables are ``make_classification``'s: five columns that act together, fifteen mixtures of them,
and noise. lonscope's time is its whole answer's.
"""

import time
import warnings

import numpy as np
import pandas as pd
from boruta import BorutaPy
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier

from lonscope import LONSelector
from lonscope.selection.threads import one_thread

#: Lower seeds were used to develop the method.
FIRST_SEED = 1000
#: Rows, columns and clusters in each class. The last is the shape of Madelon (Guyon 2003).
SHAPES = [(500, 100, 2), (1000, 200, 4), (2000, 500, 16)]
RELEVANT = 20


def by_lonscope(X, y):
    return LONSelector("additive").fit(X, y).verdicts_.related.to_numpy()


def by_boruta(X, y):
    """As its manual advises."""
    forest = RandomForestClassifier(max_depth=5, class_weight="balanced")
    return BorutaPy(forest, n_estimators="auto", random_state=0).fit(X, y).support_


def graded(shape, seed, methods):
    rows, columns, clusters = shape
    kinds = {"n_informative": 5, "n_redundant": RELEVANT - 5, "n_clusters_per_class": clusters}
    X, y = make_classification(rows, columns, shuffle=False, random_state=seed, **kinds)
    order = np.random.default_rng(seed).permutation(rows)
    for method in methods:
        with warnings.catch_warnings(action="ignore"), one_thread():
            started, found = time.process_time(), method(X[order], y[order])
        yield {
            "shape": shape,
            "method": method.__name__.removeprefix("by_"),
            "relevant found": found[:RELEVANT].sum(),
            "noise found": found[RELEVANT:].sum(),
            "seconds": time.process_time() - started,
        }


def main(first=FIRST_SEED, tables=1, methods=(by_lonscope, by_boruta)):
    seeds = range(first, first + tables)
    rows = [row for shape in SHAPES for seed in seeds for row in graded(shape, seed, methods)]
    print(pd.DataFrame(rows).groupby(["shape", "method"]).mean().round(1).to_string())


if __name__ == "__main__":
    main()

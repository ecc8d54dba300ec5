"""The CPU time of a whole ``LONSelector.fit``, beside a peer, a plain baseline and its limit.

The limit is the part of that time in which the table is read and matrices are multiplied. RFECV
wraps LightGBM, and the peers have their defaults. All tables but churn and Ames are generated.
"""

import pickle
import sys
import warnings
from functools import partial

import abess
from sklearn.datasets import load_wine, make_classification, make_regression
from sklearn.linear_model import LassoCV
from threadpoolctl import threadpool_limits

import lonscope
from benchmarks import peers, real
from benchmarks.limit import limit
from benchmarks.timing import compare, cpu_seconds
from lonscope import LONSelector


def cpu(work, *table):
    return cpu_seconds(partial(work, *table), repeats=1)


def row(name, table, peer, work):
    X, y = table
    theirs, baseline = cpu(work, X, y), cpu(peers.booster(y).fit, X, y)
    with limit() as least:
        ours = cpu(LONSelector("additive", n_jobs=1).fit, X, y)
    compare(name, ours, peer, theirs)
    compare(name, ours, "one LightGBM fit", baseline)
    compare(name, ours, "its limit", sum(least))


def classes(rows, columns, **options):
    options = {"n_informative": 10, "n_redundant": 5, "random_state": 0} | options
    return make_classification(rows, columns, **options)


def narrow():
    row("5,000 by 25", classes(5000, 25), "RFECV", peers.rfecv)


def churn():
    row("churn", table := real.load("modeldata", "mlc_churn", "churn"), "RFECV", peers.rfecv)
    seconds = cpu(LONSelector(peers.booster(table[1]), n_jobs=1).fit, *table)
    print(f"With LightGBM as the model: {seconds:.1f} s", flush=True)


def question():
    """The study has lost its rows, as one that is loaded has."""
    (X, y), made = real.load("modeldata", "ames", "Sale_Price"), []
    whole = cpu(lambda: made.append(lonscope.select(X, y, jobs=1, store=False)))
    bare = pickle.loads(pickle.dumps(made.pop()))
    asked = cpu(partial(bare.best, exclude="Gr_Liv_Area", data=(X, y)))
    compare("Ames, best without its strongest feature", asked, "select", whole)


def wide():
    table = make_regression(200, 5000, n_informative=10, noise=30, random_state=0)
    row("200 by 5,000, values", table, "LassoCV", LassoCV().fit)


def ten():
    table = classes(2000, 30, n_informative=8, n_redundant=4, n_classes=10, n_clusters_per_class=1)
    row("2,000 by 30, ten classes", table, "RFECV", peers.rfecv)


def tall():
    row("100,000 by 100", classes(100_000, 100), "abess", abess.LogisticRegression().fit)


def main():
    parts = {part.__name__: part for part in (narrow, churn, question, wide, ten, tall)}
    X, y = load_wine(return_X_y=True)
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        for target in (y, y > 0, X[:, 0]):
            lonscope.select(X[:, 1:4], target, store=False)  # compiles the kernels, or loads them
            LONSelector("additive").fit(X[:, 1:4], target)
        for name in sys.argv[1:] or parts:
            parts[name]()


if __name__ == "__main__":
    main()

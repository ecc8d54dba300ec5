"""The CPU time of a whole ``LONSelector.fit``, beside a peer and one fit of a booster.

RFECV wraps LightGBM, and the peers have their defaults. All tables but churn are generated.
lonscope learns the two tall ones from a sample of their rows, and scores all of them.
"""

import resource
import sys
import warnings
from functools import partial

import abess
from sklearn.datasets import load_wine, make_classification, make_regression
from sklearn.linear_model import LassoCV
from threadpoolctl import threadpool_limits

from benchmarks import peers, real
from benchmarks.timing import compare, cpu_seconds
from lonscope import LONSelector


def cpu(work, *table):
    return cpu_seconds(partial(work, *table), repeats=1)


def row(name, table, peer, work, boosted=False):
    X, y = table
    theirs, baseline = cpu(work, X, y), cpu(peers.booster(y).fit, X, y)
    for model in ["additive", peers.booster(y)][: 1 + boosted]:
        ours = cpu(LONSelector(model).fit, X, y)
        label = f"{name}, {model if model == 'additive' else 'LightGBM'}"
        compare(label, ours, peer, theirs)
        compare(label, ours, "one LightGBM fit", baseline)


def classes(rows, columns, **options):
    options = {"n_informative": 10, "n_redundant": 5, "random_state": 0} | options
    return make_classification(rows, columns, **options)


def churn():
    row("churn", real.load("modeldata", "mlc_churn", "churn"), "RFECV", peers.rfecv, boosted=True)


def wide():
    table = make_regression(200, 5000, n_informative=10, noise=30, random_state=0)
    row("200 by 5,000, values", table, "LassoCV", LassoCV().fit)


def ten():
    table = classes(2000, 30, n_informative=8, n_redundant=4, n_classes=10, n_clusters_per_class=1)
    row("2,000 by 30, ten classes", table, "RFECV", peers.rfecv)


def tall():
    row("100,000 by 100", classes(100_000, 100), "abess", abess.LogisticRegression().fit)


def million():
    seconds = cpu(LONSelector("additive").fit, *classes(1_000_000, 100))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
    print(f"1,000,000 by 100: {seconds:.0f} s, and {peak:.1f} GB at the peak", flush=True)


def main():
    parts = {part.__name__: part for part in (churn, wide, ten, tall, million)}
    X, y = load_wine(return_X_y=True)
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        for target in (y, y > 0, X[:, 0]):
            LONSelector("additive").fit(X[:, 1:4], target)  # compiles the kernels, or loads them
        for name in sys.argv[1:] or parts:
            parts[name]()


if __name__ == "__main__":
    main()

"""The recommended model's score on rows that no selector saw, beside peers, on real tables.

Each table is cut into four, and each quarter is scored (ROC AUC or R²) by what the rest chose.
"""

import warnings

import pandas as pd
from joblib import Parallel, delayed
from sklearn.model_selection import KFold

from benchmarks import peers, real
from lonscope import LONSelector, fitness, tables
from lonscope.settings import Settings


def ours(train, test):
    selector = LONSelector("additive", task=_task(train[1])).fit(*train)
    X, y = pd.concat([train[0], test[0]]), [*train[1], *test[1]]
    dataset = tables.read(X.loc[:, selector.support_], y, as_is=True, task=_task(train[1]))
    fold = range(len(train[1])), range(len(train[1]), len(y))
    objective = fitness.build(dataset, Settings(cv=[fold]).for_selection(dataset.task))
    size = len(dataset.features)
    return objective.score(2**size - 1), size, selector.expected_score_


METHODS = {
    "linear": peers.linear,
    "boosted": peers.boosted,
    "lonscope": ours,
    "lasso": peers.lasso,
    "abess": peers.best_subset,
    "RFECV": peers.eliminated,
    "Boruta": peers.boruta,
}


def measured(table, method):
    X, y = real.load(*table)
    with warnings.catch_warnings(action="ignore"):
        found = pd.DataFrame(
            METHODS[method]((X.iloc[train], y[train]), (X.iloc[test], y[test]))
            for train, test in KFold(4, shuffle=True, random_state=0).split(X)
        ).mean(skipna=False)
    shown = {"score": found[0], "share": found[1] / X.shape[1], "expected": found.get(2)}
    return {"table": table[1], "method": method, **shown}


def report(rows):
    found = pd.DataFrame(rows).pivot(index="table", columns="method")
    best = found.score[["linear", "boosted"]].max(axis=1)
    gaps = found.score.sub(best, axis=0)
    print(gaps.assign(best=best, share=found.share.lonscope).astype(float).round(3).to_string())
    for name, listed in (("development", real.DEVELOPMENT), ("unseen", real.UNSEEN)):
        part = [table[1] for table in listed]
        summary = {
            "against the better model": gaps.loc[part].mean(),
            "share of the columns": found.share.loc[part].mean(),
            "tables ahead of lonscope": gaps.loc[part].gt(gaps.lonscope[part], axis=0).sum(),
            "expected less reached": (found.expected - found.score).loc[part].mean(),
        }
        print(f"\n{name}\n{pd.DataFrame(summary).astype(float).round(4).to_string()}")


def _task(y):
    return "classification" if peers.has_classes(y) else "regression"


def main():
    calls = [(table, method) for table in real.DEVELOPMENT + real.UNSEEN for method in METHODS]
    report(Parallel(2)(delayed(measured)(*call) for call in calls))


if __name__ == "__main__":
    main()

"""The recommended model's score on rows that no selector saw, beside peers, on real tables.

Each table is cut into four, and each quarter is scored (ROC AUC or R²) by what the rest chose.
"""

import warnings

import pandas as pd
from joblib import Parallel, delayed
from sklearn.model_selection import KFold

from benchmarks import peers, real
from lonscope import LONSelector, fitness, settings, tables
from lonscope.settings import Settings


def reached(selector, train, test):
    """The score on the test rows of the model that a selector chose on the training rows."""
    X, y = pd.concat([train[0], test[0]]), [*train[1], *test[1]]
    # The peers keep copied rows, and so does release 2, which has no guards.
    trust = {"trust": ["copies"]} if hasattr(settings, "GUARDS") else {}
    dataset = tables.read(X, y, as_is=True, task=task_of(train[1]), **trust)
    fold = range(len(train[1])), range(len(train[1]), len(y))
    objective = fitness.build(dataset, Settings(cv=[fold]).for_selection(dataset.task))
    return objective.score(int("".join("01"[bit] for bit in selector.support_.tolist()), 2))


def ours(train, test):
    selector = LONSelector("additive", task=task_of(train[1])).fit(*train)
    return reached(selector, train, test), selector.support_.sum()


METHODS = {
    "linear": peers.linear,
    "boosted": peers.boosted,
    "lonscope": ours,
    "lasso": peers.lasso,
    "abess": peers.best_subset,
    "RFECV": peers.eliminated,
    "Boruta": peers.boruta,
}


def quarters(table):
    """For each quarter of the rows: the columns and target of the rest, and its own."""
    X, y = real.load(*table)
    for parts in KFold(4, shuffle=True, random_state=0).split(X):
        yield [(X.iloc[rows], y[rows]) for rows in parts]


def measured(table, method):
    with warnings.catch_warnings(action="ignore"):
        found = pd.DataFrame(METHODS[method](*parts) for parts in quarters(table))
    score, size = found.mean(skipna=False)
    share = size / real.load(*table)[0].shape[1]
    return {"table": table[1], "method": method, "score": score, "share": share}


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
        }
        print(f"\n{name}\n{pd.DataFrame(summary).astype(float).round(4).to_string()}")


def task_of(y):
    return "classification" if peers.has_classes(y) else "regression"


def main():
    calls = [(table, method) for table in real.DEVELOPMENT + real.UNSEEN for method in METHODS]
    report(Parallel(2)(delayed(measured)(*call) for call in calls))


if __name__ == "__main__":
    main()

"""Credible sets beside SuSiE's, with causes planted in real genotypes.

Each table has one to three causes among 1,002 markers of 574 people, which explain from a twentieth
to two fifths of the variance, as in Wang and others (2020). SuSiE fits only straight lines to
values, so the other two kinds of target have no peer.
"""

import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pysusie
from joblib import Parallel, delayed

from lonscope import LONSelector
from lonscope.selection.threads import one_thread

GENOTYPES = Path(__file__).parents[2] / "shared" / "tables" / "genotypes.npz"
#: Lower seeds were used to develop the method.
FIRST_SEED = 1000
TABLES = {"values": 200, "classes": 50, "curves": 50}


def planted(X, kind, seed):
    """The causes and the target. In a curve, one copy of a marker counts, and two do not."""
    random = np.random.default_rng(seed)
    causes = random.choice(np.flatnonzero(X.std(axis=0) > 0.2), random.integers(1, 4), False)
    effects = (X[:, causes] == 1 if kind == "curves" else X[:, causes]).astype(float)
    signal = effects @ (random.normal(0, 0.6, len(causes)) / effects.std(axis=0))
    share = random.choice([0.05, 0.1, 0.2, 0.4])
    y = signal + random.normal(0, signal.std() * (1 / share - 1) ** 0.5, len(X))
    return set(causes.tolist()), y > np.median(y) if kind == "classes" else y


def by_lonscope(X, y):
    members = LONSelector("additive").fit(X, y).credible_.members
    return [{int(name[1:]) for name in names} for names in members]


def by_susie(X, y):
    return [set(map(int, each)) for each in _listed(pysusie.susie(X, y, L=10).sets["cs"])]


def _listed(sets):
    return (sets.values() if isinstance(sets, dict) else sets) if sets else []


def graded(kind, seed):
    X = np.load(GENOTYPES)["X"].astype(float)
    causes, y = planted(X, kind, seed)
    for method in (by_lonscope, by_susie)[: 1 + (kind == "values")]:
        with warnings.catch_warnings(action="ignore"), one_thread():
            started, sets = time.process_time(), method(X, y)
        yield {
            "kind": kind,
            "method": method.__name__.removeprefix("by_"),
            "causes": len(causes),
            "found": len(causes & set().union(*sets)),
            "sets": len(sets),
            "right": sum(bool(each & causes) for each in sets),
            "sizes": list(map(len, sets)),
            "seconds": time.process_time() - started,
        }


def main(first=FIRST_SEED, tables=TABLES):
    jobs = [(kind, first + seed) for kind, count in tables.items() for seed in range(count)]
    rows = Parallel(2)(delayed(lambda job: list(graded(*job)))(job) for job in jobs)
    table = pd.DataFrame([row for each in rows for row in each]).groupby(["kind", "method"]).sum()
    sizes = table.pop("sizes")
    print(
        table.assign(
            held=table.right / table.sets, median=sizes.map(np.median), mean=sizes.map(np.mean)
        )
        .round(3)
        .to_string()
    )


if __name__ == "__main__":
    main()

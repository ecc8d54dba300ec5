"""The one subset that each selector returns, and the stand-ins it names, where the truth is known.

``grading`` has the tables and the terms. Name ``planted`` or ``hard`` on the command line to run
only those.

Boruta seeks every relevant column, so it keeps copies and proxies on purpose. RFECV always keeps
a column. It has a linear model, or a forest where the causes are not straight. The forests are
small. The models of the BIC are linear, so it cannot see a curve or a pair.
"""

import sys
import warnings
from itertools import chain, product

import pandas as pd
from boruta import BorutaPy
from joblib import Parallel, delayed
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.feature_selection import RFECV
from sklearn.linear_model import LogisticRegression, Ridge
from threadpoolctl import threadpool_limits

from benchmarks.ablations import OneClimb
from benchmarks.answers import selected, violations
from benchmarks.forward import by_bic
from benchmarks.grading import FAMILIES, FIRST_SEED, grade, table
from lonscope.runtime.progress import silenced

CROOKED = ("interaction", "curved", "exclusive-or")


def answers(X, y, kind):
    """For each method its name, its subset, and the verdicts if it gives any."""
    answer, findings = selected(X, y, jobs=1)
    assert not (faults := violations(answer, findings)), faults
    verdicts = findings.verdicts.set_index("feature").verdict.to_dict()
    yield "lonscope", set(answer.table.names(answer.subset)), verdicts
    climb = OneClimb(X, answer)
    yield "one climb", climb.subset, {}
    yield "one climb, correlations", climb.subset, climb.by_correlation()
    yield "one climb, bans", climb.subset, climb.by_bans()
    yield "forward, BIC", by_bic(X, y), {}
    yield "forward, extended BIC", by_bic(X, y, extended=True), {}
    yield "RFECV", rfecv(X, y, kind), {}
    yield "Boruta", boruta(X, y), {}


def rfecv(X, y, kind):
    encoded = pd.get_dummies(X, prefix_sep="=", dtype=float)
    encoded = (encoded - encoded.mean()) / encoded.std()
    model, scoring = LogisticRegression(solver="newton-cholesky"), "roc_auc"
    if y.dtype.kind == "f":
        model, scoring = Ridge(), "r2"
    model, step = (_forest(y), 2) if kind in CROOKED else (model, 1)
    fitted = RFECV(model, step=step, scoring=scoring).fit(encoded.to_numpy(), y)
    return {name.partition("=")[0] for name in encoded.columns[fitted.support_]}


def boruta(X, y):
    codes = X.apply(lambda c: c if c.dtype.kind == "f" else pd.factorize(c)[0])
    fitted = BorutaPy(_forest(y), n_estimators=40, max_iter=30, random_state=0)
    return set(X.columns[fitted.fit(codes.to_numpy(float), y.to_numpy()).support_])


def _forest(y):
    kind = RandomForestRegressor if y.dtype.kind == "f" else RandomForestClassifier
    return kind(15, max_depth=7, max_features="sqrt", random_state=0)


def graded(family, kind, seed):
    X, y, causes = table(family, kind, seed)
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"), silenced():
        found = list(answers(X, y, kind))
    return [{"method": method, "kind": kind, **grade(causes, *rest)} for method, *rest in found]


def main():
    for family in sys.argv[1:] or FAMILIES:
        kinds, count = FAMILIES[family]
        calls = product([family], kinds, range(FIRST_SEED, FIRST_SEED + count))
        rows = chain.from_iterable(Parallel(2)(delayed(graded)(*call) for call in calls))
        grades = pd.DataFrame(rows)
        totals = grades.drop(columns="kind").groupby("method", sort=False).sum()
        right = grades.pivot_table("right", "method", "kind", "sum", sort=False)
        print(f"{family}\n{totals.to_string()}\n\nright\n{right.to_string()}\n", flush=True)


if __name__ == "__main__":
    main()

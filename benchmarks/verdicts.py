"""Verdicts on planted tables, beside Boruta, RFECV and forward selection.

The peers know no ``replaceable``, so each gets the reading that suits it best. A wrapper is run
on three shuffles of the columns and folds: what it always picks is essential, what it sometimes
picks is replaceable. Boruta's confirmed features are essential and its tentative ones replaceable.
The second figure asks only whether a feature is needed at all, which all of them can answer.
"""

import argparse
import time
import warnings
from dataclasses import replace

import numpy as np
import pandas as pd
from boruta import BorutaPy
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.feature_selection import RFECV
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import f1_score
from sklearn.model_selection import KFold
from threadpoolctl import threadpool_limits

from benchmarks.planted import KINDS, planted
from lonscope import LONSelector, fitness, tables
from lonscope.model import to_subset
from lonscope.settings import Settings

#: Lower seeds were used to develop the method.
FIRST_SEED = 1000
SHUFFLES = 3


def lonscope(table):
    return LONSelector("additive").fit(table.X, table.y).verdicts_.verdict.to_dict()


def lonscope_with_planted_model(table):
    return LONSelector(table.model).fit(table.X, table.y).verdicts_.verdict.to_dict()


def boruta(table):
    codes = table.X.apply(lambda c: c if c.dtype.kind == "f" else pd.factorize(c)[0])
    fitted = BorutaPy(_forest(table), n_estimators=40, max_iter=30, random_state=0)
    fitted.fit(codes.to_numpy(float), table.y.to_numpy())
    verdicts = np.select(
        [fitted.support_, fitted.support_weak_], ["essential", "replaceable"], "unneeded"
    )
    return dict(zip(table.X, verdicts, strict=True))


def rfecv(table, seed):
    """With the planted model, but a forest in place of k-NN, which has no importances."""
    encoded = pd.get_dummies(table.X, prefix_sep="=", dtype=float)
    encoded = (encoded - encoded.mean()) / encoded.std()
    model, step = {
        "logistic": (LogisticRegression(solver="newton-cholesky"), 1),
        "ridge": (Ridge(), 1),
        "knn": (_forest(table), 2),
    }[table.model]
    scoring = "r2" if table.model == "ridge" else "balanced_accuracy"
    folds = KFold(5, shuffle=True, random_state=seed)
    fitted = RFECV(model, step=step, cv=folds, scoring=scoring).fit(encoded.to_numpy(), table.y)
    return {name.partition("=")[0] for name in encoded.columns[fitted.support_]}


def forward(table, seed):
    """Add the best feature for as long as the cross-validated score rises."""
    dataset = tables.read(table.X, table.y, as_is=True)
    objective = fitness.build(dataset, Settings.of(model=table.model, seed=seed))
    count, chosen, best = len(dataset.features), [], objective.score(0)
    while rest := [column for column in range(count) if column not in chosen]:
        scores = [objective.score(to_subset([*chosen, column], count)) for column in rest]
        if max(scores) <= best:
            break
        best, chosen = max(scores), [*chosen, rest[np.argmax(scores)]]
    return {dataset.features[column] for column in chosen}


def by_agreement(select, table):
    picks = []
    for seed in range(SHUFFLES):
        X = table.X.sample(frac=1, axis="columns", random_state=seed)
        picks.append(select(replace(table, X=X), seed))
    verdicts = dict.fromkeys(table.X, "unneeded")
    verdicts |= dict.fromkeys(set.union(*picks), "replaceable")
    return verdicts | dict.fromkeys(set.intersection(*picks), "essential")


def grade(truth, verdicts):
    """Macro-F1 of the true verdicts, and of needed against unneeded. Undecided is a miss."""
    wanted, given = np.array(list(truth.values())), np.array([verdicts[name] for name in truth])
    is_needed, is_decided = wanted != "unneeded", given != "undecided"
    said = np.where(is_decided, given != "unneeded", ~is_needed)
    return (
        f1_score(wanted, given, labels=np.union1d(wanted, given[is_decided]), average="macro"),
        f1_score(is_needed, said, average="macro"),
    )


def _forest(table):
    kind = RandomForestRegressor if table.model == "ridge" else RandomForestClassifier
    return kind(15, max_depth=7, max_features="sqrt", random_state=0)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=2, help="tables of each kind")
    parser.add_argument("--alone", action="store_true", help="leave out the peers")
    options, _ = parser.parse_known_args()
    methods = {"lonscope": lonscope, "with the planted model": lonscope_with_planted_model}
    if not options.alone:
        methods["Boruta"] = boruta
        methods["RFECV"] = lambda table: by_agreement(rfecv, table)
        methods["forward selection"] = lambda table: by_agreement(forward, table)
    seeds = range(FIRST_SEED, FIRST_SEED + options.seeds)
    print(f"| Method | {' | '.join(KINDS)} | Macro-F1 | Needed or not | Kept of noise | Time |")
    for name, method in methods.items():
        start = time.process_time()
        with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
            planted_tables = [[planted(kind, seed) for seed in seeds] for kind in KINDS]
            grades = np.array([[grade(t.truth, method(t)) for t in row] for row in planted_tables])
            on_noise = [v for seed in seeds for v in method(planted("noise", seed)).values()]
        figures = [*grades[..., 0].mean(axis=1), *grades.mean(axis=(0, 1))]
        kept = f"{len(on_noise) - on_noise.count('unneeded')} of {len(on_noise)}"
        cells = [name, *(f"{f:.3f}" for f in figures), kept, f"{time.process_time() - start:.0f} s"]
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()

"""What a listed subset gains over filling the gap, when a recommended feature is lost.

Each real table is cut into four. In each quarter, every feature that a listed subset of the other
three does without is emptied in turn. The scores are ROC AUC or R².
"""

import warnings

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

import lonscope
from benchmarks import accuracy, peers, real
from lonscope.runtime.progress import silenced


def losses(table):
    rows = []
    for (X, y), (new, truth) in accuracy.quarters(table):
        with warnings.catch_warnings(action="ignore"), silenced():
            study = lonscope.select(X, y, task=accuracy.task_of(y), jobs=1, store=False)
            plain, falling = study.model(), study.model(fallback=True)
            for name in plain.feature_names_in_:
                if all(name in subset for subset in plain.subsets_):
                    continue
                is_label = isinstance(X[name].dtype, pd.CategoricalDtype)
                typical = X[name].mode()[0] if is_label else X[name].median()
                cases = {
                    "whole": (plain, new),
                    "left a gap": (plain, new.assign(**{name: np.nan})),
                    "filled": (plain, new.assign(**{name: typical})),
                    "fallback": (falling, new.drop(columns=name)),
                }
                scores = {case: peers.score(*each, truth) for case, each in cases.items()}
                rows.append({"table": table[1], **scores})
    return pd.DataFrame(rows)


def main():
    found = pd.concat(Parallel(2)(map(delayed(losses), real.DEVELOPMENT + real.UNSEEN)))
    by_table = found.groupby("table").mean()
    lost = by_table.rsub(by_table.pop("whole"), axis=0)
    print(lost.round(4).to_string())
    print(f"\nThe score lost, on {len(lost)} tables and {len(found)} features:")
    print(lost.agg(["mean", "median"]).round(4).to_string())
    print(f"Falling back beats filling on {(lost.fallback < lost.filled).sum()} tables.")


if __name__ == "__main__":
    main()

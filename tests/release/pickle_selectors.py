"""Pickle pipelines with a fitted LONSelector, as a user of the installed release would.

Run once for each release, with the file to write. The file is then never written again.
"""

import pickle
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import accuracy_score, make_scorer
from sklearn.model_selection import KFold
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier

from lonscope import LONSelector

random = np.random.default_rng(0)
X = pd.DataFrame(random.normal(size=(90, 3)), columns=["age", "weight", "pulse"]).round(3)
amount = 2 * X.age + 2 * X.weight + random.normal(size=90)
outcome = np.where(amount > 0, "ill", "well")
messy = X.assign(pulse=X.pulse.mask(X.index % 9 == 0), ward=random.choice(["east", "west"], 90))

CASES = {
    "logistic": (LONSelector(), messy, outcome),
    "ridge": (LONSelector(sampler="ils", runs=3, patience=3, cv=KFold(3)), X, amount),
    "knn": (LONSelector("knn", keep=["age"]), X, outcome),
    "estimator": (
        LONSelector(DecisionTreeClassifier(max_depth=3), cv=2, scoring=make_scorer(accuracy_score)),
        X,
        outcome,
    ),
}


def held(selector, table, y):
    """A fitted pipeline, its input, and what it then answered."""
    last = LinearRegression() if y is amount else LogisticRegression()
    pipeline = make_pipeline(selector, last).fit(table, y)
    return {
        "pipeline": pipeline,
        "X": table.to_dict("list"),
        "selected": selector.get_feature_names_out().tolist(),
        "predicted": pipeline.predict(table).tolist(),
        "optima": selector.lon_.optima.set_index("bits").fitness.to_dict(),
    }


if __name__ == "__main__":
    Path(sys.argv[1]).write_bytes(pickle.dumps({name: held(*case) for name, case in CASES.items()}))

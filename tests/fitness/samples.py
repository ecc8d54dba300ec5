"""Tables to score."""

import numpy as np
import pandas as pd
from naive.additive import encoded
from sklearn import datasets

from lonscope import fitness
from lonscope.dataset import Dataset
from lonscope.settings import Settings


def table(columns, labels, task="classification", **extras):
    frame = pd.DataFrame(columns).rename(columns=str)
    categorical = tuple(not pd.api.types.is_numeric_dtype(kind) for kind in frame.dtypes)
    if task == "regression":
        return Dataset(frame, np.asarray(labels, float), "y", task, categorical, **extras)
    classes, y = np.unique(labels, return_inverse=True)
    return Dataset(frame, y, "y", task, categorical, tuple(classes.tolist()), **extras)


def bundled(name):
    task = "regression" if name == "diabetes" else "classification"
    return table(*getattr(datasets, f"load_{name}")(return_X_y=True), task)


def messy(classes=2, seed=0, rows=90, **extras):
    """Gaps, text, copies, a constant, a category of one row and a column with one known cell."""
    random = np.random.default_rng(seed)
    age, dose = random.normal(size=(2, rows))
    site = random.choice(["north", "south", "west", None], rows)
    signal = age - dose + (site == "south") + random.normal(size=rows)
    site[0] = "island"
    columns = {
        "age": 50 + 12 * age,
        "dose": np.where(random.random(rows) < 0.2, np.nan, dose / 100),
        "site": site,
        "copy": 50 + 12 * age,
        "constant": np.full(rows, 0.1),
        "sparse": np.where(np.arange(rows) == 1, 3.0, np.nan),
        "noise": random.exponential(1000, rows),
    }
    if not classes:
        return table(columns, 1000 + 30 * signal, "regression", **extras)
    labels = np.array(list("abcdef"))[pd.qcut(signal, classes, labels=False)]
    return table(columns, labels, **extras)


def shaped(classes, rows=400):
    """A curve, a pair, categories, a gap that means something, noise, and for values an outlier."""
    random = np.random.default_rng(0)
    a, b, c, gapped, noise = random.normal(size=(5, rows))
    site, is_gap = random.choice(["north", "south", None], rows), random.random(rows) < 0.3
    signal = 1.5 * a**2 + 3 * b * c + 2 * (site == "south") + 3 * is_gap + random.normal(size=rows)
    columns = {"a": a, "b": b, "c": c, "site": site, "gapped": np.where(is_gap, np.nan, gapped)}
    if classes:
        # pandas 2 and 3 disagree on the class of a row that lies on a quantile.
        labels = (signal.argsort().argsort() * classes - 1).clip(0) // (rows - 1)
        return table(columns | {"noise": noise}, labels)
    return table(columns | {"noise": noise}, signal + 40 * (np.arange(rows) == 9), "regression")


def naively_encoded(table, train):
    """Each feature of a selection's ``Table``, on all rows."""
    dataset = table.dataset
    return [encoded(dataset.matrix[:, j], dataset.categorical[j], train) for j in table.columns]


def built(dataset, **options):
    return fitness.build(dataset, Settings.of(**options))


def random_subsets(objective, count):
    return np.random.default_rng(0).integers(1, 2 ** len(objective.features), count).tolist()

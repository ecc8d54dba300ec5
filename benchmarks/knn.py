"""Enumeration by the k-NN kernel, beside a scikit-learn loop, on the 2019 paper's tables.

Without ``--data`` it generates tables of their sizes.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import make_classification
from sklearn.metrics import cohen_kappa_score
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, minmax_scale

from benchmarks.timing import compare, cpu_seconds
from lonscope import fitness, tables
from lonscope.dataset import Dataset
from lonscope.model import to_columns
from lonscope.settings import Settings

#: Rows, features and classes.
TABLES = {
    "zoo": (101, 17, 7),
    "heart-statlog": (270, 13, 2),
    "vowel": (990, 13, 11),
    "page-blocks": (5473, 10, 5),
}
#: scikit-learn would take minutes for all subsets, so it is timed on this many random ones.
SAMPLE = 100


def generated(rows: int, features: int, classes: int) -> Dataset:
    matrix, y = make_classification(
        rows, features, n_informative=6, n_classes=classes, random_state=0
    )
    return tables.read(pd.DataFrame(matrix).add_prefix("x"), y, task="classification")


def race(name: str, dataset: Dataset) -> None:
    objective = fitness.build(dataset, Settings.of(protocol="mostert2019"))
    n_features, [(train, test)], y = len(dataset.features), objective.folds, dataset.y
    matrix = minmax_scale(np.nan_to_num(dataset.matrix))
    subsets = np.random.default_rng(0).integers(1, 2**n_features, SAMPLE).tolist()

    def loop() -> None:
        for subset in subsets:
            columns = matrix[:, to_columns(subset, n_features)]
            model = KNeighborsClassifier(3).fit(columns[train], y[train])
            cohen_kappa_score(y[test], model.predict(columns[test]))

    objective.score_range(0, 32)
    ours = cpu_seconds(lambda: objective.score_range(0, 2**n_features)) / 2**n_features
    compare(
        f"k-NN enumeration, {name}, a subset",
        ours,
        "scikit-learn loop",
        cpu_seconds(loop) / SAMPLE,
    )


def race_single_scores() -> None:
    """What the local search and the verdicts ask for: one subset at a time, over five folds."""
    dataset = generated(2000, 20, 2)
    objective = fitness.build(dataset, Settings.of(model="knn"))
    subsets = np.random.default_rng(0).integers(1, 2**20, 10).tolist()
    model = make_pipeline(StandardScaler(), KNeighborsClassifier())
    inputs = [dataset.matrix[:, to_columns(subset, 20)] for subset in subsets]
    ours = cpu_seconds(lambda: [objective.score(subset) for subset in subsets])
    theirs = cpu_seconds(
        lambda: [cross_val_score(model, each, dataset.y, cv=objective.folds) for each in inputs]
    )
    work = "k-NN fitness, generated 2,000 × 20 table, 5 folds"
    compare(work, ours / len(subsets), "scikit-learn pipeline", theirs / len(subsets))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, metavar="DIR", help="the paper's ARFF files")
    folder = parser.parse_args().data
    for name, shape in TABLES.items():
        if folder:
            race(name, tables.read(folder / f"{name}.arff", trust="copies"))
        else:
            race(f"generated table the size of {name}", generated(*shape))
    race_single_scores()


if __name__ == "__main__":
    main()

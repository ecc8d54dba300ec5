"""Adair, Thomson and Brownlee (2024): a sampled LON of the Wisconsin breast cancer data."""

from typing import Any

import pandas as pd

import lonscope

#: The paper's low-fitness group has a mean of 0.893, and it has no optimum from there to this.
_HIGH = 0.95


def run(**keywords: Any) -> lonscope.Study:
    return lonscope.run("wdbc", protocol="adair2024", **keywords)


def compare(study: lonscope.Study) -> pd.DataFrame:
    """Each figure that the paper's text and tables give, beside ours."""
    lon = study.lon()
    fitness = lon.optima.fitness
    presence = lonscope.analysis.presence(lon)
    in_best = lonscope.analysis.presence(lon, fitness.max())
    tau = study.table("tau")

    def correlation(scope: str, measure: str) -> float | None:
        within = tau[(tau.first_scope == scope) & (tau.second_scope == scope)]
        pair = within[["first", "second"]].isin(["presence", measure]).all(axis=1)
        return next(iter(within.tau[pair]), None)

    rows = [
        ("best accuracy", 0.9649, fitness.max()),
        ("optima", 458, len(fitness)),
        (f"optima below {_HIGH}", 30, int((fitness < _HIGH).sum())),
        ("mean fitness of the others", 0.960728, fitness[fitness >= _HIGH].mean()),
        ("presence of 'mean area' in the best optima", 1.0, in_best["mean area"]),
        ("presence of 'mean area' in all optima", 0.42, presence["mean area"]),
        ("clusters", 5, len(study.table("clusters"))),
        ("tau, presence and coefficients", 0.5661, correlation("high", "coefficient")),
        ("tau, presence and SHAP", 0.3038, correlation("high", "shap")),
        ("tau in the best cluster, coefficients", 0.5161, correlation("cluster 1", "coefficient")),
        ("tau in the best cluster, SHAP", 0.3898, correlation("cluster 1", "shap")),
        ("distinct subsets scored", None, study.summary()["evaluations"]),
    ]
    return pd.DataFrame(rows, columns=["figure", "paper", "ours"], dtype=object)

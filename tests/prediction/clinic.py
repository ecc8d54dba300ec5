"""One table with every kind of feature and target, and new rows with all that can go wrong."""

import warnings
from functools import cache

import numpy as np
import pandas as pd

import lonscope

#: A name and labels that would end a quote, or start a comment.
AGE, SITES = 'age"; DROP TABLE data; --', ["St John's", "<b>--x</b>", "north", "south"]
#: By kind of study: its target, and its keywords.
KINDS = {
    "classes": ("ill", {}),
    "stages": ("stage", {}),
    "values": ("cost", {"log_target": True}),
    "counts": ("visits", {"task": "counts"}),
    "times": ("days", {"event": "died"}),
    "logistic": ("stage", {"model": "logistic"}),
    "ridge": ("level", {"model": "ridge", "scale": False}),
    "cox": ("days", {"event": "died", "model": "cox"}),
}
OUTCOMES = ["ill", "stage", "cost", "visits", "days", "died", "level"]


def clinic(rows=700, seed=0):
    """``waist`` can stand in for ``weight``."""
    random = np.random.default_rng(seed)
    age, weight, dose, marker, pulse = random.normal(size=(5, rows))
    site, is_gap = random.choice([*SITES, None], rows), random.random(rows) < 0.2
    smokes, rare = random.integers(0, 2, rows), np.arange(rows) < 8
    site = np.where(rare, [f"ward {row // 2}" for row in range(rows)], site)
    signal = 0.6 * age**2 + weight + 0.8 * dose * (2 * smokes - 1) + 0.7 * smokes + 1.2 * is_gap
    signal += 0.5 * marker * ~is_gap + (site == "north") - (site == SITES[0]) - 1.2
    until, noisy = random.exponential(np.exp(-signal)) * 900, signal + random.logistic(size=rows)
    censored = random.uniform(0, 2500, rows)
    features = {AGE: 55 + 10 * age, "weight": 80 + 12 * weight, "dose": dose, "smokes": smokes}
    features |= {"waist": 95 + 9 * (weight + random.normal(0, 0.03, rows)), "pulse": pulse}
    features |= {"marker": np.where(is_gap, np.nan, marker), "site": site}
    return pd.DataFrame(features).assign(
        ill=np.where(noisy > 0, "it's so", "no"),
        stage=np.digitize(noisy, [-1, 1]) + 1,
        cost=np.exp(5 + signal / 2 + random.normal(0, 0.3, rows)),
        visits=random.poisson(np.exp(1 + signal / 3)),
        level=10 * noisy,
        days=np.minimum(until, censored).round() + 1,
        died=until < censored,
    )


def awkward():
    """With gaps where there were none, unseen labels, and values near, far and absurd."""
    new = clinic(60, seed=1).astype({"smokes": float})
    for place, name in enumerate([AGE, "weight", "waist", "dose", "smokes", "marker"]):
        new.loc[5 * place : 5 * place + 4, name] = [np.nan, -1e7, 1e7, 4.5, 99]
    new.loc[40:44, "site"] = ["west", None, "ward 1", "North", ""]
    return new


def select(table, kind, **more):
    target, keywords = KINDS[kind]
    drop = [name for name in OUTCOMES if name not in (target, keywords.get("event"))]
    with warnings.catch_warnings(action="ignore"):
        return lonscope.select(
            table, target, drop=drop, **{"cv": 3, "store": False} | keywords | more
        )


@cache
def study(kind):
    """Do not change it."""
    return select(clinic(), kind)

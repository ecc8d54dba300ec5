"""Errors, how often an optimum stays one, and merging."""

import itertools

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

import lonscope


def mapped(table, fitness="f", **options):
    return lonscope.run(table, fitness=fitness, store=False, **options)


def noisy(seed, height=1.0):
    """Two cones on a plain, three times each, with noise of 0.1."""
    frame = pd.DataFrame(list(itertools.product(range(15), range(15))) * 3, columns=["x", "y"])
    cones = [1 - (abs(frame.x - c) + abs(frame.y - c)) / 3 for c in (3, 11)]
    signal = height * np.maximum(np.maximum(cones[0], 0.8 * cones[1]), 0)
    return frame.assign(f=signal + np.random.default_rng(seed).normal(0, 0.1, len(frame)))


def test_repeated_rows_give_the_error_and_the_chance_of_staying():
    frame = pd.DataFrame({"x": list("aaabbb"), "f": [1.0, 2.0, 3.0, 0.0, 1.0, 2.0]})
    (row,) = mapped(frame).table("certainty").itertuples()
    assert row.error == pytest.approx(3**-0.5)
    assert row.stays == pytest.approx(norm.cdf(1 / (2 / 3) ** 0.5), abs=0.03)


def test_what_a_fold_does_to_all_configurations_is_no_noise_between_them():
    folds = {f"fold {k}": np.array([0.52, 0.5]) + k / 10 for k in range(4)}
    frame = pd.DataFrame({"x": ["a", "b"], **folds})
    (paired,) = mapped(frame, list(folds)).table("certainty").itertuples()
    long = frame.melt("x", value_name="f").drop(columns="variable")
    (apart,) = mapped(long).table("certainty").itertuples()
    assert paired.error == pytest.approx(apart.error)
    assert paired.stays == 1 and apart.stays < 0.65


def test_true_peaks_stay_and_lucky_ones_seldom_do():
    found = mapped(noisy(0)).table("certainty").set_index("bits").stays
    assert (found[["x=3, y=3", "x=11, y=11"]] > 0.95).all()
    assert len(found) > 25 and found.iloc[2:].median() < 0.7


def test_merging_leaves_the_true_peaks_with_all_basins_and_escapes():
    whole, study = mapped(noisy(0)).lon(), mapped(noisy(0), merge=True)
    lon = study.lon()
    assert lon.ranked().bits.tolist() == ["x=3, y=3", "x=11, y=11"]
    assert (lon.optima.basin.sum(), lon.optima.merged.sum()) == (225, len(whole.optima) - 2)
    totals = [each.edges.weight.sum() + each.optima.returns.sum() for each in (lon, whole)]
    assert totals[0] == totals[1]
    assert f"left 2 of the {len(whole.optima)} optima" in study.summary()["answer"][-1]


def test_pure_noise_seldom_keeps_a_second_optimum_or_a_variable_that_matters():
    studies = [mapped(noisy(seed, 0), merge=True) for seed in range(40)]
    assert sum(len(study.lon().optima) > 1 for study in studies) <= 4
    assert sum("matters" in set(study.table("variables").verdict) for study in studies) <= 4

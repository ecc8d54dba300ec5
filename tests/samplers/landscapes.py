"""Objectives with known answers, and ways to compare what the samplers make of them."""

import math
import time

import numpy as np
import pandas as pd
from hypothesis import strategies as st

from lonscope import samplers
from lonscope.fitness.objective import Objective
from lonscope.runtime.parallel import Workers
from lonscope.runtime.progress import silenced
from lonscope.samplers.space import Space
from lonscope.settings import Settings


class Function(Objective):
    """Any function of the subset as a number. ``calls`` lists what this process scored."""

    def __init__(self, function, n_features, *, decimals=6, compiled=False, delay=0.0):
        self.function, self.decimals = function, decimals
        self.releases_gil = self.is_cheap = compiled
        self.features = tuple(f"x{column}" for column in range(n_features))
        self.delay, self.calls = delay, []

    def score(self, subset):
        self.calls.append(subset)
        if self.delay:
            time.sleep(self.delay)
        return self.function(subset)

    def describe(self):
        return {"model": "function", "metric": "value", "decimals": self.decimals}


def table(values, **options):
    return Function(list(values).__getitem__, len(values).bit_length() - 1, **options)


def rugged(n_features, **options):
    values = np.random.default_rng(n_features).random(2**n_features).round(2)
    return table(values.tolist(), **options)


def kappa_table(folder, name):
    values = pd.read_csv(folder / f"{name}.kappa.csv.gz", converters={"kappa": float}).kappa
    return table(values.tolist(), decimals=8)


@st.composite
def problems(draw):
    """A small landscape with ties and failures, its constraints, and each allowed level."""
    n_features = draw(st.integers(1, 7))
    random = np.random.default_rng(draw(st.integers(0, 10**6)))
    values = random.integers(-2, draw(st.sampled_from([-1, 1, 50])), 2**n_features) / 8
    values[random.random(len(values)) < draw(st.sampled_from([0, 0.1, 0.7]))] = math.nan
    keep = draw(st.lists(st.sampled_from(range(n_features)), unique=True, max_size=2))
    cap = draw(st.none() | st.integers(max(1, len(keep)), n_features))
    options = {"keep": [f"x{column}" for column in keep], "max_features": cap}
    objective = table(values.tolist(), decimals=2)
    space = Space.of(objective.features, Settings.of(**options))
    values[space.keep] = -0.125
    objective = table(values.tolist(), decimals=2)
    levels = {s: objective.level(values[s]) for s in range(len(values)) if space.allows(s)}
    return objective, options, levels


def sample(objective, *, jobs=1, scheduler=None, done=frozenset(), store=None, **options):
    with silenced(), Workers(jobs, scheduler) as workers:
        stream = samplers.sample(objective, Settings.of(**options), workers, done=done, store=store)
        return sorted(stream, key=lambda batch: batch.index)


def plain(batches):
    """Batches as values that ``==`` compares."""
    return [
        (
            *(batch.index, batch.path, batch.complete, batch.enumerated, batch.front),
            *(batch.optima.to_csv(), batch.edges.to_csv()),
            *(batch.scored.tolist(), batch.failed.tolist()),
        )
        for batch in batches
    ]

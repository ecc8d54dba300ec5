"""The three selectors of Mostert et al. (2019), on the objective of a study.

Each takes an optional ``space``, which holds it to the study's ``keep`` and ``max_features``.
"""

from lonscope.samplers.baselines.comparison import compare, mann_whitney, summarise
from lonscope.samplers.baselines.evolution import genetic
from lonscope.samplers.baselines.greedy import climb, forward_selection, information_gain_filter

__all__ = [
    "climb",
    "compare",
    "forward_selection",
    "genetic",
    "information_gain_filter",
    "mann_whitney",
    "summarise",
]

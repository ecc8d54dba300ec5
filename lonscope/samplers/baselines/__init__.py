"""The three selectors of Mostert et al. (2019), on the objective of a study."""

from lonscope.samplers.baselines.comparison import compare, mann_whitney, summarise

__all__ = ["compare", "mann_whitney", "summarise"]

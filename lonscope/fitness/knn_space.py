"""The path under which selectors that were pickled with release 1 look for their k-NN rules."""

from lonscope.fitness.knn.points import Rules

__all__ = ["Rules"]

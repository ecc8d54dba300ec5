"""A user's file, frame or array becomes a Dataset."""

from lonscope.tables.configurations import read_trials
from lonscope.tables.costs import read_costs, read_panels
from lonscope.tables.lists import read_subsets
from lonscope.tables.reader import describe, read

__all__ = ["describe", "read", "read_costs", "read_panels", "read_subsets", "read_trials"]

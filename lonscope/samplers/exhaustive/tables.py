"""What the enumeration knows of a table of configurations before it finds the escapes."""

from dataclasses import replace
from functools import cached_property
from weakref import WeakKeyDictionary, proxy

import numpy as np
import pandas as pd

from lonscope.errors import InputError
from lonscope.fitness.evaluated import EvaluatedObjective, strides_of
from lonscope.runtime.progress import say
from lonscope.samplers.exhaustive import basins, noise
from lonscope.samplers.exhaustive.grid import Grid
from lonscope.settings import Settings
from lonscope.spelling import option

#: A table is refused if a smaller share of its configurations has any neighbour.
LEAST_JOINED = 1 / 10
#: The escapes of so many optima tell how many all have.
_SAMPLE = 200


class TableLandscape:
    """A table's grid and basins, which the plan, the search and the analysis all need."""

    def __init__(self, table: EvaluatedObjective) -> None:
        self.table, self.grid = proxy(table), Grid(table.search_space, table.codes)
        self._roots: dict[float, np.ndarray] = {}
        self._check_neighbours()

    @cached_property
    def basins(self) -> tuple[np.ndarray, np.ndarray]:
        """The optima, and for each configuration the position of the one that it climbs to."""
        return basins.find_basins(self.grid, self.table.all_levels)

    def roots(self, error_rate: float) -> np.ndarray:
        """For each optimum, the position of the one that ``merge`` joins it to."""
        if error_rate not in self._roots:
            self._roots[error_rate] = noise.merged(self.table, self.grid, *self.basins, error_rate)
        return self._roots[error_rate]

    def planned(self, settings: Settings) -> Settings:
        """A table cannot be sampled, so if the usual escapes are too many, they get shorter."""
        if settings.merge and not self.table.is_noisy:
            raise InputError(
                f"{option('merge', True)} needs each fitness's error, and this table shows none. "
                f"Repeat its rows, name a column for each fold as {option('fitness')}, or make "
                f"close values equal with {option('decimals')}."
            )
        optima, ends = self.basins
        is_usual = (settings.edges, settings.escape_radius) == ("escape", Settings.escape_radius)
        if not is_usual or len(optima) ** 2 <= basins.MOST_EDGES:
            return settings
        some = optima[:: len(optima) // _SAMPLE]
        found = sum(len(each[0]) for each in self.grid.escapes(some, ends, settings.escape_radius))
        if (edges := found / len(some) * len(optima)) <= 0.9 * basins.MOST_EDGES:
            return settings
        say(
            f"Escapes of two moves would join the {len(optima):,} optima by about "
            f"{edges / 1e6:,.0f} million edges, so an escape is one move."
        )
        return replace(settings, escape_radius=1)

    def _check_neighbours(self) -> None:
        grid = self.grid
        if grid.is_complete:
            return
        is_joined = np.zeros(grid.count, bool)
        for _, lines in grid.lines:
            is_joined |= np.bincount(lines)[lines] > 1
        counts = self._value_counts()
        if is_joined.mean() < LEAST_JOINED:
            raise InputError(
                f"Only {is_joined.sum():,} of the {grid.count:,} configurations have a neighbour, "
                f"which differs in one variable, so they make no landscape. {self._cause(counts)}"
            )
        own = [name for name, count in counts.items() if count == grid.count]
        if own and len(counts) > 1:
            raise InputError(
                f"{own[0]!r} has another value in each configuration, so no two differ in another "
                f"column alone. If it is an id or a result, pass {option('drop', own[0])}. If it "
                "is the only variable, drop the others."
            )

    def _value_counts(self) -> dict[str, int]:
        """How many values each varying column has. A sequence's positions are one column."""
        variables, codes = self.grid.variables, self.grid.codes
        strides = strides_of(variables)
        columns = np.array([each.sequence or each.name for each in variables.each])
        counts = {
            str(name): len(pd.unique(np.einsum("v,vr->r", strides[own], codes[own])))
            for name, own in pd.Series(columns).groupby(columns, sort=False).indices.items()
        }
        return {name: count for name, count in counts.items() if count > 1}

    def _cause(self, counts: dict[str, int]) -> str:
        """The columns that have a value for nearly each configuration, or else the space's size."""
        many = {name: count for name, count in counts.items() if count > self.grid.count / 2}
        if many and len(counts) > 1:
            named = ", ".join(f"{name!r} has {count:,}" for name, count in list(many.items())[:5])
            return (
                f"Some columns have too many values: {named}. If one is an id or another result, "
                f"pass {option('drop', next(iter(many)))}. If it was drawn at random, round it."
            )
        digits = np.log10(self.grid.variables.sizes).sum()
        return (
            f"They are too few for a space of about 10^{digits:.0f}. "
            f"Leave out variables with {option('drop')}, or give each fewer values."
        )


_LANDSCAPES: WeakKeyDictionary[EvaluatedObjective, TableLandscape] = WeakKeyDictionary()


def landscape_of(table: EvaluatedObjective) -> TableLandscape:
    """The table's landscape, which is kept for as long as the table lives."""
    if table not in _LANDSCAPES:
        _LANDSCAPES[table] = TableLandscape(table)
    return _LANDSCAPES[table]

"""A table's columns by name, each read from the source only when it is asked for."""

from collections.abc import Collection, Iterator, Mapping, Sequence

import pandas as pd

from lonscope.tables.cells.missing import mask_missing
from lonscope.tables.table import Table

#: By distinct name: a column's position in the table, or the cells that were passed beside it.
Places = dict[str, int | pd.Series]


def cells_at(table: Table, places: Places, name: str) -> pd.Series:
    """A column as it is written."""
    place = places[name]
    return table.column(place, name) if isinstance(place, int) else place.rename(name)


class Masked(Mapping[str, pd.Series]):
    """The columns at these places, with no value in their missing cells. None is kept."""

    def __init__(
        self, table: Table, places: Places, missing: Sequence[str], verbatim: Collection[str]
    ) -> None:
        self.table, self.places, self.missing, self.verbatim = table, places, missing, verbatim

    def __getitem__(self, name: str) -> pd.Series:
        cells = cells_at(self.table, self.places, name)
        return mask_missing(cells, self.missing, name in self.verbatim)

    def __iter__(self) -> Iterator[str]:
        return iter(self.places)

    def __len__(self) -> int:
        return len(self.places)

    def __contains__(self, name: object) -> bool:
        return name in self.places

    @property
    def may_be_text(self) -> list[str]:
        """The names of those whose type does not say that they are numbers."""
        numbers = self.table.numbers
        return [n for n, at in self.places.items() if not (isinstance(at, int) and at in numbers)]

"""The decimal mark of a table, which one column may show for another."""

from collections.abc import Callable, Sequence
from functools import cached_property

import pandas as pd

from lonscope.notices import Notice
from lonscope.runtime import passes
from lonscope.tables.cells import numbers
from lonscope.tables.table import Table
from lonscope.wording import reading


class Marks:
    """The marks that these columns show. ``text`` gives one's cells, or None if it has no say.

    Each is noted as its column is read, so only an ambiguous column costs a pass over the others.
    """

    def __init__(
        self,
        table: Table,
        names: Sequence[str],
        text: Callable[[str], pd.Series | None],
        decimal: str | None,
    ) -> None:
        self._table, self._names, self._text, self._decimal = table, names, text, decimal
        self._noted: dict[str, str] = {}

    def readings(self, name: str, cells: pd.Series | None) -> dict[str, pd.Series]:
        """``numbers.readings`` of what ``text`` gives for this column."""
        if cells is None:
            self._noted[name] = ""
            return {}
        read = numbers.readings(cells, self._decimal or numbers.MARKS)
        (mark, values), *others = read.items()
        self._noted[name] = mark if not others and values.count() == cells.count() else ""
        return read

    @cached_property
    def _shown(self) -> dict[str, str]:
        """For each mark, the last column that shows it."""
        rest = [name for name in self._names if name not in self._noted]
        for _ in passes.over("Finding the decimal mark", self._note, rest, len(self._table.rows)):
            pass
        return {self._noted[name]: name for name in self._names if self._noted[name]}

    def _note(self, name: str) -> None:
        self.readings(name, self._text(name))

    @property
    def agreed(self) -> str | None:
        """The mark that the unambiguous columns agree on. Empty if only habit suggests one."""
        if len(self._shown) == 2:
            return None
        return next(iter(self._shown), None if self._table.semicolons else "")

    @property
    def warnings(self) -> list[Notice]:
        shown = self._shown
        return [reading.two_decimal_marks(shown[","], shown["."])] if len(shown) == 2 else []

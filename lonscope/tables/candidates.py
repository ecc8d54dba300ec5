"""The one pass in which a table's columns are read, judged, and stored if they are features.

Only a few columns are in memory at a time. What later steps need of the others is noted on the way.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from lonscope.dataset import Notation
from lonscope.notices import Notice
from lonscope.runtime import passes
from lonscope.settings import Reading
from lonscope.storage import Entry, Storage, values_of
from lonscope.tables import screening
from lonscope.tables.cells import checkboxes, dates, numbers
from lonscope.tables.cells.columns import Column, check_finite, interpret, number_text
from lonscope.tables.cells.marks import Marks
from lonscope.tables.guards.clues import Clue, clue_of
from lonscope.tables.messages import few
from lonscope.tables.roles import Roles
from lonscope.tables.written import Masked
from lonscope.wording import reading

#: The reasons to leave a column out which say that it only labels the rows.
_LABELS = ("index", "identifier", "date")


@dataclass
class Notes:
    """What was found of one column."""

    #: From reading its cells, and from making it a feature.
    warnings: list[Notice] = field(default_factory=list)
    as_feature: list[Notice] = field(default_factory=list)
    #: The column itself, if it is a target or has another role.
    column: Column | None = None
    clue: Clue = field(default_factory=Clue)
    #: Why it is left out; or else whether it only names or dates the rows.
    reason: str | None = None
    is_label: bool = False
    is_checkbox: bool = False
    #: Of a feature of numbers that came as text: ``Column.mark``, and the unit.
    number: tuple[str, str] | None = None
    #: Of a feature of dates: whether day or month comes first.
    is_date: bool = False
    date_order: str | None = None


class Candidates:
    """The columns that have a role or may be features, in the rows that are ``used``.

    Those that are ``named`` as categorical are features, whatever they hold.
    """

    def __init__(
        self, roles: Roles, cells: Masked, used: np.ndarray, named: set[str], how: Reading
    ) -> None:
        self._roles, self._cells, self._named, self._how = roles, cells, named, how
        self._table = table = roles.table
        self._used = None if used.all() else used
        self._rows = table.rows if self._used is None else table.rows[used]
        self._meant = roles.kept | named
        self._kept = set(roles.features) if how.as_is else self._meant | table.nominal
        self._labelled = {*cells.verbatim, roles.beside.get("group")}
        # pandas' cost for each call adds up in a wide frame, so its numbers go as arrays.
        self._plain = roles.features.keys() - cells.may_be_text - named
        self._plain = self._plain if table.own_types and not cells.missing else set()
        self._marks = Marks(table, cells.may_be_text, self._number_text, how.decimal)
        self.notes: dict[str, Notes] = {}

    def stored(self, warnings: list[Notice]) -> Storage:
        """Make the pass, and return the features."""
        shape, table = (len(self._rows), len(self._roles.features)), self._table
        storage = Storage.of(self._entries(), shape, not table.own_types, table.is_sparse)
        warnings += self._marks.warnings
        warnings += [each for notes in self.notes.values() for each in notes.warnings]
        return storage

    def column(self, name: str) -> Column:
        """Read a column again."""
        return self._interpreted(name, self._in_use(name), [])

    def screen(self, warnings: list[Notice]) -> None:
        """Say which columns were changed or left out, and refuse a table that has no feature."""
        if boxes := [repr(name) for name, notes in self.notes.items() if notes.is_checkbox]:
            warnings.append(reading.checkboxes(few(boxes)))
        warnings += [each for notes in self.notes.values() for each in notes.as_feature]
        warnings += screening.left_out({n: self.notes[n].reason for n in self._roles.features})

    def notation(self) -> Notation:
        notes, mark = self.notes.items(), self._how.decimal or self._marks.agreed or ""
        return Notation(
            tuple(self._cells.missing),
            frozenset(self._cells.verbatim),
            {n: (each.number[0] or mark, each.number[1]) for n, each in notes if each.number},
            {name: each.date_order for name, each in notes if each.is_date},
            frozenset(name for name, each in notes if each.is_checkbox),
        )

    def _entries(self) -> Iterator[Entry]:
        names = list(self._cells)
        found = passes.over("Reading", self._examined, names, len(self._rows))
        for name, (notes, entry) in zip(names, found, strict=True):
            self.notes[name] = notes
            if entry is not None:
                yield entry

    def _examined(self, name: str) -> tuple[Notes, Entry | None]:
        notes, how = Notes(), self._how
        column: Column | np.ndarray
        if name in self._plain:
            column = read = self._numbers(name)
        else:
            column = read = self._interpreted(name, cells := self._in_use(name), notes.warnings)
        if name not in self._roles.features:
            notes.column = read
            return notes, None
        if name not in self._meant:
            notes.clue = clue_of(name, read, self._rows, how.trust or ())
        # A selector's frame goes on to the next step of its pipeline as it is.
        if not (self._table.own_types and how.as_is) and checkboxes.is_checkbox(name, read):
            column, notes.is_checkbox = checkboxes.filled(read), True
        reason, is_unit = screening.reason_to_drop(name, column), notes.clue.units is not None
        if name in self._kept:
            notes.is_label = is_unit or reason in _LABELS
            column = screening.usable(column, how.date_order, notes.as_feature)
        elif reason or is_unit:
            notes.reason = "ids" if is_unit and reason in (None, "crowded") else reason
            return notes, None
        if not isinstance(column, Column):
            return notes, Entry(name, column, False)
        if read.mark is not None:
            notes.number = read.mark, numbers.unit_of(cells)
        if read.kind == "date":
            notes.is_date, notes.date_order = True, how.date_order or dates.order_of(read.values)
        is_category = read.kind == "categorical"
        values = self._in_own_type(column.values, name) if is_category else column.values
        return notes, Entry(name, values_of(values), is_category)

    def _in_use(self, name: str) -> pd.Series:
        cells = self._cells[name]
        return cells if self._used is None else cells[self._used]

    def _numbers(self, name: str) -> Any:
        """A numeric column's values in the rows that are used, dense or sparse."""
        values = values_of(self._table.read(self._roles.features[name]))
        values = values if self._used is None else values[self._used]
        if isinstance(values, np.ndarray):
            values = np.ascontiguousarray(values)
        if np.isinf(values if isinstance(values, np.ndarray) else values.sp_values).any():
            check_finite(pd.Series(np.asarray(values), self._rows, name=name))
        return values

    def _number_text(self, name: str) -> pd.Series | None:
        return number_text(self._in_use(name), self._table, name in self._labelled)

    def _interpreted(self, name: str, cells: pd.Series, warnings: list[Notice]) -> Column:
        return interpret(cells, self._table, name in self._labelled, self._marks, warnings)

    def _in_own_type(self, labels: pd.Series, name: str) -> pd.Series:
        """A frame's labels go back to the type that they came in."""
        is_own = name in own_text(self._roles, [name])
        return labels.astype(self._roles.cells(name).dtype) if is_own else labels


def own_text(roles: Roles, names: Collection[str]) -> set[str]:
    """Those of the columns that are a frame's, and hold nothing but text."""
    own = names if roles.table.own_types else ()
    return {name for name in own if pd.api.types.infer_dtype(roles.cells(name)) == "string"}

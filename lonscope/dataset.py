"""A table that is ready to be searched."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import chain
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from lonscope import matrices
from lonscope.errors import InputError
from lonscope.notices import Notice
from lonscope.storage import Storage, Values

Task = Literal["classification", "regression", "survival", "several"]
#: A feature's label that fewer rows share could point to one of them, so no output names it.
LEAST_SHARED = 5
#: Of a dense table that is held in memory.
MAX_CELLS = 500_000_000
_BY_ROW = ("y", "groups", "times", "weights", "events")
_OF_STORAGE = ("frame", "matrix")


@dataclass(frozen=True)
class Notation:
    """How a table writes its cells, so that more of its rows can be read alike."""

    missing_values: tuple[str, ...] = ()
    #: The columns whose labels are taken letter for letter.
    verbatim: frozenset[str] = frozenset()
    #: For each feature of numbers that came as text: its decimal mark and its unit, or "".
    numbers: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    #: For each feature of dates: ``dmy`` or ``mdy``, if that is known.
    dates: Mapping[str, str | None] = field(default_factory=dict)
    #: The features in which a blank cell is 0.
    checkboxes: frozenset[str] = frozenset()
    #: Each number that stands for a missing cell, after the name of its feature.
    codes: tuple[tuple[str, float], ...] = ()
    #: Whether far-off numbers are bounded.
    is_bounded: bool = False
    #: All the table's columns in their order, and the targets', for rows that have no header.
    layout: tuple[tuple[str, ...], str | Sequence[str]] = ((), "")


class Target(NamedTuple):
    """What a ``Dataset`` knows of one target. As one of several, its ``y`` is NaN in its gaps."""

    target: str
    task: Task
    y: np.ndarray
    classes: tuple[Any, ...] = ()
    is_counts: bool = False
    log_target: str | None = None
    events: np.ndarray | None = None
    event_column: str | None = None

    @property
    def rows(self) -> np.ndarray:
        """The positions of the rows that have a value."""
        return np.flatnonzero(~np.isnan(self.y))

    def take(self, rows: np.ndarray) -> "Target":
        events = None if self.events is None else self.events[rows]
        return self._replace(y=self.y[rows], events=events)

    def summary(self) -> dict[str, Any]:
        options = {"event": self.event_column, "log_target": self.log_target}
        about = {"target": self.target, "task": "counts" if self.is_counts else self.task}
        return about | {name: value for name, value in options.items() if value}


@dataclass(frozen=True, eq=False)
class Dataset:
    """Feature columns and a target with no missing value; or ``several`` targets."""

    #: The feature columns in the user's own types, under unique text names, rows numbered from 0.
    frame: pd.DataFrame
    #: Positions in ``classes`` (int64), or else values or survival times (float64).
    y: np.ndarray
    target: str
    task: Task
    #: For each column, whether it holds categories.
    categorical: tuple[bool, ...]
    #: The user's own labels: in declared order where the file declares one, else sorted.
    classes: tuple[Any, ...] = ()
    #: A code for each row; rows with one code stay in one fold.
    groups: np.ndarray | None = None
    #: Each row's rank in time; rows are never used to predict earlier ones.
    times: np.ndarray | None = None
    #: As the user wrote them: the groups by their codes, if they are few; the times by their ranks.
    group_labels: tuple[str, ...] = field(default=(), kw_only=True)
    time_labels: pd.Series | None = field(default=None, kw_only=True)
    warnings: tuple[Notice, ...] = ()
    #: How much each row counts, as the user gave it (float64, all above 0).
    weights: np.ndarray | None = None
    #: For survival: whether each row's time ended in the event, and was not censored.
    events: np.ndarray | None = None
    #: ``log`` or ``log1p``, if ``y`` is that function of the user's target.
    log_target: str | None = None
    #: The columns that were named as ``weight`` and ``event``, or the name that an array was given.
    weight_column: str | None = None
    event_column: str | None = None
    #: For each row that was read, whether it was left out for its weight of 0; None if none was.
    weightless: np.ndarray | None = None
    #: For each other row that was read: its place here, which for a copy is its original's, and −1
    #: for one that a guard left out. None if each has a place of its own.
    places: np.ndarray | None = None
    #: Each row's position in the table that was read; None once rows have been taken.
    positions: np.ndarray | None = None
    notation: Notation = Notation()
    #: The table's columns that are not features.
    other_columns: tuple[str, ...] = ()
    #: Whether the task is ``counts``: a regression, which the additive model learns as Poisson's.
    is_counts: bool = False
    #: The targets, if there are several. Then the task is ``several``, and ``y`` is all zeros.
    several: tuple[Target, ...] = ()
    #: That of ``frame``, if it has one already. As a field, it outlasts a change of the others.
    stored: Storage | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        known = self.stored
        if not (known and known.frame is self.frame and known.categorical == self.categorical):
            object.__setattr__(self, "stored", Storage(self.frame, self.categorical))

    @property
    def storage(self) -> Storage:
        assert self.stored is not None
        return self.stored

    def with_storage(self, storage: Storage, **changes: Any) -> "Dataset":
        """A copy with other columns, and these changes to the other fields."""
        return replace(
            self, frame=storage.frame, categorical=storage.categorical, stored=storage, **changes
        )

    @property
    def row_weights(self) -> np.ndarray:
        """The ``weights``, or 1 for each row if there are none."""
        return np.ones(len(self.y)) if self.weights is None else self.weights

    @property
    def named_task(self) -> str:
        """The task as a user names it, in which counts are not regression."""
        return "counts" if self.is_counts else self.task

    @property
    def targets(self) -> tuple[Target, ...]:
        return self.several or (Target(*(getattr(self, name) for name in Target._fields)),)

    def with_values(self, values: Sequence[np.ndarray]) -> "Dataset":
        """A copy with another ``y`` for each target."""
        if not self.several:
            return replace(self, y=values[0])
        pairs = zip(self.several, values, strict=True)
        return replace(self, several=tuple(each._replace(y=y) for each, y in pairs))

    def by_target(self) -> list[tuple[np.ndarray, "Dataset"]]:
        """For each target: the positions of the rows that have it, and the dataset of those."""
        if not self.several:
            return [(np.arange(len(self.y)), self)]
        found = []
        for target in self.several:
            own, is_whole = target.take(rows := target.rows), len(rows) == len(self.y)
            own = own._replace(y=own.y.astype(np.int64)) if own.classes else own
            part = replace(self if is_whole else self.take(rows), several=(), **own._asdict())
            vars(part)["column_order"] = self.column_order
            found.append((rows, part))
        return found

    @cached_property
    def column_order(self) -> list[int]:
        """The columns by their content, so that no result depends on how the user put them."""
        digests = self.storage.digests
        return sorted(range(len(digests)), key=lambda j: (digests[j], self.features[j]))

    @cached_property
    def features(self) -> tuple[str, ...]:
        return tuple(self.frame.columns.tolist())

    @property
    def labels(self) -> np.ndarray:
        """The target as the user wrote it."""
        return np.asarray(self.classes)[self.y] if self.classes else self.y

    @property
    def is_sparse(self) -> bool:
        return self.storage.is_sparse

    @cached_property
    def gapped(self) -> list[int]:
        """The positions of the features that have a missing cell."""
        return np.flatnonzero(self.storage.ranges[2]).tolist()

    @cached_property
    def matrix(self) -> np.ndarray:
        """The ``cells``, for what needs them dense."""
        if self.is_sparse:
            self.require_room()
        return matrices.dense(self.cells)

    def require_room(self) -> None:
        """Refuse to hold the table dense in memory, if that is beyond the limit."""
        if (count := self.frame.size) > MAX_CELLS:
            needs = "the sparse table dense" if self.is_sparse else "the table in memory"
            other = ", or one that takes sparse input" * self.is_sparse
            raise InputError(
                f"This model needs {needs}, as {count:,} cells, and the limit is {MAX_CELLS:,}. "
                f"Use the default model of select{other}."
            )

    @property
    def cells(self) -> matrices.Matrix:
        """Rows by features as float64: a category is its code, and a missing cell is NaN.

        It is sparse if any column of ``frame`` is. Else it may share its memory with that, so it is
        not to be changed. That of a large file is mapped, so read it through ``matrices``.
        """
        return self.storage.cells

    @cached_property
    def fingerprint(self) -> str:
        """A SHA-256 of all that decides a score, whichever file format it came from."""
        digest = hashlib.sha256(json.dumps([self.features, self.categorical, self.task]).encode())
        targets = [values for each in self.several for values in (each.y, each.events)]
        digest.update("".join(each.task for each in self.several).encode())
        cells = self.cells
        columns = matrices.by_column(
            "Fingerprinting", lambda j: _spelled(matrices.column(cells, j)), cells
        )
        # Past that limit a sparse table has no dense copy, whose fingerprint it must share.
        if self.is_sparse and self.frame.size > MAX_CELLS:
            columns = map(_spelled, chain.from_iterable(matrices.filled(cells)))
        for spelled in chain(columns, map(_spelled, (self.y, self.groups, self.times, *targets))):
            digest.update(spelled)
            digest.update(b"|")
        for name in ("weights", "events"):
            if (values := getattr(self, name)) is not None:
                digest.update(name.encode() + values.astype("<f8").tobytes())
        return digest.hexdigest()

    def are_left_out(self) -> np.ndarray:
        """For each of ``places``, whether its row is a copy, or is left out for another reason."""
        assert self.places is not None
        return pd.Index(self.places).duplicated() | (self.places < 0)

    def take(self, rows: np.ndarray) -> "Dataset":
        """The same columns with only the rows at these positions."""
        by_row = {name: getattr(self, name) for name in _BY_ROW}
        taken: dict[str, Any] = {
            name: values[rows] for name, values in by_row.items() if values is not None
        }
        taken["several"] = tuple(each.take(rows) for each in self.several)
        storage = self.storage.take(rows)
        return self.with_storage(storage, weightless=None, places=None, positions=None, **taken)

    def select(self, columns: Sequence[int]) -> "Dataset":
        """The same rows with only the columns at these positions."""
        return self.with_storage(self.storage.select(columns))

    def are_shared(self, column: int) -> np.ndarray:
        """For each of a feature's categories, whether ``LEAST_SHARED`` rows have it."""
        labels = pd.Categorical(self.storage.series(column))
        return (
            np.bincount(labels.codes + 1, minlength=len(labels.categories) + 1)[1:] >= LEAST_SHARED
        )

    def pooled(self) -> "Dataset":
        """A copy in which each feature's rare categories share one code, after those of the others.

        A model gives that number to any label that it does not know. So if the others are rare
        even together, they get the number after it, and their few rows speak for no new one.
        """
        columns = np.flatnonzero(self.categorical).tolist()
        changes = {column: partial(_pooled, self.are_shared(column)) for column in columns}
        return self.with_storage(self.storage.changed(changes))

    def typical_row(self) -> pd.DataFrame:
        """Each column's middle number or commonest category, in the column's own type."""
        row = {}
        for column, (name, cells) in enumerate(
            zip(self.features, matrices.columns(self.cells), strict=True)
        ):
            values, counts = np.unique(cells, return_counts=True)
            counts[np.isnan(values)] = 0
            middle = counts.cumsum().searchsorted(counts.sum() / 2)
            typical = values[counts.argmax() if self.categorical[column] else middle]
            row[name] = self.storage.series(column).iloc[[(cells == typical).argmax()]]
        return matrices.dense_frame(
            pd.DataFrame({name: cell.set_axis([0]) for name, cell in row.items()})
        )

    def summary(self) -> dict[str, Any]:
        """The ``data`` object of ``summary.json``."""
        (own,) = replace(self, several=()).targets
        others = {
            "weight": self.weight_column,
            "targets": [each.summary() | {"rows": len(each.rows)} for each in self.several],
        }
        about = {"rows": len(self.y), "features": list(self.features)} | own.summary()
        return about | {name: value for name, value in others.items() if value}

    def __getstate__(self) -> dict[str, Any]:
        # The storage knows how to pickle the cells no more than once.
        return {name: value for name, value in vars(self).items() if name not in _OF_STORAGE}

    def __setstate__(self, state: dict[str, Any]) -> None:
        # Releases 1 and 2 pickled the frame itself.
        storage = state.get("stored") or Storage(state["frame"], state["categorical"])
        vars(self).update(state, frame=storage.frame, stored=storage)


def _spelled(values: np.ndarray | None) -> bytes | memoryview:
    """The values' bytes, which are the same for every NaN and for both zeros."""
    return b"" if values is None else matrices.spelled(values + 0.0).astype("<f8", copy=False).data


def _pooled(is_shared: np.ndarray, labels: Values) -> pd.Categorical:
    old, count = pd.Categorical(labels).codes, int(is_shared.sum())
    pool = count + int((~is_shared[old[old >= 0]]).sum() < LEAST_SHARED)
    new = np.append(np.where(is_shared, is_shared.cumsum() - 1, pool), -1)[old]
    return pd.Categorical.from_codes(new, range(pool + 1))

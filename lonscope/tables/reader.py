"""The steps from a source to a Dataset."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from lonscope.dataset import MAX_CELLS, Dataset
from lonscope.errors import InputError
from lonscope.notices import Notice
from lonscope.settings import Reading
from lonscope.spelling import option
from lonscope.tables import headless, names, rows, sources, survival, weights
from lonscope.tables.candidates import Candidates, own_text
from lonscope.tables.cautions import cautions
from lonscope.tables.cells.columns import Column
from lonscope.tables.guards import guarded
from lonscope.tables.guards.clues import Clues, clues_of
from lonscope.tables.logarithm import suggest_logarithm
from lonscope.tables.outcomes import about_targets, check_counts
from lonscope.tables.roles import Roles, assign_roles, named_targets
from lonscope.tables.target import read_groups, read_times
from lonscope.tables.written import Masked
from lonscope.wording import reading

#: More groups are taken for people, and never named.
_NAMED_GROUPS = 30


def read(
    source: Any,
    y: Any = None,
    *,
    keep: Any = (),
    measured: str | None = None,
    on_disk: bool = True,
    **options: Any,
) -> Dataset:
    """Read a path, ``"wdbc"``, a frame or an array, by the ``options`` of ``Reading``.

    The targets are ``y``, or the columns ``target``. Columns that cannot be features are left out,
    except those in ``keep``. ``measured`` is the task that the metric is for: ``"regression"`` or
    ``"counts"`` then holds for a target of numbers. A large file's cells stay on disk; unless
    ``on_disk`` allows that, it may have no more of them than a frame.
    """
    how, warnings = Reading(**options), list[Notice]()
    dataset, clues, labelling = _unguarded(
        source, y, _texts(keep), measured, on_disk, how, warnings
    )
    dataset = guarded(dataset, clues, labelling, how, warnings)
    for each in dataset.targets:
        if each.task == "regression" and not how.log_target:
            suggest_logarithm(each.y[each.rows], each.target, warnings)
        check_counts(each)
    return replace(dataset, warnings=(*warnings, *cautions(dataset)))


def _unguarded(
    source: Any,
    y: Any,
    keep: list[str],
    measured: str | None,
    on_disk: bool,
    how: Reading,
    warnings: list[Notice],
) -> tuple[Dataset, Clues, set[str]]:
    """The dataset, its clues, and the features that only label its rows."""
    targets, y = named_targets(y.compute() if sources.lazy.is_lazy(y) else y, how.target)
    target = next(iter(targets), None)
    y, event = survival.unpacked(y, how.event)
    skipped = row_numbers(how.skip_rows)
    in_header = target if y is None else None
    table = sources.load(source, in_header, how.sheet, skipped, how.no_header, on_disk)
    warnings += table.warnings
    headless.check_header(table, in_header)
    if how.no_header and target is None and y is None:
        warnings.append(reading.last_column_as_target(str(table.target)))
    weight, drop = weights.with_own(table, how.weight, _texts(how.drop), warnings)
    event, event_value = survival.split_value(event, table.names)
    beside = {"group": how.group, "time": how.time, "weight": weight, "event": event}
    roles = assign_roles(table, y, targets, beside, drop, keep, warnings)
    named = {
        names.find(name, roles.places, option("categorical")) for name in _texts(how.categorical)
    }

    missing = _texts(how.missing_values)
    if missing and table.is_sparse and len(table.rows) * len(table.names) > MAX_CELLS:
        raise InputError(
            f"With {option('missing_values')} a sparse table is read dense, which this one is too "
            "large for. Put NaN in those cells, and leave the option out."
        )
    cells = Masked(table, {name: roles.places[name] for name in roles.used}, missing, named)
    cells.verbatim = named | own_text(roles, cells.may_be_text if how.as_is else ())
    used, weightless = _samples(cells, roles, warnings)
    candidates = Candidates(roles, cells, used, named, how)
    storage, notes = candidates.stored(warnings), candidates.notes
    columns = {name: each.column for name, each in notes.items() if each.column}
    if not table.own_types:
        rows.check_totals(columns[roles.targets[0]], cells, candidates.column)
    about = about_targets(columns, roles, how, event_value, measured, warnings)
    candidates.screen(warnings)

    trust, features = how.trust or (), set(storage.frame.columns.tolist())
    dataset = Dataset(
        frame=storage.frame,
        categorical=storage.categorical,
        stored=storage,
        weightless=weightless,
        other_columns=tuple(name for name in roles.places if name not in features),
        positions=table.positions(skipped)[used],
        notation=replace(
            candidates.notation(),
            is_bounded="cells" not in trust,
            layout=(roles.in_table, roles.targets if roles.targets[1:] else roles.targets[0]),
        ),
        **about,
        **_about_rows(columns, roles, how.date_order),
    )
    found = {name: each.clue for name, each in notes.items()}
    clues = clues_of(roles, found, used, missing, roles.kept | named, trust)
    return dataset, clues, {name for name, each in notes.items() if each.is_label}


def describe(dataset: Dataset) -> dict[str, Any]:
    """How a table was read, in plain JSON values."""
    columns, storage = {}, dataset.storage
    for position, (name, gaps) in enumerate(zip(dataset.features, storage.ranges[2], strict=True)):
        categorical = dataset.categorical[position]
        columns[name] = {
            "kind": "categorical" if categorical else "numeric",
            "missing": int(gaps),
            **({"categories": int(storage.series(position).nunique())} if categorical else {}),
        }
    counts = np.bincount(dataset.y).tolist() if dataset.classes else []
    return {
        **dataset.summary(),
        "columns": columns,
        "classes": dict(zip(map(str, dataset.classes), counts, strict=False)),
        **({} if dataset.events is None else {"events": int(dataset.events.sum())}),
        "warnings": list(map(str, dataset.warnings)),
    }


def _texts(given: Any) -> list[str]:
    """One value or many, as a list of text."""
    if given is None:
        return []
    return [str(item) for item in given] if pd.api.types.is_list_like(given) else [str(given)]


def row_numbers(skip_rows: Any) -> set[int]:
    texts = [part.strip() for text in _texts(skip_rows) for part in text.split(",")]
    for text in texts:
        if not text.isdecimal() or len(text) > 9:
            raise InputError(f"{option('skip_rows')} takes row numbers, such as 2, not {text!r}.")
    return set(map(int, texts))


def _samples(
    cells: Masked, roles: Roles, warnings: list[Notice]
) -> tuple[np.ndarray, np.ndarray | None]:
    """Which rows are samples, and ``Dataset.weightless``."""
    weight, targets = roles.beside.get("weight"), list(map(roles.cells, roles.targets))
    zero = weights.are_zero(cells[weight]) if weight else np.zeros(len(targets[0]), bool)
    used = rows.samples(cells, targets, zero, warnings)
    if zero.any():
        warnings.append(reading.weightless_rows(zero.sum()))
    if used.any():
        return used, zero[used | zero] if zero.any() else None
    if zero.any():
        raise InputError(
            f"Every weight in {weight!r} is zero, so no row counts. Check {option('weight')}."
        )
    raise InputError(
        f"The table has no rows with a value for the target {roles.targets[0]!r}. Check "
        f"{option('target')}, and that the rows are below the header."
    )


def _about_rows(columns: dict[str, Column], roles: Roles, date_order: str | None) -> dict[str, Any]:
    about: dict[str, Any] = {}
    if name := roles.beside.get("group"):
        about["groups"] = groups = read_groups(columns[name])
        if groups.max() < _NAMED_GROUPS:
            about["group_labels"] = tuple(map(names.spell, _firsts(columns[name], groups)))
    if name := roles.beside.get("time"):
        about["times"] = read_times(columns[name], date_order)
        about["time_labels"] = _firsts(columns[name], about["times"])
    if name := roles.beside.get("weight"):
        about |= {"weights": weights.read_weights(columns[name]), "weight_column": name}
    return about


def _firsts(column: Column, codes: np.ndarray) -> pd.Series:
    """The first cell that has each code."""
    return column.values.iloc[np.unique(codes, return_index=True)[1]]

"""The steps from a source to a Dataset."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from lonscope.dataset import MAX_CELLS, Dataset, Notation
from lonscope.errors import InputError
from lonscope.notices import Notice
from lonscope.settings import Reading
from lonscope.spelling import option
from lonscope.tables import headless, names, rows, sources, survival, weights
from lonscope.tables.cautions import cautions
from lonscope.tables.cells import checkboxes, dates, numbers
from lonscope.tables.cells.columns import Column, interpret
from lonscope.tables.cells.missing import mask_missing
from lonscope.tables.guards import guarded
from lonscope.tables.guards.clues import clues_of
from lonscope.tables.logarithm import suggest_logarithm
from lonscope.tables.outcomes import about_targets, check_counts
from lonscope.tables.plain import PlainColumns
from lonscope.tables.roles import Roles, assign_roles, named_targets
from lonscope.tables.screening import reason_to_drop, screen
from lonscope.tables.target import read_groups, read_times
from lonscope.wording import reading

#: The reasons to leave a column out which say that it only labels the rows.
_LABELS = ("index", "identifier", "date")


def read(
    source: Any, y: Any = None, *, keep: Any = (), measured: str | None = None, **options: Any
) -> Dataset:
    """Read a path, ``"wdbc"``, a frame or an array, by the ``options`` of ``Reading``.

    The targets are ``y``, or the columns ``target``. Columns that cannot be features are left out,
    except those in ``keep``. ``measured`` is the task that the metric is for: ``"regression"`` or
    ``"counts"`` then holds for a target of numbers.
    """
    how = Reading(**options)
    targets, y = named_targets(y, how.target)
    target = next(iter(targets), None)
    y, event = survival.unpacked(y, how.event)
    skipped = row_numbers(how.skip_rows)
    table = sources.load(source, target if y is None else None, how.sheet, skipped, how.no_header)
    warnings = list(table.warnings)
    headless.check_header(table, target if y is None else None)
    if how.no_header and target is None and y is None:
        warnings.append(reading.last_column_as_target(str(table.target)))
    weight, drop = weights.with_own(table, how.weight, _texts(how.drop), warnings)
    event, event_value = survival.split_value(event, table.frame.columns)
    beside = {"group": how.group, "time": how.time, "weight": weight, "event": event}
    roles = assign_roles(table, y, targets, beside, drop, _texts(keep), warnings)
    named = {
        names.find(name, roles.places, option("categorical")) for name in _texts(how.categorical)
    }

    missing = _texts(how.missing_values)
    if missing and table.frame.size > MAX_CELLS:
        raise InputError(
            f"With {option('missing_values')} a sparse table is read dense, which this one is too "
            "large for. Put NaN in those cells, and leave the option out."
        )
    as_typed = roles.features.items() if table.own_types and not missing else ()
    plain = PlainColumns(table.frame, {name: at for name, at in as_typed if name not in named})
    written = {name: roles.cells(name) for name in roles.used if name not in plain.positions}
    own_text = {name for name, cells in written.items() if table.own_types and _is_text(cells)}
    verbatim = named | (own_text if how.as_is else set())
    cells = {name: mask_missing(c, missing, name in verbatim) for name, c in written.items()}
    used, weightless = _samples(cells, plain, roles, warnings)
    cells = cells if used.all() else {name: column[used] for name, column in cells.items()}
    labelled = verbatim | {name for role, name in roles.beside.items() if role == "group"}
    columns = interpret(cells, table, labelled, how.decimal, warnings)
    if not table.own_types:
        rows.check_totals(columns, roles.targets[0])
    about = about_targets(columns, roles, how, event_value, measured, warnings)

    candidates: dict[str, Column | np.ndarray] = {**columns, **plain.copy(used)}
    kept = set(roles.features) if how.as_is else roles.kept | named | table.nominal
    candidates = {name: candidates[name] for name in roles.features}
    # A selector's frame goes on to the next step of its pipeline as it is.
    boxes = {} if table.own_types and how.as_is else checkboxes.fill_blanks(candidates, warnings)
    trust, clues = how.trust or (), clues_of(roles, columns, used, missing, roles.kept | named)
    clues = clues._replace(units={}) if "ids" in trust else clues
    labelling = {
        n
        for n in kept & candidates.keys()
        if n in clues.units or reason_to_drop(n, candidates[n]) in _LABELS
    }
    features = screen(candidates | boxes, kept, clues.units, how.date_order, warnings)
    is_category = {n for n, column in columns.items() if column.kind == "categorical"}
    read_features = {name: columns[name] for name in features if name in columns}
    dataset = Dataset(
        frame=_frame(features, plain, {n: written[n].dtype for n in own_text & is_category}),
        categorical=tuple(name in is_category for name in features),
        weightless=weightless,
        other_columns=tuple(name for name in roles.places if name not in features),
        positions=table.positions(skipped)[used],
        notation=replace(
            _notation(read_features, cells, missing, verbatim, how.date_order),
            checkboxes=frozenset(boxes),
            is_bounded="cells" not in trust,
            layout=(roles.in_table, roles.targets if roles.targets[1:] else roles.targets[0]),
        ),
        **about,
        **_about_rows(columns, roles, how.date_order),
    )
    dataset = guarded(dataset, clues, labelling, how, warnings)
    for each in dataset.targets:
        if each.task == "regression" and not how.log_target:
            suggest_logarithm(each.y[each.rows], each.target, warnings)
        check_counts(each)
    # Set in place, because a second Dataset would build the matrix again.
    object.__setattr__(dataset, "warnings", (*warnings, *cautions(dataset)))
    return dataset


def describe(dataset: Dataset) -> dict[str, Any]:
    """How a table was read, in plain JSON values."""
    columns = {}
    for (name, cells), categorical in zip(dataset.frame.items(), dataset.categorical, strict=True):
        columns[name] = {
            "kind": "categorical" if categorical else "numeric",
            "missing": int(cells.isna().sum()),
            **({"categories": int(cells.nunique())} if categorical else {}),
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


def _is_text(cells: pd.Series) -> bool:
    return pd.api.types.infer_dtype(cells) == "string"


def _samples(
    cells: dict[str, pd.Series], plain: PlainColumns, roles: Roles, warnings: list[Notice]
) -> tuple[np.ndarray, np.ndarray | None]:
    """Which rows are samples, and ``Dataset.weightless``."""
    weight, targets = roles.beside.get("weight"), list(map(roles.cells, roles.targets))
    zero = weights.are_zero(cells[weight]) if weight else np.zeros(len(targets[0]), bool)
    used = rows.samples(cells, plain, targets, zero, warnings)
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
        about["groups"] = read_groups(columns[name])
    if name := roles.beside.get("time"):
        about["times"] = read_times(columns[name], date_order)
    if name := roles.beside.get("weight"):
        about |= {"weights": weights.read_weights(columns[name]), "weight_column": name}
    return about


def _notation(
    features: dict[str, Column],
    written: dict[str, pd.Series],
    missing: list[str],
    verbatim: set[str],
    date_order: str | None,
) -> Notation:
    return Notation(
        tuple(missing),
        frozenset(verbatim),
        {
            name: (column.mark, numbers.unit_of(written[name]))
            for name, column in features.items()
            if column.mark is not None
        },
        {
            name: date_order or dates.order_of(column.values)
            for name, column in features.items()
            if column.kind == "date"
        },
    )


def _frame(
    features: dict[str, Column | np.ndarray], plain: PlainColumns, own_types: dict[str, Any]
) -> pd.DataFrame:
    """The features side by side, with a frame's labels back in the type that they came in."""
    columns = {}
    for name, column in features.items():
        if isinstance(column, Column):
            cells = column.values.reset_index(drop=True)
            columns[name] = cells.astype(own_types[name]) if name in own_types else cells
    parts = plain.frames(features) + ([pd.DataFrame(columns)] if columns else [])
    return parts[0] if len(parts) == 1 else pd.concat(parts, axis=1)[list(features)]

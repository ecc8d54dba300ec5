"""A study's table, read again and checked to be the same."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lonscope.dataset import Dataset
from lonscope.errors import InputError
from lonscope.record import Record
from lonscope.runtime import writing
from lonscope.settings import GUARDS, Reading, Settings
from lonscope.spelling import option
from lonscope.tables import names, sources, survival
from lonscope.tables.logarithm import own_name
from lonscope.tables.roles import named_columns
from lonscope.workflow.read import read_table

#: The keywords that hold for a study's own file alone.
OF_FILES = ("sheet", "skip_rows", "no_header")


def reread(record: Record, data: Any = None) -> tuple[Dataset, Settings]:
    """The table from the study's file, or from ``data``: a path, a frame or ``(X, y)``.

    The settings are those of its ``source``, and without one the defaults.
    """
    source = record.document("source")
    table, y = data if isinstance(data, tuple) and len(data) == 2 else (data, None)
    table = _own_file(record) if table is None else table
    is_file = isinstance(table, str | os.PathLike)
    if source:
        given = source["keywords"].items()
        attempts: Any = [{key: value for key, value in given if is_file or key not in OF_FILES}]
    else:
        attempts = _inferred_keywords(record, table, y)
    attempts = (
        keywords | {"event": event} | trust
        for keywords in attempts
        for trust in _guards(record, keywords)
        for event in survival.as_once_read(keywords.get("event"))
    )
    features, fault = set(record.features), ""
    for keywords in attempts:
        try:
            dataset, settings = read_table(table, y, **keywords)
        except InputError as error:
            fault = fault or f"{error}\n"
            continue
        # A reduction removes features, and release 1 left out some that are now read.
        if features < set(dataset.features):
            dataset = dataset.select([i for i, f in enumerate(dataset.features) if f in features])
        if dataset.fingerprint == record.properties["fingerprint"]:
            return dataset, settings
        fault = fault or _difference(record, dataset)
    raise InputError(
        f"{table if is_file else 'data='} is not the table that {record.name!r} was made from. "
        f"{fault}{_fix(record, is_file)}"
    )


def notation_for(record: Record, rows: Any, data: Any, flags: dict[str, Any]) -> dict[str, Any]:
    """The ``flags`` that were given for new rows; for the study's own file, with its own."""
    source, given = record.document("source"), {k: v for k, v in flags.items() if v is not None}
    own = data if isinstance(data, str | os.PathLike) else source.get("data")
    if source and isinstance(rows, str | os.PathLike) and writing.is_same(rows, own):
        return {flag: source["keywords"].get(flag) for flag in (*OF_FILES, "decimal")} | given
    return given


def _guards(record: Record, keywords: dict[str, Any]) -> list[dict[str, Any]]:
    """Earlier releases had none. Folds of the user's own turn one off, and leave no keyword."""
    if not record.is_current:
        return [{"trust": GUARDS}]
    return [{}, {"trust": (*(Reading(trust=keywords.get("trust")).trust or ()), "folds")}]


def _own_file(record: Record) -> str:
    if not (file := record.document("source").get("data")):
        raise InputError(
            f"This needs the table of {record.name!r}, which was made in Python and does not know "
            f"its file. Pass the table or its file as {option('data')}."
        )
    if file != "wdbc" and not Path(file).exists():
        raise InputError(f"{file} is gone. Pass {option('data')} with the file of {record.name!r}.")
    return file


def _inferred_keywords(record: Record, table: Any, y: Any) -> Iterator[dict[str, Any]]:
    """How a study without a ``source`` may have read its table."""
    about, keywords = record.data, record.document("reading")
    described = about.get("targets", [about])
    targets = list(map(own_name, described))
    has_events = bool(getattr(getattr(y, "dtype", None), "names", None))
    keywords |= {
        "target": targets,
        "weight": about.get("weight"),
        "event": None if has_events else described[0].get("event"),
        "log_target": any(each.get("log_target") for each in described),
        "keep": record.document("config").get("keep"),
    }
    is_file = isinstance(table, str | os.PathLike)
    no_header = keywords["no_header"] = is_file and keywords.get("no_header", False)
    loaded = sources.load(
        table, targets[0] if y is None else None, keywords.get("sheet"), (), no_header
    )
    columns = list(named_columns(loaded, []))
    event = survival.split_value(keywords["event"], columns)[0]
    roles = [event, *map(keywords.get, ("weight", "group", "time")), *targets * (y is None)]
    used = {names.fold(role) for role in roles if role}
    features = set(record.features)
    keywords["drop"] = [c for c in columns if c not in features and names.fold(c) not in used]
    # One task was given for several targets, or none.
    tasks = [None] * ("targets" in about) + list(dict.fromkeys(each["task"] for each in described))
    return (keywords | {"task": task, "as_is": as_is} for task in tasks for as_is in (False, True))


def _difference(record: Record, dataset: Dataset) -> str:
    if (rows := record.document("data")["rows"]) != len(dataset.y):
        return f"It has {len(dataset.y):,} rows, and the study {rows:,}. "
    if absent := [name for name in record.features if name not in dataset.features]:
        return f"It lacks the feature {absent[0]!r}. "
    if dataset.features != record.features:
        return "It has its columns in another order. "
    return "Its values differ. "


def _fix(record: Record, is_file: bool) -> str:
    if not record.document("source"):
        return (
            "Pass the original table. If it is, or if its groups, times or weights came as "
            "arrays, make the call that made the study again (a stored one is not searched "
            "again), and use the study that it returns."
        )
    if is_file:
        return f"Pass {option('data')} with the original file."
    return "Pass the path of the original file: pandas may read a last digit otherwise."

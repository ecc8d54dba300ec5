"""A table's targets, each with its task, as the fields of a Dataset."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from lonscope.dataset import Target
from lonscope.errors import InputError
from lonscope.notices import Notice
from lonscope.settings import Reading
from lonscope.spelling import option
from lonscope.tables import survival
from lonscope.tables.cells.columns import Column
from lonscope.tables.logarithm import take_logarithm
from lonscope.tables.roles import Roles
from lonscope.tables.target import read_target
from lonscope.wording import reading


def about_targets(
    columns: Mapping[str, Column],
    roles: Roles,
    how: Reading,
    event_value: str | None,
    measured: str | None,
    warnings: list[Notice],
) -> dict[str, Any]:
    """The targets as fields of a ``Dataset``. ``measured`` is the task that the metric is for.

    Of several targets, the event belongs to the first. The options that make a target a quantity
    hold for those of the others that are numbers, with more than two values.
    """
    for each in warnings:
        # A feature loses little by a label that is split in two, but a target gains a class.
        if each.is_a(reading.case_kept) and each.facts["column"] in roles.targets:
            raise InputError(f"The target's classes are unclear. {each}")
    event, found = roles.beside.get("event"), list[Target]()
    for name in roles.targets:
        is_known = columns[name].values.notna().to_numpy()
        column = replace(columns[name], values=columns[name].values[is_known])
        if not is_known.any():
            raise InputError(f"The target {name!r} has no value. Leave it out.")
        has_event, is_alone = bool(event) and not found, len(roles.targets) == 1
        if is_alone or (column.kind == "numeric" and column.values.nunique() > 2 and not has_event):
            task = None if how.task == "survival" and event and found else how.task
            target = _target(column, task, has_event, how.log_target, measured, warnings)
        else:
            target = _target(column, None, has_event, False, None, warnings)
        if event and has_event:
            status = replace(columns[event], values=columns[event].values[is_known])
            spelt = event if event_value is None else f"{event}={event_value}"
            events = survival.read_events(status, event_value)
            target = target._replace(events=events, event_column=spelt)
        found.append(target if is_alone else _with_gaps(target, is_known))
    if len(found) == 1:
        return found[0]._asdict()
    names, zeros = ", ".join(each.target for each in found), np.zeros(len(found[0].y))
    return {"target": names, "task": "several", "y": zeros, "several": tuple(found)}


def check_counts(target: Target) -> None:
    if target.is_counts and (least := np.nanmin(target.y)) < 0:
        raise InputError(
            f"Counts cannot be negative, but {target.target!r} goes down to {least:g}. "
            f"Correct that, or pass {option('task', 'regression')} with {option('metric', 'r2')}."
        )


def _target(
    column: Column,
    task: str | None,
    has_event: bool,
    log_target: bool,
    measured: str | None,
    warnings: list[Notice],
) -> Target:
    implied, is_quantity = (
        _implied(task, has_event, log_target),
        measured in ("regression", "counts"),
    )
    found, y, classes = read_target(column, implied, is_quantity, warnings)
    name, function = str(column.values.name), None
    if log_target:
        y, name, function = take_logarithm(y, column.values, warnings)
    is_counts = found == "regression" and "counts" in (task, measured)
    return Target(name, found, y, classes, is_counts, function)


def _with_gaps(target: Target, is_known: np.ndarray) -> Target:
    spread = target.take((is_known.cumsum() - 1).clip(0))
    events = None if spread.events is None else spread.events & is_known
    return spread._replace(y=np.where(is_known, spread.y, np.nan), events=events)


def _implied(task: str | None, has_event: bool, log_target: bool) -> str | None:
    task = "regression" if task == "counts" else task
    if task == "survival" and not has_event:
        raise InputError(
            "Survival needs to know which times ended in the event. Pass "
            f"{option('event', 'COL')}, or as y a structured array of events and times."
        )
    if has_event and log_target:
        raise InputError(
            f"With {option('event')} only the order of the times counts. Leave out "
            f"{option('log_target', True)}."
        )
    implied = "survival" if has_event else "regression" if log_target else task
    if task not in (None, implied):
        cause = option("event") if has_event else option("log_target", True)
        raise InputError(
            f"{cause} makes the task {implied}, not {task}. Leave out one of it and "
            f"{option('task')}."
        )
    return implied

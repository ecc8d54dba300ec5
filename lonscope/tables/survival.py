"""The column that says whether each row's time ended in the event, or was censored."""

import re
from collections.abc import Collection
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from lonscope.errors import InputError
from lonscope.spelling import option
from lonscope.tables.cells.columns import Column
from lonscope.tables.cells.labels import NO, YES
from lonscope.tables.messages import listed
from lonscope.tables.names import fold, spell
from lonscope.tables.target import check_complete

_HAPPENED = {*YES, "event", "dead", "died", "death", "deceased", "failed"}
_CENSORED = {*NO, "no event", "alive", "living", "survived", "censored"}
#: Tables disagree on what a yes means under such a name.
_CONTRARY_NAME = re.compile(
    r"censor|cens(?![a-z])|cnsr|alive|living|surviv(ed|or|ing)|no.?event|event.?free", re.IGNORECASE
)


def unpacked(y: Any, event: Any) -> tuple[Any, Any]:
    """The times and the events, also where ``y`` holds both as scikit-survival's target does."""
    fields = getattr(getattr(y, "dtype", None), "names", None) or ()
    if len(fields) != 2 or y.dtype[0].kind != "b":
        return y, event
    if event is not None:
        raise InputError("y already says which times ended in the event. Leave out event=.")
    events, times = (pd.Series(y[field], name=field) for field in fields)
    return times, events


def split_value(event: Any, columns: Collection[str]) -> tuple[Any, str | None]:
    """``COL=VALUE`` as its two parts. A column's own name may hold an equals sign."""
    if not isinstance(event, str) or "=" not in event:
        return event, None
    known = set(map(fold, columns))
    if fold(event) in known:
        return event, None
    cuts = [found.start() for found in re.finditer("=", event)]
    cut = next((cut for cut in reversed(cuts) if fold(event[:cut]) in known), cuts[0])
    return event[:cut], event[cut + 1 :]


def as_once_read(event: Any) -> list[Any]:
    """The ways to name the events that release 2 found: it took a yes for one under any name."""
    is_open = isinstance(event, str) and "=" not in event and _CONTRARY_NAME.search(event)
    return [event, *(f"{event}={yes}" for yes in YES if is_open)]


def read_events(column: Column, value: str | None) -> np.ndarray:
    """Which rows had the event: those with ``value``, or else with a word that says so."""
    cells = column.values
    check_complete(cells, "event status")
    codes, found = pd.factorize(cells.astype(object))
    labels = [spell(label) for label in found]
    keys = list(map(_key, labels))
    if value is not None:
        happened = _named(value, labels, cells.name)
    elif _CONTRARY_NAME.search(name := str(cells.name)) and set(keys) & {*YES, *NO}:
        choices = " or ".join(option("event", f"{name}={label}") for label in sorted(labels)[:2])
        raise InputError(
            f"Column {name!r} holds {listed(sorted(labels))}, and under that name tables differ on "
            f"which is the event. Name the value of the rows that had the event: {choices}."
        )
    elif set(keys) <= _HAPPENED | _CENSORED:
        happened = _HAPPENED
    else:
        raise InputError(
            f"Column {cells.name!r} holds {listed(sorted(labels))}, which does not say what is "
            f"the event. Name its value, as in {option('event', f'{cells.name}={max(labels)}')}; "
            "all others then count as censored."
        )
    events = np.array([key in happened for key in keys])[codes]
    if not events.any():
        raise InputError(
            f"No row of column {cells.name!r} has the event, so every time is censored and there "
            f"is nothing to predict. Check {option('event')}, or name the event's value: "
            f"{option('event', 'COL=VALUE')}."
        )
    return events


def _named(value: str, labels: list[str], name: object) -> set[str]:
    """The keys of one value, or of several with commas between them."""
    keys = set(map(_key, labels))
    parts = [value] if _key(value) in keys else value.split(",")
    for part in parts:
        if _key(part) not in keys:
            raise InputError(
                f"No row of column {name!r} has the value {part!r} that {option('event')} names. "
                f"Choose from {listed(sorted(labels))}."
            )
    return set(map(_key, parts))


def _key(label: str) -> str:
    with suppress(ValueError):
        return spell(float(label))
    return fold(label)

"""Which stored study a command means: the one to resume, or a new one."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import count
from typing import Any

from lonscope.database import Database
from lonscope.errors import InputError
from lonscope.loader import StudyBusy, Writer, claim
from lonscope.queries import pull
from lonscope.record import DELETING, Record
from lonscope.settings import DEFAULT_VARIANTS, LONGEST_NAME
from lonscope.spelling import command, option

#: How a stored study differs from the one that is asked for, a phrase for each difference.
Differences = Callable[[Record], list[str]]


@contextmanager
def open_study(
    database: Database, name: str | None, title: str, differences: Differences
) -> Iterator[tuple[Writer, Record | None]]:
    """Claim ``name``, or else a name made from ``title``, and give what is stored under it."""
    with ExitStack() as stack:
        chosen = name or _choose(database, title, differences)
        try:
            writer = stack.enter_context(claim(database, chosen))
        except StudyBusy:
            # A command that began with ours may have taken the name for other settings.
            if name or chosen == (chosen := _choose(database, title, differences)):
                raise
            writer = stack.enter_context(claim(database, chosen))
        record = next(iter(pull.records(database, chosen)), None)
        if record:
            record.require_readable()
        if record and record.status == DELETING:
            writer.delete(record)
            record = None
        if record and (found := differences(record)):
            raise InputError(
                f"The study {chosen!r} exists, and differs: {'; '.join(found)}.\n"
                "Give the new study another name, or first remove this one: "
                f"{command('delete', chosen)}"
            )
        yield writer, record


def compare(record: Record, properties: dict[str, Any]) -> list[str]:
    """How a stored study's data and settings differ from these, whatever the number of runs."""
    asked = Record(properties)
    if record.landscape != asked.landscape:
        return [f"its landscape is {record.landscape}, not {asked.landscape}"]
    found = _changes(record.data, asked.data)
    if not found and record.properties["fingerprint"] != properties["fingerprint"]:
        found = ["its data has other values"]
    stored, config = (_with_variants(each.document("config")) for each in (record, asked))
    digest = stored.pop("folds_digest", None)
    found += _changes(stored, config)
    # Other data, another seed or another number of folds would explain other folds.
    if not found and digest and digest != config.get("folds_digest", digest):
        return [
            (
                f"its folds hold other rows (see {option('cv')}, {option('split')}, "
                f"{option('group')} and {option('time')})"
            )
        ]
    return found


def _with_variants(config: dict[str, Any]) -> dict[str, Any]:
    return config | {name: config.get(name, usual) for name, usual in DEFAULT_VARIANTS.items()}


def _changes(stored: dict[str, Any], asked: dict[str, Any]) -> list[str]:
    return [
        f"its {key} is {_short(value)}, not {_short(asked[key])}"
        for key, value in stored.items()
        if key != "runs" and asked.get(key, value) != value
    ]


def _short(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= 100 else f"{text[:60]} … {text[-30:]}"


def _is_titled(name: str, title: str) -> bool:
    """Whether a command without a name may mean the study of this one."""
    return re.fullmatch(rf"{re.escape(_stem(title))}(-\d+)?", name) is not None


def _stem(title: str) -> str:
    return title[: LONGEST_NAME - 20] or "study"


def _choose(database: Database, title: str, differences: Differences) -> str:
    """The study of this title that matches, or else the first free name: title, title-2, …"""
    title = _stem(title)
    records = {record.name: record for record in pull.records(database)}
    for name, record in records.items():
        if _is_titled(name, title) and record.is_readable and not differences(record):
            return name
    names = (f"{title}-{number}" if number > 1 else title for number in count(1))
    return next(name for name in names if name not in records)

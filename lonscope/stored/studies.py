"""A study outside the database: the state of its pickle, and the file of one that is not stored.

Both have the database's schema version. The file is JSON, and reading it runs nothing.
"""

import hashlib
import json
from base64 import b64decode, b64encode
from typing import Any

import numpy as np
import pandas as pd

from lonscope.contents import Contents, StoredFindings, Unsaved
from lonscope.errors import InputError
from lonscope.model import Ban, Batch
from lonscope.record import Record
from lonscope.runtime import files
from lonscope.runtime.plain import plain
from lonscope.runtime.writing import File


def as_data(contents: Contents) -> dict[str, Any]:
    """Plain values; but a stored study has no batches, and gives its ``LON`` in their place."""
    data = {
        "properties": contents.record.properties,
        "findings": StoredFindings.of(contents.findings)._asdict(),
        "folds": [list(map(_text, fold)) for fold in contents.packed_folds],
    }
    if unsaved := contents.unsaved:
        return data | unsaved._asdict() | {"batches": list(map(batch_as_data, unsaved.batches))}
    return data | {"lon": contents.lon, "paths": contents.paths, "has_edges": contents.has_edges}


def from_data(data: dict[str, Any]) -> Contents:
    record = Record(data["properties"])
    record.require_readable()
    written = StoredFindings(**data["findings"])
    folds = [(b64decode(train), b64decode(test)) for train, test in data["folds"]]
    if "batches" in data:
        batches = list(map(batch_from_data, data["batches"]))
        unsaved = Unsaved(batches, data["is_named"], dict(data["asked"]))
        return Contents.of(record.properties, written, folds, unsaved)
    findings = written.read(record.features)
    return Contents(record, findings, data["lon"], data["paths"], folds, data["has_edges"])


def to_json(contents: Contents) -> bytes:
    data = as_data(contents)
    return json.dumps(data | {"sha256": _digest(data)}).encode()


def _digest(data: dict[str, Any]) -> str:
    """Many parts are read only on use, too late to blame the file for damage in them."""
    return hashlib.sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()


def read(file: File) -> Contents:
    raw = files.read_bytes(file)
    try:
        data = json.loads(raw)
        Record(data["properties"]).require_readable()
        if data.pop("sha256") != _digest(data):
            raise ValueError("It has changed since it was written.")
        return from_data(data)
    except InputError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise InputError(
            f"{file} is not a study that lonscope wrote, or it is damaged. Name the study.json in "
            "a report's folder, or make the study again."
        ) from error


def batch_as_data(batch: Batch) -> dict[str, Any]:
    frames = {name: getattr(batch, name).to_dict("list") for name in ("optima", "edges")}
    digests = {name: _text(getattr(batch, name).astype("<u8")) for name in ("scored", "failed")}
    return plain(vars(batch) | frames | digests)


def batch_from_data(data: dict[str, Any]) -> Batch:
    edges = pd.DataFrame(data["edges"])
    parts: dict[str, Any] = {
        "optima": pd.DataFrame(data["optima"]).astype({"fitness": float, "basin": float}),
        "edges": edges if len(edges) else edges.astype(int),
        "bans": tuple(Ban(*ban) for ban in data.get("bans", ())),
        "front": tuple(map(tuple, data["front"])),
    }
    parts |= {name: np.frombuffer(b64decode(data[name]), "<u8") for name in ("scored", "failed")}
    parts |= {name: tuple(data.get(name, ())) for name in ("path", "reached")}
    return Batch(**data | parts)


def _text(raw: Any) -> str:
    return b64encode(raw).decode()

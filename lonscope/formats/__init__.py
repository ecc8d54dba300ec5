"""Other tools' LON files: lonkit traces, Ochoa's two layouts, and GraphML."""

import os
from collections.abc import Sequence
from pathlib import Path

from lonscope.errors import InputError, suggest
from lonscope.formats import graphml, ochoa, trace
from lonscope.formats.network import Network
from lonscope.model import LON
from lonscope.runtime import files
from lonscope.runtime.text import decode
from lonscope.spelling import option

__all__ = ["FORMATS", "encode", "read"]

FORMATS = ("trace", "ochoa", "graphml")


def read(
    path: str | os.PathLike[str], format: str | None = None, minimise: bool | None = None
) -> LON:
    """The LON in a file, whose format is told from its content unless it is given.

    Without ``minimise``, fitness is maximised unless the file itself says otherwise.
    """
    if format is not None:
        _check_format(format)
    raw, name = files.read_bytes(path), Path(path).name
    network = Network(name)
    if raw.startswith(files.ZIP_SIGNATURE):
        _expect(format, ("ochoa",), f"{name} is a zip file")
        ochoa.read(raw, network)
    elif (text := decode(raw, name)).lstrip().startswith("<"):
        _expect(format, ("graphml",), f"{name} is XML")
        graphml.read(text, network)
    else:
        _expect(format, ("trace", "ochoa"), f"Line 1 of {name} does not start with an XML tag")
        trace.read(text, name, network)
    return network.to_lon(minimise)


def encode(lon: LON, format: str, paths: Sequence[Sequence[str]] = ()) -> bytes:
    """A LON as a file's bytes. ``paths`` are the accepted optima of its ILS runs, if it has any."""
    _check_format(format)
    if format == "graphml":
        return graphml.write(lon)
    return (trace if format == "trace" else ochoa).write(lon, paths)


def _check_format(format: str) -> None:
    if format not in FORMATS:
        raise InputError(f"There is no format {format!r}. {suggest(str(format), FORMATS)}")


def _expect(format: str | None, possible: tuple[str, ...], reason: str) -> None:
    if format is not None and format not in possible:
        raise InputError(
            f"{reason}, which does not fit {option('format', format)}. Leave that out."
        )

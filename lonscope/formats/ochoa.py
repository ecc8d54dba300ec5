"""Ochoa's zip files: a file of moves for each run, or the nodes and edges of a whole LON."""

import io
import math
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from lonscope.errors import InputError
from lonscope.formats import trace
from lonscope.formats.lines import check_width, is_heading, read_rows, write_rows
from lonscope.formats.network import Network, amount, number, spell
from lonscope.formats.trajectories import as_runs, obstacle
from lonscope.model import LON
from lonscope.runtime import files, progress
from lonscope.runtime.text import decode

#: The layouts have no place for the direction, so ours is in the archive's comment.
_COMMENTS = {True: b"fitness is minimised", False: b"fitness is maximised"}


def read(raw: bytes, network: Network) -> None:
    archive = files.open_zip(raw, network.name)
    network.minimise = {text: value for value, text in _COMMENTS.items()}.get(archive.comment)
    nodes, edges, runs = (_members(archive, suffix) for suffix in (".nodes", ".edges", ".dat"))
    runs = runs or _members(archive, ".txt") + _members(archive, ".csv")
    if len(nodes) == len(edges) == 1:
        _read_whole(_text(archive, nodes[0]), nodes[0], _text(archive, edges[0]), edges[0], network)
    elif runs and not nodes and not edges:
        if len({PurePosixPath(member).parent for member in runs}) > 1:
            raise InputError(f"{network.name} has runs in several folders. Zip each on its own.")
        for member in runs:
            trace.read(_text(archive, member), member, network)
    else:
        raise InputError(
            f"{network.name} holds {len(nodes)} .nodes and {len(edges)} .edges files. "
            "Zip one of each, or else the runs: run1.dat, run2.dat and so on."
        )


def write(lon: LON, paths: Sequence[Sequence[str]]) -> bytes:
    """The sampled layout, unless the LON has basins or weights that only the other can hold."""
    if lon.optima.basin.notna().any() or obstacle(lon):
        members = _write_whole(lon)
    else:
        runs, others = as_runs(lon, paths)
        runs += [others] * bool(others)
        members = {f"run{run}.dat": write_rows(moves, " ") for run, moves in enumerate(runs, 1)}
    if not lon.minimise:
        progress.say(
            "Fitness is written as it is, to be maximised. Ochoa's scripts often minimise."
        )
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        archive.comment = _COMMENTS[lon.minimise]
        for name, content in members.items():
            # A bare ZipInfo has a fixed date, so that one LON always gives the same bytes.
            member = zipfile.ZipInfo(name)
            member.external_attr = 0o644 << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    return stream.getvalue()


def _members(archive: zipfile.ZipFile, suffix: str) -> list[str]:
    """The files of one kind, without the hidden ones that macOS adds."""
    return sorted(
        name
        for name in set(archive.namelist())
        if name.lower().endswith(suffix)
        and "__MACOSX/" not in name
        and not PurePosixPath(name).name.startswith("._")
    )


def _text(archive: zipfile.ZipFile, member: str) -> str:
    try:
        raw = archive.read(member)
    except files.ZIP_ERRORS as error:
        raise InputError(f"{member} cannot be unpacked ({error}). Zip it again.") from None
    return decode(raw, member)


def _read_whole(nodes: str, nodes_name: str, edges: str, edges_name: str, network: Network) -> None:
    network.enumerated = True
    for place, (node, fitness, basin) in _triples(nodes, nodes_name, ("id", "fitness", "basin")):
        optimum = network.declare(node, number(fitness, "fitness", place), place)
        optimum.basin = math.nan if basin == "NA" else amount(basin, "basin", place)
    for place, (start, end, weight) in _triples(edges, edges_name, ("start", "end", "weight")):
        network.escape(start, end, amount(weight, "weight", place), place)


def _triples(text: str, name: str, columns: Sequence[str]) -> Iterator[tuple[str, list[str]]]:
    for position, (place, cells) in enumerate(read_rows(text, name, " ")):
        if position or not is_heading(cells):
            check_width(cells, columns, place)
            yield place, cells


def _write_whole(lon: LON) -> dict[str, bytes]:
    optima = lon.optima
    basins = ["NA" if math.isnan(basin) else spell(basin) for basin in optima.basin]
    nodes = zip(optima.bits, map(spell, optima.fitness), basins, strict=True)
    edges = zip(lon.edges.source, lon.edges.target, map(spell, lon.edges.weight), strict=True)
    returning = optima[optima.returns > 0]
    loops = zip(returning.bits, returning.bits, map(spell, returning.returns), strict=True)
    return {
        "lon.nodes": write_rows(nodes, " "),
        "lon.edges": write_rows(edges, " ") + write_rows(loops, " "),
    }

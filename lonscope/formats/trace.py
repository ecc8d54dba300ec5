"""Tables of moves: lonkit's trace, and the files of Ochoa's sampled layout."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from lonscope.errors import InputError
from lonscope.formats.lines import check_width, is_heading, read_rows, write_rows
from lonscope.formats.network import Network, number
from lonscope.formats.trajectories import as_runs, obstacle
from lonscope.model import LON
from lonscope.runtime import progress
from lonscope.spelling import option

COLUMNS = ("run", "fit1", "node1", "fit2", "node2")
#: An id that a spreadsheet would run as a formula, after any apostrophes that guard it.
_FORMULA = re.compile(r"'*(?:[=@]|[-+].*[^-+\d_.eE])")
_COULD_BE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")

Rows = Iterator[tuple[str, list[str]]]


def read(text: str, name: str, network: Network) -> None:
    """Add the moves of one file."""
    separator = _find_separator(text)
    columns, rows = _find_columns(read_rows(text, name, separator), separator)
    run = columns.index("run") if "run" in columns else None
    fit1, node1, fit2, node2 = map(columns.index, COLUMNS[1:])
    fitness = _Fitness(separator)
    last: dict[str, str] = {}
    for place, cells in rows:
        check_width(cells, columns, place)
        label = "" if run is None else cells[run]
        if run is not None and label not in last:
            if tuple(map(str.casefold, cells)) == columns:
                continue
            number(label, "run", place)
        source, target = cells[node1], cells[node2]
        if separator != " ":
            source, target = _unguarded(source), _unguarded(target)
        start = network.meet(source, fitness.read(cells[fit1], place), place)
        end = network.meet(target, fitness.read(cells[fit2], place), place)
        start.visits += last.get(label) != source
        end.visits += source != target
        last[label] = target
        network.escape(source, target, 1, place)
    fitness.check()
    network.run_ends += [] if run is None else last.values()


def write(lon: LON, paths: Sequence[Sequence[str]]) -> bytes:
    if reason := obstacle(lon):
        raise InputError(
            f"A trace has a row for each move, and cannot hold this LON: {reason}. Use "
            f"{option('format', 'graphml')} or {option('format', 'ochoa')}."
        )
    if lon.optima.basin.notna().any():
        progress.say(
            f"A trace does not hold basins; {option('format', 'graphml')} and "
            f"{option('format', 'ochoa')} do."
        )
    advice = (
        f"import it with {option('minimise', True)}"
        if lon.minimise
        else "give lonkit minimize=False"
    )
    progress.say(f"A trace does not hold the direction: {advice}.")
    runs, others = as_runs(lon, paths)
    # Each other move is a run of its own, since lonkit warns of a run that jumps.
    rows = (
        (run, fit1, _guarded(node1), fit2, _guarded(node2))
        for run, moves in enumerate(chain(runs, ([move] for move in others)), 1)
        for fit1, node1, fit2, node2 in moves
    )
    return write_rows(chain([COLUMNS], rows), ",")


def _guarded(node: str) -> str:
    return f"'{node}" if _FORMULA.match(node) else node


def _unguarded(node: str) -> str:
    return node[1:] if node.startswith("'") and _FORMULA.match(node) else node


def _find_separator(text: str) -> str:
    """The separator in the header line. A file without a header has spaces, or else commas."""
    if header := re.search(r"(?im)^(?=.*fit1)(?=.*node2).*", text[:20_000]):
        return next((mark for mark in ";,|\t" if mark in header[0]), " ")
    first = text.lstrip().partition("\n")[0]
    return "," if len(first.split()) < 4 and first.count(",") > 2 else " "


def _find_columns(rows: Rows, separator: str) -> tuple[tuple[str, ...], Rows]:
    """The columns' names, and the rows below the header."""
    first = list(islice(rows, 50))
    for position, (_, cells) in enumerate(first):
        names = tuple(cell.casefold() for cell in cells)
        if all(names.count(column) == 1 for column in COLUMNS[1:]):
            return names, chain(first[position + 1 :], rows)
    if not first:
        return COLUMNS, rows
    place, cells = first[0]
    headed = is_heading(cells)
    if len(cells) not in (4, 5) or (headed and separator != " "):
        raise InputError(
            f"{place} does not start a LON file. A trace has the header {','.join(COLUMNS)}, and "
            "Ochoa's .nodes and .edges files go together in one zip file."
        )
    return COLUMNS[-len(cells) :], chain(first[headed:], rows)


class _Fitness:
    """Reads fitness values, with a decimal comma if commas do not separate the cells."""

    def __init__(self, separator: str) -> None:
        self._commas = separator != ","
        self._proven = False
        self._doubt: str | None = None

    def read(self, text: str, place: str) -> float:
        if self._commas and text.count(",") == 1 and "." not in text:
            if _COULD_BE_THOUSANDS.fullmatch(text):
                self._doubt = self._doubt or f"{place} has the fitness {text!r}"
            else:
                self._proven = True
            text = text.replace(",", ".")
        return number(text, "fitness", place)

    def check(self) -> None:
        if self._doubt and not self._proven:
            raise InputError(
                f"{self._doubt}, whose comma may mark decimals or thousands. "
                "Save the file with decimal points and without thousands marks."
            )

"""A study's results as pages, plots and files. Importing this loads no drawing library."""

import json
from collections.abc import Collection
from functools import partial
from pathlib import Path

from lonscope.errors import InputError, suggest
from lonscope.findings import PRICED, Results
from lonscope.report.exports import features_table, optima_table, summary
from lonscope.report.plots import CATALOGUE, plot
from lonscope.report.sheets import write_csv
from lonscope.runtime import writing
from lonscope.stored import outputs
from lonscope.stored.outputs import STUDY

__all__ = [
    "PLOTS",
    "VIEWS",
    "check_folder",
    "graph_page",
    "notebook",
    "page",
    "plot",
    "summary",
    "write",
    "write_validation",
]

VALIDATION = "validation.html"
PLOTS = tuple(CATALOGUE)
VIEWS = ("subsets", "features", "lon", "monotonic", "compressed", "3d")


def graph_page(results: Results, view: str | None = None) -> str:
    """The HTML of the interactive graph, opening on one of ``VIEWS``.

    By default that is ``subsets`` for a priced study, and ``lon`` for any other.
    """
    from lonscope.report.graph import pyvis_page

    if view is None:
        view = "subsets" if results.landscape == PRICED else "lon"
    if view not in VIEWS:
        raise InputError(f"There is no view {view!r}. {suggest(str(view), VIEWS)}")
    return pyvis_page.render(results, view)


def page(results: Results) -> str:
    """The HTML of the whole report."""
    from lonscope.report import document

    return document.render(results, graph_page(results))


def notebook(results: Results) -> str:
    """The answer and the graph, as HTML for a notebook's cell."""
    from lonscope.report import document

    return document.card(results, graph_page(results))


def write_validation(results: Results, folder: writing.File, inputs: Collection[object]) -> None:
    """The page of all that ``validate`` has found."""
    from lonscope.report import validation

    page = validation.render(results).encode()
    outputs.write({Path(folder, VALIDATION).expanduser(): page}, inputs)


def check_folder(
    folder: writing.File, inputs: Collection[object] = (), is_stored: bool = True
) -> None:
    """Refuse a folder that cannot take a report without the loss of a file."""
    for name in (*outputs.REPORT, *[STUDY] * (not is_stored)):
        outputs.check(Path(folder, name), inputs)


def write(
    results: Results,
    folder: writing.File,
    inputs: Collection[object] = (),
    study: bytes | None = None,
) -> Path:
    """Write the two pages, the three CSV files and ``summary.json``; return the report's path.

    A ``study`` that is not stored goes with them. Only an earlier report's
    files are replaced, and none of ``inputs``.
    """
    from lonscope.report import document

    folder, graph = Path(folder).expanduser(), graph_page(results)
    contents: dict[str, writing.Content] = {
        "summary.json": (json.dumps(summary(results), indent=2) + "\n").encode(),
        "lon.html": graph.encode(),
        "report.html": document.render(results, graph).encode(),
        "optima.csv": partial(write_csv, optima_table(results.lon)),
        "edges.csv": partial(write_csv, results.lon.edges),
        "features.csv": partial(write_csv, features_table(results)),
    }
    contents |= {STUDY: study} if study else {}
    outputs.write({folder / name: each for name, each in contents.items()}, inputs)
    if not study and (stale := folder / STUDY).is_file() and outputs.is_own(stale):
        stale.unlink()  # It would pass for the study of this report.
    return folder / "report.html"

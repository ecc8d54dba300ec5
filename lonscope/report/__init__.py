"""A study's results as pages, plots and files. Importing this loads no drawing library."""

import json
import os
from pathlib import Path

from lonscope.errors import InputError, suggest
from lonscope.findings import PRICED, Results
from lonscope.report.exports import features_table, optima_table, summary
from lonscope.report.plots import CATALOGUE, plot
from lonscope.report.sheets import write_csv

__all__ = ["PLOTS", "VIEWS", "graph_page", "notebook", "page", "plot", "summary", "write"]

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


def write(results: Results, folder: str | os.PathLike[str]) -> Path:
    """Write the two pages, the three CSV files and ``summary.json``; return the report's path."""
    from lonscope.report import document

    folder = Path(folder)
    graph = graph_page(results)
    texts = {
        "summary.json": json.dumps(summary(results), indent=2) + "\n",
        "lon.html": graph,
        "report.html": document.render(results, graph),
    }
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, text in texts.items():
            (folder / name).write_text(text, encoding="utf-8", newline="\n")
        write_csv(optima_table(results.lon), folder / "optima.csv")
        write_csv(results.lon.edges, folder / "edges.csv")
        write_csv(features_table(results), folder / "features.csv")
    except OSError as error:
        raise InputError(
            f"Cannot write the report to {str(folder)!r}: {error.strerror}. "
            "Choose another folder with --out."
        ) from error
    return folder / "report.html"

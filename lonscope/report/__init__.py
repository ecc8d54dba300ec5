"""A study's results as pages, plots and files."""

import html
import json
import os
from pathlib import Path

from lonscope.errors import InputError
from lonscope.findings import Results
from lonscope.report.exports import features_table, optima_table, summary
from lonscope.report.sheets import write_csv

__all__ = ["PLOTS", "graph_page", "notebook", "page", "summary", "write"]

PLOTS: tuple[str, ...] = ()


def page(results: Results) -> str:
    text = html.escape(json.dumps(summary(results), indent=2, ensure_ascii=False))
    return f'<!doctype html><meta charset="utf-8"><pre>{text}</pre>'


def graph_page(results: Results, view: str = "lon") -> str:
    return '<!doctype html><meta charset="utf-8">' + results.lon.ranked().head(100).to_html()


def notebook(results: Results) -> str:
    return page(results)


def write(results: Results, folder: str | os.PathLike[str]) -> Path:
    """Write the two pages, the three CSV files and ``summary.json``; return the report's path."""
    folder = Path(folder)
    texts = {
        "summary.json": json.dumps(summary(results), indent=2, ensure_ascii=False) + "\n",
        "lon.html": graph_page(results),
        "report.html": page(results),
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

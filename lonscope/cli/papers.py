"""The commands that print a paper's figures beside ours."""

from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from lonscope.cli import output
from lonscope.report import check_folder
from lonscope.report.sheets import write_csv
from lonscope.stored import outputs


def adair2024(out: str | None, **flags: Any) -> None:
    from lonscope.papers import adair2024 as paper

    folder = Path(out or output.default_folder("adair2024")).expanduser()
    check_folder(folder)
    outputs.check(folder / "comparison.csv")
    study = paper.run(**flags)
    page, table = study.report(folder), paper.compare(study)
    _write_table(table, folder / "comparison.csv")
    output.print_table(table)
    print()
    output.print_paragraphs(
        [
            "Our models are fitted to convergence, where the paper's solver stops a little short "
            "on this unscaled data, and its seeds are not known. Its SHAP values come from the "
            "permutation explainer (--shap permutation). docs/papers.md says what agrees."
        ]
    )
    print(f"\nThe study is {study.name!r}, and the paper's pictures are in {page.resolve()}")


def mostert2019(data: str, out: str | None, **flags: Any) -> None:
    from lonscope.papers import mostert2019 as paper
    from lonscope.papers.mostert2019_figures import NOTES

    folder = Path(out or output.default_folder("mostert2019")).expanduser()
    paper.check_pictures(folder)
    for number in NOTES:
        outputs.check(folder / f"table{number}.csv")
    found = paper.run(Path(data), **flags)
    paper.write_pictures(found, folder)
    for number, table in paper.tables(found).items():
        _write_table(table, folder / f"table{number}.csv")
        if len(table):
            print(f"Table {number}" + ("" if number == 5 else " (paper / ours; * differs)"))
            output.print_table(table if number == 5 else _wide(table))
            output.print_paragraphs([NOTES[number], ""])
    for name, features in paper.removed_features(found).items():
        output.print_paragraphs([f"Removed from {name}: {', '.join(features)}"])
    print(f"\nThe tables, the pictures and a report for each study are in {folder.resolve()}")


def _write_table(table: pd.DataFrame, file: Path) -> None:
    outputs.write({file: partial(write_csv, table)})


def _wide(table: pd.DataFrame) -> pd.DataFrame:
    """One row for each data set, as the paper lays its tables out."""
    rows: dict[str, dict[str, str]] = {}
    for name, measure, theirs, ours, agrees in table.itertuples(index=False):
        cell = f"{'-' if theirs is None else theirs} / {round(ours, 4):g}"
        rows.setdefault(name, {"data": name})[measure] = cell + ("*" if agrees is False else "")
    return pd.DataFrame(rows.values())

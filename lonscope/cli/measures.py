"""The command that prints studies' measures."""

import shutil
from collections import defaultdict

import pandas as pd

import lonscope
from lonscope.cli import output
from lonscope.database import connect
from lonscope.queries import pull
from lonscope.runtime.plain import plain
from lonscope.settings import confidence


def measures(names: list[str], format: str, walks: int, data: str | None) -> None:
    rows = lonscope.measures(names, walks, data)
    if format != "table":
        return output.print_rows(rows, format)
    for block in _blocks(_with_intervals(rows)):
        output.print_table(block)
        print()
    if any(rows.estimated):
        output.print_paragraphs([_levels(rows.study[rows.estimated.map(bool)])])
    return output.print_paragraphs(_reasons(rows))


def _levels(names: pd.Series) -> str:
    levels = {name: confidence(pull.record(connect(), name).document("analysis")) for name in names}
    if len(distinct := set(levels.values())) == 1:
        return f"~ marks an estimate from walks, with its {distinct.pop()} interval."
    each = ", ".join(f"{level} in {name}" for name, level in levels.items())
    return f"~ marks an estimate from walks, with its interval: {each}."


def _with_intervals(rows: pd.DataFrame) -> pd.DataFrame:
    shown = rows.drop(columns=["estimated", "reasons"])
    for name in {name for names in rows.estimated for name in names}:
        ends = shown.pop(f"{name}_low"), shown.pop(f"{name}_high")
        shown[name] = [
            None if pd.isna(value) else _estimate(value, low, high)
            for value, low, high in zip(shown[name], *ends, strict=True)
        ]
    return shown


def _estimate(value: float, low: float, high: float) -> str:
    return f"{value:.6g}" if pd.isna(low) else f"~{value:.3f} ({low:.3f} to {high:.3f})"


def _blocks(table: pd.DataFrame) -> list[pd.DataFrame]:
    """Split the table into parts that fit the terminal, each led by the studies' names."""
    widths = {
        name: 2
        + max(len(name), 11, *(len(each) for each in plain(values) if isinstance(each, str)))
        for name, values in table.items()
    }
    room = shutil.get_terminal_size((100, 0)).columns - widths.pop("study")
    blocks: list[list[str]] = []
    for name, width in widths.items():
        if not blocks or width + sum(map(widths.__getitem__, blocks[-1])) > room:
            blocks.append([])
        blocks[-1].append(name)
    return [table[["study", *names]] for names in blocks]


def _reasons(rows: pd.DataFrame) -> list[str]:
    """Each reason once, with the measures that it leaves empty, and in which studies."""
    studies = defaultdict(list)
    for study, reasons in zip(rows.study, rows.reasons, strict=True):
        for reason in dict.fromkeys(reasons.values()):
            names = ", ".join(name for name in reasons if reasons[name] == reason)
            studies[names, reason].append(study)
    return [
        f"No {names}{'' if len(those) == len(rows) else ' in ' + ', '.join(those)}: {reason}"
        for (names, reason), those in studies.items()
    ]

"""The parts that messages about a table are made of."""

import shlex
from collections.abc import Sequence

import pandas as pd


def flag(name: str, value: object) -> str:
    """A flag with its value, ready to be pasted into a shell."""
    text = str(value)
    return f"--{name}{'=' if text.startswith('-') else ' '}{shlex.quote(text)}"


def first_cell(cells: pd.Series) -> str:
    """The place and content of the first of these cells."""
    text = str(cells.iloc[0])
    return f"row {cells.index[0]}: {text[:60] + '…' * (len(text) > 60)!r}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(items: Sequence[str]) -> str:
    shown = ", ".join(items[:8])
    return shown if len(items) <= 8 else f"{shown} and {len(items) - 8:,} more"

"""A model's equation and its effects, as text."""

import textwrap
from collections.abc import Iterator
from typing import Any

import pandas as pd

from lonscope.wording.words import listed

TOO_NARROW = (
    "The same rows chose these features and their shapes, so the intervals are too narrow and the "
    "effects may be too large. They describe how the model predicts, not what causes what."
)


def equations(effects: pd.DataFrame) -> Iterator[str]:
    """The lines of each output's equation, from ``Findings.effects``."""
    for output, rows in effects.groupby("output", sort=False):
        yield f"{output} = {rows.coefficient.iloc[0]:.6g}"
        for feature, own in rows.iloc[1:].groupby("feature", sort=False):
            yield from (f"  {line}" for line in _lines(str(feature), own))
        pairs = {
            tuple(sorted([row.feature, each])) for row in rows.itertuples() for each in row.partners
        }
        for first, second in sorted(pairs):
            yield f"  + a surface over {first} and {second}, 0 where either is at its reference"


def _lines(feature: str, rows: pd.DataFrame) -> Iterator[str]:
    first, shift = next(rows.itertuples()), 0.0
    if first.kind == "slope":
        slope = first.coefficient / first.step
        yield f"{'-' if slope < 0 else '+'} {abs(slope):.6g} × {feature}"
        shift, rows = slope * float(first.reference.replace(",", "")), rows.iloc[1:]
    values = [f"{row.coefficient + shift:.4g} at {row.at}" for row in rows.itertuples()]
    if first.kind == "slope":
        yield from (f"    or {each}" for each in values)
    else:
        kind = "a curve in" if first.kind == "value" else "by"
        yield f"+ {kind} {feature}: {'; '.join([f'0 at {first.reference}', *values])}"


def table(effects: pd.DataFrame) -> list[dict[str, Any]]:
    """For each effect: its ``output``, ``feature``, ``change``, ``measure`` and ``figure``."""
    rows = effects[~effects.kind.isin(["intercept", "fill"])].itertuples()
    return [
        {"output": row.output, "feature": row.feature, "change": _change(row)}
        | {"measure": row.measure, "figure": _figure(row.estimate, row.low, row.high)}
        for row in rows
    ]


def _change(row: Any) -> str:
    change = (
        f"for each {row.at} more" if row.kind == "slope" else f"{row.at} against {row.reference}"
    )
    return change + (
        f", with {listed(row.partners, most=3)} at the reference" if row.partners else ""
    )


def _figure(*figures: float) -> str:
    """An estimate and its interval, with enough digits to tell the two ends apart."""
    for digits in range(3, 8):
        value, low, high = (_digits(each, digits) for each in figures)
        if low != high:
            break
    return value if pd.isna(figures[1]) else f"{value} ({low} to {high})"


def _digits(value: float, digits: int) -> str:
    return f"{value:,.0f}" if 10 ** (digits - 1) <= abs(value) < 1e9 else f"{value:#.{digits}g}"


def text(effects: pd.DataFrame, level: str) -> str:
    """The equations and the table of effects. ``level`` is the intervals', such as ``95%``."""
    lines, rows = list(equations(effects)), table(effects)
    for output in dict.fromkeys(row["output"] for row in rows):
        own = [row for row in rows if row["output"] == output]
        cells = [("feature", "change", f"{own[0]['measure']} ({level} interval)")]
        cells += [(row["feature"], row["change"], row["figure"]) for row in own]
        first, second = (max(len(row[column]) for row in cells) for column in (0, 1))
        lines += ["", *[f"For {output}:"] * (len(own) < len(rows))]
        lines += [f"{a:{first}}  {b:{second}}  {c}" for a, b, c in cells]
    return "\n".join([*lines, "", textwrap.fill(TOO_NARROW, 100)] if rows else lines)

"""A study's answer in the terminal: its sentences, its verdicts and its swaps."""

import sys
from itertools import zip_longest
from typing import Any

import pandas as pd

from lonscope.cli import output
from lonscope.findings import Findings, Swap
from lonscope.report import wording
from lonscope.report.exports import ranked_verdicts
from lonscope.report.targets import by_target

_VERDICTS_SHOWN, _SWAPS_SHOWN, _TARGETS_SHOWN = 20, 12, 6
#: Two columns of names this wide leave room for a swap's figures in a line of 100.
_NAMES_WIDTH = 30


def print_answer(findings: Findings) -> None:
    output.print_paragraphs(findings.answer)
    if findings.subsets is not None and findings.verdicts is not None:
        score = findings.subsets.score[0]
        _print_verdicts(findings, score)
        _print_targets(findings)
        _print_swaps(findings.swaps(), score)
    sys.stdout.flush()


def _print_verdicts(findings: Findings, score: float) -> None:
    """The recommended features stand apart from the others, whose figures mean another thing."""
    told = "verdict != 'unneeded' and (verdict != 'undecided' or loss.notna())"
    needed = ranked_verdicts(findings).query(told)
    chosen = needed.feature.isin(findings.recommended_names())
    shown = pd.concat([needed[chosen], needed[~chosen]])[:_VERDICTS_SHOWN]
    for is_chosen, table in shown.groupby(chosen, sort=False):
        title = "recommended" if is_chosen else "left out"
        header = [title, "verdict", wording.worth(findings, is_chosen), "holds"]
        rows = [_verdict_row(row, score) for row in table.itertuples()]
        print()
        output.print_table(pd.DataFrame(rows, columns=header))
    _print_rest(len(needed) - len(shown))


def _print_targets(findings: Findings) -> None:
    """What each of several targets loses without each recommended feature."""
    if (grid := by_target(findings)) is None:
        return
    targets = grid.targets[:_TARGETS_SHOWN]
    rows = [
        [row["feature"]]
        + [
            _ascii(wording.fixed(cell["loss"], of["score"]))
            for cell, of in zip(row["cells"], targets, strict=False)
        ]
        for row in grid.rows[:_VERDICTS_SHOWN]
        if row["is_recommended"]
    ]
    if rows:
        print()
        header = ["lost without", *(each["target"] for each in targets)]
        output.print_table(pd.DataFrame(rows, columns=header))


def _verdict_row(row: Any, score: float) -> list[str]:
    return [
        row.feature,
        row.verdict + " (weak)" * (row.weak and row.verdict != "undecided"),
        _ascii(wording.estimate(row.loss, row.loss_low, row.loss_high, score)),
        _ascii(wording.percent(row.stability)),
    ]


def _print_swaps(swaps: list[Swap], score: float) -> None:
    if not swaps:
        return
    rows: list[tuple[str, ...]] = []
    for swap in swaps[:_SWAPS_SHOWN]:
        difference = wording.estimate(swap.difference, swap.low, swap.high, score)
        figures = [[_ascii(text)] for text in (wording.fixed(swap.score, score), difference)]
        rows += zip_longest(_lines(swap.dropped), _lines(swap.added), *figures, fillvalue="")
    print()
    output.print_table(pd.DataFrame(rows, columns=["drop", "add", "score", "difference"]))
    _print_rest(len(swaps) - _SWAPS_SHOWN)


def _lines(names: list[str]) -> list[str]:
    """Whole names, as many to a line as fit. A line that goes on in the next ends with a plus."""
    lines = names[:1]
    for name in names[1:]:
        lines[-1] += " +"
        if len(f"{lines[-1]} {name} +") <= _NAMES_WIDTH:
            lines[-1] += f" {name}"
        else:
            lines.append(f"  {name}")
    return lines


def _print_rest(count: int) -> None:
    if count > 0:
        print(f"… and {count:,} more, in the report.")


def _ascii(figures: str) -> str:
    return figures.replace("−", "-").replace("–", "-")

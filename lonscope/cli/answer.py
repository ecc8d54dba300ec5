"""A study's answer in the terminal, cut to one screen: its sentences, verdicts and swaps."""

import shutil
import sys
from collections import Counter
from collections.abc import Sequence, Sized
from itertools import accumulate, zip_longest
from typing import NamedTuple

import pandas as pd

from lonscope.cli import output
from lonscope.findings import Findings, Swap
from lonscope.report import wording
from lonscope.report.exports import ranked_verdicts
from lonscope.report.targets import ByTarget, by_target
from lonscope.runtime.counting import counted

#: The height of the smallest screen, and that which is assumed where there is no terminal.
_SMALLEST_SCREEN, _USUAL_SCREEN = 24, 32
#: The lines that a command prints after the answer, and the prompt.
_FOOTER = 8
#: The recommendation and its score are never cut. Later sentences leave the verdicts a few lines.
_LEADING_SENTENCES, _KEPT_FOR_VERDICTS = 3, 6
_TARGETS_SHOWN = 6
#: Two columns of names this wide leave room for a swap's figures in a line of 100.
_NAMES_WIDTH = 30


class Table(NamedTuple):
    #: What an entry is. Each has one or more rows of cells.
    noun: str
    header: list[str]
    entries: list[list[list[str]]]


def print_answer(findings: Findings) -> None:
    """Print as much of the answer as one screen holds, and say how much is left to the report."""
    height = shutil.get_terminal_size((0, _USUAL_SCREEN)).lines
    room = max(height, _SMALLEST_SCREEN) - _FOOTER
    tables = [table for table in _tables(findings) if table.entries]
    kept = min(2 + len(tables[0].entries), _KEPT_FOR_VERDICTS) if tables else 0

    sentences = [output.wrapped(sentence) for sentence in findings.answer]
    count = max(_fitting(sentences, room - kept), _LEADING_SENTENCES)
    lines = [line for sentence in sentences[:count] for line in sentence]
    lines += _rest(len(sentences) - count, "sentence")
    for noun, header, entries in tables:
        if count := _fitting(entries, room - len(lines) - 2):
            rows = [row for entry in entries[:count] for row in entry]
            lines += ["", *output.table_lines(pd.DataFrame(rows, columns=header))]
            lines += _rest(len(entries) - count, noun)
    print(*lines, sep="\n")
    sys.stdout.flush()


def _fitting(entries: Sequence[Sized], room: int) -> int:
    """How many entries fit in so many lines. If not all do, one line is kept to say so."""
    ends = list(accumulate(map(len, entries), initial=0))
    return len(entries) if ends[-1] <= room else sum(end < room for end in ends[1:])


def _rest(count: int, noun: str) -> list[str]:
    return [f"… and {counted(count, f'more {noun}')}, in the report."] if count > 0 else []


def _tables(findings: Findings) -> list[Table]:
    """The most important first."""
    if findings.subsets is None or findings.verdicts is None:
        return []
    score = findings.subsets.score[0]
    return [_verdicts(findings, score), _targets(findings), _swaps(findings.swaps(), score)]


def _verdicts(findings: Findings, score: float) -> Table:
    """The recommended features that were tested, the most needed first."""
    verdicts = ranked_verdicts(findings)
    chosen = verdicts[verdicts.feature.isin(findings.recommended_names())]
    rows = [
        [
            row.feature,
            row.verdict + (" (weak)" if row.weak and row.verdict != "undecided" else ""),
            _ascii(wording.estimate(row.loss, row.loss_low, row.loss_high, score)),
            _ascii(wording.percent(row.stability)),
        ]
        for row in chosen.query("verdict != 'undecided' or loss.notna()").itertuples()
    ]
    header = ["recommended", "verdict", "lost without it", "stability"]
    return Table("feature", header, [[row] for row in rows])


def _targets(findings: Findings) -> Table:
    """What each of several targets loses without each recommended feature."""
    grid = by_target(findings) or ByTarget([], [])
    targets = grid.targets[:_TARGETS_SHOWN]
    rows = [
        [row["feature"]]
        + [
            _ascii(wording.fixed(cell["loss"], target["score"]))
            for cell, target in zip(row["cells"], targets, strict=False)
        ]
        for row in grid.rows
        if row["is_recommended"]
    ]
    header = ["lost without", *(target["target"] for target in targets)]
    return Table("feature", header, [[row] for row in rows])


def _swaps(swaps: list[Swap], score: float) -> Table:
    """Swaps of single features lead, and each feature's best comes before any one's second."""
    seen, ranked = Counter[tuple[str, ...]](), []
    for swap in swaps:
        ranked.append((len(swap.dropped), seen[dropped := tuple(swap.dropped)], swap))
        seen[dropped] += 1
    entries = []
    for *_, swap in sorted(ranked, key=lambda each: each[:2]):
        difference = wording.estimate(swap.difference, swap.low, swap.high, score)
        figures = [[_ascii(text)] for text in (wording.fixed(swap.score, score), difference)]
        rows = zip_longest(_lines(swap.dropped), _lines(swap.added), *figures, fillvalue="")
        entries.append(list(map(list, rows)))
    return Table("swap", ["drop", "add", "score", "difference"], entries)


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


def _ascii(figures: str) -> str:
    return figures.replace("−", "-").replace("–", "-")

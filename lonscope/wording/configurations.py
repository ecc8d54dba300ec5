"""What is said of a space of configurations."""

import pandas as pd

from lonscope.model import LON
from lonscope.notices import notice
from lonscope.runtime.counting import counted
from lonscope.spelling import option
from lonscope.wording.words import listed

_SHOWN = 3


@notice
def unfinished_trials(count: int) -> str:
    return f"Left out {counted(count, 'trial')} without a final value: pruned, running or waiting."


@notice
def split_sequence(column: str, length: int) -> str:
    return (
        f"Took {column!r} for a sequence, whose {length:,} positions are variables. Pass "
        f"{option('categorical', column)} if its values are labels."
    )


@notice
def failed_trials(failed: int, count: int) -> str:
    return (
        f"{failed:,} of the {count:,} configurations have no fitness. They count as failed, and "
        "so as worse than any other."
    )


@notice
def incomplete(count: int, magnitude: float, candidates: int, optima: int, is_best: bool) -> str:
    """The space has 10 to the power of ``magnitude`` configurations."""
    size = f"{10**magnitude:,.0f}" if magnitude < 12 else f"about 10^{magnitude:.0f}"
    open_ones = "Each optimum's neighbours were all evaluated, but a better one may lie elsewhere."
    if candidates:
        which = f"{candidates:,} of the {optima:,} optima{', the best among them,' * is_best}"
        open_ones = (
            f"Some neighbours of {which if optima > 1 else 'the optimum'} were not evaluated, and "
            "may be better."
        )
    return f"The table is incomplete: it has {count:,} of the {size} configurations. {open_ones}"


def best(lon: LON, metric: str, certainty: pd.DataFrame | None) -> list[str]:
    first, ties = lon.ranked().iloc[0], int(lon.optima.is_global.sum()) - 1
    figure = f"{'fitness' if metric == 'objective' else metric} {first.fitness:.6g}"
    if certainty is not None and "error" in certainty:
        figure += f" (standard error {certainty.error.iloc[0]:.2g})"
    tied = f" It ties with {counted(ties, 'other optimum', 'other optima')}." if ties else ""
    return [f"The best configuration is {first.bits}, with {figure}.{tied}"]


def verdicts(table: pd.DataFrame, tolerance: float) -> list[str]:
    """Sentences on what happens if one variable of the best configuration is changed."""
    rows = table.sort_values("loss", ascending=False, kind="stable").itertuples()
    by_verdict: dict[str, list[str]] = {
        kind: [] for kind in ("matters", "free", "noisy", "undecided")
    }
    for row in rows:
        loss = f" (up to {row.loss:.3g})" * (row.verdict == "matters")
        is_noisy = row.verdict == "undecided" and row.loss > tolerance
        by_verdict["noisy" if is_noisy else row.verdict].append(row.variable + loss)
    meanings = {
        "matters": "What matters there, with the fitness that another value loses: {}.",
        "free": f"Free there, one at a time: {{}}. No other value loses more than {tolerance:.2g}.",
        "noisy": "Undecided, as noise could explain what another value loses: {}.",
        "undecided": "Undecided, as some values failed or were not evaluated there: {}.",
    }
    return [meanings[kind].format(listed(names)) for kind, names in by_verdict.items() if names]


def doubts(
    certainty: pd.DataFrame | None, following: pd.DataFrame | None, rate: float
) -> list[str]:
    """What noise and the unevaluated neighbours leave open."""
    said = []
    if certainty is not None and "merged" in certainty:
        before = len(certainty) + certainty.merged.sum()
        left = f"left {len(certainty):,} of the {before:,} optima"
        left = left if before > len(certainty) else "changed nothing"
        said.append(f"Merging what noise cannot tell apart {left}.")
    elif certainty is not None and "stays" in certainty:
        firm, first = (certainty.stays >= 1 - rate).sum(), certainty.stays.iloc[0]
        best = f" The best remains one in {first:.0%}." if pd.notna(first) else ""
        advice = f" To merge those that are luck, pass {option('merge', True)}."
        said.append(
            f"Optima that remain so in {1 - rate:.0%} of the resamples of the noise: {firm:,} of "
            f"{len(certainty):,}.{best}{advice if len(certainty) > max(firm, 1) else ''}"
        )
    if following is not None and len(following):
        more = f' The table "next" has {len(following):,}.' * (len(following) > _SHOWN)
        said.append(f"Try next: {'; '.join(following.configuration[:_SHOWN])}.{more}")
    return said

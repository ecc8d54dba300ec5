"""What the graph page shows of a study's answer: the stored subsets, and what replaces what."""

from typing import Any

import pandas as pd

from lonscope.findings import FIGURES, PRICED, Findings, Results, Swap
from lonscope.model import to_columns
from lonscope.report import wording
from lonscope.settings import confidence

_SUBSET = ["bits", *FIGURES, "fitness", "cost"]


def of(results: Results, optima: pd.DataFrame) -> dict[str, Any] | None:
    """None for a study that recommends no feature. ``optima`` are those on the page."""
    findings = results.findings
    if findings.subsets is None:
        return None
    recommended = findings.subsets.bits[findings.subsets.recommended.eq(True)]
    if recommended.empty or "1" not in recommended.iloc[0]:
        return None
    overview = {} if findings.overview is None else findings.overview.iloc[0]
    position = {name: column for column, name in enumerate(results.lon.features)}
    kept = results.config.get("keep") or ()
    return {
        "metric": wording.metric(results),
        "expected": overview.get("expected_score"),
        "expectedSpan": [overview.get(f"expected_{end}") for end in ("low", "high")],
        "level": confidence(results.config),
        "hasDifferences": findings.has_differences,
        "tolerance": overview.get("tolerance"),
        "hasSeveralTargets": findings.targets is not None,
        "kept": [column for name, column in position.items() if name in kept],
        "subsets": _subsets(results, findings.subsets, optima),
        "verdicts": _verdicts(findings, position),
    }


def _subsets(results: Results, good: pd.DataFrame, optima: pd.DataFrame) -> pd.DataFrame:
    """The good subsets, the recommended one first, and the bans. Each once, by its columns."""
    good = good.sort_values("recommended", ascending=False, kind="stable")
    stored = [table for table in (good, results.findings.bans) if table is not None and len(table)]
    table = pd.concat(stored).reindex(columns=_SUBSET).groupby("bits", sort=False).first()
    if results.landscape == PRICED:
        table["fitness"] = table.fitness.fillna(results.lon.optima.set_index("bits").fitness)
    else:
        table["fitness"] = table.score
    return table.assign(
        columns=[to_columns(int(bits, 2), len(bits)) for bits in table.index],
        isGood=table.index.isin(good.bits),
        id=pd.Series(optima.index, optima.bits, dtype="Int64"),
    )


def _of_way(feature: str, swap: Swap) -> dict[str, Any]:
    """The swap's figures, and the ``others`` that it drops or adds along with the feature."""
    along = swap.dropped if feature in swap.dropped else swap.added
    return swap.figures() | {"others": [name for name in along if name != feature]}


def _verdicts(findings: Findings, position: dict[str, int]) -> list[dict[str, Any]]:
    """Of the features that matter, and of those that take part in replacing one."""
    if (verdicts := findings.verdicts) is None:
        return []
    chosen, swaps = set(findings.recommended_names()), findings.replacements()
    figures = {way: _of_way(way[0], swap) for way, swap in swaps.items()}
    table = verdicts.reindex(columns=["verdict", "reason", "loss", "loss_low", "loss_high"]).assign(
        worth=[wording.worth(findings, feature in chosen) for feature in verdicts.feature],
        swaps=[
            [figures.get((feature, frozenset(way))) for way in ways or ()]
            for feature, ways in zip(verdicts.feature, verdicts.replaced_by, strict=True)
        ],
        column=verdicts.feature.map(position),
        ways=[
            [[position[name] for name in way] for way in ways or ()]
            for ways in verdicts.replaced_by
        ],
    )
    named = {column for ways in table.ways for way in ways for column in way}
    return table[(table.verdict != "unneeded") | table.column.isin(named)].to_dict("records")

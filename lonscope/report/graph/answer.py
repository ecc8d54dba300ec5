"""What the graph page knows of a study's answer. A feature is its column, and a subset a list."""

import json
from typing import Any

import pandas as pd

from lonscope.findings import FIGURES, PRICED, Findings, Results
from lonscope.model import to_columns
from lonscope.report import exports, wording
from lonscope.runtime.plain import plain
from lonscope.settings import confidence

_LOSSES = ["loss", "loss_low", "loss_high"]
_MOST_REASONS = 1000
_Positions = dict[str, int]


def of(results: Results, optima: pd.DataFrame) -> dict[str, Any] | None:
    """The answer for the page, whose ``optima`` these are; None if no feature is recommended."""
    findings, config = results.findings, results.config
    if findings.subsets is None or not findings.recommended():
        return None
    overview, targets = exports.overview(findings) or {}, findings.targets
    position = {name: column for column, name in enumerate(results.lon.features)}
    return {
        "metric": wording.metric(results),
        "expected": overview.get("expected_score"),
        "expectedSpan": [overview.get(f"expected_{end}") for end in ("low", "high")],
        "level": confidence(config),
        "tolerance": overview.get("tolerance"),
        "hasDifferences": findings.has_differences,
        "hasVerdicts": findings.verdicts is not None,
        "targets": None if targets is None else targets[["target", "score"]],
        "kept": _columns(config.get("keep") or (), position),
        "maxFeatures": config.get("max_features"),
        "costs": _costs(config, position),
        "subsets": _subsets(results, optima, position),
        "swaps": _swaps(findings, position),
        "verdicts": _verdicts(findings, position),
        "credible": [
            {"column": position[row["feature"]], "probabilities": row["probabilities"]}
            | {"members": [position[name] for name in row["members"]]}
            for row in plain(findings.credible) or ()
        ],
        "surrogate": _surrogate(findings),
    }


def _columns(names: Any, position: _Positions) -> list[int]:
    return sorted(position[name] for name in names)


def _costs(config: dict[str, Any], position: _Positions) -> dict[str, Any]:
    own, panels = config.get("costs") or {}, (config.get("panels") or {}).values()
    return {
        "own": [own.get(name, 0) for name in position],
        "panels": [each | {"features": _columns(each["features"], position)} for each in panels],
    }


def _surrogate(findings: Findings) -> dict[str, Any] | None:
    if not findings.surrogate:
        return None
    stored = json.loads(findings.surrogate)
    needed = stored if "sketches" in stored else {"absent": stored["absent"]}
    return needed | {"isEliminated": stored["start"] != stored["recommended"]}


def _subsets(results: Results, optima: pd.DataFrame, position: _Positions) -> pd.DataFrame:
    """Each stored subset once: the good ones, the recommended one first, and then the others.

    Its ``bans`` are the features whose ban from the recommended subset ended at it.
    """
    findings = results.findings
    good = findings.table("subsets").sort_values("recommended", ascending=False, kind="stable")
    front = findings.front if results.landscape == PRICED else None
    stored = [each for each in (good, findings.bans, findings.costs, front) if each is not None]
    table = pd.concat([each for each in stored if len(each)])
    table = table.reindex(columns=["bits", *FIGURES, "fitness"]).groupby("bits", sort=False).first()
    of_optima = results.lon.optima.set_index("bits")
    if results.landscape == PRICED:
        table = table.fillna(of_optima.filter(["fitness", "score"]))
    else:
        table["fitness"] = table.score
    bans = [row for row in plain(findings.bans) or () if row["optimum"] == good.bits.iloc[0]]
    names = [] if findings.targets is None else findings.targets.target
    by_target = good.set_index("bits")[[f"difference_{name}" for name in names]].T.to_dict("list")
    return table.assign(
        columns=[to_columns(int(bits, 2), len(bits)) for bits in table.index],
        isGood=table.index.isin(good.bits),
        id=pd.Series(optima.index, optima.bits, dtype="Int64"),
        bans=[
            _columns((r["feature"] for r in bans if r["bits"] == b), position) for b in table.index
        ],
        targets=[by_target.get(bits) or None for bits in table.index],
    )


def _swaps(findings: Findings, position: _Positions) -> list[dict[str, Any]]:
    """What each listed subset drops and adds. It ``isLeast`` if a feature's verdict names it.

    Releases 1 and 2 have only the verdicts' ways.
    """
    rows = plain(findings.verdicts) or ()
    ways = [(row["feature"], way) for row in rows for way in row["replaced_by"] or ()]
    if findings.has_differences:
        behind = findings.replacements()
        named = {
            behind[key].bits for name, way in ways if (key := (name, frozenset(way))) in behind
        }
        swaps = [(swap.dropped, swap.added, swap.bits in named) for swap in findings.swaps()]
    else:
        swaps = [([feature], way, True) for feature, way in ways]
    return [
        {
            "dropped": _columns(dropped, position),
            "added": _columns(added, position),
            "isLeast": is_least,
        }
        for dropped, added, is_least in sorted(swaps, key=lambda swap: (len(swap[0]), len(swap[1])))
    ]


def _verdicts(findings: Findings, position: _Positions) -> pd.DataFrame | list[Any]:
    if (verdicts := findings.verdicts) is None:
        return []
    chosen, by_target = set(findings.recommended_names()), dict[str, list[Any]]()
    for row in plain(findings.by_target) or ():
        by_target.setdefault(row["feature"], []).append([row[name] for name in _LOSSES])
    table = verdicts.reindex(columns=["verdict", "reason", *_LOSSES]).assign(
        column=verdicts.feature.map(position),
        worth=[wording.worth(findings, feature in chosen) for feature in verdicts.feature],
        targets=[by_target.get(feature) for feature in verdicts.feature],
    )
    # The reasons of thousands of unneeded features would make up most of the page.
    return table[(table.verdict != "unneeded") | table.loss.notna() | (len(table) <= _MOST_REASONS)]

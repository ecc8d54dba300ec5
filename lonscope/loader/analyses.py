"""Writing the analysis back, so that whatever a report shows can also be queried."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from lonscope.contents import StoredFindings, as_found
from lonscope.findings import Findings
from lonscope.loader.writer import Writer
from lonscope.model import LON
from lonscope.runtime.plain import plain

_ROWS_PER_STATEMENT = 20_000
#: The best optima are linked to their features for as long as that takes no more relationships.
MOST_LINKS = 50_000
_OF_TARGETS = "task", "metric", "score", "expected_score", "all_features", "chance", "tolerance"


def write_findings(writer: Writer, findings: Findings, lon: LON) -> None:
    """Store the findings, in place of any earlier ones."""
    writer.write("load/clear_findings")
    features, written, findings = lon.features, StoredFindings.of(findings), as_found(findings)
    position = {name: index for index, name in enumerate(features)}
    write_tables(writer, written.tables)
    for name in ("model", "surrogate"):
        if document := getattr(written, name):
            writer.write(f"load/{name}", json=document)
    writer.write("load/features", rows=_feature_properties(findings, features))
    worded = _in_words(lon) if lon.space else None
    for of_optima in (findings.members, findings.scores, findings.certainty, worded):
        if properties := {row.pop("bits"): row for row in _rows(of_optima)}:
            writer.write("load/optima_properties", properties=properties)
    _write_rows(writer, "load/subsets", findings.subsets)
    if (panels := findings.panels) is not None:
        _write_rows(writer, "load/panels", _panels(panels, position))
    if features:
        _link_optima(writer, lon, findings.explained, position)
    if (bans := findings.bans) is not None:
        scores = {row["bits"]: row["score"] for row in _rows(bans.dropna(subset="score"))}
        writer.write("load/ban_scores", scores=scores)
    if findings.targets is not None:
        writer.write("load/targets", rows=_targets(findings, position))
    if (pairs := findings.interactions) is not None:
        ends = {end: pairs[end].map(position) for end in ("first", "second")}
        _write_rows(writer, "load/interactions", pairs.assign(**ends))
    _write_rows(writer, "load/substitutions", _substitutions(findings, position))
    _write_rows(writer, "load/credible", _members(findings.credible, position))
    writer.write("load/captions")
    writer.update(beta=findings.beta, findings=written.sentences)


def write_tables(writer: Writer, tables: dict[str, str]) -> None:
    """Store these tables, given as JSON, each in place of any of its name."""
    for name, table in tables.items():
        writer.write("load/table", name=name, json=table)


def write_baselines(writer: Writer, results: pd.DataFrame) -> None:
    writer.write("load/baselines", rows=_rows(results))


def write_asked(writer: Writer, question: str, subsets: pd.DataFrame) -> None:
    ranked = subsets.assign(rank=range(1, len(subsets) + 1))
    writer.write("load/asked", question=question, rows=_rows(ranked))


def _feature_properties(findings: Findings, features: Sequence[str]) -> list[dict[str, Any]]:
    properties: dict[str, dict[str, Any]] = {name: {} for name in features}
    high = [row for row in _rows(findings.importance) if row["scope"] == "high"]
    for row in high + _rows(findings.verdicts):
        values = {key: row[key] for key in row.keys() - {"feature", "scope", "replaced_by"}}
        properties[row["feature"]] |= values
    return list(properties.values())


def _panels(panels: pd.DataFrame, position: dict[str, int]) -> pd.DataFrame:
    named = panels.drop(columns="replaced_by").rename(columns={"panel": "name"})
    return pd.DataFrame(
        {"properties": row, "features": [position[name] for name in row["features"]]}
        for row in _rows(named)
    )


def _in_words(lon: LON) -> pd.DataFrame:
    """A configuration's features, which its batch could not read off bits, and its caption."""
    bits = lon.optima.bits
    return pd.DataFrame({"bits": bits, "features": list(map(lon.names, bits)), "change": bits})


def _link_optima(
    writer: Writer, lon: LON, explained: pd.DataFrame | None, position: dict[str, int]
) -> None:
    """The best ones and all that were explained. A node counts each feature's other optima."""
    held = lon.held(ranked := lon.ranked().bits)
    count = int(held.sum(axis=1).cumsum().searchsorted(MOST_LINKS, "right"))
    links = {b: np.flatnonzero(row).tolist() for b, row in zip(ranked[:count], held, strict=False)}
    weights: dict[str, list[dict[str, Any]]] = {}
    for row in _rows(explained):
        weights.setdefault(row.pop("bits"), []).append(row | {"feature": position[row["feature"]]})
    rows = {bits: [{"feature": column} for column in own] for bits, own in links.items()} | weights
    writer.write("load/includes", rows=rows)
    unlinked = held[~ranked.isin(list(rows))]
    writer.write("load/unlinked", counts=unlinked.sum(axis=0).tolist())


def _targets(findings: Findings, position: dict[str, int]) -> list[dict[str, Any]]:
    worths: dict[str, list[dict[str, Any]]] = {}
    for row in _rows(findings.by_target):
        feature = position[row.pop("feature")]
        worths.setdefault(row.pop("target"), []).append({"feature": feature, "properties": row})
    named = findings.table("targets").rename(columns={"target": "name"})
    named = named[["name", *_OF_TARGETS]].assign(index=range(len(named)))
    return [{"properties": row, "worths": worths.get(row["name"], [])} for row in _rows(named)]


def _substitutions(findings: Findings, position: dict[str, int]) -> pd.DataFrame:
    """A swap may take other features ``along_with`` the one that it replaces."""
    swaps, rows = findings.replacements(), []
    for row in _rows(findings.verdicts):
        for way in row["replaced_by"] or ():
            feature, properties = row["feature"], dict[str, Any]()
            if swap := swaps.get((feature, frozenset(way))):
                side = swap.dropped if feature in swap.dropped else swap.added
                properties = swap.figures() | {"along_with": [n for n in side if n != feature]}
            properties["how"] = "jointly" if way[1:] or properties.get("along_with") else None
            rows += [
                {"feature": position[feature], "substitute": position[substitute]}
                | {"together_with": [n for n in way if n != substitute], "properties": properties}
                for substitute in way
            ]
    return pd.DataFrame(rows)


def _members(credible: pd.DataFrame | None, position: dict[str, int]) -> pd.DataFrame:
    return pd.DataFrame(
        {"feature": position[row["feature"]], "member": position[name], "probability": chance}
        for row in _rows(credible)
        for name, chance in zip(row["members"], row["probabilities"], strict=True)
    )


def _write_rows(writer: Writer, statement: str, table: pd.DataFrame | None) -> None:
    rows = _rows(table)
    for start in range(0, len(rows), _ROWS_PER_STATEMENT):
        writer.write(statement, rows=rows[start : start + _ROWS_PER_STATEMENT])


def _rows(table: pd.DataFrame | None) -> list[dict[str, Any]]:
    return [] if table is None else plain(table)

"""Writing the analysis back, so that whatever a report shows can also be queried."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from lonscope.contents import Written, as_found
from lonscope.findings import Findings
from lonscope.loader.writer import Writer
from lonscope.model import LON, bit_matrix
from lonscope.runtime.plain import plain

_ROWS_PER_STATEMENT = 20_000


def write_findings(writer: Writer, findings: Findings, lon: LON) -> None:
    """In place of any earlier ones."""
    writer.write("load/clear_findings")
    features, written, findings = lon.features, Written.of(findings), as_found(findings)
    position = {name: index for index, name in enumerate(features)}
    write_tables(writer, written.tables)
    if written.model:
        writer.write("load/model", json=written.model)
    writer.write("load/features", rows=_feature_properties(findings, features))
    for of_optima in (findings.members, findings.scores):
        if properties := {row.pop("bits"): row for row in _rows(of_optima)}:
            writer.write("load/optima_properties", properties=properties)
    _write_rows(writer, "load/subsets", findings.subsets)
    if (panels := findings.panels) is not None:
        _write_rows(writer, "load/panels", _panels(panels, position))
    if (explained := findings.explained) is not None:
        writer.write("load/includes", rows=_included(explained, position))
    if (pairs := findings.interactions) is not None:
        ends = {end: pairs[end].map(position) for end in ("first", "second")}
        _write_rows(writer, "load/interactions", pairs.assign(**ends))
    _write_rows(writer, "load/substitutions", _substitutions(findings, position))
    _write_rows(writer, "load/credible", _members(findings.credible, position))
    writer.write("load/captions")
    if features:
        linked = () if explained is None else explained.bits
        unlinked = bit_matrix(lon.optima.bits[~lon.optima.bits.isin(linked)], len(features))
        writer.write("load/unlinked", counts=unlinked.sum(axis=0).tolist())
    writer.update(beta=findings.beta, findings=written.words)


def write_tables(writer: Writer, tables: dict[str, str]) -> None:
    """As ``Written`` has them, each in place of any of its name."""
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


def _included(explained: pd.DataFrame, position: dict[str, int]) -> dict[str, list[dict[str, Any]]]:
    included: dict[str, list[dict[str, Any]]] = {}
    for row in _rows(explained.assign(feature=explained.feature.map(position))):
        included.setdefault(row.pop("bits"), []).append(row)
    return included


def _substitutions(findings: Findings, position: dict[str, int]) -> pd.DataFrame:
    figures = {way: swap.figures() for way, swap in findings.replacements().items()}
    return pd.DataFrame(
        {
            "feature": position[row["feature"]],
            "substitute": position[substitute],
            "together_with": [other for other in alternative if other != substitute],
            "figures": figures.get((row["feature"], frozenset(alternative)), {}),
        }
        for row in _rows(findings.verdicts)
        for alternative in row["replaced_by"] or ()
        for substitute in alternative
    )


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

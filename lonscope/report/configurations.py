"""The report's tables of a space of configurations."""

from typing import Any

from lonscope.findings import Results
from lonscope.report.exports import importance
from lonscope.runtime.plain import plain
from lonscope.variables import Variables, from_json

_MOST_OPTIMA = 20


def variables(results: Results) -> list[dict[str, Any]]:
    """The rows of ``Findings.variables``, the largest loss first.

    Each has as ``shares`` the values that a high optimum has, with their presence.
    """
    if (table := results.findings.variables) is None or results.lon.space is None:
        return []
    search_space, presence = (
        from_json(results.lon.space),
        importance(results.findings, "high").presence,
    )
    assert isinstance(search_space, Variables)
    values = {each.name: each.values for each in search_space.each}
    rows = plain(table.sort_values("loss", ascending=False, kind="stable"))
    for row in rows:
        shares = {
            value: presence[f"{row['variable']}={value}"] for value in values[row["variable"]]
        }
        row["shares"] = sorted(((v, s) for v, s in shares.items() if s), key=lambda pair: -pair[1])
    return rows


def best_optima(results: Results) -> list[dict[str, Any]]:
    """The rows of the best optima, without the columns that are empty or the same in all."""
    if results.lon.space is None:
        return []
    best = results.lon.ranked()[:_MOST_OPTIMA].dropna(axis="columns", how="all")
    return plain(best.drop(columns="seen") if "seen" in best and best.seen.eq(1).all() else best)

"""The tables of the CSV files, and the content of ``summary.json``."""

import itertools
from typing import Any

import pandas as pd

from lonscope.findings import FIGURES, VERDICTS, Findings, Results
from lonscope.model import LON, feature_names
from lonscope.runtime.plain import plain

RANKINGS = ("presence", "coefficient", "shap")
_EVIDENCE = [
    "verdict",
    "group",
    "replaced_by",
    "loss",
    "loss_low",
    "loss_high",
    "stability",
    "weak",
]


def optima_table(lon: LON) -> pd.DataFrame:
    """The optima, best first, with the names of their features last."""
    optima = lon.ranked()
    optima = optima[["bits", "fitness", *optima.columns.drop(["bits", "fitness"])]]
    whole = optima.columns.intersection(
        ["size", "visits", "returns", "basin", "community", "cluster", "merged"]
    )
    return optima.assign(
        **optima[whole].convert_dtypes(),
        features=[" | ".join(lon.names(bits)) for bits in optima.bits],
    )


def features_table(results: Results) -> pd.DataFrame:
    """A row for each feature: its importance among the high optima, and its verdict."""
    findings = results.findings
    table = pd.DataFrame(index=pd.Index(results.lon.features, name="feature", dtype=object))
    table = table.join(importance(findings, "high"))
    if findings.verdicts is not None:
        table = table.join(findings.verdicts.set_index("feature").astype({"group": "Int64"}))
        table["replaced_by"] = [
            " | ".join(" + ".join(names) for names in alternatives or ())
            for alternatives in table.replaced_by
        ]
        if "carried_by" in table:
            table["carried_by"] = table.carried_by.map(" | ".join)
        if chosen := marked_subset(results, "recommended"):
            table["recommended"] = table.index.isin(chosen["features"])
    columns = [*RANKINGS, *_EVIDENCE, "recommended", "reason", "related", "carried_by"]
    return table.reindex(columns=columns).reset_index()


def importance(findings: Findings, scope: str) -> pd.DataFrame:
    """Features by rankings within one scope; a ranking that does not apply is left out."""
    if findings.importance is None:
        return pd.DataFrame()
    rows = findings.importance[findings.importance.scope == scope].set_index("feature")
    return rows[list(RANKINGS)].astype(float).dropna(axis="columns", how="all")


def agreement(findings: Findings, scope: str) -> pd.DataFrame:
    """The rows of the tau table that compare two rankings within one scope."""
    tau = findings.tau
    if tau is None:
        return pd.DataFrame(columns=["first", "second", "tau", "low", "high"])
    within = tau[(tau.first_scope == scope) & (tau.second_scope == scope)]
    return within.astype(dict.fromkeys(["tau", "low", "high"], float))


def ranked_verdicts(findings: Findings) -> pd.DataFrame:
    """The verdicts, most needed first."""
    if findings.verdicts is None:
        return pd.DataFrame()
    table = findings.verdicts.astype({"loss": float, "weak": bool})
    order = table.verdict.map(VERDICTS.index)
    keys, ascending = ["order", "loss"], [True, False]
    return table.assign(order=order).sort_values(keys, ascending=ascending, ignore_index=True)


def marked_subset(results: Results, mark: str) -> dict[str, Any] | None:
    """The listed subset that is ``recommended`` or ``cheapest``."""
    subsets = results.findings.subsets
    if subsets is None or not subsets[mark].any():
        return None
    row = subsets[subsets[mark].eq(True)].iloc[0]
    names = feature_names(row.bits, results.lon.features)
    return plain({"features": names, "score": row.score, "cost": row.cost})


def overview(findings: Findings) -> dict[str, Any] | None:
    return None if findings.overview is None else plain(findings.overview)[0]


def _recommended(results: Results) -> dict[str, Any] | None:
    subset, scores = marked_subset(results, "recommended"), overview(results.findings)
    return subset | {"expected_score": scores["expected_score"]} if subset and scores else subset


def _listed(results: Results) -> list[dict[str, Any]]:
    return [
        {"features": feature_names(row["bits"], results.lon.features)}
        | {name: row.get(name) for name in FIGURES}
        for row in plain(results.findings.subsets) or ()
    ]


def best_optimum(lon: LON) -> dict[str, Any] | None:
    if lon.optima.empty:
        return None
    best = lon.ranked().iloc[0]
    names = lon.names(best.bits)
    scored = {"score": best.score} if "score" in best else {}
    return {"fitness": best.fitness, "features": names, "bits": best.bits, **scored}


def summary(results: Results) -> dict[str, Any]:
    """The content of ``summary.json``: plain values, with None for what does not apply."""
    findings, verdicts = results.findings, results.findings.verdicts
    pairs = agreement(findings, "high")[["first", "second", "tau"]].to_numpy()
    tau = {frozenset((first, second)): value for first, second, value in pairs}
    content = {
        "study": results.name,
        "status": results.status,
        "sampler": results.sampler,
        "data": results.data,
        "evaluations": results.evaluations,
        "best": best_optimum(results.lon),
        "metrics": results.metrics,
        "beta": findings.beta,
        "presence": importance(findings, "high").to_dict().get("presence", {}),
        "tau": {
            "_".join(pair): tau.get(frozenset(pair)) for pair in itertools.combinations(RANKINGS, 2)
        },
        "verdicts": {} if verdicts is None else verdicts.set_index("feature").verdict.to_dict(),
        "recommended": _recommended(results),
        "holdout": findings.holdout,
        "answer": findings.answer,
        "warnings": list(map(str, findings.warnings)),
        "landscape": results.landscape,
        "overview": overview(findings),
        "panels": {row["panel"]: row["verdict"] for row in plain(findings.panels) or ()},
        "subsets": _listed(results),
        "credible": findings.credible,
    }
    if findings.targets is not None:
        content |= {"targets": findings.targets, "by_target": findings.by_target}
    if results.lon.space:
        content |= {"variables": findings.variables, "next": findings.next}
    return plain(content)

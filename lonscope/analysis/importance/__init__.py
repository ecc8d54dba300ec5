"""The analysis of Adair, Thomson and Brownlee (2024), from a LON to its tables."""

from typing import TYPE_CHECKING

import pandas as pd

from lonscope.analysis.importance import clusters, tau, thresholds
from lonscope.analysis.importance.attributions import MODEL_TABLES, Explanations, importance_table
from lonscope.findings import Findings
from lonscope.model import LON, Search
from lonscope.runtime.parallel import Workers
from lonscope.settings import Settings, confidence

if TYPE_CHECKING:
    from lonscope.fitness.objective import Objective

_CLUSTER_TABLES = ("clusters", "members", "dendrogram")


def explore(
    lon: LON,
    search: Search | None,
    objective: "Objective | None",
    settings: Settings,
    workers: Workers,
) -> Findings:
    """Presence, clusters, coefficients, SHAP, tau and the cost of pre-filtering.

    What does not apply to this LON or model is left out, with the reason in ``absent``.
    """
    findings = Findings()
    findings.beta = beta = _beta(findings, lon, settings)
    findings.distribution = thresholds.distribution(lon, beta)
    if not lon.features:
        names = ("presence", "importance", "tau", *_CLUSTER_TABLES, *MODEL_TABLES)
        findings.absent |= dict.fromkeys(
            names, "This LON has no features: its node ids are not bit strings."
        )
        return findings
    ranked = lon.ranked()
    high = ranked[lon.is_high(beta)[ranked.index]].reset_index(drop=True)
    findings.presence = thresholds.presence_curves(lon, beta)
    high = _add_clusters(findings, high, lon, settings.seed)
    if objective is None:
        explanations = Explanations({})
        findings.absent |= dict.fromkeys(MODEL_TABLES, "This LON comes with no model to explain.")
    else:
        # This loads the fitness package, and with it numba and scikit-learn.
        from lonscope.analysis.importance.model_findings import add_models

        explanations = add_models(findings, lon, high.bits, search, objective, settings, workers)
    findings.importance = importance_table(high, lon.features, explanations)
    _add_tau(findings, high.bits, explanations, search.paths if search else (), settings)
    return findings


def _beta(findings: Findings, lon: LON, settings: Settings) -> float:
    if settings.beta is None:
        return thresholds.default_beta(lon, halve=settings.protocol != "adair2024")
    if lon.is_high(settings.beta).any():
        return float(settings.beta)
    best = float(lon.ranked().fitness.iloc[0])
    findings.warnings.append(
        f"No optimum is as fit as --beta {settings.beta:g}, so beta is the best fitness, {best:g}."
    )
    return best


def _add_clusters(findings: Findings, high: pd.DataFrame, lon: LON, seed: int) -> pd.DataFrame:
    """Fill the tables of clusters, and return the high optima with their ``cluster``, if any."""
    high = high.drop(columns="cluster", errors="ignore")
    if len(high) < 3:
        reason = f"Clustering needs three high optima, and there {_are(len(high))}."
        advice = " A looser --beta takes in more." if len(lon.optima) >= 3 else ""
        findings.absent |= dict.fromkeys(_CLUSTER_TABLES, reason + advice)
        return high
    clustering = clusters.cluster(high, len(lon.features), seed)
    high = high.assign(cluster=clustering.labels)
    findings.clusters = clusters.cluster_table(high)
    findings.members = high[["bits", "cluster"]].sort_values("bits", ignore_index=True)
    findings.dendrogram = clustering.dendrogram
    if len(high) > clusters.MOST_LEAVES:
        findings.notes["clusters"] = (
            f"The tree is built on a sample of {clusters.MOST_LEAVES:,} of the {len(high):,} high "
            "optima; each of the others joins the cluster with the nearest centroid."
        )
    if len(high) > len(clustering.dendrogram) + 1:
        findings.notes["dendrogram"] = f"The top {len(clustering.dendrogram)} links are drawn."
    return high


def _are(count: int) -> str:
    return "is only one" if count == 1 else f"are only {count}"


def _add_tau(
    findings: Findings,
    high: pd.Series,
    explanations: Explanations,
    paths: tuple[tuple[str, ...], ...],
    settings: Settings,
) -> None:
    if len(high) == 1:
        findings.absent["tau"] = "There is only one high optimum, so presence ranks no features."
        return
    # An optimum that was only ever rejected is on no path, and would be in no resample.
    has_runs = len(paths) > 1 and set(high) <= set().union(*paths)
    resampled = tau.resample_runs(paths, high, explanations, settings.seed) if has_runs else {}
    table = tau.tau_table(findings.importance, resampled, settings.error_rate)
    if table.empty:
        findings.absent["tau"] = "Tau needs two rankings that do not tie all of the features."
        return
    findings.tau = table
    if table.low.notna().any():
        level = confidence(settings.recorded_rate)
        findings.notes["tau"] = (
            f"The intervals hold {level} of {tau.RESAMPLES} resamples of the {len(paths):,} runs."
        )
